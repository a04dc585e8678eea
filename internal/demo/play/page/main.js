// The entry point. It connects the page to its predicting client over a WebSocket, sends the input
// and the options, and requests and draws one frame per display refresh.
import { getCanvas, getElement, getInput } from "./dom.js";
import { Hud } from "./hud.js";
import { InputController } from "./input.js";
import { Minimap } from "./minimap.js";
import { Plot } from "./plot.js";
import { Renderer } from "./renderer.js";

/** @import { Course, RenderFrame, Request, Response } from "./protocol.js" */

const maxDeltaSeconds = 0.1;
const sliderIds = /** @type {const} */ (["roundTrip", "jitter", "loss"]);

const socket = new WebSocket(new URL("drive", location.href.replace(/^http/, "ws")));
const hud = new Hud();
const inputController = new InputController(input => sendRequest({ input }));
const plots = {
  corrections: new Plot(getElement("corrections"), { seriesNames: ["yours", "rivals"], minScale: 0.2, fractionDigits: 2 }),
  inputLead: new Plot(getElement("inputLead"), { seriesNames: [""], minScale: 5, fractionDigits: 0 }),
  bandwidth: new Plot(getElement("bandwidth"), { seriesNames: ["down", "up"], minScale: 50, fractionDigits: 0 }),
};

/** @type {{course: Course, renderer: Renderer, minimap: Minimap} | undefined} */
let scene;
/** @type {RenderFrame | undefined} */
let latestFrame;
let isFrameRequested = false;
let receivedStatsCount = 0;
let lastTimestamp = 0; // ms

/**
 * Sends request if the socket is open, and returns whether it did.
 * @param {Request} request
 */
function sendRequest(request) {
  if (socket.readyState !== WebSocket.OPEN) return false;
  socket.send(JSON.stringify(request));
  return true;
}

const isLinkDown = () => getElement("cut").getAttribute("aria-pressed") === "true";

/** Updates the sliders' labels, and sends the current options. */
function sendOptions() {
  const sliders = sliderIds.map(getInput);
  for (const slider of sliders) /** @type {Element} */ (slider.previousElementSibling).textContent = slider.value + slider.dataset.unit;
  const [roundTrip, jitter, loss] = sliders.map(slider => slider.valueAsNumber);
  sendRequest({
    options: { roundTrip, jitter, loss, linkDown: isLinkDown(), prediction: getInput("prediction").checked, smoothing: getInput("smoothing").checked },
  });
}

function toggleLink() {
  const button = getElement("cut"), wasDown = isLinkDown();
  button.textContent = wasDown ? "Cut link" : "Restore link";
  button.setAttribute("aria-pressed", String(!wasDown));
  sendOptions();
}

/** @param {Course} course */
function handleCourse(course) {
  scene = { course, renderer: new Renderer(getCanvas("view"), course), minimap: new Minimap(getCanvas("minimap"), course) };
  for (const id of sliderIds) getInput(id).value = String(course.initialOptions[id]);
  for (const debugButton of ["shove", "stall"].map(getElement)) {
    debugButton.toggleAttribute("disabled", !course.pranks);
    debugButton.title = course.pranks ? "" : "The server was started without --pranks";
  }
  sendOptions();
}

/** @param {RenderFrame} frame */
function handleFrame(frame) {
  isFrameRequested = false;
  if (!scene || frame.vehicles.length === 0) return;
  latestFrame = frame;
  getElement("seat").textContent = frame.isDriving ? "Leave seat" : "Take seat";
  hud.showFrame(scene.course, frame, isLinkDown());
  // The first sample includes the initial full sync, which would dominate the plots' scales.
  if (frame.stats && ++receivedStatsCount > 1) {
    plots.corrections.addSample(frame.stats.maxOwnCorrection, frame.stats.maxRivalCorrection);
    plots.inputLead.addSample(frame.stats.inputLeadTicks);
    plots.bandwidth.addSample(frame.stats.kbpsDown, frame.stats.kbpsUp);
  }
}

/** @param {number} timestamp In ms. */
function runAnimationFrame(timestamp) {
  const deltaSeconds = Math.min((timestamp - lastTimestamp) / 1000, maxDeltaSeconds), frame = latestFrame;
  lastTimestamp = timestamp;
  inputController.pollInput(deltaSeconds, frame?.speed ?? 0);
  if (scene && !isFrameRequested) {
    sendRequest({ requestFrame: true });
    isFrameRequested = true;
  }
  const ownVehicle = frame?.vehicles.find(vehicle => vehicle.id === frame.ownId);
  if (scene && frame && ownVehicle) {
    scene.renderer.drawFrame(frame, ownVehicle, deltaSeconds, getInput("outlines").checked);
    scene.minimap.drawFrame(frame, ownVehicle);
  }
  requestAnimationFrame(runAnimationFrame);
}

/** @param {MessageEvent<string>} event */
socket.onmessage = event => {
  /** @type {Response} */
  const response = JSON.parse(event.data);
  if (response.course) handleCourse(response.course);
  if (response.frame) handleFrame(response.frame);
  if (response.closeReason) hud.showCloseReason(response.closeReason);
};
socket.onclose = () => hud.showCloseReason("The connection has closed");

getElement("sidebar").addEventListener("input", sendOptions);
getElement("cut").onclick = toggleLink;
getElement("seat").onclick = () => sendRequest({ command: latestFrame?.isDriving ? "leave-seat" : "take-seat" });
getElement("shove").onclick = () => sendRequest({ command: "shove" });
getElement("stall").onclick = () => sendRequest({ command: "stall" });
requestAnimationFrame(runAnimationFrame);
