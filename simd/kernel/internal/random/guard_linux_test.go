package random_test

import (
	"os"
	"syscall"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"
)

// allocateGuarded returns count values that are directly followed by a guard page, so that an
// access past the end faults.
func allocateGuarded[T any](t *testing.T, count int) []T {
	var value T
	size, pageSize := count*int(unsafe.Sizeof(value)), os.Getpagesize()
	guardOffset := (size + pageSize - 1) / pageSize * pageSize
	memory, err := syscall.Mmap(-1, 0, guardOffset+pageSize, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, syscall.Munmap(memory)) })
	require.NoError(t, syscall.Mprotect(memory[guardOffset:], syscall.PROT_NONE))
	return unsafe.Slice((*T)(unsafe.Pointer(&memory[guardOffset-size])), count)
}
