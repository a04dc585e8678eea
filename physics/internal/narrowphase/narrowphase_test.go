package narrowphase_test

import (
	"testing"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/physics/internal/data"
	"github.com/slipstream/slipstream/physics/internal/narrowphase"
	"github.com/slipstream/slipstream/physics/internal/proxy"
	"github.com/slipstream/slipstream/physics/internal/stagetest"
)

func TestContactsAreSpeculative(t *testing.T) {
	for _, test := range []struct {
		name          string
		separation    float64
		closingSpeed  float32
		expectContact bool
	}{
		{"penetrating", -0.1, 0, true},
		{"separated and at rest", 0.5, 0, false},
		{"closing within the step", 0.5, 60, true},
		{"closing after the step", 1.5, 60, false},
	} {
		t.Run(test.name, func(t *testing.T) {
			set := stagetest.NewSet()
			stagetest.AddSphere(set, 1, mgl64.Vec3{}, 1)
			stagetest.AddSphere(set, 2, mgl64.Vec3{2 + test.separation, 0, 0}, 1)
			set.Motion[0].Velocity.X[0] = test.closingSpeed
			table := stagetest.NewTable(set)
			rowA, rowB := table.EnsureRow(0, 0), table.EnsureRow(0, 1)
			var pairs proxy.Pairs
			pairs.Add(table, rowA, rowB)

			var narrowPhase narrowphase.NarrowPhase
			contacts := narrowPhase.CollidePairs(nil, &pairs, table)
			if !test.expectContact {
				require.Empty(t, contacts)
				return
			}
			require.Equal(t, []data.Contact{{A: rowA, B: rowB, Material: data.NoMaterial}}, contacts)
			require.InDelta(t, 1, narrowPhase.Manifolds[0].Normal[0], 1e-6)
			require.InDelta(t, test.separation, narrowPhase.Manifolds[0].Points[0].Separation, 1e-3)
		})
	}
}
