package kernels

import (
	"github.com/slipstream/slipstream/physics/internal/data"
	k "github.com/slipstream/slipstream/simd/kernel"
)

// sphereSweep is the result of sweeping a sphere against a convex shape.
type sphereSweep struct {
	normal                   k.Vec3
	separation, timeOfImpact k.Float
	touching                 k.Mask
}

// closestPointQuery returns the direction and the distance from point to a convex shape.
type closestPointQuery func(point k.Vec3) (direction k.Vec3, distance k.Float)

// sweepSphere moves sphere A from the origin along displacement by conservative advancement, until it
// penetrates a shape by the skin width or has passed it. Each iteration yields a separating plane, so the
// fixed iteration count cannot cause tunnelling.
func (p shapePair) sweepSphere(displacement k.Vec3, findClosestPoint closestPointQuery) (sweep sphereSweep) {
	const iterationCount = 2
	var separation, closingDistance k.Float
	for i := range iterationCount + 1 {
		if i > 0 {
			timeStep := separation.Plus(baseSkinWidth).AtLeast(0).Div(closingDistance.AtLeast(1e-6))
			sweep.timeOfImpact = sweep.timeOfImpact.Add(closingDistance.Above(0).Keep(timeStep)).AtMost(1)
		}
		sweep.normal, separation = findClosestPoint(displacement.Scale(sweep.timeOfImpact))
		separation, closingDistance = separation.Sub(p.a.Radius), sweep.normal.Dot(displacement)
	}
	sweep.separation = separation.Add(closingDistance.Mul(sweep.timeOfImpact))
	sweep.touching = sweep.separation.Sub(closingDistance.AtLeast(0)).Less(p.margin)
	return sweep
}

// newSphereManifold returns the one-point manifold of a sweep whose normal is expressed in axes.
func (p shapePair) newSphereManifold(sweep sphereSweep, axes k.Basis) data.Manifold {
	normal := axes.Out(sweep.normal)
	point := data.ContactPoint{AnchorA: normal.Scale(p.a.Radius), Separation: sweep.separation}
	return p.newManifold(normal, sweep.timeOfImpact, [4]data.ContactPoint{point, point, point, point})
}

// findClosestPointOnBox returns the direction and the distance from point to a box at the origin. Inside
// the box, the distance is negative and is measured to the closest face.
func findClosestPointOnBox(point, halfExtents k.Vec3) (direction k.Vec3, distance k.Float) {
	toBox := point.Within(halfExtents).Sub(point)
	depth := halfExtents.Sub(point.Abs())
	minDepth := depth.X.Min(depth.Y).Min(depth.Z)
	isX := depth.X.Equal(minDepth)
	isY := depth.Y.Equal(minDepth).And(isX.Not())
	inwardNormal := k.Vec3{X: isX.Keep(point.X.Sign()), Y: isY.Keep(point.Y.Sign()), Z: isX.Or(isY).Not().Keep(point.Z.Sign())}.Neg()
	outside := toBox.Len().Above(1e-6)
	return outside.SelectVec3(toBox.Normalize(), inwardNormal), outside.Select(toBox.Len(), minDepth.Neg())
}

// CollideSphere computes the manifold of sphere A and a box or a sphere.
func CollideSphere(rows *data.Pair, result *data.HitMask, proxies k.Table[data.Proxy], manifolds k.Rows[data.Manifold]) {
	pair := newShapePair(proxies.At(rows.A), proxies.At(rows.B))
	axesB := pair.b.Rotation.Basis()
	start := axesB.In(pair.shapeOffset.Neg())
	sweep := pair.sweepSphere(axesB.In(pair.displacement.Neg()), func(offset k.Vec3) (k.Vec3, k.Float) {
		direction, distance := findClosestPointOnBox(start.Add(offset), pair.b.HalfExtents)
		return direction, distance.Sub(pair.b.Radius)
	})
	result.Hit = sweep.touching
	manifolds.Store(pair.newSphereManifold(sweep, axesB))
}

// CollideSphereTriangle computes the manifold of a sphere and a static triangle.
func CollideSphereTriangle(input *data.TrianglePair, result *data.HitMask, proxies k.Table[data.Proxy], manifolds k.Rows[data.Manifold]) {
	// A contact with an inactive edge is left to the adjacent triangle if the cosine between its normal and
	// this triangle's is lower than this.
	const minFaceCosine = 0.7
	pair, triangle := newTrianglePair(input, proxies)
	sweep := pair.sweepSphere(pair.axesA.In(pair.a.Displacement), triangle.findClosestPoint)
	onActiveEdge := triangle.facesActiveEdge(sweep.normal)
	result.Hit = sweep.touching.And(onActiveEdge.Or(sweep.normal.Dot(triangle.normal).Above(minFaceCosine)))
	sweep.normal = onActiveEdge.SelectVec3(sweep.normal, triangle.normal)
	sweep.separation = onActiveEdge.Select(sweep.separation, triangle.planeDistance.Sub(pair.a.Radius))
	manifolds.Store(pair.newSphereManifold(sweep, pair.axesA))
}
