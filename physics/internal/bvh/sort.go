package bvh

import (
	"cmp"
	"slices"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/internal/fixed"
	"github.com/slipstream/slipstream/simd"
)

// Item is an element to be sorted into the order of a tree's leaves.
type Item struct {
	Centre fixed.Point
	Index  int32 // the caller's
	Group  int32 // Nearby items with the same Group share leaf nodes where possible.
}

// SortItems orders items by median splits, so that each aligned range of 16, 256, 4,096 (and so on) items
// is spatially compact. Its expected time is O(n log n) for any input.
func SortItems(items []Item) {
	var random exact.Random
	splitSubtree(items, &random)
}

func splitSubtree(items []Item, random *exact.Random) {
	if len(items) <= simd.Lanes*simd.Lanes {
		slices.SortStableFunc(items, func(a, b Item) int { return cmp.Compare(a.Group, b.Group) })
		for start, end := 0, 0; start < len(items); start = end {
			for end < len(items) && items[end].Group == items[start].Group {
				end++
			}
			splitLeaves(items, start, end, random)
		}
		return
	}
	childSize := simd.Lanes
	for childSize*simd.Lanes < len(items) {
		childSize *= simd.Lanes
	}
	middle := ((len(items)+childSize-1)/childSize + 1) / 2 * childSize
	quickselect(items, middle, findLongestAxis(items), random)
	splitSubtree(items[:middle], random)
	splitSubtree(items[middle:], random)
}

// splitLeaves orders items[start:end], where start need not be the first item of a leaf.
func splitLeaves(items []Item, start, end int, random *exact.Random) {
	if leafCount := (end-1)/simd.Lanes - start/simd.Lanes + 1; leafCount > 1 {
		middle := (start/simd.Lanes + (leafCount+1)/2) * simd.Lanes
		quickselect(items[start:end], middle-start, findLongestAxis(items[start:end]), random)
		splitLeaves(items, start, middle, random)
		splitLeaves(items, middle, end, random)
	}
}

func findLongestAxis(items []Item) (longest int) {
	aabb := EmptyAABB()
	for i := range items {
		ExtendAABB(&aabb, items[i].Centre)
	}
	extent := func(axis int) int64 { return int64(aabb.Max[axis]) - int64(aabb.Min[axis]) }
	for axis := range 3 {
		if extent(axis) > extent(longest) {
			longest = axis
		}
	}
	return longest
}

// quickselect moves the count items with the lowest coordinates on axis to the front.
func quickselect(items []Item, count, axis int, random *exact.Random) {
	for low, high := 0, len(items)-1; low < high; {
		pivot := items[low+int(random.Uint64()%uint64(high-low+1))].Centre[axis]
		i, j := low, high
		for i <= j {
			for items[i].Centre[axis] < pivot {
				i++
			}
			for items[j].Centre[axis] > pivot {
				j--
			}
			if i <= j {
				items[i], items[j] = items[j], items[i]
				i, j = i+1, j-1
			}
		}
		if count <= j {
			high = j
		} else {
			low = i
		}
		if j < count && count < i {
			return
		}
	}
}
