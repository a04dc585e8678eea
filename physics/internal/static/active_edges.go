package static

import (
	"cmp"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/internal/fixed"
	"github.com/slipstream/slipstream/physics/internal/data"
)

const (
	// inactiveEdgeSlope is the tangent of the largest angle between adjacent triangles, 25 degrees, at which
	// their shared edge is inactive on both sides.
	inactiveEdgeSlope = 0.466
	// maxAdjacentTriangles bounds the work for a non-manifold edge.
	maxAdjacentTriangles = 8
)

// halfEdge is edge index%3 of triangle index/3. It is stored in the bucket of its lower vertex index.
type halfEdge struct{ higherVertex, index int32 }

// MarkActiveEdges sets the active-edge flags of triangles. indices holds the vertex indices of each triangle,
// which must be less than vertexCount, and equal for vertices with equal positions.
func MarkActiveEdges(triangles []Triangle, indices [][3]int32, vertexCount int) {
	endpoints := func(index int) (lower, higher int32) {
		a, b := indices[index/3][index%3], indices[index/3][(index+1)%3]
		return min(a, b), max(a, b)
	}
	// A counting sort puts the half edges into buckets.
	offsets := make([]int32, vertexCount+2)
	for index := range 3 * len(indices) {
		lower, _ := endpoints(index)
		offsets[lower+2]++
	}
	for i := range vertexCount {
		offsets[i+2] += offsets[i+1]
	}
	edges := make([]halfEdge, 3*len(indices))
	for index := range edges {
		lower, higher := endpoints(index)
		edges[offsets[lower+1]] = halfEdge{higher, int32(index)}
		offsets[lower+1]++
	}
	for vertex := range vertexCount {
		bucket := edges[offsets[vertex]:offsets[vertex+1]]
		slices.SortFunc(bucket, func(a, b halfEdge) int {
			return cmp.Or(cmp.Compare(a.higherVertex, b.higherVertex), cmp.Compare(a.index, b.index))
		})
		for len(bucket) > 0 {
			sharedCount := 1
			for sharedCount < len(bucket) && bucket[sharedCount].higherVertex == bucket[0].higherVertex {
				sharedCount++
			}
			for _, edge := range bucket[:sharedCount] {
				markEdge(triangles, edge, bucket[:min(sharedCount, maxAdjacentTriangles)])
			}
			bucket = bucket[sharedCount:]
		}
	}
}

// markEdge marks edge as active on each side on which no adjacent triangle covers it.
func markEdge(triangles []Triangle, edge halfEdge, adjacent []halfEdge) {
	vertex := func(e halfEdge, offset int32) mgl64.Vec3 {
		return fixed.ToVec(triangles[e.index/3].Vertices[(e.index+offset)%3])
	}
	start := vertex(edge, 0)
	direction := exact.Normalize(vertex(edge, 1).Sub(start))
	frontNormal := exact.Normalize(exact.Cross(direction, vertex(edge, 2).Sub(start)))
	edgeNormal := exact.Cross(direction, frontNormal)
	flags := int32(data.ActiveEdgeFront | data.ActiveEdgeBack)
	for _, neighbour := range adjacent {
		if neighbour == edge {
			continue
		}
		opposite := vertex(neighbour, 2).Sub(start)
		const coplanarTolerance = 1e-3 // m. A triangle that is folded back onto this one covers neither side.
		switch rise, run := exact.Dot(opposite, frontNormal), exact.Dot(opposite, edgeNormal); {
		case math.Abs(rise) < exact.Mul(run, inactiveEdgeSlope):
			flags = 0
		case rise > coplanarTolerance:
			flags &^= data.ActiveEdgeFront
		case rise < -coplanarTolerance:
			flags &^= data.ActiveEdgeBack
		}
	}
	triangles[edge.index/3].Flags |= flags << (edge.index % 3)
}
