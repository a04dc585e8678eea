package static

import (
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/internal/fixed"
	"github.com/slipstream/slipstream/physics/body"
	"github.com/slipstream/slipstream/physics/internal/compiled"
	"github.com/slipstream/slipstream/physics/internal/data"
)

const (
	heightCellShift = 15 // Heights are sampled every 2 m.
	heightCellSize  = 1 << heightCellShift / body.UnitsPerMetre
	tileCells       = 1 << (data.TileShift - heightCellShift)
	borderCells     = data.HeightBoundMargin / heightCellSize // around a tile, within which its height bounds must hold
	cellsPerSide    = tileCells + 2*borderCells

	roundingMargin = 0.002 // m
)

var (
	heightRaster = raster{1.0 / heightCellSize, cellsPerSide, roundingMargin}
	probeRaster  = raster{1, cellsPerSide * heightCellSize, data.CellMargin + roundingMargin}
)

// tileBuilder rasterizes the triangles in and around one tile.
type tileBuilder struct {
	mesh   *Mesh
	origin fixed.Point // of the rasters. Heights are relative to its Y.
	// heights holds metres at the vertices of heightRaster. As a heightfield, it is above every triangle
	// except the walls.
	heights    [(cellsPerSide + 1) * (cellsPerSide + 1)]float32
	walls      []projectedTriangle
	blockIndex tileBlockIndex
	blockCount int // can exceed len(blockIndex.blocks)
}

// rasterizeTile starts a new tile at tileOrigin, and returns the number of triangle blocks that it visited.
func (b *tileBuilder) rasterizeTile(tileOrigin fixed.Point) (visitedCount int) {
	const border = borderCells << heightCellShift
	*b = tileBuilder{mesh: b.mesh, origin: fixed.Point{tileOrigin[0] - border, 0, tileOrigin[2] - border}, walls: b.walls[:0]}
	for i := range b.heights {
		b.heights[i] = float32(math.Inf(-1))
	}
	region := compiled.AABB{
		Min: fixed.Point{b.origin[0], math.MinInt32, b.origin[2]},
		Max: fixed.Point{b.origin[0] + cellsPerSide<<heightCellShift, math.MaxInt32, b.origin[2] + cellsPerSide<<heightCellShift},
	}
	b.mesh.Tree.QueryAABB(&region, func(block int) {
		if visitedCount++; visitedCount == 1 {
			b.origin[1] = b.mesh.Blocks[block].Vertices[0].Y[0]
		}
		b.rasterizeBlock(block, &region)
	})
	b.walls = slices.DeleteFunc(b.walls, b.mergeLowWall)
	b.dilateHeights()
	return visitedCount
}

func (b *tileBuilder) rasterizeBlock(block int, region *compiled.AABB) {
	coversProbeCell := false
	for triangle := range b.mesh.triangles(block) {
		if aabb := triangle.computeAABB(); aabb.Max[0] < region.Min[0] || aabb.Min[0] >= region.Max[0] || aabb.Max[2] < region.Min[2] || aabb.Min[2] >= region.Max[2] {
			continue
		}
		t := projectTriangle(triangle, b.origin)
		if math.Abs(t.normal[0])+math.Abs(t.normal[2]) < math.Abs(t.normal[1]) {
			b.rasterizeHeights(&t)
		} else { // The plane of a steep triangle would give far too high a bound at the cell's vertices.
			b.walls = append(b.walls, t)
		}
		coversProbeCell = b.blockCount <= len(b.blockIndex.blocks) && b.rasterizeProbeCells(&t) || coversProbeCell
	}
	if coversProbeCell {
		b.blockIndex.blocks[b.blockCount%len(b.blockIndex.blocks)] = int32(block)
		b.blockCount++
	}
}

func (b *tileBuilder) rasterizeHeights(t *projectedTriangle) {
	vertex, slopeX, slopeZ := &t.vertices[0], -t.normal[0]/t.normal[1], -t.normal[2]/t.normal[1]
	for row, span := range heightRaster.scanlines(t) {
		for z := row; z <= row+1; z++ {
			for x := span[0]; x <= span[1]; x++ {
				b.raiseHeight(x, z, vertex[1]+exact.Mul(slopeX, float64(x*heightCellSize)-vertex[0])+exact.Mul(slopeZ, float64(z*heightCellSize)-vertex[2]))
			}
		}
	}
}

func (b *tileBuilder) raiseHeight(x, z int, height float64) {
	if sample := &b.heights[z*(cellsPerSide+1)+x]; float32(height) > *sample {
		*sample = float32(height)
	}
}

// rasterizeProbeCells sets the current block's bit in each probe cell that t overlaps, and reports whether
// there was one.
func (b *tileBuilder) rasterizeProbeCells(t *projectedTriangle) (overlaps bool) {
	const inset = data.HeightBoundMargin - data.TileBorder // The probe cells cover less than the raster.
	for z, span := range probeRaster.scanlines(t) {
		for x := max(span[0]-inset, 0); x < min(span[1]-inset, data.ProbeCellsPerSide) && uint(z-inset) < data.ProbeCellsPerSide; x++ {
			b.blockIndex.cellMasks[(z-inset)*data.ProbeCellsPerSide+x] |= 1 << b.blockCount
			overlaps = true
		}
	}
	return overlaps
}

// mergeLowWall merges a steep triangle into the heights if it barely rises above them, like the side of a
// kerb or an embankment. Vehicles drive over such triangles, so a wall plane could not cull them.
func (b *tileBuilder) mergeLowWall(t projectedTriangle) (merged bool) {
	const maxRise = 0.2 // m
	firstX, lastX := heightRaster.cellRange(t.low[0], t.high[0])
	firstZ, lastZ := heightRaster.cellRange(t.low[2], t.high[2])
	for z := firstZ; z <= lastZ; z++ {
		merged = merged || float64(slices.Max(b.heights[z*(cellsPerSide+1):][firstX:lastX+1]))+maxRise > t.high[1]
	}
	for z := firstZ; merged && z <= lastZ; z++ {
		for x := firstX; x <= lastX; x++ {
			b.raiseHeight(x, z, t.high[1])
		}
	}
	return merged
}

// dilateHeights fills each sample that no triangle covers from its closest covered neighbours. Any value
// would be conservative, but a discontinuity at the mesh's boundary would distort the fitted quadrics.
func (b *tileBuilder) dilateHeights() {
	const width = cellsPerSide + 1
	for hasGaps, changed := true, true; hasGaps && changed; {
		previous := b.heights
		hasGaps, changed = false, false
		for i, height := range previous {
			if height > -math.MaxFloat32 {
				continue
			}
			x, z := i%width, i/width
			b.heights[i] = max(previous[i-min(x, 1)], previous[i+min(cellsPerSide-x, 1)], previous[i-min(z, 1)*width], previous[i+min(cellsPerSide-z, 1)*width])
			hasGaps, changed = true, changed || b.heights[i] > height
		}
		if hasGaps && !changed { // The tile has only walls.
			clear(b.heights[:])
		}
	}
}

// fitWallPlane returns the wall plane of the coarse cell at cellOrigin. It is parallel to the closest wall.
func (b *tileBuilder) fitWallPlane(cellOrigin mgl64.Vec3) compiled.WallPlaneRow {
	const halfCell = 1 << data.CoarseCellShift / body.UnitsPerMetre / 2 // m
	const maxDistance = halfCell + data.HeightBoundMargin
	x, z := cellOrigin[0]+halfCell, cellOrigin[2]+halfCell
	distanceTo := func(t *projectedTriangle) float64 { return max(t.low[0]-x, x-t.high[0], t.low[2]-z, z-t.high[2]) }
	var closest *projectedTriangle
	for i := range b.walls {
		if closest == nil || distanceTo(&b.walls[i]) < distanceTo(closest) {
			closest = &b.walls[i]
		}
	}
	if closest == nil || distanceTo(closest) > maxDistance {
		return compiled.WallPlaneRow{Distance: 1} // Every position is in front of it.
	}
	normal := exact.Normalize(mgl64.Vec3{closest.normal[0], 0, closest.normal[2]})
	normal = exact.Scale(normal, math.Copysign(1, exact.Dot(normal, mgl64.Vec3{x, 0, z}.Sub(closest.vertices[0]))))
	distance := math.Inf(1)
	for i := range b.walls {
		if wall := &b.walls[i]; distanceTo(wall) <= maxDistance {
			for _, vertex := range wall.vertices {
				distance = min(distance, exact.Dot(normal, cellOrigin.Sub(vertex)))
			}
		}
	}
	return compiled.WallPlaneRow{Distance: float32(distance), NormalX: float32(normal[0]), NormalZ: float32(normal[2])}
}

// appendTile appends the tile's height bounds, wall planes and block index to grid.
func (b *tileBuilder) appendTile(grid *MeshGrid) {
	const stride = 1 << (data.CoarseCellShift - heightCellShift)
	heightGrid := newGrid(b.origin, 1<<heightCellShift, cellsPerSide, cellsPerSide)
	for z := borderCells; z < borderCells+tileCells; z += stride {
		for x := borderCells; x < borderCells+tileCells; x += stride {
			grid.HeightBounds = append(grid.HeightBounds, fitHeightBound(&heightGrid, b.heights[:], x, z, stride))
			grid.WallPlanes = append(grid.WallPlanes, b.fitWallPlane(mgl64.Vec3{float64(x * heightCellSize), 0, float64(z * heightCellSize)}))
		}
	}
	for i := 0; b.blockCount > len(b.blockIndex.blocks) && i < len(b.blockIndex.cellMasks); i++ {
		b.blockIndex.cellMasks[i] = math.MaxUint32
	}
	grid.blockIndices = append(grid.blockIndices, b.blockIndex)
}
