// Draws the heightfield of an open world.
import { scaleColour } from "./colour.js";
import { lerp } from "./math.js";
import { groundColour } from "./sky.js";

/** @import { Camera } from "./camera.js" */
/** @import { Vec3 } from "./math.js" */
/** @import { Terrain } from "./protocol.js" */
/** @import { DrawCommand } from "./renderer.js" */

const drawRadiusCells = 22;

export class TerrainScenery {
  #terrain;

  /** @param {Terrain} terrain */
  constructor(terrain) {
    this.#terrain = terrain;
  }

  /**
   * Appends a command for each visible cell near the camera.
   * @param {Camera} camera
   * @param {DrawCommand[]} commands
   */
  appendDrawCommands(camera, commands) {
    const { origin, spacing, width, heights } = this.#terrain;
    /** @type {(column: number, row: number) => Vec3} */
    const getVertex = (column, row) => [origin + column * spacing, heights[row * width + column], origin + row * spacing];
    /** @type {(coordinate: number) => [start: number, end: number]} */
    const getCellRange = coordinate => {
      const cell = Math.floor((coordinate - origin) / spacing);
      return [Math.max(cell - drawRadiusCells, 0), Math.min(cell + drawRadiusCells, width - 1)];
    };
    const [startColumn, endColumn] = getCellRange(camera.position[0]), [startRow, endRow] = getCellRange(camera.position[2]);
    for (let row = startRow; row < endRow; row++) {
      for (let column = startColumn; column < endColumn; column++) {
        const quad = [getVertex(column, row), getVertex(column + 1, row), getVertex(column + 1, row + 1), getVertex(column, row + 1)];
        const distance = camera.getVisibleDistance(lerp(quad[0], quad[2], 0.5), spacing);
        // The brightness depends on height and slope, with a faint checkerboard that makes motion visible.
        const brightness = 1 + 0.14 * quad[0][1] + 1.2 * (quad[0][1] - quad[2][1]) / spacing + 0.025 * ((row + column) % 2);
        if (distance < Infinity) commands.push({ depth: distance, draw: () => camera.fillPolygon(quad, scaleColour(groundColour, brightness), distance) });
      }
    }
  }
}
