package simd

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/klauspost/cpuid/v2"
)

// Path is an instruction set that kernels are compiled for. Every path gives
// the same bits.
type Path uint32

// The paths, slowest first.
const (
	Portable Path = iota
	NEON
	AVX2
	AVX512
)

var pathNames = [...]string{Portable: "go", NEON: "neon", AVX2: "avx2", AVX512: "avx512"}

var active atomic.Uint32

func init() { active.Store(uint32(Supported()[0])) }

// String returns the name that [ParsePath] accepts.
func (p Path) String() string {
	if int(p) >= len(pathNames) {
		return fmt.Sprintf("Path(%d)", uint32(p))
	}
	return pathNames[p]
}

// ParsePath returns the path named avx512, avx2, neon or go.
func ParsePath(name string) (Path, error) {
	i := slices.Index(pathNames[:], strings.ToLower(name))
	if i < 0 {
		return 0, fmt.Errorf("unknown instruction set %q: choose avx512, avx2, neon or go", name)
	}
	return Path(i), nil
}

// Supported lists the paths that this CPU and build can run, fastest first.
func Supported() []Path {
	var paths []Path
	if hasAssembly && runtime.GOARCH == "amd64" {
		if cpuid.CPU.Supports(cpuid.AVX2, cpuid.AVX512F, cpuid.AVX512DQ, cpuid.AVX512VL) {
			paths = append(paths, AVX512)
		}
		if cpuid.CPU.Supports(cpuid.AVX2) {
			paths = append(paths, AVX2)
		}
	}
	if hasAssembly && runtime.GOARCH == "arm64" { // Go requires NEON of every arm64 CPU
		paths = append(paths, NEON)
	}
	return append(paths, Portable)
}

// Active returns the path in use: the fastest, unless [Use] chose another.
func Active() Path { return Path(active.Load()) }

// Use switches every kernel in the process to path p.
func Use(p Path) error {
	if supported := Supported(); !slices.Contains(supported, p) {
		return fmt.Errorf("this CPU or build cannot run %s; it supports %v", p, supported)
	}
	active.Store(uint32(p))
	return nil
}
