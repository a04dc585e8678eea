package game

import (
	"math"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/internal/stuck"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/vehicles"
)

const (
	// wanderRange is the maximum distance of a waypoint from the spawn position along each axis,
	// in metres. It keeps the density of vehicles uniform.
	wanderRange = 150
	// arrivalRadius is the distance at which a waypoint counts as reached, in metres. It also
	// bounds the turning radius.
	arrivalRadius = 25
	// controlSmoothingRate is the rate of the low-pass filter on steering and pedal, in 1/s.
	controlSmoothingRate = 6
)

// wanderBot drives between random waypoints in an open world, with no collision avoidance.
type wanderBot struct {
	random          exact.Random
	worldHalfExtent float64 // m
	initialized     bool
	spawnPosition   [2]float64 // X and Z, in m
	waypoint        [2]float64 // X and Z, in m
	targetSpeed     float64    // m/s
	// steer and pedal are the filtered controls, from -1 to 1. A negative pedal is the brake.
	steer, pedal  float64
	stuckDetector stuck.Detector
}

func (b *wanderBot) ComputeInput(tickSeconds float64, own *physics.State, _ []physics.State) vehicles.Input {
	if !b.initialized {
		b.initialized, b.spawnPosition = true, [2]float64{own.Position[0], own.Position[2]}
		b.waypoint = b.spawnPosition
	}
	offsetX, offsetZ := b.waypoint[0]-own.Position[0], b.waypoint[1]-own.Position[2]
	distance := math.Sqrt(exact.Mul(offsetX, offsetX) + exact.Mul(offsetZ, offsetZ))
	if distance < arrivalRadius {
		b.chooseWaypoint()
		distance = arrivalRadius
	}
	// This is own.Forward() written out. The call copies the state, which doubles the time of this function.
	q := &own.Rotation
	forwardX := exact.Mul(exact.Mul(q.V[1], q.W)+exact.Mul(q.V[2], q.V[0]), 2)
	forwardZ := 1 - exact.Mul(exact.Mul(q.V[0], q.V[0])+exact.Mul(q.V[1], q.V[1]), 2)
	forwardSpeed := exact.Mul(own.Velocity[0], forwardX) + exact.Mul(own.Velocity[2], forwardZ)

	// Steering is the sine of the bearing to the waypoint, positive to the right, or full lock if the waypoint is behind.
	steer := (exact.Mul(forwardX, offsetZ) - exact.Mul(forwardZ, offsetX)) / distance
	if exact.Mul(forwardX, offsetX)+exact.Mul(forwardZ, offsetZ) < 0 {
		steer = math.Copysign(1, steer)
	}
	pedal := exact.Clamp((exact.Mul(b.targetSpeed, 1-exact.Mul(0.6, math.Abs(steer)))-forwardSpeed)/5, -1, 1)

	reversing := b.stuckDetector.Update(stuck.Settings{TimeoutSeconds: 1.5, ReverseSeconds: 1.5}, tickSeconds, forwardSpeed, true)
	if reversing {
		steer, pedal = stuck.ReverseControls(steer)
	}
	blendFactor := exact.Mul(controlSmoothingRate, tickSeconds)
	b.steer, b.pedal = exact.Lerp(b.steer, steer, blendFactor), exact.Lerp(b.pedal, pedal, blendFactor)
	return vehicles.Input{Steer: float32(b.steer), Throttle: float32(max(b.pedal, 0)), Brake: float32(max(-b.pedal, 0)), Reverse: reversing}
}

// chooseWaypoint picks a random target speed, and a random waypoint that leaves space to turn inside the terrain.
func (b *wanderBot) chooseWaypoint() {
	maxCoordinate := max(b.worldHalfExtent-2*arrivalRadius, 0)
	for axis, spawn := range b.spawnPosition {
		b.waypoint[axis] = b.random.Between(max(spawn-wanderRange, -maxCoordinate), min(spawn+wanderRange, maxCoordinate))
	}
	b.targetSpeed = b.random.Between(8, 20)
}
