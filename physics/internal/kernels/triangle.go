package kernels

import (
	"github.com/slipstream/slipstream/physics/body"
	"github.com/slipstream/slipstream/physics/internal/data"
	k "github.com/slipstream/slipstream/simd/kernel"
)

// localTriangle is a static triangle in the local space of the shape that collides with it.
type localTriangle struct {
	vertices      [3]k.Vec3
	edges         [3]k.Vec3 // unit vectors from each vertex to the next
	edgeNormals   [3]k.Vec3 // outward unit vectors in the triangle's plane
	activeEdges   [3]k.Mask
	normal        k.Vec3  // from the shape to the triangle
	planeDistance k.Float // negative if the shape's centre is inside solid ground
}

func newTrianglePair(input *data.TrianglePair, proxies k.Table[data.Proxy]) (shapePair, localTriangle) {
	a := proxies.At(input.A)
	pair := shapePair{
		a: a, b: data.Proxy{Friction: input.Friction, Restitution: input.Restitution},
		axesA: a.Rotation.Basis(), displacement: a.Displacement.Neg(), margin: a.Margin.Plus(baseMargin),
	}
	var t localTriangle
	for i, vertex := range input.Triangle.Vertices {
		t.vertices[i] = pair.axesA.In(body.Between(a.Position, vertex).Sub(a.ShapeOffset))
		t.edges[i] = pair.axesA.In(body.Between(vertex, input.Triangle.Vertices[(i+1)%3])).Normalize()
	}
	frontNormal := t.edges[0].Cross(t.edges[1]).Normalize()
	inFront := frontNormal.Dot(t.vertices[0]).Below(0).Or(input.Triangle.Flags.Has(data.SolidBehind))
	t.normal = inFront.SelectVec3(frontNormal.Neg(), frontNormal)
	t.planeDistance = t.normal.Dot(t.vertices[0])
	edgeFlags := inFront.SelectInt(input.Triangle.Flags, input.Triangle.Flags.ShiftRight(3)) // ActiveEdgeBack becomes ActiveEdgeFront.
	for i, edge := range t.edges {
		t.edgeNormals[i], t.activeEdges[i] = edge.Cross(frontNormal), edgeFlags.Has(data.ActiveEdgeFront<<i)
	}
	return pair, t
}

// facesActiveEdge reports whether axis, which points from the shape to the triangle, enters across an
// active edge. If it does not, the contact must use the triangle's normal: any other normal would be a
// ghost collision with an internal edge.
func (t localTriangle) facesActiveEdge(axis k.Vec3) (result k.Mask) {
	for i, edgeNormal := range t.edgeNormals {
		result = result.Or(t.activeEdges[i].And(axis.Dot(edgeNormal).Below(-0.2)))
	}
	return result
}

// findClosestPoint returns the direction and the distance from point to the triangle.
func (t localTriangle) findClosestPoint(point k.Vec3) (direction k.Vec3, distance k.Float) {
	var toClosestEdge k.Vec3
	var outside k.Mask
	minDistanceSquared := k.Const(1e30)
	for i, edge := range t.edges {
		toVertex := t.vertices[i].Sub(point)
		edgeLength := t.vertices[(i+1)%3].Sub(t.vertices[i]).Dot(edge)
		toEdge := toVertex.AddScaled(edge, toVertex.Dot(edge).Neg().Clamp(k.Float{}, edgeLength))
		toClosestEdge = toEdge.Dot(toEdge).Less(minDistanceSquared).SelectVec3(toEdge, toClosestEdge)
		minDistanceSquared = toEdge.Dot(toEdge).Min(minDistanceSquared)
		outside = outside.Or(toVertex.Dot(t.edgeNormals[i]).Below(0))
	}
	outside = outside.And(minDistanceSquared.Above(1e-12))
	return outside.SelectVec3(toClosestEdge.Normalize(), t.normal), outside.Select(minDistanceSquared.Sqrt(), t.planeDistance.Sub(t.normal.Dot(point)))
}

// relativeTriangle returns a triangle's first vertex in metres from origin, and the two edges that start there.
func relativeTriangle(t *data.Triangles, origin k.IntVec3) (vertex, edge1, edge2 k.Vec3) {
	return body.Between(origin, t.Vertices[0]), body.Between(t.Vertices[0], t.Vertices[1]), body.Between(t.Vertices[0], t.Vertices[2])
}
