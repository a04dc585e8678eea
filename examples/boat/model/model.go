// Package model is the source of the boat's kernel.
package model

import (
	"github.com/slipstream/slipstream/physics/body"
	"github.com/slipstream/slipstream/simd/kernel"
)

// Helm holds the control inputs, with one SIMD lane per boat.
type Helm struct{ Throttle, Rudder kernel.Float }

// Step holds the uniform parameters, which are the same for all boats.
type Step struct{ Seconds kernel.Float }

// Sail applies buoyancy, drag, thrust and rudder torque to a box that floats half submerged.
// The water surface is at Y = 0.
func Sail(m *body.Motion, shape *body.Shape, helm *Helm, step Step) {
	height := m.Position.Y.Float().Times(1.0 / body.UnitsPerMetre)
	submergedFraction := kernel.Const(0.5).Sub(height.Div(shape.Half.Y.Times(2))).Saturate()
	basis := m.Rotation.Basis()
	localVelocity := basis.In(m.Velocity)

	// Thrust and drag in body space, in m/s^2. Lateral drag is much higher than longitudinal drag.
	localAcceleration := kernel.Vec3{X: localVelocity.X.Times(-4), Y: localVelocity.Y.Times(-6), Z: helm.Throttle.Times(8).Sub(localVelocity.Z.Times(0.5))}
	acceleration := basis.Out(localAcceleration).Add(kernel.Vec3{Y: kernel.Const(2 * 9.81)})
	angularAcceleration := basis.Y.Scale(helm.Rudder.Mul(localVelocity.Z).Times(-0.3)).AddScaled(m.Spin, kernel.Const(-6))

	m.Velocity = m.Velocity.AddScaled(acceleration, submergedFraction.Mul(step.Seconds))
	m.Spin = m.Spin.AddScaled(angularAcceleration, submergedFraction.Mul(step.Seconds))
}
