// A top-down map with north up. It shows the whole circuit or, in an open world, the area around the player.
import { getRoadCentre } from "./circuit.js";
import { getVehicleColour, toCssColour } from "./colour.js";
import { prepareCanvas } from "./dom.js";

/** @import { Course, RenderFrame, RenderVehicle } from "./protocol.js" */

const openWorldExtent = 300; // m
const margin = 14; // px

export class Minimap {
  #canvas;
  #centreLine = new Path2D();
  /** @type {{x: number, z: number, extent: number} | undefined} The centre and the side of the circuit's bounding square. */
  #circuitBounds;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Course} course
   */
  constructor(canvas, course) {
    this.#canvas = canvas;
    if (course.crossSections.length === 0) return;
    let minX = Infinity, minZ = Infinity, maxX = -Infinity, maxZ = -Infinity;
    for (const [x, , z] of course.crossSections.map(getRoadCentre)) {
      this.#centreLine.lineTo(x, z);
      minX = Math.min(minX, x);
      minZ = Math.min(minZ, z);
      maxX = Math.max(maxX, x);
      maxZ = Math.max(maxZ, z);
    }
    this.#centreLine.closePath();
    this.#circuitBounds = { x: (minX + maxX) / 2, z: (minZ + maxZ) / 2, extent: Math.max(maxX - minX, maxZ - minZ) };
  }

  /**
   * @param {RenderFrame} frame
   * @param {RenderVehicle} ownVehicle
   */
  drawFrame(frame, ownVehicle) {
    const { context, width, height } = prepareCanvas(this.#canvas);
    const { x, z, extent } = this.#circuitBounds ?? { x: ownVehicle.renderPose[0], z: ownVehicle.renderPose[2], extent: openWorldExtent };
    const pixelsPerMetre = (width - 2 * margin) / extent;
    context.clearRect(0, 0, width, height);
    context.transform(pixelsPerMetre, 0, 0, pixelsPerMetre, width / 2 - x * pixelsPerMetre, height / 2 - z * pixelsPerMetre);
    context.strokeStyle = "#76839a";
    context.lineWidth = 4 / pixelsPerMetre;
    context.stroke(this.#centreLine);
    // The player's vehicle is drawn again last, so that it is on top and receives the final stroke.
    for (const vehicle of [...frame.vehicles, ownVehicle]) {
      context.fillStyle = toCssColour(getVehicleColour(vehicle.id, ownVehicle.id));
      context.beginPath();
      context.arc(vehicle.renderPose[0], vehicle.renderPose[2], (vehicle === ownVehicle ? 5 : 2.5) / pixelsPerMetre, 0, 2 * Math.PI);
      context.fill();
    }
    context.strokeStyle = "#12161d";
    context.lineWidth = 1.5 / pixelsPerMetre;
    context.stroke();
  }
}
