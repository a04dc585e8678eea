package static

import (
	"math/bits"
	"slices"

	"github.com/slipstream/slipstream/internal/aligned"
	"github.com/slipstream/slipstream/internal/fixed"
	"github.com/slipstream/slipstream/physics/internal/bvh"
	"github.com/slipstream/slipstream/physics/internal/compiled"
	"github.com/slipstream/slipstream/physics/internal/data"
	"github.com/slipstream/slipstream/simd"
)

const (
	// maxTiles bounds the memory of a grid. A tile takes 2.5 kB.
	maxTiles = 1 << 17
	// The tile table has at most maxEntriesPerTile entries for each tile, or minEntryLimit entries (an 8 km
	// square) if that is more.
	maxEntriesPerTile, minEntryLimit = 32, 512 * 512
	// A triangle whose AABB overlaps more than maxTilesPerTriangle tiles causes none of them to be built.
	maxTilesPerTriangle = 16
)

// MeshGrid is a sparse 2D grid of tiles over a mesh. For most vehicles in most steps, one lookup gives the
// triangle blocks under the wheels, and shows that the body touches none. Otherwise the BVH is queried.
// That choice depends only on the body's state, so it is the same on every machine.
type MeshGrid struct {
	TableSize    compiled.TileTableSize
	Tiles        []compiled.TileRow        // the tile table
	HeightBounds []compiled.HeightBoundRow // by tile index, row and column
	WallPlanes   []compiled.WallPlaneRow   // by tile index, row and column
	blockIndices []tileBlockIndex          // by tile index
}

// tileBlockIndex maps the probe cells of one tile to triangle blocks.
type tileBlockIndex struct {
	blocks [32]int32 // in ascending order
	// cellMasks has bit i set if blocks[i] has a triangle in the cell. If the tile has too many blocks, all
	// bits are set.
	cellMasks [data.ProbeCellsPerSide * data.ProbeCellsPerSide]uint32
}

func (g *MeshGrid) tableEntry(x, z int32) *compiled.TileRow {
	size := &g.TableSize
	return &g.Tiles[z>>data.TileShift&(size.Rows-1)*size.Columns+x>>data.TileShift&(size.Columns-1)]
}

// AppendCandidateBlocks appends the triangle blocks that the probes of lanes may hit, with the lane as the
// Query. It returns the lanes that need a BVH query instead.
func (g *MeshGrid) AppendCandidateBlocks(matches []bvh.Match, cells *data.ProbeCells, lanes uint16) (_ []bvh.Match, unresolved uint16) {
	const maxCandidates = 6 // With more blocks the BVH is faster, because it culls by height too.
	resolved := lanes & cells.Valid.Bits()
	var blockMasks [simd.Lanes]uint32
	for lane := range simd.EachLane(resolved) { // A separate loop lets the lanes' cache misses overlap.
		masks, indices := &g.blockIndices[cells.Tile[lane]].cellMasks, &cells.Cells
		blockMasks[lane] = masks[indices[0][lane]] | masks[indices[1][lane]] | masks[indices[2][lane]] | masks[indices[3][lane]]
	}
	for lane := range simd.EachLane(resolved) {
		if bits.OnesCount32(blockMasks[lane]) > maxCandidates {
			resolved &^= 1 << lane
			continue
		}
		for mask, blocks := blockMasks[lane], &g.blockIndices[cells.Tile[lane]].blocks; mask != 0; mask &= mask - 1 {
			matches = append(matches, bvh.Match{Query: int32(lane), Item: blocks[bits.TrailingZeros32(mask)%len(blocks)]})
		}
	}
	return matches, lanes &^ resolved
}

func newMeshGrid(mesh *Mesh) (g MeshGrid) {
	origins := selectTiles(mesh)
	g.TableSize = chooseTableSize(origins)
	emptyEntry := compiled.TileRow{Origin: fixed.Point{1}, Index: -1} // No tile has an unaligned origin.
	g.Tiles = slices.Repeat([]compiled.TileRow{emptyEntry}, int(g.TableSize.Columns*g.TableSize.Rows))
	g.HeightBounds = aligned.Resize(g.HeightBounds, len(origins)*data.CoarseCellsPerSide*data.CoarseCellsPerSide+1)[:0]
	g.WallPlanes = aligned.Resize(g.WallPlanes, cap(g.HeightBounds))[:0]
	g.blockIndices = aligned.Resize(g.blockIndices, len(origins))[:0]

	// The budget of visited blocks keeps the time linear when many very large triangles overlap.
	builder := tileBuilder{mesh: mesh}
	for blockBudget := 64*len(mesh.Blocks) + 10_000; len(origins) > 0 && blockBudget > 0; origins = origins[1:] {
		origin := origins[0]
		if entry := g.tableEntry(origin[0], origin[2]); entry.Index < 0 {
			blockBudget -= builder.rasterizeTile(origin)
			*entry = compiled.TileRow{Origin: fixed.Point{origin[0], builder.origin[1], origin[2]}, Index: int32(len(g.blockIndices))}
			builder.appendTile(&g)
		}
	}
	// A kernel's table must not be empty.
	g.HeightBounds, g.WallPlanes = append(g.HeightBounds, compiled.HeightBoundRow{}), append(g.WallPlanes, compiled.WallPlaneRow{})
	return g
}

// chooseTableSize returns a size that covers the tiles at origins, or the largest that the limits allow.
func chooseTableSize(origins []fixed.Point) compiled.TileTableSize {
	aabb := bvh.EmptyAABB()
	for _, origin := range origins {
		bvh.ExtendAABB(&aabb, origin)
	}
	coveringSize := func(axis int) int32 {
		tileSpan := max(aabb.Max[axis]>>data.TileShift-aabb.Min[axis]>>data.TileShift, 0)
		return 1 << bits.Len32(uint32(tileSpan))
	}
	size := compiled.TileTableSize{Columns: coveringSize(0), Rows: coveringSize(2)}
	for int(size.Columns*size.Rows) > max(maxEntriesPerTile*len(origins), minEntryLimit) {
		if size.Columns > size.Rows {
			size.Columns /= 2
		} else {
			size.Rows /= 2
		}
	}
	return size
}

// selectTiles returns the origins of the tiles that the AABB of a small triangle overlaps.
func selectTiles(mesh *Mesh) (origins []fixed.Point) {
	selected, previousRange := map[fixed.Point]bool{}, compiled.AABB{Min: fixed.Point{1}}
	toTile := func(p fixed.Point) fixed.Point { return fixed.Point{p[0] >> data.TileShift, 0, p[2] >> data.TileShift} }
	for block := range mesh.Blocks {
		for triangle := range mesh.triangles(block) {
			aabb := triangle.computeAABB()
			tiles := compiled.AABB{Min: toTile(aabb.Min), Max: toTile(aabb.Max)}
			if tiles == previousRange || (tiles.Max[0]-tiles.Min[0]+1)*(tiles.Max[2]-tiles.Min[2]+1) > maxTilesPerTriangle {
				continue
			}
			previousRange = tiles
			for z := tiles.Min[2]; z <= tiles.Max[2]; z++ {
				for x := tiles.Min[0]; x <= tiles.Max[0] && len(origins) < maxTiles; x++ {
					if origin := (fixed.Point{x << data.TileShift, 0, z << data.TileShift}); !selected[origin] {
						selected[origin], origins = true, append(origins, origin)
					}
				}
			}
		}
	}
	return origins
}
