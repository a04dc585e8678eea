// Package prefetch loads memory into the CPU cache before it is used. A core overlaps dozens of cache
// misses, but only if the loads are independent, so a short loop of prefetches precedes the real work.
package prefetch

import "unsafe"

const cacheLineSize = 64 // bytes

// Slice reads one byte of each cache line of values. The caller can discard the result, which exists
// only so that the compiler keeps the loads.
//
//go:noinline
func Slice[T any](values []T) (sum byte) {
	start := unsafe.Pointer(unsafe.SliceData(values))
	for offset := uintptr(0); offset < uintptr(len(values))*unsafe.Sizeof(values[0]); offset += cacheLineSize {
		sum += *(*byte)(unsafe.Add(start, offset))
	}
	return sum
}

// Value reads one byte of each cache line of *value.
func Value[T any](value *T) { Slice(unsafe.Slice(value, 1)) }
