package kernels

import k "github.com/slipstream/slipstream/simd/kernel"

// The tyre is a combined-slip model with normalised slip.
//
// The slip ratio and the tangent of the slip angle are the longitudinal and lateral slip velocity
// divided by the forward speed. Each is multiplied by its stiffness over its friction coefficient,
// so that the linear part of the force curve would reach peak friction at 1. The length s of the
// resulting vector is the combined slip. The force, as a fraction of peak friction, is
// s / (1 + (s/peakSlip)^2), which is 1 at peakSlip and then falls to the sliding friction. It acts
// along the slip vector, so braking and cornering share one friction ellipse.
//
// At low speed the division by the forward speed makes the model too stiff to integrate. Below a
// threshold the divisor is the threshold, and a deflection state accumulates slip velocity until
// the force is correct, as in a relaxation-length model. The deflection does not decay at a
// standstill, so a parked car does not creep down a slope.

const (
	// peakSlip is the combined slip at peak friction.
	peakSlip = 2.0
	// deflectionGain is the fraction of the slip velocity that is added to the deflection in each
	// step. A higher value makes a parked car oscillate; a lower one lets it settle further downhill.
	deflectionGain = 0.25
)

// TyreVector is a vector in the plane of the contact patch.
type TyreVector struct{ Longitudinal, Lateral k.Float }

// Tyre is the tuning of one axle's tyres.
type Tyre struct {
	Friction TyreVector // peak friction coefficients at the static load
	// NormalisedStiffness is the slip stiffness and the cornering stiffness, each per unit
	// of load and divided by its friction coefficient.
	NormalisedStiffness TyreVector
	LoadSensitivity     k.Float // fraction of friction lost per N of load
}

// Wheels is the tuning that all four wheels share.
type Wheels struct {
	Radius                k.Float // m
	Inertia               k.Float // kg m^2
	RollingResistance     k.Float // coefficient: a fraction of the load
	SlidingFriction       k.Float // fraction of peak friction in a full slide
	ZeroLoadFriction      k.Float // multiplier on friction at zero load
	LowSpeedThresholdRate k.Float // m/s^2: the low-speed threshold divided by the time step
}

// computeSecantStiffness returns the force curve at combinedSlip, divided by combinedSlip.
func computeSecantStiffness(combinedSlip, slidingFriction k.Float) k.Float {
	curve := combinedSlip.Square().Times(1 / (peakSlip * peakSlip)).Plus(1).Inverse()
	return curve.Max(slidingFriction.Div(combinedSlip.AtLeast(peakSlip)))
}

// tyreContact is one tyre, linearised about its slip at the start of the step.
type tyreContact struct {
	contactPatch
	tuning Tyre
	radius k.Float // m

	groundVelocity  TyreVector // m/s of the chassis over the ground
	deflection      TyreVector // m/s
	referenceSpeed  k.Float    // m/s: the forward speed, or the low-speed threshold if that is higher
	slipPerVelocity TyreVector // normalised slip per m/s of slip velocity
	lateralSlip     k.Float    // normalised
	combinedSlip    k.Float    // normalised
	secantStiffness k.Float    // fraction of peak friction per unit of normalised slip
	effectiveLoad   k.Float    // N: the load, scaled by surface grip and load sensitivity
}

// computeTyreSlip returns the slip of wheel on patch, and the tyre's stiffness at that slip.
func computeTyreSlip(patch contactPatch, wheel Wheel, tuning Tyre, wheels Wheels, gripFactor k.Float, step TimeStep) tyreContact {
	t := tyreContact{contactPatch: patch, tuning: tuning, radius: wheels.Radius, deflection: wheel.Deflection}
	t.groundVelocity = TyreVector{patch.velocity.Dot(patch.longitudinalAxis), patch.velocity.Dot(patch.lateralAxis)}
	surfaceGrip := patch.hit.Grip.Mul(gripFactor)
	t.effectiveLoad = patch.load.Mul(surfaceGrip).Mul(wheels.ZeroLoadFriction.Sub(patch.load.Mul(tuning.LoadSensitivity)).AtLeast(0.5))

	t.referenceSpeed = t.groundVelocity.Longitudinal.Abs().Max(wheels.LowSpeedThresholdRate.Mul(step.Seconds).Mul(surfaceGrip.AtLeast(1)))
	inverseSpeed := t.referenceSpeed.Inverse()
	t.slipPerVelocity = TyreVector{tuning.NormalisedStiffness.Longitudinal.Mul(inverseSpeed), tuning.NormalisedStiffness.Lateral.Mul(inverseSpeed)}
	t.lateralSlip = t.deflection.Lateral.Sub(t.groundVelocity.Lateral).Mul(t.slipPerVelocity.Lateral)
	longitudinalSlip := t.longitudinalSlipVelocity(wheel.AngularVelocity).Mul(t.slipPerVelocity.Longitudinal)
	t.combinedSlip = longitudinalSlip.Square().Add(t.lateralSlip.Square()).Sqrt()
	t.secantStiffness = computeSecantStiffness(t.combinedSlip, wheels.SlidingFriction)
	return t
}

// longitudinalSlipVelocity returns the slip velocity in m/s, deflection included, of a wheel that
// turns at angularVelocity.
func (t tyreContact) longitudinalSlipVelocity(angularVelocity k.Float) k.Float {
	return angularVelocity.Mul(t.radius).Sub(t.freeRollingSpeed())
}

// freeRollingSpeed returns the circumferential speed in m/s at which the longitudinal force is 0.
func (t tyreContact) freeRollingSpeed() k.Float {
	return t.groundVelocity.Longitudinal.Sub(t.deflection.Longitudinal)
}

// implicitWheel is a wheel's angular velocity at the end of the step, as a linear function of torque.
type implicitWheel struct {
	angularVelocity k.Float // rad/s, with the torques applied so far
	compliance      k.Float // rad/s per N m of further torque
}

func (w *implicitWheel) applyTorque(torque k.Float) {
	w.angularVelocity = w.angularVelocity.Add(torque.Mul(w.compliance))
}

// integrateWheel integrates a wheel's rotation under the tyre force alone. It uses implicit Euler,
// because a wheel's inertia is too low for explicit integration to be stable.
func (t tyreContact) integrateWheel(angularVelocity, inertia k.Float, step TimeStep) implicitWheel {
	torquePerSlipVelocity := t.effectiveLoad.Mul(t.tuning.Friction.Longitudinal).Mul(t.secantStiffness).Mul(t.slipPerVelocity.Longitudinal).Mul(t.radius)
	wheel := implicitWheel{angularVelocity, inertia.Mul(step.Rate).Add(torquePerSlipVelocity.Mul(t.radius)).Inverse()}
	wheel.applyTorque(torquePerSlipVelocity.Mul(t.longitudinalSlipVelocity(angularVelocity)).Neg())
	return wheel
}

// maxAidSlipVelocity returns the longitudinal slip velocity in m/s that ABS and traction control
// allow. It is below the peak, and decreases with lateral slip to leave grip for cornering.
func (t tyreContact) maxAidSlipVelocity() k.Float {
	const targetFriction = 0.94 // fraction of peak friction
	const maxSlip, minSlip = 0.8 * peakSlip, 0.2 * peakSlip
	straightLineSlip := k.Const(targetFriction).Div(t.secantStiffness).AtMost(maxSlip)
	return straightLineSlip.Sub(t.lateralSlip.Abs()).AtLeast(minSlip).Div(t.slipPerVelocity.Longitudinal)
}

// resolveForce returns the force in N of the ground on the tyre, normal load included, and updates
// wheel.Deflection. wheel.AngularVelocity must already have its value for the end of the step.
func (t tyreContact) resolveForce(wheel *Wheel) k.Vec3 {
	slipVelocity := t.longitudinalSlipVelocity(wheel.AngularVelocity)
	// These are fractions of peak friction, and forceScale clamps them to the friction ellipse.
	longitudinal, lateral := slipVelocity.Mul(t.slipPerVelocity.Longitudinal).Mul(t.secantStiffness), t.lateralSlip.Mul(t.secantStiffness)
	forceScale := t.effectiveLoad.Div(longitudinal.Square().Add(lateral.Square()).Sqrt().AtLeast(1))

	// The deflection decays with speed and beyond peak slip. It is 0 above the threshold and without load.
	forwardSpeed := t.groundVelocity.Longitudinal.Abs()
	speedDeficit := t.referenceSpeed.Sub(forwardSpeed)
	retention := speedDeficit.Div(speedDeficit.Add(forwardSpeed.Times(deflectionGain))).Div(t.combinedSlip.Times(1 / peakSlip).AtLeast(1))
	retention = t.load.Above(0).Keep(retention)
	wheel.Deflection.Longitudinal = t.deflection.Longitudinal.Add(slipVelocity.Sub(t.deflection.Longitudinal).Times(deflectionGain)).Mul(retention).Flush(1e-9)
	wheel.Deflection.Lateral = t.deflection.Lateral.Sub(t.groundVelocity.Lateral.Times(deflectionGain)).Mul(retention).Flush(1e-9)

	return t.normal.Scale(t.load).
		AddScaled(t.longitudinalAxis, longitudinal.Mul(forceScale).Mul(t.tuning.Friction.Longitudinal)).
		AddScaled(t.lateralAxis, lateral.Mul(forceScale).Mul(t.tuning.Friction.Lateral))
}
