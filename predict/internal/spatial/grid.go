// Package spatial finds the entities near a point.
package spatial

import (
	"math"
	"math/bits"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict/internal/entity"
)

// Grid is a spatial hash of square cells in X and Z, with about one cell for each entity. It
// wraps around at its edges, so its size is independent of the world's, and a query visits only
// a few distant entities.
type Grid struct {
	cellsPerMetre float64
	side          int     // The number of cells along each axis is a power of two.
	cellEnds      []int32 // For each cell, in row-major order, the end of its range of points.
	points        []Point
	unsorted      []Point
}

// Point is the position of one entity.
type Point struct {
	Position        mgl64.Vec3
	KindIndex, Slot int32
}

func (g *Grid) cellCoordinate(metres float64) int {
	const halfExtent = 2 * physics.Reach // An entity in a container can be beyond the edge of the world.
	return int(exact.Mul(exact.Clamp(metres, -halfExtent, halfExtent)+halfExtent, g.cellsPerMetre))
}

func (g *Grid) cellIndex(p *Point) int {
	mask := g.side - 1
	return g.cellCoordinate(p.Position[2])&mask*g.side + g.cellCoordinate(p.Position[0])&mask
}

// Build indexes every entity that has a body, as it is in snapshot or, if snapshot is nil, at present.
// cellSize is in metres. If getPosition is nil, each entity has its position in its own frame.
func (g *Grid) Build(tables []*entity.Table, snapshot *physics.Snapshot, cellSize float64, getPosition func(entity.Ref) mgl64.Vec3) {
	g.cellsPerMetre, g.unsorted = 1/cellSize, g.unsorted[:0]
	for _, t := range tables {
		if t.Kind.Movement.IsBodiless {
			continue
		}
		motion, next := t.Group.Motion().In(t.DataIn(snapshot)), len(g.unsorted)
		g.unsorted = slices.Grow(g.unsorted, t.Data.Len())[:next+t.Data.Len()]
		for slot := range t.Data.Slots() {
			p := &g.unsorted[next]
			p.KindIndex, p.Slot = int32(t.Kind.Index), int32(slot)
			if getPosition == nil {
				p.Position = entity.PositionOf(motion, slot)
			} else {
				p.Position = getPosition(t.At(slot))
			}
			next++
		}
	}
	g.sortByCell()
}

// sortByCell is a counting sort.
func (g *Grid) sortByCell() {
	g.side = 1 << (bits.Len(uint(len(g.unsorted))) / 2)
	cellCount := g.side * g.side
	g.cellEnds = slices.Grow(g.cellEnds[:0], cellCount+1)[:cellCount+1]
	g.points = slices.Grow(g.points[:0], len(g.unsorted))[:len(g.unsorted)]
	clear(g.cellEnds)
	for i := range g.unsorted {
		g.cellEnds[g.cellIndex(&g.unsorted[i])+1]++
	}
	for i := range cellCount {
		g.cellEnds[i+1] += g.cellEnds[i]
	}
	for i := range g.unsorted {
		next := &g.cellEnds[g.cellIndex(&g.unsorted[i])]
		g.points[*next] = g.unsorted[i]
		*next++
	}
}

// VisitWithin visits the points that are within radius metres of centre.
func (g *Grid) VisitWithin(centre mgl64.Vec3, radius float64, visit func(p *Point, distance float64)) {
	if !(radius >= 0) {
		return
	}
	getCellRange := func(coordinate float64) (first, count int) {
		first = g.cellCoordinate(coordinate - radius)
		return first & (g.side - 1), min(g.cellCoordinate(coordinate+radius)-first+1, g.side)
	}
	scanCells := func(firstCell, cellCount int) {
		start := int32(0)
		if firstCell > 0 {
			start = g.cellEnds[firstCell-1]
		}
		for i := start; cellCount > 0 && i < g.cellEnds[firstCell+cellCount-1]; i++ {
			p := &g.points[i]
			x, y, z := p.Position[0]-centre[0], p.Position[1]-centre[1], p.Position[2]-centre[2]
			if distanceSquared := exact.Mul(x, x) + exact.Mul(y, y) + exact.Mul(z, z); distanceSquared <= radius*radius {
				visit(p, math.Sqrt(distanceSquared))
			}
		}
	}
	firstColumn, columnCount := getCellRange(centre[0])
	firstRow, rowCount := getCellRange(centre[2])
	for i := range rowCount {
		rowStart, columnsBeforeWrap := (firstRow+i)&(g.side-1)*g.side, min(columnCount, g.side-firstColumn)
		scanCells(rowStart+firstColumn, columnsBeforeWrap)
		scanCells(rowStart, columnCount-columnsBeforeWrap)
	}
}
