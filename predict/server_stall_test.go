package predict_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/vehicles"
)

func TestStalledServerRunsMaxBacklogTicksAndSkipsTheRest(t *testing.T) {
	t.Parallel()
	f := newFixture(t, fixtureOptions{})
	id := f.spawnPuck()
	var corrections []predict.Correction
	player := f.joinAsDriver(id, stableLink, f.varyInputEachTick(id, 0), collectCorrections(&corrections))
	missedInputs, simulatedTicks, predictedTick := f.countMissedInputs(id), f.readPuckState(f.Server, id).Ticks, player.Tick()
	f.stallServer(14)
	require.Zero(t, f.Server.Stats().SkippedTicks)
	f.stallServer(54)
	require.InDelta(t, float64(predictedTick+70), float64(player.Tick()), 1, "the client must keep predicting during the stall")
	require.Equal(t, 40, f.Server.Stats().SkippedTicks)
	require.Equal(t, simulatedTicks+30, f.readPuckState(f.Server, id).Ticks,
		"skipped ticks must not be simulated without StepSkippedServerTicks")
	f.requireSynchronized(player)
	require.Equal(t, missedInputs, f.countMissedInputs(id))
	require.Len(t, corrections, 1)
	require.Equal(t, predict.SkippedTicks, corrections[0].Cause)
}

func TestTickBacklogRunsWithinTimeBudget(t *testing.T) {
	t.Parallel()
	var elapsed time.Duration
	f := newFixture(t, fixtureOptions{server: func(settings *predict.ServerSettings) {
		settings.Clock = func() time.Duration { return elapsed }
		settings.AfterTick = func(predict.Tick) { elapsed += 20 * time.Millisecond }
	}})
	f.runTicks(1)
	f.stallServer(10)
	require.Equal(t, predict.Tick(3), f.Server.Tick())
	f.runTicks(4)
	require.Equal(t, predict.Tick(15), f.Server.Tick())
}

func TestOnlyPureEntitiesAreSteppedThroughSkippedTicks(t *testing.T) {
	t.Parallel()
	f := newFixture(t, fixtureOptions{movement: predict.Pure{StepSkippedServerTicks: true}})
	drivenPuck, undrivenPuck, car := f.spawnPuck(), f.spawnPuck(), f.spawnCar(0, 9)
	var corrections []predict.Correction
	puckDriver := f.joinAsDriver(drivenPuck, stableLink, f.varyInputEachTick(drivenPuck, 0), collectCorrections(&corrections))
	carDriver := f.joinAsDriver(car, stableLink)
	f.requireNoError(f.cars.SetInput(carDriver.Client, car, vehicles.Input{Throttle: 1}))
	f.runTicks(60)
	corrections = nil
	motionBefore, stallTick, rollbackCount := readMotion(f.Server, car), f.Server.Tick(), 0
	f.stallServer(44)
	require.Equal(t, 30, f.Server.Stats().SkippedTicksStepped)
	require.Equal(t, f.readPuckState(f.Server, drivenPuck).Ticks-30, f.readPuckState(f.Server, undrivenPuck).Ticks)
	require.InDelta(t, motionBefore.Speed()+4.0/4, readMotion(f.Server, car).Speed(), 0.4,
		"the car must accelerate for only the 0.25 s of backlog ticks")
	for carDriver.ConfirmedTick() <= stallTick {
		rollbackCount = carDriver.Stats().Replays
		f.runTicks(1)
	}
	require.Equal(t, stallTick+45, carDriver.ConfirmedTick())
	require.Equal(t, rollbackCount+1, carDriver.Stats().Replays)
	f.requireSynchronized(puckDriver)
	f.requireSynchronized(carDriver)
	isDrivenPuck := func(correction predict.Correction) bool { return correction.Entity == drivenPuck }
	require.False(t, slices.ContainsFunc(corrections, isDrivenPuck), "the driven puck must need no correction")
}

func TestCatchUpKernelSkipsEntitiesWithoutInput(t *testing.T) {
	t.Parallel()
	var crafts *predict.Kind[vehicles.CraftInput, predict.None]
	f := newFixture(t, fixtureOptions{rules: func(rules *predict.Rules) {
		crafts = must.Get(vehicles.RegisterCraft(rules, vehicles.Racer()))
	}})
	driven := must.Get(crafts.Spawn(f.Server, physics.State{Position: vec3{0, 900, 0}}))
	undriven := must.Get(crafts.Spawn(f.Server, physics.State{Position: vec3{50, 900, 0}}))
	player := f.joinAsDriver(driven, stableLink)
	f.stallServer(44)
	require.Equal(t, 30, f.Server.Stats().SkippedTicksStepped, "the craft kind must enable StepSkippedServerTicks by default")
	// Both are in free fall, so the one that was stepped through the skipped ticks is lower.
	require.Greater(t, readMotion(f.Server, undriven).Position[1]-readMotion(f.Server, driven).Position[1], 0.1)
	f.requireSynchronized(player)
}

func TestCatchUpIsBoundedAndPausesUnderOverload(t *testing.T) {
	t.Parallel()
	f := newFixture(t, fixtureOptions{
		movement: predict.Pure{StepSkippedServerTicks: true},
		server:   func(settings *predict.ServerSettings) { settings.MaxCatchUpTicks = 8 },
	})
	id := f.spawnPuck()
	f.joinAsDriver(id, stableLink)
	for range 10 {
		f.stallServer(24)
	}
	require.Equal(t, 3*8, f.Server.Stats().SkippedTicksStepped)
	f.runTicks(180)
	f.stallServer(24)
	require.Equal(t, 4*8, f.Server.Stats().SkippedTicksStepped)
}

func TestUpdateOlderThanSnapshotBufferCausesOneResync(t *testing.T) {
	t.Parallel()
	f := newFixture(t, fixtureOptions{})
	id := f.spawnPuck()
	player := f.joinAsDriver(id, stableLink, f.varyInputEachTick(id, 0))
	f.stallServer(200)
	require.Equal(t, 121, player.Stats().SnapshotsKept, "the snapshot buffer must be at its capacity")
	f.runTicks(60)
	require.Equal(t, 1, player.Stats().Resyncs)
	require.Less(t, player.Stats().SnapshotsKept, 15)
	f.requireSynchronized(player)
	require.True(t, must.Get(f.Server.InputStatus(id)).ProcessedInputThisTick)
}

func TestServerStallDoesNotCountTowardsSeatGrace(t *testing.T) {
	t.Parallel()
	f := newFixture(t, fixtureOptions{server: func(settings *predict.ServerSettings) { settings.SeatGrace = 2 * time.Second }})
	connectedPuck, disconnectedPuck := f.spawnPuck(), f.spawnPuck()
	connected, disconnected := f.joinAsDriver(connectedPuck, stableLink), f.joinAsDriver(disconnectedPuck, stableLink)
	disconnected.SetLink(outageLink)
	f.runTicks(30)
	f.stallServer(600)
	f.runTicks(60)
	require.Equal(t, connected.Number, must.Get(f.Server.Driver(connectedPuck)))
	require.Equal(t, disconnected.Number, must.Get(f.Server.Driver(disconnectedPuck)))
	f.runTicks(30)
	require.Zero(t, must.Get(f.Server.Driver(disconnectedPuck)))
}
