package aligned

import (
	"syscall"
	"unsafe"
)

// adviseHugePages asks the kernel to back the aligned part of memory, which must be untouched, with
// transparent huge pages. A large world otherwise spends much of a step on TLB misses.
func adviseHugePages(memory []byte) {
	const hugePageSize = 2 << 20
	offset := int(-uintptr(unsafe.Pointer(&memory[0])) % hugePageSize)
	if length := (len(memory) - offset) / hugePageSize * hugePageSize; length > 0 {
		_ = syscall.Madvise(memory[offset:offset+length], syscall.MADV_HUGEPAGE) // The advice is optional.
	}
}
