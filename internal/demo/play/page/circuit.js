// Draws a circuit: the road, its walls and bridges, the trees beside it, and the start gantry.
import { scaleColour } from "./colour.js";
import { add, addScaled, distanceBetween, lerp, subtract } from "./math.js";

/** @import { Camera } from "./camera.js" */
/** @import { Colour } from "./colour.js" */
/** @import { Vec3 } from "./math.js" */
/** @import { Course, CrossSection } from "./protocol.js" */
/** @import { DrawCommand } from "./renderer.js" */

/** @typedef {{base: Vec3, height: number}} Tree */

const colours = {
  asphalt: [66, 70, 78], grass: [88, 148, 72], white: [236, 238, 240], red: [214, 58, 50], blue: [44, 92, 170], black: [24, 26, 30],
  foliage: [44, 104, 62], bark: [86, 66, 48], steel: [52, 58, 70], pillar: [150, 154, 160], bridgeUnderside: [104, 108, 116],
};

// These are indices into CrossSection.vertices. Quad i lies between vertices i and i + 1.
const leftWallTop = 0, leftWallBase = 1, leftKerbEdge = 2, leftRoadEdge = 3, rightRoadEdge = 4, rightKerbEdge = 5, rightWallBase = 6;

/**
 * Returns a deterministic pseudo-random number from 0 to 1.
 * @type {(seed: number) => number}
 */
const hashToUnit = seed => Math.abs(Math.sin(seed * 12.9898) * 43758.5453) % 1;

/** @type {(section: CrossSection) => Vec3} */
export const getRoadCentre = ({ vertices }) => lerp(vertices[leftRoadEdge], vertices[rightRoadEdge], 0.5);

export class CircuitScenery {
  #sections;
  #groundHeight;
  #trees;

  /** @param {Course} course */
  constructor({ crossSections, groundHeight }) {
    this.#sections = crossSections.map(section => ({ ...section, centre: getRoadCentre(section) }));
    this.#groundHeight = groundHeight;
    this.#trees = this.#generateTrees();
  }

  /**
   * Generates trees outside the walls, and rejects those that are close to any part of the track.
   * @returns {Tree[]}
   */
  #generateTrees() {
    const sections = this.#sections, sampledSections = sections.filter((_, i) => i % 3 === 0), trees = [];
    for (let i = 0; i < sections.length; i += Math.max(3, sections.length >> 10)) {
      const wallBase = sections[i].vertices[hashToUnit(i) < 0.5 ? leftWallBase : rightWallBase];
      const [x, , z] = addScaled(wallBase, subtract(wallBase, sections[i].centre), 0.5 + 3 * hashToUnit(i + 0.3));
      const isClearOfTrack = sampledSections.every(({ centre, vertices }) =>
        Math.hypot(centre[0] - x, centre[2] - z) > 4 + distanceBetween(vertices[leftWallBase], vertices[rightWallBase]) / 2);
      if (isClearOfTrack) trees.push({ base: [x, this.#groundHeight, z], height: 7 + 6 * hashToUnit(i + 0.7) });
    }
    return trees;
  }

  /**
   * Appends a command for each visible object. As a level of detail, a distant road segment spans 2 or 4 cross-sections.
   * @param {Camera} camera
   * @param {DrawCommand[]} commands
   */
  appendDrawCommands(camera, commands) {
    const sections = this.#sections;
    for (let i = 0; i < sections.length;) {
      const index = i, lodDistance = distanceBetween(sections[index].centre, camera.position);
      const lodStride = lodDistance > 160 && index % 4 === 0 ? 4 : lodDistance > 70 && index % 2 === 0 ? 2 : 1;
      const stride = Math.min(lodStride, sections.length - index);
      const distance = camera.getVisibleDistance(sections[index].centre, 30);
      if (distance < Infinity) commands.push({ depth: distance, draw: () => this.#drawRoadSegment(camera, index, stride, distance) });
      i += stride;
    }
    for (const tree of this.#trees) {
      const distance = camera.getVisibleDistance(tree.base, 10);
      if (distance < Infinity) commands.push({ depth: distance, draw: () => drawTree(camera, tree, distance) });
    }
    const distance = camera.getVisibleDistance(sections[0].centre, 30);
    if (distance < Infinity) commands.push({ depth: distance - 12, draw: () => drawGantry(camera, sections[0], distance) });
  }

  /**
   * Draws the track between cross-sections index and index + stride.
   * @param {Camera} camera
   * @param {number} index
   * @param {number} stride
   * @param {number} distance
   */
  #drawRoadSegment(camera, index, stride, distance) {
    const { vertices: start, hasKerbs, centre } = this.#sections[index], end = this.#sections[(index + stride) % this.#sections.length].vertices;
    /** @type {(left: number, right: number, colour: Colour) => void} */
    const fillBetween = (left, right, colour) => camera.fillPolygon([start[left], start[right], end[right], end[left]], colour, distance);
    /** @type {(vertices: Vec3[], fraction: number) => Vec3} */
    const getRoadPoint = (vertices, fraction) => lerp(vertices[leftRoadEdge], vertices[rightRoadEdge], fraction);
    /** @type {(leftFraction: number, rightFraction: number, colour: Colour) => void} */
    const fillMarking = (leftFraction, rightFraction, colour) => camera.fillPolygon(
      [getRoadPoint(start, leftFraction), getRoadPoint(start, rightFraction), getRoadPoint(end, rightFraction), getRoadPoint(end, leftFraction)],
      colour, distance, distance < 60);
    const fillWalls = () => {
      const colour = scaleColour(index >> 3 & 1 ? colours.white : colours.blue, 0.92);
      const isLeftFarther = camera.toViewSpace(start[leftWallBase])[0] ** 2 > camera.toViewSpace(start[rightWallBase])[0] ** 2;
      for (const quad of isLeftFarther ? [leftWallTop, rightWallBase] : [rightWallBase, leftWallTop]) fillBetween(quad, quad + 1, colour);
    };

    const isElevated = centre[1] > this.#groundHeight + 1;
    if (isElevated && index % 8 === 0) {
      for (const [x, y, z] of [start[leftWallBase], start[rightWallBase]]) {
        drawPost(camera, [x, this.#groundHeight, z], y - this.#groundHeight, 0.5, colours.pillar, distance);
      }
    }
    if (isElevated && camera.position[1] < centre[1] - 1.5) { // The camera is below a bridge.
      fillWalls();
      fillBetween(leftWallBase, rightWallBase, colours.bridgeUnderside);
      return;
    }
    const isLightStripe = index >> 2 & 1, grassColour = scaleColour(colours.grass, isLightStripe ? 1 : 0.94);
    fillBetween(leftWallBase, hasKerbs ? leftKerbEdge : leftRoadEdge, grassColour);
    fillBetween(hasKerbs ? rightKerbEdge : rightRoadEdge, rightWallBase, grassColour);
    if (hasKerbs) {
      const kerbColour = index / stride & 1 ? colours.white : colours.red;
      fillBetween(leftKerbEdge, leftRoadEdge, kerbColour);
      fillBetween(rightRoadEdge, rightKerbEdge, kerbColour);
    }
    fillBetween(leftRoadEdge, rightRoadEdge, scaleColour(colours.asphalt, isLightStripe ? 1 : 0.965));
    fillMarking(0.008, 0.022, colours.white);
    fillMarking(0.978, 0.992, colours.white);
    if (index < 2) { // The first two segments have the chequered start line.
      for (let square = 0; square < 12; square++) fillMarking(square / 12, (square + 1) / 12, (square + index) % 2 ? colours.white : colours.black);
    }
    fillWalls();
  }
}

/**
 * Draws a vertical rectangular billboard.
 * @param {Camera} camera
 * @param {Vec3} base
 * @param {number} height
 * @param {number} halfWidth
 * @param {Colour} colour
 * @param {number} distance
 */
function drawPost(camera, base, height, halfWidth, colour, distance) {
  const top = add(base, [0, height, 0]), { right } = camera;
  const quad = [addScaled(base, right, -halfWidth), addScaled(base, right, halfWidth), addScaled(top, right, halfWidth), addScaled(top, right, -halfWidth)];
  camera.fillPolygon(quad, colour, distance, false);
}

/**
 * @param {Camera} camera
 * @param {Tree} tree
 * @param {number} distance
 */
function drawTree(camera, { base, height }, distance) {
  drawPost(camera, base, 0.25 * height, 0.03 * height, colours.bark, distance);
  // The dimensions of the two cones are fractions of the tree's height.
  for (const [bottom, top, radius] of [[0.18, 0.72, 0.27], [0.48, 1, 0.19]]) {
    const coneBase = add(base, [0, bottom * height, 0]), apex = add(base, [0, top * height, 0]);
    for (const side of [-1, 1]) {
      const triangle = [coneBase, addScaled(coneBase, camera.right, side * radius * height), apex];
      camera.fillPolygon(triangle, scaleColour(colours.foliage, 1 + 0.12 * side + 0.2 * bottom), distance);
    }
  }
}

/**
 * Draws two posts and a chequered banner of 2 rows and 20 columns.
 * @param {Camera} camera
 * @param {CrossSection} section
 * @param {number} distance
 */
function drawGantry(camera, { vertices }, distance) {
  const leftBase = vertices[leftKerbEdge], rightBase = vertices[rightKerbEdge], columnCount = 20, rowHeight = 0.7;
  /** @type {(fraction: number, height: number) => Vec3} */
  const getPoint = (fraction, height) => add(lerp(leftBase, rightBase, fraction), [0, height, 0]);
  for (const base of [leftBase, rightBase]) drawPost(camera, base, 7.4, 0.2, colours.steel, distance);
  for (let column = 0; column < columnCount; column++) {
    for (const row of [0, 1]) {
      const left = column / columnCount, right = left + 1 / columnCount, bottom = 6 + rowHeight * row, top = bottom + rowHeight;
      const quad = [getPoint(left, bottom), getPoint(right, bottom), getPoint(right, top), getPoint(left, top)];
      camera.fillPolygon(quad, (row + column) % 2 ? colours.white : colours.steel, distance, false);
    }
  }
}
