// The JSDoc types of the WebSocket's JSON messages. They mirror the structs of the Go package play.
// Distances are in metres and speeds in m/s, unless a property says otherwise.

/** @import { Pose, Vec3 } from "./math.js" */

/**
 * @typedef {object} Request A message from the page.
 * @property {VehicleInput} [input]
 * @property {Options} [options]
 * @property {"leave-seat" | "take-seat" | "shove" | "stall"} [command] It is forwarded to the room.
 * @property {boolean} [requestFrame]
 */

/**
 * @typedef {object} Response A message to the page. Exactly one property is present.
 * @property {Course} [course]
 * @property {RenderFrame} [frame]
 * @property {string} [closeReason]
 */

/** @typedef {{steer: number, throttle: number, brake: number, reverse: boolean, handbrake: boolean}} VehicleInput */

/**
 * @typedef {object} Options
 * @property {number} roundTrip In ms.
 * @property {number} jitter In ms.
 * @property {number} loss In percent.
 * @property {boolean} linkDown
 * @property {boolean} prediction
 * @property {boolean} smoothing
 */

/**
 * @typedef {object} Course The static data of a world.
 * @property {CrossSection[]} crossSections It is empty in an open world.
 * @property {Terrain | null} terrain It is null on a circuit.
 * @property {number} groundHeight
 * @property {Vec3} vehicleSize Width, height and length.
 * @property {number} rideHeight The distance from the ground to a vehicle's centre of mass.
 * @property {boolean} isCraft
 * @property {number} redlineRpm
 * @property {number} tickRate In Hz.
 * @property {boolean} pranks Whether the server accepts the debug commands "shove" and "stall".
 * @property {Options} initialOptions
 */

/**
 * @typedef {object} CrossSection
 * @property {Vec3[]} vertices From left to right: wall top, wall base, outer kerb edge, road edge, and the same four mirrored.
 * @property {boolean} hasKerbs
 */

/**
 * @typedef {object} Terrain A square heightfield.
 * @property {number} origin The X and the Z of the first sample.
 * @property {number} spacing
 * @property {number} width The number of samples along each axis.
 * @property {number[]} heights In row-major order.
 */

/**
 * @typedef {object} RenderFrame
 * @property {RenderVehicle[]} vehicles It is empty until the client has joined.
 * @property {number} ownId The vehicle that the camera follows.
 * @property {boolean} isDriving
 * @property {number} speed
 * @property {number} gear It is negative in reverse, and 0 for a craft.
 * @property {number} rpm
 * @property {SessionStats} [stats] It is present five times per second.
 */

/** @typedef {{id: number, renderPose: Pose, confirmedPose: Pose, steering: number}} RenderVehicle */

/**
 * @typedef {object} SessionStats
 * @property {number} maxOwnCorrection
 * @property {number} maxRivalCorrection
 * @property {number} inputLeadTicks
 * @property {number} kbpsDown
 * @property {number} kbpsUp
 * @property {number} roundTrip In ms.
 * @property {number} throttleLatencyTicks It is 0 before the first measurement.
 * @property {number} serverSpeed
 * @property {boolean} inFallback Whether the inputs have timed out, so that the server is braking the vehicle.
 * @property {Standing[]} standings
 */

/** @typedef {{id: number, name: string, laps: number, bestLap: number}} Standing A server-side bot has an empty name. */

export {};
