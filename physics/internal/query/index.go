// Package query finds the candidate bodies for ray casts and overlap queries. It scans every block until
// enough queries have been made to amortize a BVH, which changes no result.
package query

import (
	"github.com/slipstream/slipstream/internal/aligned"
	"github.com/slipstream/slipstream/internal/fixed"
	"github.com/slipstream/slipstream/physics/body"
	"github.com/slipstream/slipstream/physics/internal/bodies"
	"github.com/slipstream/slipstream/physics/internal/bvh"
	"github.com/slipstream/slipstream/physics/internal/compiled"
	"github.com/slipstream/slipstream/simd"
)

const (
	// linearScanMaxBlocks is the size up to which a scan is as fast as a BVH query.
	linearScanMaxBlocks = 4
	// scansBeforeBuild is approximately the number of full scans that cost as much as building a BVH.
	scansBeforeBuild = 12
	// buildsBeforeSort is the number of builds after which the bodies are sorted spatially again.
	buildsBeforeSort = 30
	// roundingMargin in fixed-point units exceeds the error of any query.
	roundingMargin = body.UnitsPerMetre / 8
)

// Index is a lazily built BVH over one array of poses of a body set: the current ones, or those of a past
// tick. The zero Index is ready to use.
type Index struct {
	built         bool
	scannedBlocks int // tested without the BVH since it was built or invalidated
	tree          bvh.Tree
	slots         []int32 // by item of the tree
	moved         slotSet // since the tree was built
}

// Invalidate reports that any of the poses may have changed.
func (x *Index) Invalidate() { x.built, x.scannedBlocks = false, 0 }

// MarkMoved reports that the body in slot has been spawned or moved.
func (x *Index) MarkMoved(slot int) {
	if x.built {
		x.moved.add(slot)
	}
}

// Scratch is the memory that all the indices of one body set share. The zero Scratch is ready to use.
type Scratch struct {
	sortedSlots      []bvh.Item // A stale order only makes queries slower.
	structureVersion uint64     // of the set, when it was sorted
	buildsSinceSort  int
	aabbs            []compiled.AABB
	candidates       slotSet
}

// VisitCandidates visits, in no particular order, the live lanes of set that may intersect ray or, if ray
// is nil, aabb. motion holds the poses that the index is for.
func (x *Index) VisitCandidates(set *bodies.Set, motion []body.Motion, scratch *Scratch, aabb *compiled.AABB, ray *compiled.Ray, visit func(block int, lanes uint16)) {
	blockCount := set.BlockCount()
	if blockCount > linearScanMaxBlocks && x.scannedBlocks > scansBeforeBuild*blockCount {
		x.build(set, motion, scratch)
	}
	if !x.built {
		x.scannedBlocks += blockCount
		for block := range blockCount {
			visit(block, set.Store.Live(block))
		}
		return
	}
	candidates := &scratch.candidates
	candidates.clear()
	x.scannedBlocks += len(x.moved.blocks)
	for _, block := range x.moved.blocks {
		candidates.addLanes(int(block), x.moved.lanes[block])
	}
	if addCandidate := func(item int) { candidates.add(int(x.slots[item])) }; ray != nil {
		x.tree.QueryRay(ray, addCandidate)
	} else {
		x.tree.QueryAABB(aabb, addCandidate)
	}
	for _, block := range candidates.blocks {
		visit(int(block), candidates.lanes[block]&set.Store.Live(int(block)))
	}
}

func (x *Index) build(set *bodies.Set, motion []body.Motion, s *Scratch) {
	if s.buildsSinceSort++; s.structureVersion != set.StructureVersion() || s.buildsSinceSort > buildsBeforeSort {
		s.sortedSlots, s.structureVersion, s.buildsSinceSort = s.sortedSlots[:0], set.StructureVersion(), 0
		for slot := range set.Store.Slots() {
			block, lane := simd.Locate(slot)
			s.sortedSlots = append(s.sortedSlots, bvh.Item{Centre: motion[block].Position.Lane(lane), Index: int32(slot)})
		}
		bvh.SortItems(s.sortedSlots)
	}
	x.slots, s.aabbs = aligned.Resize(x.slots, len(s.sortedSlots)), aligned.Resize(s.aabbs, len(s.sortedSlots))
	for i, item := range s.sortedSlots {
		block, lane := simd.Locate(int(item.Index))
		position, radius := &motion[block].Position, int32(set.Shape[block].Bound[lane]*body.UnitsPerMetre)+roundingMargin
		x.slots[i], s.aabbs[i] = item.Index, bvh.SphereAABB(fixed.Point{position.X[lane], position.Y[lane], position.Z[lane]}, radius)
	}
	x.tree.Build(s.aabbs)
	x.moved.clear()
	x.built, x.scannedBlocks = true, 0
}
