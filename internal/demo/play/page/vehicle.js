// Draws a vehicle with flat shading and back-face culling, or as a wireframe box.
import { scaleColour } from "./colour.js";
import { add, addScaled, cross, dot, rotateVector, subtract } from "./math.js";
import { buildCarMesh, buildCraftMesh, buildHexahedron, isEmissive } from "./vehicle_mesh.js";

/** @import { Camera } from "./camera.js" */
/** @import { Colour } from "./colour.js" */
/** @import { Pose, Vec3 } from "./math.js" */
/** @import { Course, RenderVehicle } from "./protocol.js" */

const sunDirection = [0.42, 0.84, 0.34];
const maxDetailDistance = 110; // m
const shadowMargin = 0.12; // m

/** @type {(pose: Pose, rideHeight: number) => (vertex: Vec3) => Vec3} */
const createModelToWorld = (pose, rideHeight) => ([x, y, z]) => add(pose, rotateVector(pose, [x, y - rideHeight, z]));

/**
 * @param {Camera} camera
 * @param {Course} course
 * @param {RenderVehicle} vehicle
 * @param {Colour} bodyColour
 * @param {number} distance
 */
export function drawVehicle(camera, { vehicleSize, rideHeight, isCraft }, vehicle, bodyColour, distance) {
  const modelToWorld = createModelToWorld(vehicle.renderPose, rideHeight);
  const [shadowX, , shadowZ] = vehicleSize.map(size => size / 2 + shadowMargin);
  camera.tracePolygon([[-shadowX, 0, -shadowZ], [shadowX, 0, -shadowZ], [shadowX, 0, shadowZ], [-shadowX, 0, shadowZ]].map(modelToWorld));
  camera.context.fillStyle = "#00000055";
  camera.context.fill();

  const mesh = isCraft ? buildCraftMesh(vehicleSize, bodyColour, rideHeight) : buildCarMesh(vehicleSize, bodyColour, vehicle.steering, distance < maxDetailDistance);
  for (const layer of mesh) {
    const frontFaces = [];
    for (const face of layer) {
      const vertices = face.vertices.map(modelToWorld);
      const normal = cross(subtract(vertices[2], vertices[0]), subtract(vertices[3], vertices[1]));
      const centroid = vertices.reduce((sum, vertex) => addScaled(sum, vertex, 1 / vertices.length), [0, 0, 0]);
      const viewVector = subtract(centroid, camera.position);
      const brightness = isEmissive(face) ? 1 : 0.7 + 0.34 * dot(normal, sunDirection) / Math.hypot(...normal);
      if (dot(normal, viewVector) < 0) frontFaces.push({ vertices, colour: scaleColour(face.colour, brightness), depth: dot(viewVector, viewVector) });
    }
    for (const face of frontFaces.sort((a, b) => b.depth - a.depth)) camera.fillPolygon(face.vertices, face.colour, distance);
  }
}

/**
 * @param {Camera} camera
 * @param {Course} course
 * @param {Pose} pose
 * @param {string} cssColour
 */
export function drawWireframe(camera, { vehicleSize, rideHeight, isCraft }, pose, cssColour) {
  const [halfWidth, , halfLength] = vehicleSize.map(size => size / 2), modelToWorld = createModelToWorld(pose, rideHeight);
  const bottom = isCraft ? rideHeight - 0.4 : 0.1, top = bottom + 0.9;
  const faces = buildHexahedron([-halfLength, bottom, top, halfWidth], [halfLength, bottom, top, halfWidth], []);
  camera.context.strokeStyle = cssColour;
  camera.context.lineWidth = 1.2;
  for (const { vertices } of faces.slice(0, -1)) { // The other faces already include the edges of the bottom face.
    camera.tracePolygon(vertices.map(modelToWorld));
    camera.context.stroke();
  }
}
