package predict_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/vehicles"
)

func TestServerAppliesInputsThatAreAlwaysLate(t *testing.T) {
	t.Parallel()
	for _, puckOption := range []func(*puckDefinition){nil, func(def *puckDefinition) {
		def.GuessInput = func(_ *predict.Step, previous puckInput, _ int) puckInput { return previous }
	}} {
		f := newFixture(t, fixtureOptions{puck: puckOption})
		id := f.spawnPuck()
		spectator := f.join(stableLink)
		player := f.joinAsDriver(id, stableLink)
		// With the downlink cut, the client receives no timing feedback and cannot increase its input lead.
		player.Down.Conditions, player.Up.Conditions.RoundTrip = outageLink, 600*time.Millisecond
		f.runTicks(20)
		statusBefore := must.Get(f.Server.InputStatus(id))
		for tick := range 100 {
			f.requireNoError(f.pucks.SetInput(player.Client, id, puckInput{Speed: 6, Fire: tick%10 == 0 && tick < 50}))
			f.runTicks(1)
			if tick > 30 {
				require.Equal(t, int16(6), must.Get(f.pucks.Input(f.Server, id)).Speed)
				require.Equal(t, int16(6), must.Get(f.pucks.Input(spectator, id)).Speed, "other clients must keep predicting the late input")
			}
		}
		statusAfter := must.Get(f.Server.InputStatus(id))
		require.Equal(t, []int{statusBefore.Used, statusBefore.FallbackTicks}, []int{statusAfter.Used, statusAfter.FallbackTicks})
		require.Equal(t, int32(5), f.readPuckState(f.Server, id).Shots, "each late one-shot input must be applied exactly once")
		f.requireSynchronized(spectator)
	}
}

func TestOneShotInputForSkippedTickIsAppliedOnce(t *testing.T) {
	t.Parallel()
	f := newFixture(t, fixtureOptions{movement: predict.PhysicsStepped{}, puck: func(def *puckDefinition) {
		def.Simulate = func(_ *predict.Step, input puckInput, state *puckState) {
			if input.Fire {
				state.Shots++
			}
		}
	}})
	id := f.spawnPuck()
	player := f.joinAsDriver(id, stableLink)
	f.requireNoError(f.pucks.SetInput(player.Client, id, puckInput{Fire: true}))
	f.stallServer(30)
	f.runTicks(30)
	require.NotZero(t, f.Server.Stats().SkippedTicks)
	require.EqualValues(t, 1, f.readPuckState(f.Server, id).Shots)
}

func TestServerBrakesCarAfterInputTimeout(t *testing.T) {
	t.Parallel()
	f := newFixture(t, fixtureOptions{})
	id := f.spawnCar(0, 0)
	f.runTicks(1)
	require.Equal(t, vehicles.Input{Brake: 1}, must.Get(f.cars.Input(f.Server, id)), "a car without a driver must brake")
	player := f.joinAsDriver(id, stableLink)
	f.requireNoError(f.cars.SetInput(player.Client, id, vehicles.Input{Throttle: 1}))
	f.runTicks(60)
	player.Up.Conditions = outageLink
	f.runUntil(60, func() bool { return must.Get(f.cars.Input(f.Server, id)) == vehicles.Input{Brake: 1} })
	status := must.Get(f.Server.InputStatus(id))
	require.Equal(t, status.LastProcessedInputTick+31, f.Server.Tick())
	require.Equal(t, 30, status.InputsMissed)

	f.runTicks(20)
	require.Greater(t, player.ConfirmedTick(), status.LastProcessedInputTick+40,
		"the server must keep sending updates after the timeout")
	player.Up.Conditions = stableLink
	f.runUntil(8, func() bool { return must.Get(f.cars.Input(f.Server, id)) == vehicles.Input{Throttle: 1} })
}
