// Renders the scene from a chase camera with the painter's algorithm, from far to near.
import { Camera } from "./camera.js";
import { CircuitScenery } from "./circuit.js";
import { getVehicleColour, toCssColour } from "./colour.js";
import { prepareCanvas } from "./dom.js";
import { rotateVector } from "./math.js";
import { drawSky } from "./sky.js";
import { TerrainScenery } from "./terrain.js";
import { drawVehicle, drawWireframe } from "./vehicle.js";

/** @import { Pose } from "./math.js" */
/** @import { Course, RenderFrame, RenderVehicle } from "./protocol.js" */

/** @typedef {{depth: number, draw: () => void}} DrawCommand Commands run in order of decreasing depth. */

// This bias is subtracted from a vehicle's depth, so that it is drawn after the ground under it.
const vehicleDepthBias = 9; // m
const maxWireframeDistance = 150; // m

export class Renderer {
  #canvas;
  #course;
  #scenery;
  /** @type {number | undefined} */
  #smoothedYaw;
  /** @type {number | undefined} */
  #smoothedHeight;
  #smoothedSpeedFraction = 0;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Course} course
   */
  constructor(canvas, course) {
    this.#canvas = canvas;
    this.#course = course;
    this.#scenery = course.terrain ? new TerrainScenery(course.terrain) : new CircuitScenery(course);
  }

  /**
   * Returns the chase camera of this frame. Only its yaw, height and zoom are smoothed. Its
   * distance is exact, so the vehicle does not jitter at any frame rate.
   * @param {Pose} pose
   * @param {number} speed
   * @param {number} deltaSeconds
   */
  #updateCamera(pose, speed, deltaSeconds) {
    /** @type {(rate: number) => number} */
    const getBlendFactor = rate => 1 - Math.exp(-rate * deltaSeconds);
    const [forwardX, , forwardZ] = rotateVector(pose, [0, 0, 1]), yaw = Math.atan2(forwardX, forwardZ);
    this.#smoothedYaw ??= yaw;
    this.#smoothedHeight ??= pose[1];
    this.#smoothedYaw += Math.atan2(Math.sin(yaw - this.#smoothedYaw), Math.cos(yaw - this.#smoothedYaw)) * getBlendFactor(6);
    this.#smoothedHeight += (pose[1] - this.#smoothedHeight) * getBlendFactor(12);
    this.#smoothedSpeedFraction += (Math.min(speed / 80, 1) - this.#smoothedSpeedFraction) * getBlendFactor(2);
    const chaseDistance = 4 + this.#course.vehicleSize[2];
    const position = [
      pose[0] - chaseDistance * Math.sin(this.#smoothedYaw), this.#smoothedHeight + 2.7, pose[2] - chaseDistance * Math.cos(this.#smoothedYaw),
    ];
    const pitch = 0.11, zoom = 1.05 - 0.22 * this.#smoothedSpeedFraction;
    return new Camera(prepareCanvas(this.#canvas, { alpha: false }), position, this.#smoothedYaw, pitch, zoom);
  }

  /**
   * @param {RenderFrame} frame
   * @param {RenderVehicle} ownVehicle
   * @param {number} deltaSeconds
   * @param {boolean} showConfirmedPoses
   */
  drawFrame(frame, ownVehicle, deltaSeconds, showConfirmedPoses) {
    const course = this.#course, boundingRadius = course.vehicleSize[2];
    const camera = this.#updateCamera(ownVehicle.renderPose, frame.speed, deltaSeconds);
    drawSky(camera);
    /** @type {DrawCommand[]} */
    const commands = [];
    this.#scenery.appendDrawCommands(camera, commands);
    for (const vehicle of frame.vehicles) {
      const distance = camera.getVisibleDistance(vehicle.renderPose, boundingRadius), colour = getVehicleColour(vehicle.id, ownVehicle.id);
      if (distance < Infinity) commands.push({ depth: distance - vehicleDepthBias, draw: () => drawVehicle(camera, course, vehicle, colour, distance) });
    }
    for (const command of commands.sort((a, b) => b.depth - a.depth)) command.draw();
    if (!showConfirmedPoses) return;
    for (const { id, confirmedPose } of frame.vehicles) {
      if (camera.getVisibleDistance(confirmedPose, boundingRadius) < maxWireframeDistance) {
        drawWireframe(camera, course, confirmedPose, toCssColour(getVehicleColour(id, ownVehicle.id)));
      }
    }
  }
}
