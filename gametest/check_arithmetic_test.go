package gametest_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/gametest"
)

func skipIfShort(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("cross-compiling for arm64 is too slow for -short")
	}
}

func TestCheckArithmeticFindsFusedMultiplyAddAndMathCalls(t *testing.T) {
	skipIfShort(t)
	err := gametest.CheckArithmetic("./testdata/inexact")
	require.ErrorContains(t, err, "inexact.go:7: a product is fused")
	require.ErrorContains(t, err, "math.sin differs")
}

func TestCheckArithmeticRejectsMissingPackage(t *testing.T) {
	require.ErrorContains(t, gametest.CheckArithmetic("./missing"), `no code was compiled for packages ["./missing"]`)
}

func TestModuleUsesExactArithmetic(t *testing.T) {
	skipIfShort(t)
	require.NoError(t, gametest.CheckArithmetic("../..."))
}
