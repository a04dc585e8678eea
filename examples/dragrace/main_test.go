package main

import (
	"errors"
	"io/fs"
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestGuideListingMatchesSource(t *testing.T) {
	if _, err := os.Stat("../../predict"); errors.Is(err, fs.ErrNotExist) {
		t.Skip("the example was copied out of the Slipstream repository")
	}
	require.Contains(t, string(must(os.ReadFile("../../docs/guide.md"))), "```go\n"+string(must(os.ReadFile("main.go")))+"```")
}

// The race time is counted in ticks from the launch, so it does not depend on when the client joins.
func Example() {
	main()
	// Output:
	// the client predicts a finish in 85 ticks
	// the server confirms a finish in 85 ticks
}
