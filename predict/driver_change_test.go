package predict_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/vehicles"
)

func TestOnDriverChangedFiresOncePerPeer(t *testing.T) {
	t.Parallel()
	var serverChanges []driverChange
	f := newFixture(t, fixtureOptions{server: func(settings *predict.ServerSettings) {
		settings.OnDriverChanged = func(_ predict.EntityID, previous, current predict.ClientID) {
			serverChanges = append(serverChanges, driverChange{previous, current})
		}
	}})
	id := f.spawnPuck()
	var clientChanges [3][]driverChange
	setInputErr := predict.ErrNotDriver
	f.join(lossyLink, collectDriverChanges(&clientChanges[0]))
	f.join(lossyLink, func(settings *predict.ClientSettings) {
		settings.OnDriverChanged = func(_ predict.EntityID, previous, current predict.ClientID) {
			clientChanges[1] = append(clientChanges[1], driverChange{previous, current})
			if current == 2 {
				setInputErr = f.pucks.SetInput(f.Players[1].Client, id, puckInput{})
			}
		}
	})
	f.join(lossyLink, collectDriverChanges(&clientChanges[2]))
	for _, client := range []predict.ClientID{1, 1, 2, 0} {
		f.runTicks(90)
		f.requireNoError(f.Server.SetDriver(id, client))
	}
	f.runTicks(90)
	expected := []driverChange{{0, 1}, {1, 2}, {2, 0}}
	require.Equal(t, expected, serverChanges)
	require.Equal(t, [3][]driverChange{expected, expected, expected}, clientChanges)
	require.NoError(t, setInputErr, "the new driver must have input authority inside OnDriverChanged")
}

func TestDriverChangeDropsBufferedInput(t *testing.T) {
	t.Parallel()
	f := newFixture(t, fixtureOptions{})
	id := f.spawnPuck()
	player := f.joinAsDriver(id, stableLink)
	f.requireNoError(f.pucks.SetInput(player.Client, id, puckInput{Speed: 6}))
	f.runTicks(30)
	require.Positive(t, must.Get(f.Server.InputStatus(id)).PendingInputCount)

	f.requireNoError(f.Server.ClearDriver(id))
	f.requireNoError(f.Server.SetDriver(id, player.Number))
	stopPosition := readMotion(f.Server, id).Position
	for range 30 {
		previousPosition := must.Get(player.DrawnPosition(id))
		f.runTicks(1)
		require.Equal(t, stopPosition, readMotion(f.Server, id).Position)
		require.Less(t, must.Get(player.DrawnPosition(id)).Sub(previousPosition).Len(), 0.6,
			"the correction of about 1 m must be smoothed")
	}
	f.requireNoError(f.pucks.SetInput(player.Client, id, puckInput{Speed: 6}))
	f.runTicks(1)
	require.InDelta(t, stopPosition[0]+0.1, readMotion(player, id).Position[0], 1e-4,
		"the client must predict the new input immediately")
}

func TestDriverChangeAppliesOnItsTickInEveryRollback(t *testing.T) {
	t.Parallel()
	driversByTick := map[predict.Tick]predict.ClientID{}
	f := newFixture(t, fixtureOptions{puck: appendSimulate(func(step *predict.Step, _ puckInput, _ *puckState) {
		if !step.IsServer() {
			driversByTick[step.Tick()] = step.Driver()
		}
	})})
	id := f.spawnPuck()
	var changes []driverChange
	player := f.join(stableLink, collectDriverChanges(&changes))
	for f.Server.Tick() < 60 {
		if f.Server.Tick() == 31 {
			f.requireNoError(f.Server.SetDriver(id, player.Number))
		}
		f.displaceEntity(id, vec3{}) // This edit makes every update cause a rollback.
		f.runTicks(1)
	}
	require.Equal(t, []predict.ClientID{0, 1}, []predict.ClientID{driversByTick[31], driversByTick[32]})
	require.Equal(t, []driverChange{{0, 1}}, changes)
}

func TestIdleCarAppliesFirstInputOfNewDriver(t *testing.T) {
	t.Parallel()
	f := newFixture(t, fixtureOptions{})
	id := f.spawnCar(0, 0)
	f.runTicks(40_000)
	var corrections []predict.Correction
	player := f.join(stableLink, collectCorrections(&corrections))
	f.requireNoError(f.Server.SetDriver(id, player.Number))
	f.runUntil(30, player.Joined)
	require.Greater(t, player.ConfirmedTick(), predict.Tick(39_999))
	f.requireNoError(f.cars.SetInput(player.Client, id, vehicles.Input{Throttle: 1}))
	firstInputTick := player.Tick() + 1
	f.runUntil(30, func() bool { return f.Server.Tick() == firstInputTick })
	require.Equal(t, vehicles.Input{Throttle: 1}, must.Get(f.cars.Input(f.Server, id)))
	f.requireSynchronized(player)
	require.Empty(t, corrections)
}

func TestTakeSeatTransfersInputToNewCar(t *testing.T) {
	t.Parallel()
	f := newFixture(t, fixtureOptions{})
	oldCar, newCar := f.spawnCar(0, 0), f.spawnCar(9, 0)
	spectator := f.join(stableLink)
	player := f.joinAsDriver(oldCar, stableLink, func(settings *predict.ClientSettings) {
		settings.BeforeTick = func(predict.Tick) {
			for _, id := range f.Players[1].Driving(nil) {
				f.requireNoError(f.cars.SetInput(f.Players[1].Client, id, vehicles.Input{Throttle: 1}))
			}
		}
	})
	f.requireNoError(f.Server.TakeSeat(player.Number, predict.Seat{Entity: newCar}))
	f.runTicks(1)
	require.Equal(t, vehicles.Input{Brake: 1}, must.Get(f.cars.Input(f.Server, oldCar)))
	// The seat change reaches the client after half a round trip, and its input takes the other half,
	// plus the input buffer's depth and the two send intervals.
	const maxSwitchTicks = 6 + 2 + 2*2 + 2
	f.runUntil(maxSwitchTicks, func() bool { return must.Get(f.cars.Input(f.Server, newCar)).Throttle == 1 })
	speedBefore := readMotion(f.Server, newCar).Speed()
	f.runTicks(5)
	require.Greater(t, readMotion(f.Server, newCar).Speed(), speedBefore)
	f.runTicks(120)
	require.Less(t, readMotion(f.Server, oldCar).Speed(), 0.1)
	require.Greater(t, readMotion(f.Server, newCar).Speed(), 5.0)
	for _, seats := range [][]predict.Seat{
		f.Server.SeatsOf(player.Number, nil), player.SeatsOf(player.Number, nil), spectator.SeatsOf(player.Number, nil),
	} {
		require.Equal(t, []predict.Seat{{Entity: newCar}}, seats)
	}
}
