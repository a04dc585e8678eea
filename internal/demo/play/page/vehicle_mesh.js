// Builds the mesh of a car or a craft in model space: +Z is forward, +X is left, and the ground is at Y = 0.
import { scaleColour } from "./colour.js";

/** @import { Colour } from "./colour.js" */
/** @import { Vec3 } from "./math.js" */

/** @typedef {{vertices: Vec3[], colour: Colour}} Face Its vertices are anticlockwise from outside. */
/** @typedef {Face[][]} Mesh Layers of faces, from the ground up. Faces are depth-sorted only within a layer. */
/** @typedef {[z: number, bottom: number, top: number, halfWidth: number, topHalfWidth?: number]} Section A trapezoid across the Z axis. */

const colours = { glass: [34, 46, 64], tyre: [28, 30, 34], hub: [70, 74, 82], carbon: [44, 47, 54], tailLight: [255, 52, 40], exhaust: [120, 220, 255] };
const wheelSegmentCount = 10;

// The vertex indices of the faces of a hexahedron: back, front, top, right, left and bottom.
const hexahedronFaces = [[0, 3, 2, 1], [4, 5, 6, 7], [3, 7, 6, 2], [0, 4, 7, 3], [1, 2, 6, 5], [0, 1, 5, 4]];

/**
 * Reports whether face emits light, so that shading does not apply to it.
 * @type {(face: Face) => boolean}
 */
export const isEmissive = face => face.colour === colours.tailLight || face.colour === colours.exhaust;

/**
 * Returns the six faces of the solid between two sections.
 * @param {Section} back
 * @param {Section} front
 * @param {Colour[]} faceColours In the order of hexahedronFaces. The last applies to all remaining faces.
 * @param {number} centreX
 * @returns {Face[]}
 */
export function buildHexahedron(back, front, faceColours, centreX = 0) {
  /** @type {(section: Section) => Vec3[]} */
  const getCorners = ([z, bottom, top, halfWidth, topHalfWidth = halfWidth]) => [
    [centreX - halfWidth, bottom, z], [centreX + halfWidth, bottom, z], [centreX + topHalfWidth, top, z], [centreX - topHalfWidth, top, z],
  ];
  const corners = [...getCorners(back), ...getCorners(front)];
  return hexahedronFaces.map((indices, i) => ({ vertices: indices.map(index => corners[index]), colour: faceColours[Math.min(i, faceColours.length - 1)] }));
}

/**
 * @param {number} x
 * @param {number} z
 * @param {number} radius
 * @param {number} steering In radians.
 * @returns {Face[]}
 */
function buildWheel(x, z, radius, steering) {
  /** @type {(side: number) => Vec3[]} */
  const buildRim = side => Array.from({ length: wheelSegmentCount }, (_, i) => {
    const angle = i * Math.PI / (wheelSegmentCount / 2), lateral = 0.15 * side, longitudinal = radius * Math.cos(angle);
    return [
      x + lateral * Math.cos(steering) + longitudinal * Math.sin(steering),
      radius * (1 + Math.sin(angle)),
      z + longitudinal * Math.cos(steering) - lateral * Math.sin(steering),
    ];
  });
  const rightRim = buildRim(-1), leftRim = buildRim(1);
  const tread = rightRim.map((vertex, i) => {
    const next = (i + 1) % wheelSegmentCount;
    return { vertices: [vertex, leftRim[i], leftRim[next], rightRim[next]], colour: colours.tyre };
  });
  return [...tread, { vertices: rightRim, colour: colours.hub }, { vertices: leftRim.toReversed(), colour: colours.hub }];
}

/**
 * @param {Vec3} size
 * @param {Colour} bodyColour
 * @param {number} steering In radians.
 * @param {boolean} isDetailed If false, the mesh has only the body and the cabin.
 * @returns {Mesh}
 */
export function buildCarMesh([width, , length], bodyColour, steering, isDetailed) {
  const halfWidth = width / 2, halfLength = length / 2, { glass, carbon, tailLight } = colours;
  /** @type {Section[]} */
  const [tail, rearAxle, bulkhead, nose] = [
    [-halfLength, 0.26, 0.76, halfWidth * 0.96, halfWidth * 0.86],
    [-0.55 * halfLength, 0.16, 0.8, halfWidth, halfWidth * 0.9],
    [0.45 * halfLength, 0.16, 0.72, halfWidth, halfWidth * 0.9],
    [halfLength, 0.14, 0.42, halfWidth * 0.9, halfWidth * 0.72],
  ];
  const body = [[tail, rearAxle], [rearAxle, bulkhead], [bulkhead, nose]].flatMap(([back, front]) => buildHexahedron(back, front, [bodyColour]));

  /** @type {(zFraction: number) => Section} */
  const getRoofSection = zFraction => [zFraction * halfLength, 0.74, 1.16, halfWidth * 0.8, halfWidth * 0.58];
  /** @type {(zFraction: number, y: number) => Section} */
  const getWindowBase = (zFraction, y) => [zFraction * halfLength, y, y + 0.01, halfWidth * 0.8];
  const cabin = [
    ...buildHexahedron(getWindowBase(-0.68, 0.78), getRoofSection(-0.32), [glass]),
    ...buildHexahedron(getRoofSection(-0.32), getRoofSection(0.12), [glass, glass, bodyColour, glass]),
    ...buildHexahedron(getRoofSection(0.12), getWindowBase(0.5, 0.7), [glass]),
  ];
  if (!isDetailed) return [body, cabin];

  const wheels = [-1, 1].flatMap(side => [
    ...buildWheel(side * (halfWidth - 0.1), 0.6 * halfLength, 0.33, steering),
    ...buildWheel(side * (halfWidth - 0.1), -0.6 * halfLength, 0.34, 0),
  ]);
  /** @type {(x: number, bottom: number, top: number, decalHalfWidth: number, colour: Colour) => Face} */
  const buildRearDecal = (x, bottom, top, decalHalfWidth, colour) =>
    buildHexahedron([-halfLength - 0.01, bottom, top, decalHalfWidth], [-halfLength, bottom, top, decalHalfWidth], [colour], x)[0];
  const decals = [
    buildRearDecal(0, 0.26, 0.42, halfWidth * 0.9, carbon),
    ...[-0.56, 0.56].map(xFraction => buildRearDecal(xFraction * halfWidth, 0.58, 0.68, 0.24 * halfWidth, tailLight)),
  ];
  const wingSupports = [-0.5, 0.5].flatMap(xFraction =>
    buildHexahedron([-0.96 * halfLength, 0.76, 1.06, 0.02], [-0.88 * halfLength, 0.76, 1.04, 0.02], [carbon], xFraction * halfWidth));
  const wing = buildHexahedron([-1.02 * halfLength, 1.07, 1.11, halfWidth * 0.94], [-0.86 * halfLength, 1.03, 1.06, halfWidth * 0.94], [carbon]);
  return [wheels, body, decals, [...cabin, ...wingSupports, ...wing]];
}

/**
 * @param {Vec3} size
 * @param {Colour} bodyColour
 * @param {number} rideHeight
 * @returns {Mesh}
 */
export function buildCraftMesh([width, height, length], bodyColour, rideHeight) {
  const halfWidth = width / 2, halfLength = length / 2, bottom = rideHeight - height / 2, top = rideHeight + height / 2;
  /** @type {(x: number) => Face[]} */
  const buildThruster = x => buildHexahedron(
    [-halfLength, bottom, top - 0.2, 0.22 * halfWidth], [0.2 * halfLength, bottom, bottom + 0.1, 0.1 * halfWidth], [colours.exhaust, scaleColour(bodyColour, 0.8)], x);
  const hull = buildHexahedron(
    [-0.9 * halfLength, bottom, top, 0.55 * halfWidth, 0.3 * halfWidth], [halfLength, bottom, bottom + 0.12, 0.12 * halfWidth], [colours.carbon, bodyColour]);
  const canopy = buildHexahedron(
    [-0.6 * halfLength, top - 0.1, top + 0.18, 0.24 * halfWidth, 0.14 * halfWidth], [0.2 * halfLength, rideHeight, rideHeight + 0.04, 0.14 * halfWidth], [colours.glass]);
  return [[...buildThruster(-0.78 * halfWidth), ...hull, ...buildThruster(0.78 * halfWidth)], canopy];
}
