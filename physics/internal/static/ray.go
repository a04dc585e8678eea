package static

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/internal/fixed"
	"github.com/slipstream/slipstream/physics/internal/bvh"
	"github.com/slipstream/slipstream/physics/internal/compiled"
	"github.com/slipstream/slipstream/physics/internal/data"
	"github.com/slipstream/slipstream/simd"
)

// RayCast holds a ray and its closest hit so far. Each hit shortens the ray.
type RayCast struct {
	Ray    compiled.Ray
	Filter QueryFilter

	Found    bool
	Normal   mgl32.Vec3
	Material int32
}

// CastRay finds the closest static collider on a ray.
func (g *Geometry) CastRay(cast *RayCast) {
	origin, direction := fixed.ToVec(cast.Ray.Origin), fixed.Widen(cast.Ray.Direction)
	for i := range g.Planes {
		plane := &g.Planes[i]
		if height, descent := plane.signedDistance(origin), -exact.Dot(plane.normal, direction); height >= 0 && descent > 0 {
			g.keepClosestHit(cast, float32(min(height/descent, math.MaxFloat32)), fixed.Narrow(plane.normal), plane.Material)
		}
	}
	g.Boxes.Tree.QueryRay(&cast.Ray, func(slot int) {
		var hits [1]data.RayHits
		block, lane := simd.Locate(slot)
		compiled.CastRayAtBodies(lane+1, g.Boxes.Motion[block:], g.Boxes.Shape[block:], hits[:], &cast.Ray)
		if hits[0].Hit.Bits()>>lane&1 != 0 {
			g.keepClosestHit(cast, hits[0].Distance[lane], hits[0].Normal.Lane(lane), g.Boxes.Materials[slot])
		}
	})
	g.Mesh.Tree.QueryRay(&cast.Ray, func(block int) { g.castAtTriangles(cast, g.Mesh.Blocks[block:], simd.Lanes) })
	for i := range g.Heightfields {
		g.castAtHeightfield(cast, &g.Heightfields[i])
	}
}

func (g *Geometry) keepClosestHit(cast *RayCast, distance float32, normal mgl32.Vec3, material int32) {
	closer := distance < cast.Ray.Length || distance == cast.Ray.Length && !cast.Found
	if closer && g.Materials[material].Matches(cast.Filter) {
		cast.Found, cast.Ray.Length, cast.Normal, cast.Material = true, distance, normal, material
	}
}

func (g *Geometry) castAtTriangles(cast *RayCast, triangles []data.Triangles, triangleCount int) {
	var hits [1]data.RayHits
	compiled.CastRayAtTriangles(triangleCount, triangles, hits[:], &cast.Ray)
	for lane := range simd.EachLane(hits[0].Hit.Bits() & simd.FirstLanes(triangleCount)) {
		g.keepClosestHit(cast, hits[0].Distance[lane], hits[0].Normal.Lane(lane), MaterialIndex(&triangles[0], lane))
	}
}

// castAtHeightfield clips the ray to the heightfield's AABB, and marches along it two cells at a time until
// it has passed the closest hit.
func (g *Geometry) castAtHeightfield(cast *RayCast, heightfield *Heightfield) {
	const padding = 0.01 // m
	origin, direction := fixed.ToVec(cast.Ray.Origin), fixed.Widen(cast.Ray.Direction)
	enter, exit := 0.0, float64(cast.Ray.Length)
	for axis := range 3 {
		component := math.Copysign(max(math.Abs(direction[axis]), 1e-12), direction[axis])
		toMin := (fixed.ToMetres(heightfield.AABB.Min[axis]) - padding - origin[axis]) / component
		toMax := (fixed.ToMetres(heightfield.AABB.Max[axis]) + padding - origin[axis]) / component
		enter, exit = max(enter, min(toMin, toMax)), min(exit, max(toMin, toMax))
	}
	stride := exact.Mul(2, fixed.ToMetres(heightfield.Grid.CellSize)) / max(math.Abs(direction[0]), math.Abs(direction[2]), 1e-6)
	var scratch [1]data.Triangles
	for ; enter <= min(exit, float64(cast.Ray.Length)); enter += stride {
		aabb := bvh.EmptyAABB()
		bvh.ExtendAABB(&aabb, fixed.FromVec(exact.AddScaled(origin, direction, enter)))
		bvh.ExtendAABB(&aabb, fixed.FromVec(exact.AddScaled(origin, direction, min(enter+stride, exit))))
		aabb.Min[1] -= fixed.FromMetres(padding)
		heightfield.VisitTriangles(&aabb, &scratch[0], func(triangleCount int) { g.castAtTriangles(cast, scratch[:], triangleCount) })
	}
}
