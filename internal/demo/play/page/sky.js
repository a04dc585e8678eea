// Draws the background: the sky, two mountain ridges on the horizon, and the ground plane.
import { fogColour } from "./camera.js";
import { toCssColour } from "./colour.js";
import { lerp } from "./math.js";

/** @import { Camera } from "./camera.js" */
/** @import { Colour } from "./colour.js" */

export const groundColour = [96, 146, 78];

const ridges = [{ amplitude: 0.075, phase: 0, colour: [166, 190, 212] }, { amplitude: 0.04, phase: 2, colour: [158, 186, 196] }];
const ridgeSampleSpacing = 12; // px

/** @param {Camera} camera */
export function drawSky({ context, width, height, horizonY, yaw, focalLength }) {
  /** @type {(top: number, bottom: number, stops: [offset: number, colour: Colour][]) => void} */
  const fillGradient = (top, bottom, stops) => {
    const gradient = context.createLinearGradient(0, top, 0, bottom);
    for (const [offset, colour] of stops) gradient.addColorStop(offset, toCssColour(colour));
    context.fillStyle = gradient;
    context.fillRect(0, top, width, bottom - top + 1);
  };
  fillGradient(0, horizonY, [[0, [74, 138, 212]], [0.7, [158, 197, 232]], [1, fogColour]]);
  for (const { amplitude, phase, colour } of ridges) {
    context.beginPath();
    context.moveTo(0, horizonY + 1);
    for (let x = 0; x <= width + ridgeSampleSpacing; x += ridgeSampleSpacing) {
      const bearing = yaw - Math.atan((x - width / 2) / focalLength) + phase;
      const profile = 0.55 + 0.25 * Math.sin(3 * bearing) + 0.16 * Math.sin(8 * bearing + 1) + 0.06 * Math.sin(19 * bearing);
      context.lineTo(x, horizonY - focalLength * amplitude * profile);
    }
    context.lineTo(width + ridgeSampleSpacing, horizonY + 1);
    context.fillStyle = toCssColour(colour);
    context.fill();
  }
  fillGradient(horizonY, height, [[0, fogColour], [0.025, lerp(groundColour, fogColour, 0.35)], [0.1, groundColour], [1, groundColour]]);
}
