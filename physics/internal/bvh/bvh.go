// Package bvh is a bounding volume hierarchy with 16 children per node (BVH16). One kernel call tests all
// the children of a node.
package bvh

import (
	"slices"

	"github.com/slipstream/slipstream/internal/aligned"
	"github.com/slipstream/slipstream/physics/internal/compiled"
	"github.com/slipstream/slipstream/physics/internal/data"
	"github.com/slipstream/slipstream/simd"
)

// Tree is a BVH over items, which it identifies by index. Queries do not modify it. The zero Tree is empty.
type Tree struct {
	// levels[0] holds the leaf nodes, whose lanes bound the items. Lane i of each higher level bounds node i
	// of the level below. The last level has one node, the root.
	levels []level
}

type level struct {
	nodes      []data.AABB
	childCount int // over all nodes
}

func (l *level) laneCount(node int) int { return min(l.childCount-node*simd.Lanes, simd.Lanes) }

// Build replaces the tree with one over items, which should be in the order that SortItems gives. It
// overwrites items.
func (t *Tree) Build(items []compiled.AABB) {
	for t.levels = t.levels[:0]; len(items) > 0; {
		t.levels = slices.Grow(t.levels, 1)[:len(t.levels)+1] // This reuses the memory of the previous build.
		l := &t.levels[len(t.levels)-1]
		l.nodes, l.childCount = aligned.Resize(l.nodes, simd.BlocksFor(len(items))), len(items)
		for node := range l.nodes {
			parent := EmptyAABB()
			for lane, item := range items[node*simd.Lanes:][:l.laneCount(node)] {
				l.nodes[node].Min.SetLane(lane, item.Min)
				l.nodes[node].Max.SetLane(lane, item.Max)
				ExtendAABB(&parent, item.Min)
				ExtendAABB(&parent, item.Max)
			}
			items[node] = parent
		}
		if items = items[:len(l.nodes)]; len(items) == 1 {
			return
		}
	}
}

// QueryAABB visits each item whose AABB overlaps aabb, in ascending order.
func (t *Tree) QueryAABB(aabb *compiled.AABB, visit func(item int)) { t.visitItems(aabb, nil, visit) }

// QueryRay visits each item whose AABB ray intersects, in ascending order. visit may shorten the ray.
func (t *Tree) QueryRay(ray *compiled.Ray, visit func(item int)) { t.visitItems(nil, ray, visit) }

func (t *Tree) visitItems(aabb *compiled.AABB, ray *compiled.Ray, visit func(item int)) {
	t.visitLeaves(aabb, ray, func(leaf int, hitLanes uint16) {
		for lane := range simd.EachLane(hitLanes) {
			visit(leaf*simd.Lanes + lane)
		}
	})
}

// visitLeaves visits each leaf node with an item that ray hits or, if ray is nil, that overlaps aabb.
func (t *Tree) visitLeaves(aabb *compiled.AABB, ray *compiled.Ray, visit func(leaf int, hitLanes uint16)) {
	if len(t.levels) > 0 {
		t.traverse(len(t.levels)-1, 0, aabb, ray, visit)
	}
}

func (t *Tree) traverse(height, node int, aabb *compiled.AABB, ray *compiled.Ray, visit func(leaf int, hitLanes uint16)) {
	var result [1]data.HitMask
	l := &t.levels[height]
	laneCount := l.laneCount(node)
	if ray == nil {
		compiled.OverlapAABBs(laneCount, l.nodes[node:], result[:], aabb)
	} else {
		compiled.CastRayAtAABBs(laneCount, l.nodes[node:], result[:], ray)
	}
	hitLanes := result[0].Hit.Bits() & simd.FirstLanes(laneCount)
	if height > 0 {
		for lane := range simd.EachLane(hitLanes) {
			t.traverse(height-1, node*simd.Lanes+lane, aabb, ray, visit)
		}
	} else if hitLanes != 0 {
		visit(node, hitLanes)
	}
}
