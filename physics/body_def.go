package physics

import (
	"cmp"
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/internal/fixed"
	"github.com/slipstream/slipstream/internal/validate"
	"github.com/slipstream/slipstream/physics/body"
)

// maxBodySize in metres is far larger than a ship.
const maxBodySize = 2000

// Shape is a [Box] or a [Sphere].
type Shape struct {
	size     mgl64.Vec3
	isSphere bool
}

// Box returns a box whose full size in metres along X, Y and Z is size.
func Box(size mgl64.Vec3) Shape { return Shape{size: size} }

// Sphere returns a sphere with the given radius in metres.
func Sphere(radius float64) Shape {
	return Shape{size: exact.Scale(mgl64.Vec3{2, 2, 2}, radius), isSphere: true}
}

// Size returns the full size along X, Y and Z. For a sphere, each is the diameter.
func (s Shape) Size() mgl64.Vec3 { return s.size }

// IsSphere reports whether the shape is a sphere.
func (s Shape) IsSphere() bool { return s.isSphere }

// extents returns the half extents of a box, or the radius of a sphere. The other result is zero.
func (s Shape) extents() (halfExtents mgl64.Vec3, radius float64) {
	if s.isSphere {
		return mgl64.Vec3{}, exact.Mul(s.size[0], 0.5)
	}
	return exact.Scale(s.size, 0.5), 0
}

// Inertia returns the principal moments of inertia, in kg m^2, of the solid shape with the given mass in kg.
func (s Shape) Inertia(mass float64) mgl64.Vec3 {
	x, y, z := exact.Mul(s.size[0], s.size[0]), exact.Mul(s.size[1], s.size[1]), exact.Mul(s.size[2], s.size[2])
	if s.isSphere {
		return exact.Scale(mgl64.Vec3{x, y, z}, mass/10)
	}
	return exact.Scale(mgl64.Vec3{y + z, x + z, x + y}, mass/12)
}

// BodyDef holds the constant properties of a body. Start from [DefaultBodyDef].
type BodyDef struct {
	Shape Shape
	// Offset is the centre of the shape, in metres from the centre of mass.
	Offset mgl64.Vec3
	// Mass is in kg. Penetration between bodies in contact grows with their mass ratio, and is visible
	// above about 100 to 1.
	Mass float64
	// Inertia is in kg m^2 about the body's local axes. Zero selects that of a solid Shape.
	Inertia mgl64.Vec3
	// Kinematic bodies keep the velocity that they are given. They push dynamic bodies, are not pushed, and
	// pass through scenery and each other.
	Kinematic bool
	// Friction and Restitution are as in [Surface].
	Friction, Restitution float64
	// LinearDamping and AngularDamping are the decay rates of the velocity and the spin, in 1/s.
	LinearDamping, AngularDamping float64
	// GravityScale multiplies the world's gravity.
	GravityScale float64
	// SleepAfter is the time at rest, in seconds, after which the body can sleep; 0 disables sleep. A
	// sleeping body skips the solver and does not drift. With a shorter time, slow bodies visibly freeze.
	SleepAfter float64
	// Layers are the layers that the body is on, and Mask those that it collides with. Two bodies collide
	// only if the Mask of each contains one of the other's Layers.
	Layers, Mask Layers
}

// DefaultBodyDef returns a solid dynamic body with the given shape and mass in kg.
func DefaultBodyDef(shape Shape, mass float64) BodyDef {
	return BodyDef{
		Shape: shape, Mass: mass, Friction: 0.5, Restitution: 0.1, AngularDamping: 0.05,
		GravityScale: 1, SleepAfter: 0.5, Layers: BodyLayer, Mask: AllLayers,
	}
}

// Validate returns an error that names the first invalid field, or nil.
func (d BodyDef) Validate() error {
	err := cmp.Or(
		checkSize(d.Shape.size, maxBodySize), validate.Range("the length of Offset", exact.Len(d.Offset), 0, maxBodySize),
		validate.Range("Friction", d.Friction, 0, 10), validate.Range("Restitution", d.Restitution, 0, 1),
		validate.Range("LinearDamping", d.LinearDamping, 0, 1000), validate.Range("AngularDamping", d.AngularDamping, 0, 1000),
		validate.Range("GravityScale", d.GravityScale, -100, 100), validate.Range("SleepAfter", d.SleepAfter, 0, 3600),
	)
	if err != nil || d.Kinematic {
		return err
	}
	inertia := d.inertia()
	return cmp.Or(validate.Range("Mass", d.Mass, 1e-3, 1e9), validate.Range("the smallest moment of Inertia", min(inertia[0], inertia[1], inertia[2]), 1e-9, 1e16),
		validate.Range("the largest moment of Inertia", max(inertia[0], inertia[1], inertia[2]), 1e-9, 1e16))
}

func (d BodyDef) inertia() mgl64.Vec3 { return cmp.Or(d.Inertia, d.Shape.Inertia(d.Mass)) }

// store writes the definition to a lane of shape, which must be zero.
func (d BodyDef) store(shape *body.Shape, lane int, stepsPerSecond float64) {
	halfExtents, radius := d.Shape.extents()
	shape.Centre.SetLane(lane, fixed.Narrow(d.Offset))
	shape.Half.SetLane(lane, fixed.Narrow(halfExtents))
	shape.Radius[lane], shape.Bound[lane] = float32(radius), float32(exact.Len(d.Offset)+exact.Len(halfExtents)+radius)
	shape.Friction[lane], shape.Restitution[lane] = float32(d.Friction), float32(d.Restitution)
	if d.Kinematic {
		return
	}
	inertia := d.inertia()
	shape.InverseMass[lane] = float32(1 / d.Mass)
	shape.InverseInertia.SetLane(lane, fixed.Narrow(mgl64.Vec3{1 / inertia[0], 1 / inertia[1], 1 / inertia[2]}))
	shape.LinearDamping[lane], shape.AngularDamping[lane] = float32(d.LinearDamping), float32(d.AngularDamping)
	shape.GravityScale[lane] = float32(d.GravityScale)
	shape.RestSteps[lane] = int32(math.Ceil(exact.Mul(d.SleepAfter, stepsPerSecond)))
}
