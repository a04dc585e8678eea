package kernels

import (
	"github.com/slipstream/slipstream/physics/body"
	"github.com/slipstream/slipstream/physics/internal/data"
	k "github.com/slipstream/slipstream/simd/kernel"
)

const (
	// baseMargin in metres is each body's minimum speculative margin. It covers the velocity that the
	// solver may add within a step.
	baseMargin = 0.01

	// Fat bounds are enlarged by fatMargin metres and by lookAheadSteps steps of motion. Larger values
	// make the broad phase run less often, and give more pairs to cull in each step.
	fatMargin      = 0.6
	lookAheadSteps = 12
	// maxLookAhead in metres prevents a very fast body from pairing with all others.
	maxLookAhead = 16
)

// speculativeMargin bounds how far a body's surface deviates from linear motion within a step.
func speculativeMargin(motion *body.Motion, shape *body.Shape, step data.StepParams) k.Float {
	angle := motion.Spin.Len().Mul(step.Seconds).AtMost(1)
	return angle.Mul(shape.Bound.Sub(shape.Radius)).Plus(baseMargin)
}

// sweptRadius bounds the distance from a body's centre of mass to any of its contacts in this step.
func sweptRadius(motion *body.Motion, shape *body.Shape, step data.StepParams) k.Float {
	return shape.Bound.Add(speculativeMargin(motion, shape, step)).Add(motion.Velocity.Len().Mul(step.Seconds))
}

// hashFilter hashes the state that determines what a body can collide with.
func hashFilter(status *data.Status) k.Int {
	hash := status.Filter
	for _, word := range []k.Int{status.Room, status.Carrier[0], status.Carrier[1]} {
		hash = hash.Mul(k.ConstInt(0x2c1b3c6d)).Add(word)
	}
	return hash
}

func isInsideFatBounds(bounds *data.FatBounds, motion *body.Motion, shape *body.Shape, status *data.Status, step data.StepParams) k.Mask {
	inside := body.Between(bounds.Centre, motion.Position).Len().Add(sweptRadius(motion, shape, step)).Less(bounds.Radius)
	return inside.And(bounds.FilterHash.Equal(hashFilter(status)))
}

// UpdateFatBounds recomputes each body's fat bounds, with their centre ahead of the body.
func UpdateFatBounds(motion *body.Motion, shape *body.Shape, status *data.Status, bounds *data.FatBounds, step data.StepParams) {
	speed := motion.Velocity.Len()
	offset := speed.Mul(step.Seconds).Times(lookAheadSteps).AtMost(maxLookAhead).Times(0.5)
	bounds.Centre = body.Moved(motion.Position, motion.Velocity.Scale(offset.Div(speed.AtLeast(1e-6))))
	bounds.Radius = sweptRadius(motion, shape, step).Add(offset).Plus(fatMargin)
	bounds.FilterHash = hashFilter(status)
}

// newAABB returns the AABB whose centre is offset metres from position.
func newAABB(position k.IntVec3, offset, halfExtents k.Vec3) data.AABB {
	return data.AABB{Min: body.Moved(position, offset.Sub(halfExtents)), Max: body.Moved(position, offset.Add(halfExtents))}
}
