package vehicles

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/internal/fingerprint"
	"github.com/slipstream/slipstream/internal/fingerprint/fingerprinttest"
)

func findUnhashedFields[T any](tuning T, encode func(*fingerprint.Hasher, T)) []string {
	return fingerprinttest.UnhashedFields(&tuning, func() uint64 {
		h := fingerprint.New("test")
		encode(h, tuning)
		return h.Sum64()
	})
}

func TestFingerprintCoversEveryTuningField(t *testing.T) {
	require.Equal(t, []string{"Name"}, findUnhashedFields(GT(), encodeTuning))
	require.Empty(t, findUnhashedFields(Racer(), encodeCraftTuning))
}

func TestFingerprintDependsOnVariantOrder(t *testing.T) {
	require.NotEqual(t, hashCarVariants([]Tuning{GT(), Van()}), hashCarVariants([]Tuning{Van(), GT()}))
}

// Recordings store these values. A new tuning field must leave them unchanged.
func TestFingerprintIsFrozen(t *testing.T) {
	require.Equal(t, "61d43e275c07c605", hashCarVariants([]Tuning{Hatchback(), GT(), Van()}))
	require.Equal(t, "b54404c9c9ebf226", hashCraftVariants([]CraftTuning{Racer()}))
}
