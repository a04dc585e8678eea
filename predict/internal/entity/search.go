package entity

import (
	"cmp"
	"slices"
)

// EqualRange returns the elements that belong to one entity, from a slice that is sorted by getID.
func EqualRange[T any](sorted []T, id ID, getID func(T) ID) []T {
	start, _ := slices.BinarySearchFunc(sorted, id, func(element T, id ID) int { return cmp.Compare(getID(element), id) })
	end := start
	for end < len(sorted) && getID(sorted[end]) == id {
		end++
	}
	return sorted[start:end:end]
}
