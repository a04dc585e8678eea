// Typed access to the elements of index.html, and canvas setup.

/** @type {(id: string) => HTMLElement} */
export const getElement = id => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {(id: string) => HTMLInputElement} */
export const getInput = id => /** @type {HTMLInputElement} */ (getElement(id));

/** @type {(id: string) => HTMLCanvasElement} */
export const getCanvas = id => /** @type {HTMLCanvasElement} */ (getElement(id));

/** @typedef {{context: CanvasRenderingContext2D, width: number, height: number}} Viewport Its unit is the CSS pixel. */

/**
 * Resizes the backing store of canvas to its displayed size, and resets its transform.
 * @param {HTMLCanvasElement} canvas
 * @param {CanvasRenderingContext2DSettings} [contextSettings]
 * @returns {Viewport}
 */
export function prepareCanvas(canvas, contextSettings) {
  const width = canvas.clientWidth, height = canvas.clientHeight, pixelRatio = Math.min(devicePixelRatio, 2);
  const deviceWidth = Math.round(width * pixelRatio), deviceHeight = Math.round(height * pixelRatio);
  if (canvas.width !== deviceWidth || canvas.height !== deviceHeight) {
    canvas.width = deviceWidth;
    canvas.height = deviceHeight;
  }
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", contextSettings));
  context.setTransform(pixelRatio, 0, 0, pixelRatio, 0, 0);
  context.lineJoin = "round";
  return { context, width, height };
}
