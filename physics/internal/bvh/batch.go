package bvh

import (
	"math"
	"math/bits"
	"slices"

	"github.com/slipstream/slipstream/internal/aligned"
	"github.com/slipstream/slipstream/physics/body"
	"github.com/slipstream/slipstream/physics/internal/compiled"
	"github.com/slipstream/slipstream/physics/internal/data"
	"github.com/slipstream/slipstream/simd"
)

// cacheMargin in fixed-point units is how far a query can move before its TraversalCache is refreshed.
const cacheMargin = 6 * body.UnitsPerMetre

// TraversalCache lists the leaf nodes of one immutable tree that overlap an enlarged query, so that later
// queries nearby skip the upper levels. It changes no result. The zero TraversalCache is empty.
type TraversalCache struct {
	aabb      compiled.AABB
	valid     bool
	leafCount uint8 // greater than len(leaves) if they did not fit
	leaves    [4]int32
}

func (c *TraversalCache) contains(aabb *compiled.AABB) bool {
	cached := &c.aabb
	// The sign bit is set if any difference is negative.
	differences := (int64(aabb.Min[0]) - int64(cached.Min[0])) | (int64(aabb.Min[1]) - int64(cached.Min[1])) | (int64(aabb.Min[2]) - int64(cached.Min[2])) |
		(int64(cached.Max[0]) - int64(aabb.Max[0])) | (int64(cached.Max[1]) - int64(aabb.Max[1])) | (int64(cached.Max[2]) - int64(aabb.Max[2]))
	return differences >= 0 && c.valid
}

func (c *TraversalCache) refresh(tree *Tree, aabb *compiled.AABB) {
	c.valid, c.leafCount = true, 0
	for axis := range 3 {
		c.aabb.Min[axis] = int32(max(int64(aabb.Min[axis])-cacheMargin, math.MinInt32))
		c.aabb.Max[axis] = int32(min(int64(aabb.Max[axis])+cacheMargin, math.MaxInt32))
	}
	tree.visitLeaves(&c.aabb, nil, func(leaf int, _ uint16) {
		if int(c.leafCount) < len(c.leaves) {
			c.leaves[c.leafCount] = int32(leaf)
		}
		c.leafCount = min(c.leafCount+1, uint8(len(c.leaves)+1))
	})
}

// Batch runs several AABB queries on one tree. It issues all the leaf tests before it reads any result,
// which is three times as fast as stalling on each in turn. The zero Batch is ready to use.
type Batch struct {
	leafTests   []Match // Item is a leaf node.
	leafResults []data.HitMask
	matches     []Match
}

// Match is an item whose AABB overlaps that of a query.
type Match struct{ Query, Item int32 }

// TypicalMatchCount is enough capacity for 16 queries, on all but the densest meshes.
const TypicalMatchCount = 16 * simd.Lanes

// Reserve allocates memory for capacity leaf tests and as many matches.
func (b *Batch) Reserve(capacity int) {
	b.leafResults = aligned.Resize(b.leafResults, max(capacity, len(b.leafResults)))
	b.leafTests, b.matches = slices.Grow(b.leafTests, capacity), slices.Grow(b.matches[:0], capacity)
}

// AddQuery adds a query for aabb. Its matches have queryIndex as their Query.
func (b *Batch) AddQuery(tree *Tree, queryIndex int, aabb *compiled.AABB, cache *TraversalCache) {
	if !cache.contains(aabb) {
		cache.refresh(tree, aabb)
	}
	if int(cache.leafCount) > len(cache.leaves) {
		tree.visitLeaves(aabb, nil, func(leaf int, _ uint16) { b.testLeaf(tree, queryIndex, aabb, leaf) })
		return
	}
	for _, leaf := range cache.leaves[:cache.leafCount] {
		b.testLeaf(tree, queryIndex, aabb, int(leaf))
	}
}

func (b *Batch) testLeaf(tree *Tree, queryIndex int, aabb *compiled.AABB, leaf int) {
	if len(b.leafTests) == len(b.leafResults) {
		b.Reserve(2*len(b.leafResults) + simd.Lanes)
	}
	compiled.OverlapAABBs(simd.Lanes, tree.levels[0].nodes[leaf:], b.leafResults[len(b.leafTests):], aabb)
	b.leafTests = append(b.leafTests, Match{int32(queryIndex), int32(leaf)})
}

// CollectResults returns the matches in the order of their queries and then of their items, and empties
// the batch. The next call reuses the slice.
func (b *Batch) CollectResults(tree *Tree) []Match {
	matches := b.matches[:0]
	for i, test := range b.leafTests {
		for lanes := b.leafResults[i].Hit.Bits() & simd.FirstLanes(tree.levels[0].laneCount(int(test.Item))); lanes != 0; lanes &= lanes - 1 {
			matches = append(matches, Match{test.Query, test.Item*simd.Lanes + int32(bits.TrailingZeros16(lanes))})
		}
	}
	b.leafTests, b.matches = b.leafTests[:0], matches
	return matches
}
