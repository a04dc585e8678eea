package static

import (
	"iter"
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/internal/fixed"
)

// projectedTriangle is a triangle in metres from a raster's origin, prepared for rasterization onto the XZ plane.
type projectedTriangle struct {
	vertices  [3]mgl64.Vec3 // in ascending order of Z
	low, high mgl64.Vec3    // its AABB
	normal    mgl64.Vec3    // not normalized, and of either sign
}

func projectTriangle(triangle *Triangle, origin fixed.Point) (t projectedTriangle) {
	v := &t.vertices
	for axis := range 3 {
		for i := range v {
			v[i][axis] = fixed.ToMetres(triangle.Vertices[i][axis]) - fixed.ToMetres(origin[axis])
		}
		t.low[axis], t.high[axis] = min(v[0][axis], v[1][axis], v[2][axis]), max(v[0][axis], v[1][axis], v[2][axis])
	}
	for _, i := range [...]int{0, 1, 0} { // a sorting network
		if v[i][2] > v[i+1][2] {
			v[i], v[i+1] = v[i+1], v[i]
		}
	}
	t.normal = exact.Cross(v[1].Sub(v[0]), v[2].Sub(v[0]))
	return t
}

// raster is a square grid at the origin, for conservative rasterization.
type raster struct {
	cellsPerMetre float64
	cellsPerSide  int
	margin        float64 // m by which each cell overlaps its neighbours
}

// cellRange returns the half-open range of cells on one axis that overlap the interval [low, high].
func (r raster) cellRange(low, high float64) (first, end int) {
	cellIndex := func(coordinate float64) int { return int(math.Floor(exact.Mul(coordinate, r.cellsPerMetre))) }
	return max(cellIndex(low-r.margin), 0), min(cellIndex(high+r.margin)+1, r.cellsPerSide)
}

// scanlines yields each row that t may overlap, with the half-open range of its cells in that row.
func (r raster) scanlines(t *projectedTriangle) iter.Seq2[int, [2]int] {
	return func(yield func(int, [2]int) bool) {
		for z, endZ := r.cellRange(t.low[2], t.high[2]); z < endZ; z++ {
			minX, maxX := t.low[0], t.high[0]
			if (maxX-minX)*r.cellsPerMetre > 1.5 { // For a narrower triangle, the AABB is tight enough.
				minX, maxX = t.clipToSlab(float64(z)/r.cellsPerMetre-r.margin, float64(z+1)/r.cellsPerMetre+r.margin)
			}
			if first, end := r.cellRange(minX, maxX); first < end && !yield(z, [2]int{first, end}) {
				return
			}
		}
	}
}

// clipToSlab returns the X range of the part of t between minZ and maxZ or, if there is none, of the closest part.
func (t *projectedTriangle) clipToSlab(minZ, maxZ float64) (minX, maxX float64) {
	minZ, maxZ = min(minZ, t.high[2]), max(maxZ, t.low[2])
	minX, maxX = t.high[0], t.low[0]
	for _, edge := range [...][2]int{{0, 1}, {1, 2}, {0, 2}} {
		start, end := &t.vertices[edge[0]], &t.vertices[edge[1]]
		if end[2] < minZ || start[2] > maxZ {
			continue
		}
		slope := (end[0] - start[0]) / max(end[2]-start[2], 1e-9)
		enterX, exitX := start[0]+exact.Mul(slope, max(minZ-start[2], 0)), end[0]-exact.Mul(slope, max(end[2]-maxZ, 0))
		minX, maxX = min(minX, enterX, exitX), max(maxX, enterX, exitX)
	}
	return minX, maxX
}
