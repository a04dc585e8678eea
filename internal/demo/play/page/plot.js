// A scrolling line chart of the last twenty seconds.
import { prepareCanvas } from "./dom.js";

const maxSampleCount = 100;

export class Plot {
  #canvas;
  #labels;
  #settings;
  /** @type {number[][]} Each sample has one value per series. */
  #samples = [];

  /**
   * @param {HTMLElement} figure It contains a canvas, and one span for the label of each series.
   * @param {{seriesNames: string[], minScale: number, fractionDigits: number}} settings The top of the Y axis is minScale times a power of two.
   */
  constructor(figure, settings) {
    this.#canvas = /** @type {HTMLCanvasElement} */ (figure.querySelector("canvas"));
    this.#labels = figure.querySelectorAll("span");
    this.#settings = settings;
  }

  /**
   * Appends one value to each series, and redraws the plot.
   * @param {number[]} values
   */
  addSample(...values) {
    const samples = this.#samples = [...this.#samples.slice(1 - maxSampleCount), values];
    const { seriesNames, minScale, fractionDigits } = this.#settings;
    const { context, width, height } = prepareCanvas(this.#canvas);
    const allValues = samples.flat(), axisMin = Math.min(0, ...allValues);
    const axisMax = minScale * 2 ** Math.max(0, Math.ceil(Math.log2(Math.max(...allValues, minScale) / minScale)));
    /** @type {(value: number) => number} */
    const valueToY = value => height - 4 - (height - 8) * (value - axisMin) / (axisMax - axisMin);
    context.clearRect(0, 0, width, height);
    context.fillStyle = "#ffffff1c";
    context.fillRect(0, valueToY(0), width, 1);
    context.fillStyle = "#93a0b2";
    context.font = "10px system-ui, sans-serif";
    context.fillText(String(axisMax), 5, 12);
    context.lineWidth = 1.5;
    for (let seriesIndex = values.length - 1; seriesIndex >= 0; seriesIndex--) {
      const label = this.#labels[seriesIndex];
      label.textContent = `${seriesNames[seriesIndex]} ${values[seriesIndex].toFixed(fractionDigits)}`;
      context.strokeStyle = getComputedStyle(label).color;
      context.beginPath();
      samples.forEach((sample, i) => context.lineTo(width * (1 - (samples.length - 1 - i) / (maxSampleCount - 1)), valueToY(sample[seriesIndex])));
      context.stroke();
    }
  }
}
