package ruleset

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/internal/fingerprint"
	"github.com/slipstream/slipstream/physics"
)

func TestBodyDefWithNewFieldAtItsDefaultHasTheSameHash(t *testing.T) {
	def := physics.DefaultBodyDef(physics.Sphere(1), 10)
	hashWithNewField := func(rollingFriction float64) uint64 {
		h := fingerprint.New("test")
		hashBodyDef(h, &def)
		h.Float("rolling_friction", rollingFriction, 0.02)
		return h.Sum64()
	}
	h := fingerprint.New("test")
	hashBodyDef(h, &def)
	require.Equal(t, h.Sum64(), hashWithNewField(0.02))
	require.NotEqual(t, h.Sum64(), hashWithNewField(0))
}
