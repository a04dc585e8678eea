package main

import (
	"encoding/json"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const shortRace = "race --cars 1 --duration 1s "

// runCommand runs a command line whose arguments are separated by spaces, and discards its output.
func runCommand(t *testing.T, command string) error {
	return run(t.Context(), strings.Fields(command), io.Discard, io.Discard)
}

// captureOutput returns the standard output of a command that must succeed.
func captureOutput(t *testing.T, command string) string {
	var stdout strings.Builder
	require.NoError(t, run(t.Context(), strings.Fields(command), &stdout, io.Discard))
	return stdout.String()
}

// captureJSON returns the object that a command prints with --json.
func captureJSON(t *testing.T, command string) (object map[string]json.RawMessage) {
	require.NoError(t, json.Unmarshal([]byte(captureOutput(t, command+" --json")), &object))
	return object
}

func writeFiles(t *testing.T, contentByPath map[string]string) {
	for path, content := range contentByPath {
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	}
}
