/** @typedef {number[]} Colour [red, green, blue], each from 0 to 255. */

const ownVehicleColour = [255, 176, 32];
const rivalColours = [
  [226, 61, 54], [52, 126, 232], [240, 243, 246], [46, 184, 126], [156, 92, 224],
  [34, 190, 212], [236, 96, 170], [150, 204, 60], [88, 100, 122], [222, 110, 44], [40, 70, 170],
];

/** @type {(id: number, ownId: number) => Colour} */
export const getVehicleColour = (id, ownId) => id === ownId ? ownVehicleColour : rivalColours[id % rivalColours.length];

/** @type {(colour: Colour) => string} */
export const toCssColour = ([red, green, blue]) => `rgb(${red | 0},${green | 0},${blue | 0})`;

/** @type {(colour: Colour, brightness: number) => Colour} */
export const scaleColour = (colour, brightness) => colour.map(value => value * brightness);
