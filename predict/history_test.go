package predict_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict"
)

// defaultWindow makes newMovingPuckFixture keep the default KindSettings.WindowTicks.
const defaultWindow = -1

// newMovingPuckFixture spawns a puck that moves 1 m per tick along X and keeps windowTicks ticks of history.
func newMovingPuckFixture(t *testing.T, windowTicks int) (*fixture, predict.EntityID) {
	f := newFixture(t, fixtureOptions{puck: func(def *puckDefinition) {
		def.NeutralInput = puckInput{Speed: 60, Fire: true}
		if windowTicks != defaultWindow {
			def.WindowTicks = windowTicks
		}
	}})
	return f, f.spawnPuck()
}

// queryHistory returns the error of StateAt or, if there is none, the tick of its result as an int.
func (f *fixture) queryHistory(id predict.EntityID, tick predict.Tick) any {
	past, err := f.pucks.StateAt(f.Server, id, tick)
	if err != nil {
		return err
	}
	return int(past.Tick)
}

func TestStateAtReturnsMotionAndHistoryFields(t *testing.T) {
	t.Parallel()
	f, id := newMovingPuckFixture(t, defaultWindow)
	f.runTicks(100)
	past := must.Get(f.pucks.StateAt(f.Server, id, 80))
	require.Equal(t, vec3{81, 0, 0}, past.Position)
	require.Equal(t, vec3{60, 0, 0}, past.Velocity)
	require.Equal(t, puckState{Ticks: 81}, past.Game, "only fields with the history tag must be set")
}

func TestHistoryCapacityFollowsWindowTicks(t *testing.T) {
	t.Parallel()
	for windowTicks, expectedCapacity := range map[int]int{defaultWindow: predict.DefaultWindowTicks, 0: 0, 7: 7, 5000: predict.MaxWindowTicks} {
		f, id := newMovingPuckFixture(t, windowTicks)
		f.runTicks(3)
		historyRange := must.Get(f.Server.History(id))
		require.Equal(t, expectedCapacity, historyRange.Capacity)
		require.Equal(t, expectedCapacity > 0, historyRange.HasEntries)
	}
}

func TestStateAtHandlesGapsAndWindowBounds(t *testing.T) {
	t.Parallel()
	f, id := newMovingPuckFixture(t, 64)
	require.Equal(t, predict.ErrNotRecorded, f.queryHistory(id, 0))
	f.runTicks(100)
	f.stallServer(17) // The server skips ticks 100 to 102.
	f.stallServer(24) // The server skips ticks 118 to 127.
	require.Equal(t, predict.Tick(142), f.Server.Tick())
	for tick, expected := range map[predict.Tick]any{
		// A query returns the nearest recorded tick within 4 ticks. The later tick wins a tie.
		99: 99, 100: 99, 101: 103, 102: 103,
		121: 117, 122: predict.ErrNotRecorded, 123: predict.ErrNotRecorded, 124: 128,
		// The same tolerance applies at both ends of the window, which covers ticks 79 to 142.
		146: 142, 147: predict.ErrTooNew,
		79: 79, 75: 79, 74: predict.ErrTooOld, math.MinInt64 / 2: predict.ErrTooOld,
	} {
		require.Equal(t, expected, f.queryHistory(id, tick), "tick %d", tick)
	}
	expected := predict.HistoryRange{Capacity: 64, HasEntries: true, OldestAvailableTick: 79, NewestAvailableTick: 142}
	require.Equal(t, expected, must.Get(f.Server.History(id)))
	f.runTicks(22)
	require.Equal(t, predict.Tick(103), must.Get(f.Server.History(id)).OldestAvailableTick)
}

func TestReusedSlotStartsWithEmptyHistory(t *testing.T) {
	t.Parallel()
	f, id := newMovingPuckFixture(t, 64)
	f.runTicks(165) // ticks 0 to 164
	slot := f.Server.Body(id).Slot()
	f.requireNoError(f.Server.Despawn(id))
	newID := f.spawnPuck()
	require.Equal(t, slot, f.Server.Body(newID).Slot())
	require.False(t, must.Get(f.Server.History(newID)).HasEntries)
	f.runTicks(1)
	require.Equal(t, predict.ErrNotRecorded, f.queryHistory(newID, 150))
	require.Equal(t, 165, f.queryHistory(newID, 164))
	require.Equal(t, predict.ErrNoEntity, f.queryHistory(id, 150))
}

func TestHistoryInterpolatesExceptAcrossTeleport(t *testing.T) {
	t.Parallel()
	f, id := newMovingPuckFixture(t, defaultWindow)
	f.runTicks(10)
	f.requireNoError(f.Server.Body(id).Move(physics.State{Position: vec3{10, 0, 0}, Rotation: exact.Yaw(2)}))
	f.runTicks(10)
	f.requireNoError(f.Server.Body(id).Teleport(physics.State{Position: vec3{500, 0, 0}}))
	f.runTicks(10)
	interpolated := must.Get(f.pucks.StateBetween(f.Server, id, 9, 0.25))
	require.Equal(t, vec3{10.25, 0, 0}, interpolated.Position)
	require.InDelta(t, math.Sin(0.5), interpolated.Forward()[0], 1e-6)
	require.Equal(t, vec3{20, 0, 0}, must.Get(f.pucks.StateBetween(f.Server, id, 19, 0.9)).Position)
}

func TestCatchUpTicksAreRecordedInHistory(t *testing.T) {
	t.Parallel()
	f := newFixture(t, fixtureOptions{movement: predict.Pure{StepSkippedServerTicks: true}})
	id := f.spawnPuck()
	f.joinAsDriver(id, stableLink)
	firstTick := f.Server.Tick() + 1
	f.stallServer(29)
	for tick := firstTick; tick <= f.Server.Tick(); tick++ {
		past := must.Get(f.pucks.StateAt(f.Server, id, tick))
		require.Equal(t, tick, past.Tick)
		require.Equal(t, tick+1, predict.Tick(past.Game.Ticks))
	}
}

func TestCastRayAtUsesRewoundPoses(t *testing.T) {
	t.Parallel()
	f, id := newMovingPuckFixture(t, defaultWindow)
	f.runTicks(50)
	f.spawnPuck() // This puck, at X = 0, does not exist on the queried tick.
	f.runTicks(10)
	newDownwardRay := func(x float64) physics.Ray {
		return physics.Ray{Origin: vec3{x, 9, 0}, Direction: vec3{0, -1, 0}, Length: 20}
	}
	rayHit := must.Get(f.Server.CastRayAt(39, newDownwardRay(40)))
	require.Equal(t, id, rayHit.Body)
	require.InDelta(t, 8.5, rayHit.Distance, 1e-4)
	for _, x := range []float64{0, 41, 60} {
		require.NotNil(t, must.Get(f.Server.CastRayAt(39, newDownwardRay(x))).Surface, "the ray at X = %v must hit the ground", x)
	}
	_, err := f.Server.CastRayAt(5, newDownwardRay(6))
	require.ErrorIs(t, err, predict.ErrTooOld)
}

func TestCastRayAtSkipsKindWithShorterHistoryWindow(t *testing.T) {
	t.Parallel()
	f := newFixture(t, fixtureOptions{
		puck: func(def *puckDefinition) { def.NeutralInput = puckInput{Speed: 60} },
		car:  func(def *carDefinition) { def.WindowTicks = 2 },
	})
	id := f.spawnPuck()
	f.spawnCar(0, 50)
	f.runTicks(60)
	rayHit := must.Get(f.Server.CastRayAt(39, physics.Ray{Origin: vec3{40, 9, 0}, Direction: vec3{0, -1, 0}, Length: 20}))
	require.Equal(t, id, rayHit.Body)
}
