package kernels

import (
	"github.com/slipstream/slipstream/physics/body"
	k "github.com/slipstream/slipstream/simd/kernel"
)

// The craft model computes accelerations, not forces, so its handling is independent of mass.
const (
	// padStiffness in 1/s^2 and padDamping in 1/s are for each of the four hover pads. Together
	// the pads are critically damped at 14 rad/s.
	padStiffness = 49
	padDamping   = 7
	// maxPadAttraction is the acceleration in m/s^2 with which each pad can pull toward the ground over a crest.
	maxPadAttraction = 10
	// takeOffLift is the acceleration in m/s^2 that full nose-up input adds near the ground.
	takeOffLift = 25
	// sideslipDamping is the decay rate of lateral velocity, in 1/s.
	sideslipDamping = 9
	// rateControlGain is the rate in 1/s at which angular velocity converges to the input.
	rateControlGain = 10
	// Wing lift damps local vertical velocity at liftDampingPerSpeed (1/m) times the forward
	// speed, up to maxLiftDamping (1/s).
	liftDampingPerSpeed = 0.08
	maxLiftDamping      = 12
)

// CraftControls is the pilot's input.
type CraftControls struct {
	Steer, Pitch, Roll k.Float // -1 to 1; positive is yaw right, nose up and roll right
	Throttle           k.Float // -1 to 1
	Brake              k.Float // 0 to 1
}

// CraftTuning is the parameters of a craft.
type CraftTuning struct {
	Thrust, Brake, Grip k.Float // maximum forward, braking and lateral acceleration in m/s^2
	DragCoefficient     k.Float // 1/m: deceleration over speed squared
	MaxAngularVelocity  k.Vec3  // rad/s of pitch, yaw and roll at full input
	HoverHeight         k.Float // m
	Gravity             k.Float // m/s^2, which the pads cancel
}

// StepCraft applies one step of a craft's accelerations to its rigid body. The craft hovers while
// its probes hit the ground, and otherwise flies on wing lift.
func StepCraft(motion *body.Motion, probes *body.Probes, ground *body.Ground, controls *CraftControls, tuning *CraftTuning, step TimeStep) {
	basis := motion.Rotation.Basis()
	velocity, angularVelocity := basis.In(motion.Velocity), basis.In(motion.Spin)
	pads, groundedFraction := computeHover(probes, ground, basis, velocity, angularVelocity, controls.Pitch.AtLeast(0), tuning)

	// Side force and lift only turn the velocity: the Z term cancels the work that they would do.
	turning := k.Vec3{
		X: velocity.X.Times(-sideslipDamping).Within(tuning.Grip),
		Y: velocity.Y.Mul(velocity.Z.Abs().Times(liftDampingPerSpeed).AtMost(maxLiftDamping)).Neg().Mul(k.Const(1).Sub(groundedFraction)),
	}
	turning.Z = turning.Dot(velocity).Neg().Mul(velocity.Z).Div(velocity.Dot(velocity).AtLeast(25))
	linearDamping := tuning.DragCoefficient.Mul(velocity.Len()).Add(controls.Brake.Mul(tuning.Brake).Div(velocity.Len().AtLeast(2))).Min(step.Rate)
	acceleration := pads.force.Add(turning).AddScaled(velocity, linearDamping.Neg())
	acceleration.Z = acceleration.Z.Add(controls.Throttle.Mul(tuning.Thrust))

	// Near the ground the pads control pitch and roll, and the pilot controls only yaw.
	airborneFraction := k.Const(1).Sub(groundedFraction)
	targetAngularVelocity := k.Vec3{X: controls.Pitch.Neg(), Y: controls.Steer.Neg(), Z: controls.Roll}.Mul(tuning.MaxAngularVelocity)
	angularAcceleration := targetAngularVelocity.Sub(angularVelocity).Scale(k.Const(rateControlGain)).Mul(k.Vec3{X: airborneFraction, Y: k.Const(1), Z: airborneFraction})
	padOffset := probes.Mounts[0]
	angularAcceleration.X = angularAcceleration.X.Add(pads.torque.X.Div(padOffset.Z.Square()))
	angularAcceleration.Z = angularAcceleration.Z.Add(pads.torque.Z.Div(padOffset.X.Square()))

	motion.Velocity = motion.Velocity.AddScaled(basis.Out(acceleration), step.Seconds)
	motion.Spin = motion.Spin.AddScaled(basis.Out(angularAcceleration), step.Seconds)
}

// computeHover returns the wrench of the hover pads per unit of mass, and the fraction of the pads
// whose probes hit the ground. noseUpInput is from 0 to 1.
func computeHover(probes *body.Probes, ground *body.Ground, basis k.Basis, velocity, angularVelocity k.Vec3, noseUpInput k.Float, tuning *CraftTuning) (total wrench, groundedFraction k.Float) {
	for i, hit := range ground.Hits {
		hasHit, mount := hit.Distance.Less(probes.Length), probes.Mounts[i]
		closingSpeed := velocity.Add(angularVelocity.Cross(mount)).Dot(basis.In(hit.Normal)).Neg()
		lift := tuning.HoverHeight.Sub(hit.Distance).Times(padStiffness).Add(closingSpeed.Times(padDamping)).Add(tuning.Gravity.Times(0.25))
		lift = lift.Max(noseUpInput.Plus(-1).Times(maxPadAttraction)).Add(noseUpInput.Times(takeOffLift / 4.0))
		total.addForceAt(k.Vec3{Y: hasHit.Keep(lift)}, mount)
		groundedFraction = groundedFraction.Add(hasHit.Keep(k.Const(0.25)))
	}
	return total, groundedFraction
}
