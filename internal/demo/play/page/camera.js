// Perspective projection onto a 2D canvas, so that the page works without WebGL.
import { toCssColour } from "./colour.js";
import { cross, dot, lerp, subtract } from "./math.js";

/** @import { Colour } from "./colour.js" */
/** @import { Viewport } from "./dom.js" */
/** @import { Vec3 } from "./math.js" */

const nearPlane = 0.5; // m
const farPlane = 420; // m. The fog is opaque at this distance.
export const fogColour = [203, 221, 233];

/** The view and the projection of one frame. */
export class Camera {
  /**
   * @param {Viewport} viewport
   * @param {Vec3} position
   * @param {number} yaw In radians, from +Z towards +X.
   * @param {number} pitch In radians, positive downwards.
   * @param {number} zoom The focal length, as a multiple of the viewport's size.
   */
  constructor(viewport, position, yaw, pitch, zoom) {
    this.context = viewport.context;
    this.width = viewport.width;
    this.height = viewport.height;
    this.position = position;
    this.yaw = yaw;
    this.forward = [Math.sin(yaw) * Math.cos(pitch), -Math.sin(pitch), Math.cos(yaw) * Math.cos(pitch)];
    this.right = [-Math.cos(yaw), 0, Math.sin(yaw)];
    this.up = cross(this.right, this.forward);
    this.focalLength = zoom * Math.min(this.height, this.width * 0.8);
    this.horizonY = this.height / 2 - this.focalLength * Math.tan(pitch);
  }

  /**
   * @param {Vec3} point In world space.
   * @returns {Vec3} Its coordinates along right, up and forward.
   */
  toViewSpace(point) {
    const offset = subtract(point, this.position);
    return [dot(offset, this.right), dot(offset, this.up), dot(offset, this.forward)];
  }

  /**
   * Returns the distance to a bounding sphere, or Infinity if frustum culling rejects it.
   * @param {Vec3} centre
   * @param {number} radius
   */
  getVisibleDistance(centre, radius) {
    const [x, y, z] = this.toViewSpace(centre), distance = Math.hypot(x, y, z);
    const isVisible = z > -radius && distance < farPlane && Math.abs(x) < (z + radius) * this.width / 2 / this.focalLength + radius;
    return isVisible ? distance : Infinity;
  }

  /**
   * Sets the context's path to a projected polygon, clipped against the near plane.
   * @param {Vec3[]} vertices
   */
  tracePolygon(vertices) {
    const { context } = this, viewVertices = vertices.map(vertex => this.toViewSpace(vertex));
    /** @type {(vertex: Vec3) => void} */
    const lineTo = ([x, y, z]) => context.lineTo(this.width / 2 + this.focalLength * x / z, this.height / 2 - this.focalLength * y / z);
    context.beginPath();
    viewVertices.forEach((vertex, i) => {
      const next = viewVertices[(i + 1) % viewVertices.length];
      const isInFront = vertex[2] >= nearPlane, isNextInFront = next[2] >= nearPlane;
      if (isInFront) lineTo(vertex);
      if (isInFront !== isNextInFront) lineTo(lerp(vertex, next, (nearPlane - vertex[2]) / (next[2] - vertex[2])));
    });
    context.closePath();
  }

  /**
   * @param {Vec3[]} vertices
   * @param {Colour} colour
   * @param {number} distance It determines the amount of fog.
   * @param {boolean} strokeEdges A stroke hides the anti-aliasing seams between adjacent polygons.
   */
  fillPolygon(vertices, colour, distance, strokeEdges = true) {
    const { context } = this;
    this.tracePolygon(vertices);
    context.fillStyle = context.strokeStyle = toCssColour(lerp(colour, fogColour, (distance / farPlane) ** 1.6));
    context.lineWidth = 0.8;
    context.fill();
    if (strokeEdges) context.stroke();
  }
}
