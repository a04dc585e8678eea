package static

import (
	"slices"

	"github.com/slipstream/slipstream/internal/aligned"
	"github.com/slipstream/slipstream/internal/fixed"
	"github.com/slipstream/slipstream/physics/body"
	"github.com/slipstream/slipstream/physics/internal/compiled"
	"github.com/slipstream/slipstream/physics/internal/data"
	"github.com/slipstream/slipstream/simd"
)

// Heightfield is a grid of heights, solid below.
type Heightfield struct {
	Grid         compiled.Grid
	Heights      []float32 // interleaved, as kernels.ProbeHeightfield requires
	CoarseGrid   compiled.Grid
	HeightBounds []compiled.HeightBoundRow // by cell of CoarseGrid
	AABB         compiled.AABB
	Material     int32
}

func newGrid(origin fixed.Point, cellSize int32, columns, rows int) compiled.Grid {
	return compiled.Grid{Origin: origin, CellSize: cellSize, CellsPerMetre: body.UnitsPerMetre / float32(cellSize), Columns: int32(columns), Rows: int32(rows)}
}

// NewHeightfield builds a heightfield from rows of width samples, which are cellSize fixed-point units apart.
func NewHeightfield(origin fixed.Point, cellSize int32, width int, samples []float32, material int32) Heightfield {
	columns, rows := width-1, len(samples)/width-1
	h := Heightfield{Grid: newGrid(origin, cellSize, columns, rows), Material: material, Heights: aligned.Resize([]float32(nil), 2*width*rows)}
	for i := range width * rows {
		h.Heights[2*i], h.Heights[2*i+1] = samples[i], samples[i+width]
	}
	h.AABB.Min, h.AABB.Max = h.vertex(0, 0, slices.Min(samples)), h.vertex(columns, rows, slices.Max(samples))

	stride := int((data.HeightBoundMargin*body.UnitsPerMetre + cellSize - 1) / cellSize) // cells per coarse cell
	h.CoarseGrid = newGrid(origin, cellSize*int32(stride), (columns+stride-1)/stride, (rows+stride-1)/stride)
	h.HeightBounds = aligned.Resize(h.HeightBounds, int(h.CoarseGrid.Columns*h.CoarseGrid.Rows))[:0]
	for z := 0; z < rows; z += stride {
		for x := 0; x < columns; x += stride {
			h.HeightBounds = append(h.HeightBounds, fitHeightBound(&h.Grid, samples, x, z, stride))
		}
	}
	return h
}

func (h *Heightfield) vertex(column, row int, height float32) fixed.Point {
	origin := h.Grid.Origin
	return fixed.Point{origin[0] + int32(column)*h.Grid.CellSize, origin[1] + fixed.FromMetres(float64(height)), origin[2] + int32(row)*h.Grid.CellSize}
}

// cellRange returns the first and the last of the cellCount cells on axis that aabb overlaps.
func (h *Heightfield) cellRange(aabb *compiled.AABB, axis int, cellCount int32) (first, last int) {
	cellIndex := func(coordinate int32) int64 {
		return (int64(coordinate)-int64(h.Grid.Origin[axis])+int64(h.Grid.CellSize))/int64(h.Grid.CellSize) - 1
	}
	return int(max(cellIndex(aabb.Min[axis]), 0)), int(min(cellIndex(aabb.Max[axis]), int64(cellCount)-1))
}

// VisitTriangles enumerates the triangles of the cells that are not entirely below or beside aabb. Before
// each call of visit, it writes triangleCount of them to the first lanes of scratch.
func (h *Heightfield) VisitTriangles(aabb *compiled.AABB, scratch *data.Triangles, visit func(triangleCount int)) {
	firstX, lastX := h.cellRange(aabb, 0, h.Grid.Columns)
	firstZ, lastZ := h.cellRange(aabb, 2, h.Grid.Rows)
	minHeight := float32(fixed.ToMetres(aabb.Min[1]) - fixed.ToMetres(h.Grid.Origin[1]))
	flags, count := h.Material<<data.MaterialShift|data.SolidBehind, 0
	for z := firstZ; z <= lastZ; z++ {
		for x := firstX; x <= lastX; x++ {
			heights := h.Heights[2*(z*int(h.Grid.Columns+1)+x):][:4]
			if max(heights[0], heights[1], heights[2], heights[3]) < minHeight {
				continue
			}
			diagonalStart, diagonalEnd := h.vertex(x, z, heights[0]), h.vertex(x+1, z+1, heights[3])
			(&Triangle{[3]fixed.Point{diagonalStart, h.vertex(x, z+1, heights[1]), diagonalEnd}, flags}).Store(scratch, count)
			(&Triangle{[3]fixed.Point{diagonalStart, diagonalEnd, h.vertex(x+1, z, heights[2])}, flags}).Store(scratch, count+1)
			if count += 2; count == simd.Lanes {
				visit(count)
				count = 0
			}
		}
	}
	if count > 0 {
		visit(count)
	}
}
