package clib

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/predict"
)

func TestZeroKindOrEffectIsAnError(t *testing.T) {
	load := func([]byte) (*predict.Rules, error) { return nil, nil }
	for _, game := range []Game{{Name: "game", Load: load, Kinds: []Kind{{}}}, {Name: "game", Load: load, Effects: []Effect{{}}}} {
		_, err := game.listCTypes()
		require.ErrorContains(t, err, "zero element")
	}
}
