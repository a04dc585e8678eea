package simd

import (
	"fmt"
	"reflect"
	"unsafe"

	"github.com/slipstream/slipstream/internal/aligned"
	"github.com/slipstream/slipstream/internal/codec/fields"
	"github.com/slipstream/slipstream/internal/hashing"
)

// Role determines how snapshots and hashes treat a part of a store.
type Role uint8

const (
	// State changes from tick to tick. It is saved, hashed and replicated, except that fields with the tag
	// `slipstream:"local"` are only saved.
	State Role = iota
	// Fixed is written immediately after Spawn and is then constant, like a tuning. A snapshot copies it
	// only if an entity has been spawned or despawned since the snapshot was last used.
	Fixed
	// Scratch is not in snapshots, and must never affect the simulation.
	Scratch
)

// partLayout describes one array of blocks. Lane l of block b starts at byte b*blockSize + l*laneStride, and
// its field offsets are relative to that.
type partLayout struct {
	role             Role
	blockSize        int
	laneStride       int
	fields           []fields.Field
	replicatedFields []fields.Field // those that are hashed and sent
}

// Part is the typed key to one array in a store and in its snapshots.
type Part[T any] struct {
	index          int
	valuesPerBlock int
}

// AddColumns adds an array of blocks to the store. B is a struct of 16-lane columns, as kernels take it.
func AddColumns[B any](s *Store, role Role) (Part[B], error) {
	t := reflect.TypeFor[B]()
	index, err := s.addPart("AddColumns", t, Lanes, partLayout{role: role, blockSize: int(t.Size()), laneStride: 4})
	return Part[B]{index, 1}, err
}

// AddRecords adds an array with one R for each slot, for scalar Go code. R consists of bools and numbers,
// in any nesting of arrays and structs.
func AddRecords[R any](s *Store, role Role) (Part[R], error) {
	t := reflect.TypeFor[R]()
	index, err := s.addPart("AddRecords", t, 0, partLayout{role: role, blockSize: Lanes * int(t.Size()), laneStride: int(t.Size())})
	return Part[R]{index, Lanes}, err
}

// In returns the part's array in a store or a snapshot. Spawn and Restore can reallocate it, so do not keep
// the slice across those calls.
func (p Part[T]) In(d *Data) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(d.arrays[p.index]))), len(d.liveLanes)*p.valuesPerBlock)
}

// List is the typed key to values that entities share and refer to by index, such as tunings. Like a [Fixed]
// part, it is in snapshots and may change only immediately after a Spawn.
type List[T any] struct{ index int }

// AddList adds an empty list to the store. T has the same restrictions as R in [AddRecords].
func AddList[T any](s *Store) (List[T], error) {
	index, err := s.addPart("AddList", reflect.TypeFor[T](), 0, partLayout{role: Fixed})
	if err == nil {
		s.parts[index].fields = nil // A list has no fields that belong to a slot.
	}
	return List[T]{index}, err
}

// In returns the list in a store or a snapshot. Resize and Restore can reallocate it.
func (l List[T]) In(d *Data) []T {
	var value T
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(d.arrays[l.index]))), uintptr(len(d.arrays[l.index]))/unsafe.Sizeof(value))
}

// Resize sets the length of the list, and returns it.
func (l List[T]) Resize(s *Store, length int) []T {
	var value T
	s.arrays[l.index] = aligned.Resize(s.arrays[l.index], length*int(unsafe.Sizeof(value)))
	return l.In(&s.Data)
}

// addPart completes layout from t, whose fields are columns of columnLanes values, or scalars if that is 0.
// It returns the part's index.
func (s *Store) addPart(call string, t reflect.Type, columnLanes int, layout partLayout) (int, error) {
	if s == nil {
		return 0, fmt.Errorf("simd: %s: the store is nil", call)
	}
	if err := s.checkOwner(call); err != nil {
		return 0, err
	}
	if len(s.liveLanes) > 0 {
		return 0, fmt.Errorf("simd: %s: cannot add %s after the store's first Spawn", call, t)
	}
	var err error
	if layout.fields, err = fields.Flatten(t, columnLanes); err != nil {
		return 0, err
	}
	for _, f := range layout.fields {
		if layout.role == State && !f.Tag.Local {
			layout.replicatedFields = append(layout.replicatedFields, f)
		}
		s.layoutHash = hashing.Mix(s.layoutHash, uint64(f.Offset)<<16|uint64(f.BitWidth)<<8|uint64(f.Class)<<4|uint64(layout.role))
	}
	s.parts, s.arrays = append(s.parts, layout), append(s.arrays, emptyArray())
	s.layoutHash = hashing.Mix(s.layoutHash, uint64(len(s.parts)))
	if s.owner != nil {
		s.owner.OnPartAdded()
	}
	return len(s.parts) - 1, nil
}

// emptyArray is not nil, so that a part of zero-size structs has an address.
func emptyArray() []byte { return []byte{} }
