// Package body declares a rigid body as kernels see it: the blocks in which a world stores its bodies, and
// functions that operate on them. It is for authors of a physics.Model; other code uses physics.Body.
package body

import "github.com/slipstream/slipstream/simd/kernel"

// UnitsPerMetre is the resolution of positions. They are in fixed point, so that the resolution is the same
// everywhere in the world.
const UnitsPerMetre = 16384

// Motion is the pose and the velocity of a body. It is simulation state.
type Motion struct {
	Position  kernel.IntVec3 // of the centre of mass, in 1/UnitsPerMetre m
	Rotation  kernel.Quat
	Velocity  kernel.Vec3 // m/s
	Spin      kernel.Vec3 // angular velocity in rad/s, in world axes
	Teleports kernel.Int  // counts discontinuities, across which nothing may be interpolated
}

// Shape holds a body's geometry, mass properties and material. It is constant after spawn. A box has a zero
// Radius, and a sphere a zero Half.
type Shape struct {
	Centre         kernel.Vec3 // m from the centre of mass, in local axes
	Half           kernel.Vec3 // half extents, m
	Radius         kernel.Float
	Bound          kernel.Float // bounding radius: m from the centre of mass to the farthest point
	InverseMass    kernel.Float // 1/kg; 0 if kinematic
	InverseInertia kernel.Vec3  // 1/(kg m^2), about the local axes
	Friction       kernel.Float
	Restitution    kernel.Float
	LinearDamping  kernel.Float // 1/s
	AngularDamping kernel.Float // 1/s
	GravityScale   kernel.Float
	RestSteps      kernel.Int // steps at rest before the body can sleep; 0 disables sleep
}

// ProbeCount is the number of ground probes of a body.
const ProbeCount = 4

// Probes are suspension rays along the body's local -Y. They are constant after spawn.
type Probes struct {
	Mounts [ProbeCount]kernel.Vec3 // the rays' origins: m from the centre of mass, in local axes
	Length kernel.Float            // m
}

// Hit is the result of a probe. For a miss, Distance is the probe's Length and the other fields are undefined.
type Hit struct {
	Distance kernel.Float // m from the mount
	Normal   kernel.Vec3  // in world axes
	Grip     kernel.Float // the surface's multiplier of tyre friction
	Rolling  kernel.Float // the surface's addition to the rolling resistance coefficient
}

// Ground holds the results of a body's probes in this step.
type Ground struct{ Hits [ProbeCount]Hit }

// Between returns the vector in metres between two positions, which must be less than 131 km apart.
func Between(from, to kernel.IntVec3) kernel.Vec3 {
	return to.Sub(from).Float().Scale(kernel.Const(1.0 / UnitsPerMetre))
}

// Moved returns position translated by offset, which is in metres.
func Moved(position kernel.IntVec3, offset kernel.Vec3) kernel.IntVec3 {
	return position.Add(offset.Scale(kernel.Const(UnitsPerMetre)).Round())
}

// Push applies an impulse in N s at the centre of mass, and an angular impulse in N m s. Both are in the
// body's local axes.
func (m *Motion) Push(shape *Shape, impulse, angularImpulse kernel.Vec3) {
	axes := m.Rotation.Basis()
	m.Velocity = m.Velocity.AddScaled(axes.Out(impulse), shape.InverseMass)
	m.Spin = m.Spin.Add(axes.Out(angularImpulse.Mul(shape.InverseInertia)))
}
