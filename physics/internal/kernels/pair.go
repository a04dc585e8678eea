package kernels

import (
	"github.com/slipstream/slipstream/physics/body"
	"github.com/slipstream/slipstream/physics/internal/data"
	k "github.com/slipstream/slipstream/simd/kernel"
)

// BuildProxies writes the proxy and velocity records of each body.
func BuildProxies(motion *body.Motion, shape *body.Shape, proxies k.Rows[data.Proxy], velocities k.Rows[data.BodyVelocity], step data.StepParams) {
	proxies.Store(data.Proxy{
		Position: motion.Position, Margin: speculativeMargin(motion, shape, step), Rotation: motion.Rotation,
		HalfExtents: shape.Half, Radius: shape.Radius, ShapeOffset: motion.Rotation.Basis().Out(shape.Centre),
		Displacement: motion.Velocity.Scale(step.Seconds),
		Friction:     shape.Friction, Restitution: shape.Restitution,
		InverseInertia: shape.InverseInertia, InverseMass: shape.InverseMass,
	})
	velocities.Store(data.BodyVelocity{Linear: motion.Velocity, Angular: motion.Spin})
}

// shapePair describes shape B relative to shape A. Its vectors are in world axes.
type shapePair struct {
	a, b         data.Proxy
	axesA        k.Basis
	shapeOffset  k.Vec3 // from the centre of A's shape to that of B's
	bodyOffset   k.Vec3 // from A's centre of mass to B's
	displacement k.Vec3 // of B relative to A, in this step
	margin       k.Float
}

func newShapePair(a, b data.Proxy) shapePair {
	bodyOffset := body.Between(a.Position, b.Position)
	return shapePair{
		a: a, b: b, axesA: a.Rotation.Basis(),
		shapeOffset: bodyOffset.Add(b.ShapeOffset).Sub(a.ShapeOffset), bodyOffset: bodyOffset,
		displacement: b.Displacement.Sub(a.Displacement), margin: a.Margin.Add(b.Margin),
	}
}

// localAxesB returns B's axes in A's local space.
func (p shapePair) localAxesB() k.Basis { return p.a.Rotation.Inverse().Mul(p.b.Rotation).Basis() }

// newManifold completes a manifold. timeOfImpact is a fraction of the step, and the anchors of points are
// relative to the centre of A's shape.
func (p shapePair) newManifold(normal k.Vec3, timeOfImpact k.Float, points [4]data.ContactPoint) data.Manifold {
	for i := range points {
		points[i].AnchorA = points[i].AnchorA.Add(p.a.ShapeOffset)
	}
	return data.Manifold{
		Normal: normal, OffsetB: p.bodyOffset.AddScaled(p.displacement, timeOfImpact), Points: points,
		Friction: p.a.Friction.Mul(p.b.Friction).Sqrt(), Restitution: p.a.Restitution.Max(p.b.Restitution),
	}
}

// CullPairs flags the pairs that no face axis separates for the whole step.
func CullPairs(rows *data.Pair, result *data.HitMask, proxies k.Table[data.Proxy]) {
	pair := newShapePair(proxies.At(rows.A), proxies.At(rows.B))
	pair.margin = pair.margin.Add(pair.a.Radius).Add(pair.b.Radius)
	sat := newSeparatingAxisTest(pair)
	sat.testBoxFaces(pair)

	// The swept bounding spheres must overlap too. Otherwise a contact could depend on whether the fat
	// bounds happened to overlap, and so on the broad phase's history.
	boundingRadius := func(p data.Proxy) k.Float { return p.ShapeOffset.Len().Add(p.HalfExtents.Len()) }
	maxDistance := boundingRadius(pair.a).Add(boundingRadius(pair.b)).Add(pair.margin).Add(pair.displacement.Len())
	result.Hit = sat.separated.Not().And(pair.bodyOffset.Len().Less(maxDistance))
}
