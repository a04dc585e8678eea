package static

import (
	"iter"

	"github.com/slipstream/slipstream/internal/aligned"
	"github.com/slipstream/slipstream/internal/prefetch"
	"github.com/slipstream/slipstream/physics/internal/bvh"
	"github.com/slipstream/slipstream/physics/internal/compiled"
	"github.com/slipstream/slipstream/physics/internal/data"
	"github.com/slipstream/slipstream/simd"
)

// maxCachedBlocks is approximately the number of triangle blocks that fit in an L2 cache.
const maxCachedBlocks = 1600

// Mesh holds the triangles of all meshes, in spatially compact blocks of 16.
type Mesh struct {
	Blocks        []data.Triangles // Lanes after the last triangle are degenerate.
	Tree          bvh.Tree         // Its items are blocks.
	Grid          MeshGrid
	triangleCount int
}

// NewMesh sorts triangles into blocks, and builds their BVH and grid.
func NewMesh(triangles []Triangle) Mesh {
	items := make([]bvh.Item, len(triangles))
	for i := range triangles {
		items[i].Index, items[i].Group = int32(i), triangles[i].Flags>>data.MaterialShift
		for _, vertex := range triangles[i].Vertices {
			for axis, coordinate := range vertex {
				items[i].Centre[axis] += coordinate / 3
			}
		}
	}
	bvh.SortItems(items)

	blocks := aligned.Resize([]data.Triangles(nil), simd.BlocksFor(len(items)))
	aabbs := make([]compiled.AABB, len(blocks))
	for i, item := range items {
		block, lane := simd.Locate(i)
		if lane == 0 {
			aabbs[block] = bvh.EmptyAABB()
		}
		triangles[item.Index].Store(&blocks[block], lane)
		for _, vertex := range triangles[item.Index].Vertices {
			bvh.ExtendAABB(&aabbs[block], vertex)
		}
	}
	mesh := Mesh{Blocks: blocks, triangleCount: len(triangles)}
	mesh.Tree.Build(aabbs)
	mesh.Grid = newMeshGrid(&mesh)
	return mesh
}

// IsEmpty reports whether the mesh has no triangles.
func (m *Mesh) IsEmpty() bool { return len(m.Blocks) == 0 }

// Prefetch loads the blocks of matches into the CPU cache, if the mesh is too large to stay there.
func (m *Mesh) Prefetch(matches []bvh.Match) {
	for i := 0; len(m.Blocks) > maxCachedBlocks && i < len(matches); i++ {
		prefetch.Value(&m.Blocks[matches[i].Item])
	}
}

// triangles yields the triangles of block, without their flags. It reuses one Triangle.
func (m *Mesh) triangles(block int) iter.Seq[*Triangle] {
	return func(yield func(*Triangle) bool) {
		var t Triangle
		for lane := range min(m.triangleCount-block*simd.Lanes, simd.Lanes) {
			for i := range t.Vertices {
				column := &m.Blocks[block].Vertices[i]
				t.Vertices[i][0], t.Vertices[i][1], t.Vertices[i][2] = column.X[lane], column.Y[lane], column.Z[lane]
			}
			if !yield(&t) {
				return
			}
		}
	}
}
