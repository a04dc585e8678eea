package predict_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/transport"
	"github.com/slipstream/slipstream/vehicles"
)

func TestCorrectPredictionCausesNoRollback(t *testing.T) {
	t.Parallel()
	for _, isExact := range []bool{true, false} {
		f := newFixture(t, fixtureOptions{puck: func(def *puckDefinition) { def.Exact = isExact }})
		id := f.spawnPuck()
		player := f.joinAsDriver(id, stableLink, f.varyInputEachTick(id, 0))
		rollbackCount := player.Stats().Replays
		for range 120 {
			expected, previousTick := f.readPuckState(player, id), player.Tick()
			f.runTicks(1)
			elapsedTicks := int32(player.Tick() - previousTick)
			expected.Ticks += elapsedTicks
			expected.LocalTicks += elapsedTicks
			require.Equal(t, expected, f.readPuckState(player, id))
		}
		require.Equal(t, rollbackCount, player.Stats().Replays)
	}
}

func TestSpawnAndDespawnApplyOnTheirTicks(t *testing.T) {
	t.Parallel()
	type entityTick struct {
		id   predict.EntityID
		tick predict.Tick
	}
	serverSteps, confirmedClientSteps := map[entityTick]bool{}, map[entityTick]bool{}
	var f *fixture
	f = newFixture(t, fixtureOptions{puck: appendSimulate(func(step *predict.Step, _ puckInput, _ *puckState) {
		if key := (entityTick{step.ID(), step.Tick()}); step.IsServer() {
			serverSteps[key] = true
		} else if step.IsReplay() && step.Tick() == f.Players[0].ConfirmedTick() {
			confirmedClientSteps[key] = true
		}
	})})
	despawnedID, persistentID := f.spawnPuck(), f.spawnPuck()
	type notification struct {
		callback string
		id       predict.EntityID
	}
	var notifications []notification
	player := f.join(stableLink, func(settings *predict.ClientSettings) {
		settings.OnEnter = func(id predict.EntityID) { notifications = append(notifications, notification{"OnEnter", id}) }
		settings.OnLeave = func(id predict.EntityID) { notifications = append(notifications, notification{"OnLeave", id}) }
	})
	f.runTicks(100)
	staleHandle := player.Body(despawnedID)
	var spawnedID predict.EntityID
	for tick := 100; tick < 130; tick++ {
		f.displaceEntity(persistentID, vec3{}) // This edit makes every update cause a rollback.
		switch tick {
		case 105:
			f.requireNoError(f.Server.Despawn(despawnedID))
		case 107:
			spawnedID = f.spawnPuck()
		}
		f.runTicks(1)
	}
	for tick := predict.Tick(101); tick <= 110; tick++ {
		for _, id := range listIDs(despawnedID, spawnedID) {
			key := entityTick{id, tick}
			require.Equal(t, serverSteps[key], confirmedClientSteps[key], "entity %d, tick %d", id, tick)
		}
	}
	expected := []notification{{"OnEnter", despawnedID}, {"OnEnter", persistentID}, {"OnLeave", despawnedID}, {"OnEnter", spawnedID}}
	require.Equal(t, expected, notifications)
	require.Equal(t, staleHandle.Slot(), player.Body(spawnedID).Slot())
	require.False(t, staleHandle.Exists(), "the handle must stay invalid after its slot is reused")
	_, err := f.pucks.State(player, despawnedID)
	require.ErrorIs(t, err, predict.ErrNoEntity)
}

func TestRepeatedRollbacksEqualOneRollback(t *testing.T) {
	t.Parallel()
	f := newFixture(t, fixtureOptions{server: func(settings *predict.ServerSettings) { settings.SnapshotInterval = 1 }})
	id := f.spawnCar(0, 0)
	f.spawnCar(0.5, 8)
	player, activeSpectator, stalledSpectator := f.joinAsDriver(id, stableLink), f.join(stableLink), f.join(stableLink)
	f.runTicks(200)
	require.Equal(t, activeSpectator.Tick(), stalledSpectator.Tick())
	stalledSpectator.Frozen = true
	for tick := range 10 {
		f.requireNoError(f.cars.SetInput(player.Client, id, vehicles.Input{Throttle: 1, Steer: float32(tick) / 20}))
		f.displaceEntity(id, vec3{0, 0, 0.45})
		f.runTicks(1)
	}
	activeRollbacks, stalledRollbacks := activeSpectator.Stats().Replays, stalledSpectator.Stats().Replays
	stalledSpectator.Frozen = false
	f.runTicks(1)
	require.Equal(t, stalledRollbacks+1, stalledSpectator.Stats().Replays)
	require.Greater(t, activeRollbacks, stalledRollbacks+1)
	require.Equal(t, activeSpectator.Hash(), stalledSpectator.Hash())
}

func TestEarlierRollbackDiscardsLaterResimulation(t *testing.T) {
	t.Parallel()
	world := must.Get(physics.NewWorld(physics.DefaultSettings(must.Get(physics.NewScenery(physics.Plane{})))))
	fleet := must.Get(vehicles.NewFleet(world))
	car := must.Get(fleet.Spawn(1, vehicles.GT(), physics.State{Position: vec3{0, 0.42, 0}}))
	must.Get(fleet.Spawn(2, vehicles.Van(), physics.State{Position: vec3{0, 0.74, 14}}))
	var snapshots [121]physics.Snapshot
	world.Save(&snapshots[0])
	resimulate := func(startTick int, steer float32) uint64 {
		require.NoError(t, world.Restore(&snapshots[startTick]))
		for tick := startTick + 1; tick <= 120; tick++ {
			require.NoError(t, car.SetInput(vehicles.Input{Throttle: 1, Steer: steer}))
			require.NoError(t, world.Step())
			world.Save(&snapshots[tick])
		}
		return world.Hash()
	}
	resimulate(0, 0)
	expectedHash := resimulate(110, 0.5)
	require.NotEqual(t, expectedHash, resimulate(115, -1))
	require.Equal(t, expectedHash, resimulate(110, 0.5))
}

func TestSnapshotBufferSpansConfirmedToPredictedTick(t *testing.T) {
	t.Parallel()
	f := newFixture(t, fixtureOptions{})
	id := f.spawnPuck()
	player := f.joinAsDriver(id, stableLink)
	initialSnapshotCount := player.Stats().SnapshotsKept
	player.SetLink(transport.Conditions{RoundTrip: 400 * time.Millisecond})
	for range 300 {
		f.displaceEntity(id, vec3{0, 0, 0.1})
		f.runTicks(1)
		require.Equal(t, int(player.Tick()-player.ConfirmedTick())+1, player.Stats().SnapshotsKept)
	}
	require.Greater(t, player.Stats().SnapshotsKept, initialSnapshotCount+12, "the buffer must grow with the round trip")
}
