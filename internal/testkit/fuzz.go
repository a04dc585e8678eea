package testkit

import (
	"bytes"
	"io"
	"runtime"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/require"
)

// Decoding n bytes may allocate a base amount plus n * maxAllocationPerInputByte bytes.
const (
	maxAllocationPerInputByte = 2048
	decoderBaseAllocation     = 1 << 20
	// A few points can describe a 300 km circuit that fails validation only after it is sampled.
	fileReaderBaseAllocation = 64 << 20
)

// RequireBoundedAllocation fails the test unless the memory that decode allocates is bounded by a linear
// function of inputLength, the size of its input in bytes.
func RequireBoundedAllocation(t *testing.T, inputLength int, decode func()) {
	t.Helper()
	requireAllocationBelow(t, decoderBaseAllocation+maxAllocationPerInputByte*inputLength, decode)
}

func requireAllocationBelow(t *testing.T, limitBytes int, operation func()) {
	t.Helper()
	var before, after runtime.MemStats // MemStats is exact; runtime/metrics counts small objects late.
	runtime.ReadMemStats(&before)
	operation()
	runtime.ReadMemStats(&after)
	require.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(limitBytes), "allocated bytes")
}

// FuzzReader fuzzes the file reader read. If read accepts a file, checkValue is called with the
// result. If read rejects a file, it must do so again on a second call, with bounded allocation
// and a printable error message. Truncated and corrupted copies of seeds are added to the seed
// corpus, so that a plain go test also covers the error path.
func FuzzReader[T any](f *testing.F, read func(io.Reader) (T, error), checkValue func(*testing.T, T), seeds ...string) {
	const clearScreen = "\x1b[2J"
	for _, seed := range seeds {
		middle := len(seed) / 2
		f.Add([]byte(seed))
		f.Add([]byte(seed[:middle]))
		f.Add([]byte(seed[:middle] + clearScreen + seed[middle:]))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		value, err := read(bytes.NewReader(file))
		if err == nil {
			checkValue(t, value)
			return
		}
		require.False(t, strings.ContainsFunc(err.Error(), isTerminalControl), "error %q contains an unescaped control character", err)
		requireAllocationBelow(t, fileReaderBaseAllocation+maxAllocationPerInputByte*len(file), func() {
			_, err = read(bytes.NewReader(file))
		})
		require.Error(t, err, "the second read accepted a file that the first rejected")
	})
}

// isTerminalControl reports whether r is a control character other than a newline or a tab.
func isTerminalControl(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }
