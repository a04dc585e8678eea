package track

import (
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/exact"
)

// maxFaceVertices bounds the cost of ear clipping, which is superlinear in the vertex count.
const maxFaceVertices = 512

// triangulatePolygon splits a polygon, which may be concave, by ear clipping. indices are the
// polygon's indices into vertices, and are overwritten.
func triangulatePolygon(vertices []mgl64.Vec3, indices []int32, emitTriangle func([3]int32)) {
	var normal mgl64.Vec3
	origin := vertices[indices[0]]
	for i := 2; len(indices) > 3 && i < len(indices); i++ {
		normal = normal.Add(exact.Cross(vertices[indices[i-1]].Sub(origin), vertices[indices[i]].Sub(origin)))
	}
	// The result is positive if triangle abc has the same winding as the polygon.
	signedArea := func(a, b, c int32) float64 {
		return exact.Dot(exact.Cross(vertices[b].Sub(vertices[a]), vertices[c].Sub(vertices[a])), normal)
	}
	for i, rejectedCount := 1, 0; len(indices) > 3; i %= len(indices) {
		a, b, c := indices[(i+len(indices)-1)%len(indices)], indices[i], indices[(i+1)%len(indices)]
		isEar := signedArea(a, b, c) > 0 && !slices.ContainsFunc(indices, func(p int32) bool {
			return vertices[p] != vertices[a] && vertices[p] != vertices[b] && vertices[p] != vertices[c] &&
				signedArea(a, b, p) >= 0 && signedArea(b, c, p) >= 0 && signedArea(c, a, p) >= 0
		})
		switch {
		case isEar || rejectedCount > len(indices): // A self-intersecting polygon may have no ear.
			emitTriangle([3]int32{a, b, c})
			indices = slices.Delete(indices, i, i+1)
			if isEar {
				rejectedCount = 0
			}
		default:
			i, rejectedCount = i+1, rejectedCount+1
		}
	}
	emitTriangle([3]int32(indices))
}
