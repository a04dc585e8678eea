package kernels

import (
	"github.com/slipstream/slipstream/internal/fixed"
	"github.com/slipstream/slipstream/physics/body"
	"github.com/slipstream/slipstream/physics/internal/data"
	k "github.com/slipstream/slipstream/simd/kernel"
)

const (
	// sleepSpeed in m/s is the threshold, for the fastest point of a body, below which the body is at rest.
	// It is above the solver's noise, and slow enough that the stop is not visible.
	sleepSpeed = 0.04
	// flushSpeed in m/s or rad/s is the threshold below which a velocity is zeroed, to avoid denormals.
	flushSpeed = 1e-7
)

// IntegrateVelocities applies gravity and damping, advances the sleep timer, and sets the flags that the
// later stages read.
func IntegrateVelocities(motion *body.Motion, shape *body.Shape, status *data.Status, bounds *data.FatBounds, flags *data.StepFlags, step data.StepParams) {
	speedSquared, spinSquared := motion.Velocity.Dot(motion.Velocity), motion.Spin.Dot(motion.Spin)
	valid := speedSquared.Below(data.MaxSpeed * data.MaxSpeed).And(spinSquared.Below(data.MaxSpin * data.MaxSpin)) // false for NaN
	flags.InvalidVelocity = valid.Not()

	atRest := valid.And(speedSquared.Add(spinSquared.Mul(shape.Bound.Square())).Below(sleepSpeed * sleepSpeed))
	status.Rest = atRest.SelectInt(status.Rest.Plus(1).Min(shape.RestSteps), k.Int{})
	canSleep := status.Rest.Equal(shape.RestSteps).And(shape.RestSteps.Greater(k.Int{}))
	status.Asleep = canSleep.SelectInt(k.ConstInt(1), k.Int{})
	status.Supports = canSleep.SelectInt(status.Supports, k.Int{})
	flags.CanSleep = canSleep

	applyDamping := func(v k.Vec3, damping k.Float) k.Vec3 {
		return v.Scale(damping.Mul(step.Seconds).Plus(1).Inverse()).Flush(flushSpeed)
	}
	velocity := valid.SelectVec3(motion.Velocity, k.Vec3{}).AddScaled(step.Gravity, shape.GravityScale.Mul(step.Seconds))
	motion.Velocity = applyDamping(velocity, shape.LinearDamping)
	motion.Spin = applyDamping(valid.SelectVec3(motion.Spin, k.Vec3{}), shape.AngularDamping)
	flags.OutsideFatBounds = isInsideFatBounds(bounds, motion, shape, status, step).Not()
}

// IntegratePositions moves a body that has no row in the solver.
func IntegratePositions(motion *body.Motion, status *data.Status, flags *data.StepFlags, step data.StepParams) {
	integratePose(motion, status, flags, data.BodyVelocity{Linear: motion.Velocity, Angular: motion.Spin}, step)
}

// IntegrateSolvedPositions gives a body its solved velocity, and moves it by its biased velocity. For a
// body with no contact both equal the velocity that it had, and the result is that of IntegratePositions.
func IntegrateSolvedPositions(motion *body.Motion, status *data.Status, flags *data.StepFlags, solved, biased k.Rows[data.BodyVelocity], step data.StepParams) {
	velocity := solved.Load()
	motion.Velocity, motion.Spin = velocity.Linear, velocity.Angular
	integratePose(motion, status, flags, biased.Load(), step)
}

func integratePose(motion *body.Motion, status *data.Status, flags *data.StepFlags, velocity data.BodyVelocity, step data.StepParams) {
	awake := status.Asleep.Is(0)
	maxSpeed := k.Const(data.MaxSpeed)
	position := body.Moved(motion.Position, velocity.Linear.Within(k.Vec3{X: maxSpeed, Y: maxSpeed, Z: maxSpeed}).Scale(step.Seconds))
	low, high := k.ConstInt(-fixed.WorldHalfExtent*body.UnitsPerMetre), k.ConstInt(fixed.WorldHalfExtent*body.UnitsPerMetre)
	clamped := k.IntVec3{X: position.X.Clamp(low, high), Y: position.Y.Clamp(low, high), Z: position.Z.Clamp(low, high)}
	inBounds := clamped.Equal(position)
	flags.OutOfBounds = inBounds.Not().And(awake)
	motion.Position = awake.SelectIntVec3(clamped, motion.Position)

	// tan(x) is approximately x + x^3/3, which makes the rotation correct to third order.
	halfAngle := velocity.Angular.Scale(step.Seconds.Times(0.5))
	halfAngle = halfAngle.Scale(halfAngle.Dot(halfAngle).Times(1.0 / 3).Plus(1))
	q := motion.Rotation
	rotation := k.Quat{W: q.W.Sub(halfAngle.Dot(q.V)), V: q.V.AddScaled(halfAngle, q.W).Add(halfAngle.Cross(q.V))}.Normalize()
	motion.Rotation = awake.SelectQuat(k.Quat{W: rotation.W.Flush(1e-12), V: rotation.V.Flush(1e-12)}, q)

	moving := awake.And(inBounds)
	motion.Velocity = moving.SelectVec3(motion.Velocity, k.Vec3{})
	motion.Spin = moving.SelectVec3(motion.Spin, k.Vec3{})
}
