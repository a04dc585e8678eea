package predict_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/vehicles"
)

func TestHandoverAndReturnPreserveInputsEventsAndSeats(t *testing.T) {
	t.Parallel()
	var authority *predict.Server
	var forwardedInputs [][]byte
	forwardLateInputs := func(settings *predict.ServerSettings) {
		settings.OnLateInput = func(_ predict.EntityID, message []byte) {
			forwardedInputs = append(forwardedInputs, slices.Clone(message))
			require.NoError(t, authority.ForwardInput(message))
		}
	}
	var f *fixture
	appliedEventCount := 0
	f = newFixture(t, fixtureOptions{server: forwardLateInputs, car: func(def *carDefinition) {
		def.Simulate = func(step *predict.Step, input vehicles.Input, _ *predict.None) {
			if _, found := f.hitEvents.TryGetServerEvent(step, 0); found && step.IsServer() {
				appliedEventCount++
			}
			if step.IsServer() && step.Tick() > 200 && step.Driver() != 0 {
				require.Equal(t, vehicles.Input{Throttle: 1, Handbrake: step.Tick()%50 == 0}, input, "tick %d", step.Tick())
				require.True(t, step.IsCreated(), "tick %d", step.Tick())
			}
		}
	}})
	settings := f.rules.ServerSettings()
	settings.Number = 1
	forwardLateInputs(&settings)
	firstServer, secondServer := f.Server, must.Get(f.AddServer(settings))
	id, firstServerCar := f.spawnCar(0, 0), f.spawnCar(50, 0)
	f.requireNoError(firstServer.SetSeat(predict.Seat{Entity: id, Number: 1}, 7))
	var corrections []predict.Correction
	var driverChanges []driverChange
	handoverCount := 0
	player := f.joinAsDriver(id, stableLink, collectCorrections(&corrections), collectDriverChanges(&driverChanges), func(settings *predict.ClientSettings) {
		settings.OnHandover = func(predict.EntityID) { handoverCount++ }
		settings.BeforeTick = func(tick predict.Tick) {
			f.requireNoError(f.cars.SetInput(f.Players[0].Client, id, vehicles.Input{Throttle: 1, Handbrake: tick%50 == 0}))
		}
	})
	f.runTicks(60)
	for handoverIndex, route := range [][2]*predict.Server{{firstServer, secondServer}, {secondServer, firstServer}} {
		source, destination := route[0], route[1]
		f.requireNoError(f.hitEvents.PostServerEvent(source, id, hitEvent{}))
		exported := must.Get(source.Export(id))
		require.Equal(t, id, must.Get(destination.Import(exported)))
		authority = destination
		require.ErrorIs(t, extractError(destination.Import(exported)), predict.ErrOldEpoch)
		f.runTicks(5) // During these ticks, the player still sends its inputs to source.
		f.requireNoError(player.MoveTo(destination))
		f.runTicks(120)
		require.False(t, source.Body(id).Exists())
		require.Equal(t, uint32(handoverIndex+1), must.Get(player.Epoch(id)))
		require.Equal(t, predict.ClientID(7), must.Get(player.Occupant(predict.Seat{Entity: id, Number: 1})))
		require.Equal(t, destination == firstServer, player.Body(firstServerCar).Exists())
		require.Equal(t, handoverIndex+1, appliedEventCount)
		require.Equal(t, handoverIndex+1, handoverCount)
	}
	require.ErrorIs(t, firstServer.ForwardInput(forwardedInputs[0]), predict.ErrOldEpoch)
	f.requireSynchronized(player)
	require.Empty(t, corrections)
	require.Equal(t, []driverChange{{0, 1}}, driverChanges)
	require.Zero(t, player.Stats().Resyncs+player.Stats().Divergences)
	require.NotEqual(t, id, must.Get(f.cars.Spawn(secondServer, physics.State{})),
		"an id allocated after the handover must not collide with the migrated one")
}

func TestHandoverPreservesInputTimeout(t *testing.T) {
	t.Parallel()
	f := newFixture(t, fixtureOptions{})
	destination := must.Get(f.AddServer(f.rules.ServerSettings()))
	id := f.spawnPuck()
	player := f.joinAsDriver(id, stableLink)
	f.requireNoError(f.pucks.SetInput(player.Client, id, puckInput{Speed: 6}))
	f.runTicks(30)
	player.Up.Conditions = outageLink
	f.runUntil(30, func() bool { return must.Get(f.Server.InputStatus(id)).InputsMissed == 10 })
	player.Up.Conditions = stableLink
	must.Get(destination.Import(must.Get(f.Server.Export(id))))
	f.runTicks(20)
	require.InDelta(t, 6, readMotion(destination, id).Speed(), 0)
	f.runTicks(1)
	require.Zero(t, readMotion(destination, id).Speed(), "the 30-tick input timeout must include the 10 ticks before the handover")
}

func TestClientDropsEntityAfterHandoverTimeout(t *testing.T) {
	t.Parallel()
	f := newFixture(t, fixtureOptions{})
	id := f.spawnPuck()
	player := f.joinAsDriver(id, stableLink)
	must.Get(f.Server.Export(id))
	f.runTicks(21)
	require.True(t, player.Body(id).Exists(), "the client must keep predicting while it waits for Reconnect")
	f.runTicks(120)
	require.False(t, player.Body(id).Exists())
}

func TestOneShotInputIsAppliedOnceAcrossHandover(t *testing.T) {
	t.Parallel()
	for exportDelayTicks := range 8 {
		var destination *predict.Server
		f := newFixture(t, fixtureOptions{server: func(settings *predict.ServerSettings) {
			settings.OnLateInput = func(_ predict.EntityID, message []byte) { require.NoError(t, destination.ForwardInput(message)) }
		}})
		destination = must.Get(f.AddServer(f.rules.ServerSettings()))
		id := f.spawnPuck()
		player := f.joinAsDriver(id, stableLink)
		player.Down.Conditions = outageLink // Without acknowledgements, every packet repeats the one-shot input.
		f.requireNoError(f.pucks.SetInput(player.Client, id, puckInput{Fire: true}))
		f.runTicks(2 + exportDelayTicks)
		must.Get(destination.Import(must.Get(f.Server.Export(id))))
		f.runTicks(20)
		require.Equal(t, int32(1), f.readPuckState(destination, id).Shots)
	}
}

func TestInvalidImportChangesNothing(t *testing.T) {
	t.Parallel()
	source, destination := newFixture(t, fixtureOptions{}), newFixture(t, fixtureOptions{})
	mismatched := newFixture(t, fixtureOptions{tickRate: 30})
	id := source.spawnPuck()
	source.runTicks(10)
	exported := must.Get(source.Server.Export(id))
	_, err := destination.Server.Import(exported)
	require.ErrorIs(t, err, predict.ErrTooNew, "the destination has not reached the export tick")
	_, err = mismatched.Server.Import(exported)
	require.ErrorContains(t, err, "tick rate")
	destination.runTicks(10)
	for offset := range exported {
		corrupted := slices.Clone(exported)
		corrupted[offset] ^= 1
		for _, invalid := range [][]byte{corrupted, exported[:offset]} {
			_, err = destination.Server.Import(invalid)
			require.ErrorIs(t, err, predict.ErrMalformed)
		}
	}
	require.Zero(t, destination.Server.World().Len())
	must.Get(destination.Server.Import(exported))
}

func TestSpawnAfterImportAllocatesUnusedID(t *testing.T) {
	t.Parallel()
	source, destination := newFixture(t, fixtureOptions{}), newFixture(t, fixtureOptions{})
	source.spawnPuck()
	destination.spawnPuck()
	importedID := must.Get(destination.Server.Import(must.Get(source.Server.Export(source.spawnPuck()))))
	require.Greater(t, destination.spawnPuck(), importedID)
}

func TestImportRejectsIDThatIsInUse(t *testing.T) {
	t.Parallel()
	source, destination := newFixture(t, fixtureOptions{}), newFixture(t, fixtureOptions{})
	source.spawnPuck()
	duplicateID := destination.spawnPuck() // Both servers have Number 0, so they allocate the same ids.
	_, err := destination.Server.Import(must.Get(source.Server.Export(duplicateID)))
	require.ErrorContains(t, err, "ServerSettings.Number")
}

func TestSourceServerCanReimportExportedEntity(t *testing.T) {
	t.Parallel()
	for _, delayTicks := range []int{0, 10} {
		f := newFixture(t, fixtureOptions{})
		placeholder, id := f.spawnPuck(), f.spawnPuck()
		var corrections []predict.Correction
		handoverCount, leaveCount := 0, 0
		spectator := f.join(stableLink)
		player := f.joinAsDriver(id, stableLink, f.varyInputEachTick(id, 1), collectCorrections(&corrections), func(settings *predict.ClientSettings) {
			settings.OnHandover = func(predict.EntityID) { handoverCount++ }
			settings.OnLeave = func(predict.EntityID) { leaveCount++ }
		})
		f.requireNoError(f.Server.Despawn(placeholder)) // This frees a slot, so the import uses a different one.
		missedInputs := f.countMissedInputs(id)
		exported := must.Get(f.Server.Export(id))
		f.runTicks(delayTicks)
		require.Equal(t, id, must.Get(f.Server.Import(exported)))
		require.ErrorIs(t, extractError(f.Server.Import(exported)), predict.ErrOldEpoch)
		f.runTicks(60)
		f.requireSynchronized(player)
		f.requireSynchronized(spectator)
		require.True(t, must.Get(f.Server.InputStatus(id)).ProcessedInputThisTick)
		require.Equal(t, min(delayTicks, 1), handoverCount)
		require.Equal(t, 1, leaveCount, "OnLeave must be called for the placeholder only")
		require.Zero(t, player.Stats().Divergences+spectator.Stats().Divergences)
		if delayTicks == 0 {
			require.Empty(t, corrections)
			require.LessOrEqual(t, f.countMissedInputs(id), missedInputs)
		}
	}
}
