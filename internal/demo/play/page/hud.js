// The head-up display: instruments, standings and notices. Player names are untrusted, so they are only assigned to textContent.
import { getVehicleColour, toCssColour } from "./colour.js";
import { getElement } from "./dom.js";

/** @import { Course, RenderFrame, SessionStats, Standing } from "./protocol.js" */

const standingsRowCount = 8;
const leaderRowCount = 3;

/** @type {(metresPerSecond: number) => number} */
const toKmh = metresPerSecond => Math.round(metresPerSecond * 3.6);

/** @type {(seconds: number) => string} */
const formatLapTime = seconds => seconds > 0 ? `${Math.floor(seconds / 60)}:${(seconds % 60).toFixed(2).padStart(5, "0")}` : "";

/** @type {(ticks: number, tickRate: number) => string} */
const formatLatency = (ticks, tickRate) => ticks ? `${ticks} tick${ticks > 1 ? "s" : ""}, ${Math.round(1000 * ticks / tickRate)} ms` : "–";

/** @type {(id: string, value: string | number) => void} */
const setText = (id, value) => { getElement(id).textContent = String(value); };

export class Hud {
  /** @type {SessionStats | undefined} */
  #lastStats;
  #isClosed = false;

  /**
   * @param {Course} course
   * @param {RenderFrame} frame
   * @param {boolean} isLinkDown
   */
  showFrame(course, frame, isLinkDown) {
    setText("speed", toKmh(frame.speed));
    setText("gear", frame.gear < 0 ? "R" : frame.gear || "");
    getElement("rpmBar").style.width = `${course.isCraft ? 0 : 100 * frame.rpm / course.redlineRpm}%`;
    if (frame.stats) {
      this.#lastStats = frame.stats;
      setText("measured", `${Math.round(frame.stats.roundTrip)} ms`);
      setText("response", formatLatency(frame.stats.throttleLatencyTicks, course.tickRate));
      showStandings(frame.stats.standings, frame.ownId);
    }
    if (this.#lastStats?.inFallback) {
      this.#showNotice(`Your inputs have timed out, so the server is braking your car. It has it at ${toKmh(this.#lastStats.serverSpeed)} km/h.`);
    } else if (isLinkDown) {
      this.#showNotice("Your link is cut.");
    } else {
      this.#showNotice(frame.isDriving ? "" : "You are not in a seat.");
    }
  }

  /**
   * Shows why the session has ended. No later notice replaces it.
   * @param {string} reason
   */
  showCloseReason(reason) {
    this.#showNotice(`${reason}. Reload to join again.`);
    this.#isClosed = true;
  }

  /** @param {string} text An empty string hides the notice. */
  #showNotice(text) {
    const notice = getElement("notice");
    if (this.#isClosed || notice.textContent === text) return;
    notice.textContent = text;
    notice.hidden = !text;
  }
}

/**
 * Lists the leaders, and the vehicles that are ranked next to the player.
 * @param {Standing[]} standings
 * @param {number} ownId
 */
function showStandings(standings, ownId) {
  const ownIndex = standings.findIndex(standing => standing.id === ownId);
  getElement("leaderboard").hidden = ownIndex < 0;
  if (ownIndex < 0) return;
  setText("position", ownIndex + 1);
  setText("vehicleCount", ` / ${standings.length}`);
  setText("lap", standings[ownIndex].laps + 1);
  const windowLength = standingsRowCount - leaderRowCount;
  const windowStart = Math.max(leaderRowCount, Math.min(ownIndex - 2, standings.length - windowLength));
  getElement("standings").replaceChildren(...standings.flatMap((standing, index) => {
    const isListed = index < leaderRowCount || index >= windowStart && index < windowStart + windowLength;
    return isListed ? createStandingRow(standing, index, ownId) : [];
  }));
}

/**
 * @param {Standing} standing
 * @param {number} index
 * @param {number} ownId
 */
function createStandingRow({ id, name, bestLap }, index, ownId) {
  const [rank, colourSwatch, nameCell, lapTime] = [String(index + 1), "", name || `Bot ${id}`, formatLapTime(bestLap)]
    .map(textContent => Object.assign(document.createElement("span"), { textContent }));
  colourSwatch.style.background = toCssColour(getVehicleColour(id, ownId));
  const row = Object.assign(document.createElement("li"), { className: id === ownId ? "own" : "" });
  row.append(rank, colourSwatch, nameCell, lapTime);
  return row;
}
