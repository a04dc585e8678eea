package history

import (
	"testing"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/driver"
	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict/internal/entity"
	"github.com/slipstream/slipstream/predict/internal/entity/entitytest"
)

// newBuffer records some ticks of one entity in slot 0, whose X in metres is the tick.
func newBuffer(windowTicks int, ticks ...driver.Tick) *Buffer {
	registry := entitytest.NewRegistry(entity.Settings{WindowTicks: windowTicks, GapToleranceTicks: 2})
	e, buffer := must.Get(registry.Spawn(registry.Tables[0], 1, 0, physics.State{})), NewBuffer(registry.Tables[0], false)
	buffer.OnSpawn(e.Slot, ticks[0])
	for _, tick := range ticks {
		must.Do(e.Body().Move(physics.State{Position: mgl64.Vec3{float64(tick), 0, 0}}))
		buffer.Record(tick)
	}
	return &buffer
}

func TestNearestTickIsWithinTheToleranceAndTheWindow(t *testing.T) {
	buffer := newBuffer(16, -5, 0, 2, 10, 12)
	for tick, expected := range map[driver.Tick]driver.Tick{-2: 0, 1: 2, 4: 2, 8: 10, 14: 12} {
		require.Equal(t, expected, must.Get(buffer.FindNearest(0, tick)), "tick %d", tick)
	}
	for tick, expected := range map[driver.Tick]error{-5: ErrTooOld, 6: ErrNotRecorded, 15: ErrTooNew} {
		_, err := buffer.FindNearest(0, tick)
		require.ErrorIs(t, err, expected, "tick %d", tick)
	}
}

func TestInterpolationSpansOnlyAGapWithinTheTolerance(t *testing.T) {
	buffer := newBuffer(16, 0, 2, 10)
	require.Equal(t, mgl64.Vec3{1.5, 0, 0}, buffer.Interpolate(0, 0, 1.5).Position)
	require.Equal(t, mgl64.Vec3{2, 0, 0}, buffer.Interpolate(0, 2, 1.5).Position)
}

func TestReusedSlotHasNoHistory(t *testing.T) {
	buffer := newBuffer(16, 0, 1)
	buffer.OnSpawn(0, 2)
	_, _, hasEntries := buffer.Range(0)
	require.False(t, hasEntries)
}
