// Package aligned allocates slices that are aligned for vector loads.
package aligned

import "unsafe"

// alignment is the size in bytes of a cache line, and of one 16-lane column.
const alignment = 64

// Resize returns values with the given length, and keeps its contents. If length exceeds the capacity,
// the new memory is zeroed and aligned. T must hold no pointers, because the garbage collector does not
// scan the memory.
func Resize[T any](values []T, length int) []T {
	if length <= cap(values) {
		return values[:length]
	}
	capacity := max(length, cap(values)+cap(values)/16) // Slow growth keeps the memory per entity low.
	var value T
	memory := make([]byte, capacity*int(unsafe.Sizeof(value))+alignment)
	adviseHugePages(memory)
	offset := -uintptr(unsafe.Pointer(&memory[0])) % alignment
	grown := unsafe.Slice((*T)(unsafe.Pointer(&memory[offset])), capacity)
	copy(grown, values)
	return grown[:length]
}

// Reserve gives *values at least the given capacity, and keeps its length and contents. T must hold no pointers.
func Reserve[T any](values *[]T, capacity int) {
	*values = Resize(*values, max(capacity, len(*values)))[:len(*values)]
}
