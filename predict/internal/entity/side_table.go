package entity

import "github.com/slipstream/slipstream/simd"

// SideTable holds a value for each entity, outside the snapshot. It is for values that most
// entities never have: its arrays are allocated on first use. The zero SideTable is ready to use.
type SideTable[T any] struct {
	byKind [][]sideEntry[T]
}

type sideEntry[T any] struct {
	owner simd.Handle
	value T
}

// At returns the entity's value, which starts at zero. The pointer is valid until the next call.
func (s *SideTable[T]) At(e Ref) *T {
	s.byKind = Extend(s.byKind, e.Kind().Index+1)
	entries := &s.byKind[e.Kind().Index]
	*entries = Extend(*entries, e.Table.Data.Extent())
	entry := &(*entries)[e.Slot]
	if entry.owner != e.Handle() {
		*entry = sideEntry[T]{owner: e.Handle()}
	}
	return &entry.value
}

// Extend appends zero values to a slice until it has at least that length.
func Extend[T any](slice []T, length int) []T {
	if length <= len(slice) {
		return slice
	}
	return append(slice, make([]T, length-len(slice))...)
}
