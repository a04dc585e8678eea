// Vector arithmetic. World coordinates are in metres, with Y up.

/** @typedef {number[]} Vec3 [x, y, z] */
/** @typedef {number[]} Pose A position and a quaternion: [x, y, z, qw, qx, qy, qz]. It is also valid as a Vec3. */

/** @type {(a: Vec3, b: Vec3, scale: number) => Vec3} */
export const addScaled = (a, b, scale) => [a[0] + b[0] * scale, a[1] + b[1] * scale, a[2] + b[2] * scale];

/** @type {(a: Vec3, b: Vec3) => Vec3} */
export const add = (a, b) => addScaled(a, b, 1);

/** @type {(a: Vec3, b: Vec3) => Vec3} */
export const subtract = (a, b) => addScaled(a, b, -1);

/** @type {(a: Vec3, b: Vec3) => number} */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/** @type {(a: Vec3, b: Vec3) => Vec3} */
export const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];

/** @type {(a: Vec3, b: Vec3) => number} */
export const distanceBetween = (a, b) => Math.hypot(...subtract(a, b));

/**
 * Interpolates linearly between two vectors or two colours.
 * @type {(from: number[], to: number[], fraction: number) => number[]}
 */
export const lerp = (from, to, fraction) => from.map((value, i) => value + (to[i] - value) * fraction);

/**
 * Rotates vector by the quaternion of pose.
 * @param {Pose} pose
 * @param {Vec3} vector
 * @returns {Vec3}
 */
export function rotateVector(pose, vector) {
  const [, , , w, ...axis] = pose;
  const doubleCross = cross(axis, vector).map(value => 2 * value);
  return add(addScaled(vector, doubleCross, w), cross(axis, doubleCross));
}
