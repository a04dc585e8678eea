package kernels

import (
	"github.com/slipstream/slipstream/physics/internal/data"
	k "github.com/slipstream/slipstream/simd/kernel"
)

// CollideBoxes computes the manifold of two boxes.
func CollideBoxes(rows *data.Pair, result *data.HitMask, proxies k.Table[data.Proxy], manifolds k.Rows[data.Manifold]) {
	pair := newShapePair(proxies.At(rows.A), proxies.At(rows.B))
	sat := newSeparatingAxisTest(pair)
	sat.testBoxFaces(pair)
	sat.testBoxEdges(pair)
	incidentFace := findSupportFace(pair.localAxesB(), pair.b.HalfExtents, sat.axis.Neg())
	manifold, touching := pair.buildManifold(sat.axis, sat.separation, incidentFace.vertices(pair.axesA.In(pair.shapeOffset)))
	result.Hit = touching.And(sat.separated.Not())
	manifolds.Store(manifold)
}

// CollideBoxTriangle computes the manifold of a box and a static triangle.
func CollideBoxTriangle(input *data.TrianglePair, result *data.HitMask, proxies k.Table[data.Proxy], manifolds k.Rows[data.Manifold]) {
	// A separated box that penetrates the triangle's plane by more than this many metres is beside the
	// triangle, not on it.
	const maxPlanePenetration = 0.25
	pair, triangle := newTrianglePair(input, proxies)
	vertices := triangle.vertices
	projectTriangle := func(axis k.Vec3) (centre, radius k.Float) {
		return boundingInterval(axis.Dot(vertices[0]), axis.Dot(vertices[1]), axis.Dot(vertices[2]))
	}
	sat := newSeparatingAxisTest(pair)
	boxRadius := triangle.normal.Abs().Dot(pair.a.HalfExtents)
	sat.testAxis(triangle.normal, triangle.planeDistance, boxRadius, 0)
	for i, axis := range unitAxes() {
		centre, radius := boundingInterval(vertices[0].Array()[i], vertices[1].Array()[i], vertices[2].Array()[i])
		sat.testAxis(axis, centre, radius.Add(pair.a.HalfExtents.Array()[i]), edgeAxisBias)
		for _, edge := range triangle.edges {
			sat.testEdgeAxis(i, edge, pair.a.HalfExtents, projectTriangle)
		}
	}

	onActiveEdge, planeSeparation := triangle.facesActiveEdge(sat.axis), triangle.planeDistance.Sub(boxRadius)
	beside := onActiveEdge.Not().And(planeSeparation.Below(-maxPlanePenetration)).And(sat.separation.Above(0))
	manifold, touching := pair.buildManifold(onActiveEdge.SelectVec3(sat.axis, triangle.normal), onActiveEdge.Select(sat.separation, planeSeparation), vertices[:])
	result.Hit = touching.And(sat.separated.Or(beside).Not())
	manifolds.Store(manifold)
}

// boundingInterval returns the centre and the radius of the smallest interval that contains a, b and c.
func boundingInterval(a, b, c k.Float) (centre, radius k.Float) {
	low, high := a.Min(b).Min(c), a.Max(b).Max(c)
	return low.Add(high).Times(0.5), high.Sub(low).Times(0.5)
}
