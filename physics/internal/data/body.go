package data

import k "github.com/slipstream/slipstream/simd/kernel"

const (
	// MaxSpeed in m/s is far above real use, and low enough that nothing computed from it overflows.
	MaxSpeed = 10_000
	// MaxSpin is the same limit for angular speed, in rad/s.
	MaxSpin = 10_000
)

// StepParams holds the uniforms of one step.
type StepParams struct {
	Seconds, Rate k.Float // Rate is 1 / Seconds.
	Gravity       k.Vec3  // m/s^2
}

// Status is the state of a body other than its motion. The names and the order of its fields are part of the wire
// format and of the state hash.
type Status struct {
	Filter   k.Int    // the body's layers in the low 16 bits, and its collision mask in the high 16
	Room     k.Int    // the number of the interior that contains it; 0 in the open world
	Carrier  [2]k.Int // the low and high halves of the id that distinguishes instances of the interior
	Rest     k.Int    // the sleep timer: consecutive steps at rest, up to Shape.RestSteps
	Asleep   k.Int    // 1 or 0
	Supports k.Int    // the number of contacts with other bodies in the last step; 0 unless it can sleep
}

// StepFlags marks the lanes that the Go code between kernels must handle.
type StepFlags struct {
	InvalidVelocity  k.Mask // The velocity was NaN or above the limit, and has been zeroed.
	OutsideFatBounds k.Mask // The broad phase must find pairs again.
	CanSleep         k.Mask // The body sleeps unless its island is awake.
	OutOfBounds      k.Mask // The body was stopped at the boundary of the world.
	MayTouchStatic   k.Mask // The result of the last MayTouch kernel.
}

// FatBounds is an enlarged bounding sphere. The broad phase's pairs stay valid while every body is inside
// its own. The narrow phase tests each pair on its current state alone, so results do not depend on when
// the spheres were computed.
type FatBounds struct {
	Centre     k.IntVec3
	Radius     k.Float // m
	FilterHash k.Int   // of the body's filter and frame when the pairs were found
}

// Proxy is a collision proxy: the shape and pose of a body as a record, which any lane can gather. Fields
// are loaded four at a time, so those that a kernel uses together are adjacent.
type Proxy struct {
	Position     k.IntVec3
	Margin       k.Float // speculative margin, m
	Rotation     k.Quat
	HalfExtents  k.Vec3
	Radius       k.Float
	ShapeOffset  k.Vec3 // m from Position to the centre of the shape, in world axes
	Friction     k.Float
	Displacement k.Vec3 // m in this step
	Restitution  k.Float

	InverseInertia k.Vec3
	InverseMass    k.Float
}

// BodyVelocity is the part of a body that the solver changes. The padding aligns each vector to 128 bits.
type BodyVelocity struct {
	Linear  k.Vec3
	_       k.Float
	Angular k.Vec3
	_       k.Float
}
