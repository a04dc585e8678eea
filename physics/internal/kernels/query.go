package kernels

import (
	"github.com/slipstream/slipstream/physics/body"
	"github.com/slipstream/slipstream/physics/internal/data"
	k "github.com/slipstream/slipstream/simd/kernel"
)

// intersectBox returns the distances at which a line enters and exits a box at the origin, and the
// normal at the entry point.
func intersectBox(origin, direction, halfExtents k.Vec3) (enter, exit k.Float, normal k.Vec3) {
	enter, exit = k.Const(-1e30), k.Const(1e30)
	for i, axis := range unitAxes() {
		slabEnter, slabExit := intersectSlab(origin.Array()[i], direction.Array()[i], halfExtents.Array()[i])
		normal = slabEnter.Greater(enter).SelectVec3(axis.Scale(direction.Array()[i].Sign().Neg()), normal)
		enter, exit = enter.Max(slabEnter), exit.Min(slabExit)
	}
	return enter, exit, normal
}

// intersectTriangle intersects a ray, whose origin is offset metres from position, with both sides of a
// triangle. The normal faces the ray.
func intersectTriangle(t *data.Triangles, position k.IntVec3, offset, direction k.Vec3) (hit k.Mask, distance k.Float, normal k.Vec3) {
	const tolerance = 1e-5 // in barycentric coordinates, so that no ray passes between adjacent triangles
	vertex, edge1, edge2 := relativeTriangle(t, position)
	areaNormal := edge1.Cross(edge2)
	determinant := areaNormal.Dot(direction)
	scale, origin := determinant.Inverse().Neg(), offset.Sub(vertex)
	u := origin.Dot(direction.Cross(edge2)).Mul(scale)
	v := origin.Dot(edge1.Cross(direction)).Mul(scale)
	distance = origin.Dot(areaNormal).Mul(scale)
	hit = u.Above(-tolerance).And(v.Above(-tolerance)).And(u.Add(v).Below(1 + tolerance)).And(k.Float{}.LessEq(distance))
	return hit, distance, areaNormal.Normalize().Scale(determinant.Sign().Neg())
}

// CastRayAtAABBs flags the AABBs that a ray intersects.
func CastRayAtAABBs(aabb *data.AABB, result *data.HitMask, ray data.Ray) {
	// An AABB can span the whole world, so the test uses absolute float coordinates, padded for their error.
	var zero k.IntVec3
	low, high, padding := body.Between(zero, aabb.Min), body.Between(zero, aabb.Max), k.Const(0.1)
	halfExtents := high.Sub(low).Scale(k.Const(0.5))
	origin := body.Between(zero, ray.Origin).Sub(low.Add(halfExtents))
	enter, exit, _ := intersectBox(origin, ray.Direction, halfExtents.Add(k.Vec3{X: padding, Y: padding, Z: padding}))
	result.Hit = enter.AtLeast(0).LessEq(exit.Min(ray.Length))
}

// CastRayAtTriangles casts a ray at 16 triangles.
func CastRayAtTriangles(triangles *data.Triangles, hits *data.RayHits, ray data.Ray) {
	hits.Hit, hits.Distance, hits.Normal = intersectTriangle(triangles, ray.Origin, k.Vec3{}, ray.Direction)
	hits.Hit = hits.Hit.And(hits.Distance.LessEq(ray.Length))
}

// CastRayAtBodies casts a ray at 16 bodies. It misses those that contain its origin.
func CastRayAtBodies(motion *body.Motion, shape *body.Shape, hits *data.RayHits, ray data.Ray) {
	axes := motion.Rotation.Basis()
	origin, direction := axes.In(body.Between(motion.Position, ray.Origin)).Sub(shape.Centre), axes.In(ray.Direction)
	boxEnter, boxExit, boxNormal := intersectBox(origin, direction, shape.Half)

	closestDistance := origin.Dot(direction).Neg()
	closestPoint := origin.AddScaled(direction, closestDistance)
	halfChordSquared := shape.Radius.Square().Sub(closestPoint.Dot(closestPoint))
	sphereEnter := closestDistance.Sub(halfChordSquared.AtLeast(0).Sqrt())

	isSphere := shape.Radius.Above(0)
	hits.Distance = isSphere.Select(sphereEnter, boxEnter)
	hits.Normal = axes.Out(isSphere.SelectVec3(origin.AddScaled(direction, sphereEnter).Normalize(), boxNormal))
	intersects := isSphere.Select(halfChordSquared, boxExit.Sub(boxEnter)).Above(0)
	hits.Hit = intersects.And(k.Float{}.LessEq(hits.Distance)).And(hits.Distance.LessEq(ray.Length))
}

// OverlapAABBs flags the AABBs that overlap volume.
func OverlapAABBs(aabb *data.AABB, result *data.HitMask, volume data.AABB) {
	var separated k.Mask
	for axis := range 3 {
		below := aabb.Max.Array()[axis].Less(volume.Min.Array()[axis])
		separated = separated.Or(below).Or(aabb.Min.Array()[axis].Greater(volume.Max.Array()[axis]))
	}
	result.Hit = separated.Not()
}

// OverlapBodies flags the bodies that overlap volume, which is a box or a sphere.
func OverlapBodies(motion *body.Motion, shape *body.Shape, result *data.HitMask, volume data.Proxy) {
	shapeOffset := motion.Rotation.Basis().Out(shape.Centre)
	pair := newShapePair(volume, data.Proxy{Position: motion.Position, Rotation: motion.Rotation, HalfExtents: shape.Half, ShapeOffset: shapeOffset})
	sat := newSeparatingAxisTest(pair)
	sat.testBoxFaces(pair)
	sat.testBoxEdges(pair)
	_, distanceToVolume := findClosestPointOnBox(pair.axesA.In(pair.shapeOffset), volume.HalfExtents)
	_, distanceToBody := findClosestPointOnBox(motion.Rotation.Basis().In(pair.shapeOffset.Neg()), shape.Half)
	sphereSeparation := volume.Radius.Above(0).Select(distanceToBody, distanceToVolume).Sub(volume.Radius).Sub(shape.Radius)
	hasSphere := volume.Radius.Add(shape.Radius).Above(0)
	result.Hit = hasSphere.And(sphereSeparation.Below(0)).Or(hasSphere.Or(sat.separated).Not())
}
