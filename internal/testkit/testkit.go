// Package testkit provides the test helpers that several packages use.
package testkit

import (
	"flag"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/slipstream/slipstream/simd"
)

// SubtestRunner is a *testing.T or a *testing.B.
type SubtestRunner[T any] interface {
	testing.TB
	Run(name string, body func(T)) bool
}

// ForEachInstructionSet runs body once for each instruction set that the CPU supports, as a subtest named
// after that instruction set. It then restores the active one.
func ForEachInstructionSet[T SubtestRunner[T]](t T, body func(T)) {
	original := simd.Active()
	for _, path := range simd.Supported() {
		require.NoError(t, simd.Use(path))
		t.Run(path.String(), body)
	}
	require.NoError(t, simd.Use(original))
}

// CheckProperty runs rapid.Check with seed 1, unless the -rapid.seed flag sets another.
func CheckProperty(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		require.NoError(t, flag.Set("rapid.seed", "1"))
	}
	rapid.Check(t, property)
}

// Home redirects the user configuration directory, which holds the loopback key, to a
// temporary directory for the duration of the test.
func Home(t *testing.T) {
	directory := t.TempDir()
	for _, name := range []string{"XDG_CONFIG_HOME", "HOME", "AppData"} {
		t.Setenv(name, directory)
	}
}
