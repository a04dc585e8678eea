// Package unionfind is a disjoint-set forest with path halving.
package unionfind

import "slices"

// Forest partitions the elements 0 to Len()-1 into sets. The zero Forest has no elements.
type Forest struct{ parents []int32 }

// Len returns the number of elements.
func (f *Forest) Len() int { return len(f.parents) }

// Reserve allocates memory for capacity elements in total.
func (f *Forest) Reserve(capacity int) {
	f.parents = slices.Grow(f.parents, max(capacity-len(f.parents), 0))
}

// Reset replaces the contents with elementCount sets of one element each.
func (f *Forest) Reset(elementCount int) {
	parents := slices.Grow(f.parents[:0], elementCount)[:elementCount]
	for i := range parents {
		parents[i] = int32(i)
	}
	f.parents = parents
}

// Add appends an element in a set of its own, and returns it.
func (f *Forest) Add() int32 {
	element := int32(len(f.parents))
	f.parents = append(f.parents, element)
	return element
}

// Find returns the root of the set that contains element. It compresses paths, so it is not safe for
// concurrent use.
func (f *Forest) Find(element int32) int32 {
	parents := f.parents
	for parents[element] != element {
		parents[element] = parents[parents[element]]
		element = parents[element]
	}
	return element
}

// Union merges the sets of a and b. The root of b's set becomes the root of both.
func (f *Forest) Union(a, b int32) { f.parents[f.Find(a)] = f.Find(b) }
