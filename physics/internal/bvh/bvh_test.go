package bvh_test

import (
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/internal/fixed"
	"github.com/slipstream/slipstream/physics/internal/bvh"
	"github.com/slipstream/slipstream/physics/internal/compiled"
)

func overlaps(a, b *compiled.AABB) bool {
	for axis := range 3 {
		if a.Max[axis] < b.Min[axis] || a.Min[axis] > b.Max[axis] {
			return false
		}
	}
	return true
}

func TestQueriesMatchBruteForce(t *testing.T) {
	random := exact.Random(1)
	randomPoint := func(halfExtent float64) mgl64.Vec3 {
		return mgl64.Vec3{random.Between(-halfExtent, halfExtent), 0, random.Between(-halfExtent, halfExtent)}
	}
	for _, itemCount := range []int{0, 1, 17, 1000} {
		items := make([]bvh.Item, itemCount)
		for i := range items {
			items[i].Centre = fixed.FromVec(randomPoint(50))
		}
		bvh.SortItems(items)
		aabbs := make([]compiled.AABB, itemCount)
		for i, item := range items {
			aabbs[i] = bvh.SphereAABB(item.Centre, fixed.FromMetres(1))
		}
		var tree bvh.Tree
		tree.Build(slices.Clone(aabbs))

		var batch bvh.Batch
		var cache bvh.TraversalCache
		var position mgl64.Vec3
		for range 300 { // A random walk both hits and misses the cache.
			position = position.Add(randomPoint(3))
			aabb := bvh.SphereAABB(fixed.FromVec(position), fixed.FromMetres(random.Between(0.1, 8)))
			var expected, direct, batched []int
			for i := range aabbs {
				if overlaps(&aabbs[i], &aabb) {
					expected = append(expected, i)
				}
			}
			tree.QueryAABB(&aabb, func(item int) { direct = append(direct, item) })
			batch.AddQuery(&tree, 0, &aabb, &cache)
			for _, match := range batch.CollectResults(&tree) {
				batched = append(batched, int(match.Item))
			}
			require.Equal(t, expected, direct)
			require.Equal(t, expected, batched)
		}
	}
}
