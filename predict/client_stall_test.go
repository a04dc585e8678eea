package predict_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/vehicles"
)

// countClientSteps returns an option that increments *stepCount each time a client simulates a puck.
func countClientSteps(stepCount *int) func(*puckDefinition) {
	return appendSimulate(func(step *predict.Step, _ puckInput, _ *puckState) {
		if !step.IsServer() {
			*stepCount++
		}
	})
}

func TestClientWithLowFrameRateMissesNoInput(t *testing.T) {
	t.Parallel()
	stepCount := 0
	f := newFixture(t, fixtureOptions{puck: countClientSteps(&stepCount)})
	puck, car := f.spawnPuck(), f.spawnCar(0, 9)
	player, stalledPlayer := f.joinAsDriver(puck, stableLink, f.varyInputEachTick(puck, 0)), f.joinAsDriver(car, stableLink)
	player.FrameEvery = 6 // 10 frames per second
	f.requireNoError(f.cars.SetInput(stalledPlayer.Client, car, vehicles.Input{Throttle: 1}))
	f.runTicks(180)
	stalledPlayer.Frozen = true // Another client's stall must not affect player.
	missedInputs := f.countMissedInputs(puck)
	for range 30 * 60 {
		stepCount = 0
		f.runTicks(1)
		require.Less(t, stepCount, 30, "the simulation work per frame must be bounded")
		require.Less(t, must.Get(f.Server.InputStatus(puck)).PendingInputCount, 12)
	}
	require.Equal(t, missedInputs, f.countMissedInputs(puck))
}

func TestClientResyncsAfterLongStallWithoutFastForward(t *testing.T) {
	t.Parallel()
	stepCount := 0
	f := newFixture(t, fixtureOptions{puck: countClientSteps(&stepCount)})
	puck, car := f.spawnPuck(), f.spawnCar(0, 9)
	remotePlayer, player := f.joinAsDriver(puck, stableLink, f.varyInputEachTick(puck, 0)), f.joinAsDriver(car, stableLink)
	f.requireNoError(f.cars.SetInput(player.Client, car, vehicles.Input{Throttle: 1}))
	f.runTicks(180)
	player.Frozen = true
	f.runTicks(30 * 60)
	require.Less(t, readMotion(f.Server, car).Speed(), 0.01, "the server must brake the car during the stall")

	player.Frozen, remotePlayer.Frozen = false, true // From here on, stepCount counts the steps of player only.
	for range 60 {
		stepCount = 0
		f.runTicks(1)
		require.Less(t, stepCount, 30, "the client must not simulate the ticks that it missed")
	}
	require.Equal(t, 1, player.Stats().Resyncs)
	require.Greater(t, readMotion(f.Server, car).Speed(), 1.0)
}

func TestClientRecoversFromShortStallWithoutResync(t *testing.T) {
	t.Parallel()
	for _, stallTicks := range []int{20, 45, 100} {
		f := newFixture(t, fixtureOptions{})
		id := f.spawnPuck()
		player := f.joinAsDriver(id, stableLink)
		player.Frozen = true
		f.runTicks(stallTicks)
		player.Frozen = false
		f.runUntil(8, func() bool { return must.Get(f.Server.InputStatus(id)).ProcessedInputThisTick })
		require.Zero(t, player.Stats().Resyncs)
	}
}
