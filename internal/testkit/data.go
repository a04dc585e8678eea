package testkit

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"
)

// findThirdPartyData returns the path of the third-party data file name, or skips the test if the file
// does not exist. The data directory is $SLIPSTREAM_DATA, or testdata/third-party by default.
// A relative directory is resolved against the module root. docs/testing.md lists the files.
func findThirdPartyData(t testing.TB, name string) string {
	t.Helper()
	directory := cmp.Or(os.Getenv("SLIPSTREAM_DATA"), "testdata/third-party")
	if !filepath.IsAbs(directory) {
		_, sourceFile, _, _ := runtime.Caller(0)
		directory = filepath.Join(filepath.Dir(sourceFile), "..", "..", directory)
	}
	path := filepath.Join(directory, name)
	if _, err := os.Stat(path); err != nil {
		t.Skipf("third-party data file is not available (see docs/testing.md): %v", err)
	}
	return path
}

// ReadThirdPartyData returns the content of the file at findThirdPartyData(t, name).
func ReadThirdPartyData(t testing.TB, name string) []byte {
	t.Helper()
	content, err := os.ReadFile(findThirdPartyData(t, name))
	require.NoError(t, err)
	return content
}
