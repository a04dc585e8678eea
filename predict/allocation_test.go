package predict_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/vehicles"
)

// These tests do not call t.Parallel, because testing.AllocsPerRun counts the allocations of all goroutines.

func TestSteadyTickDoesNotAllocate(t *testing.T) {
	var smokeEffects *predict.EffectType[hitEvent]
	f := newFixture(t, fixtureOptions{
		rules: func(rules *predict.Rules) { smokeEffects = must.Get(predict.RegisterEffect[hitEvent](rules, "smoke")) },
		puck: appendSimulate(func(step *predict.Step, _ puckInput, state *puckState) {
			if state.Shots = int32(len(step.Nearby(500))); step.Tick()%20 == 0 {
				smokeEffects.Emit(step, hitEvent{})
			}
		}),
	})
	puck, car := f.spawnPuck(), f.spawnCar(0, 9)
	f.spawnCar(0, 14)
	puckDriver, carDriver := f.joinAsDriver(puck, stableLink), f.joinAsDriver(car, stableLink)
	tick := 0
	runHundredTicks := func() {
		for range 100 {
			tick++
			must.Do(f.pucks.SetInput(puckDriver.Client, puck, puckInput{Speed: int16(tick % 9)}))
			must.Do(f.cars.SetInput(carDriver.Client, car, vehicles.Input{Throttle: float32(tick%9) / 9}))
			must.Do(f.hitEvents.PostServerEvent(f.Server, puck, hitEvent{1}))
			must.Do(f.Run(1))
		}
	}
	for range 10 { // The warm-up grows every buffer to its steady size.
		runHundredTicks()
	}
	require.Zero(t, testing.AllocsPerRun(5, runHundredTicks))
}

func TestSteadyTickWithRelevancyChangesDoesNotAllocate(t *testing.T) {
	f := newFixture(t, fixtureOptions{server: setViewRadius100, puck: func(def *puckDefinition) {
		def.GatherServerInput = func(step *predict.Step, _ puckState) puckInput {
			return puckInput{Speed: int16(200 - step.Tick()/120%2*400)} // The direction reverses every 120 ticks.
		}
	}})
	for i := range 100 {
		f.spawnPuckAt(float64(10*i - 700))
	}
	player := f.join(stableLink)
	f.requireNoError(f.Server.WatchFrom(player.Number, vec3{}))
	f.runTicks(720)
	statesSentBefore := f.Server.Stats().StatesSent
	require.Zero(t, testing.AllocsPerRun(1, func() { _ = f.Run(480) }))
	require.Greater(t, f.Server.Stats().StatesSent, statesSentBefore+200)
}

func TestHistoryBufferDoesNotAllocate(t *testing.T) {
	for _, windowTicks := range []int{defaultWindow, 0, 7, 5000} {
		f, _ := newMovingPuckFixture(t, windowTicks)
		f.runTicks(3)
		require.Zero(t, testing.AllocsPerRun(10, func() { _ = f.Run(100) }), "windowTicks %d", windowTicks)
	}
}
