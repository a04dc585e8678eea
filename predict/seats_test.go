package predict_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/gametest"
	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/vehicles"
)

// joinWithThreeSeats joins a player as the driver of two pucks and a passenger of a car.
func (f *fixture) joinWithThreeSeats() (player *gametest.Player, firstPuck, secondPuck, car predict.EntityID) {
	firstPuck, secondPuck, car = f.spawnPuck(), f.spawnPuck(), f.spawnCar(0, 9)
	player = f.join(stableLink)
	f.requireNoError(f.Server.SetDriver(secondPuck, player.Number))
	f.requireNoError(f.Server.SetSeat(predict.Seat{Entity: car, Number: 1}, player.Number))
	f.requireNoError(f.Server.SetDriver(firstPuck, player.Number))
	f.runTicks(60)
	return player, firstPuck, secondPuck, car
}

func TestClientHasInputAuthorityInEachDriverSeatButNotAsPassenger(t *testing.T) {
	t.Parallel()
	f := newFixture(t, fixtureOptions{})
	player, firstPuck, secondPuck, car := f.joinWithThreeSeats()
	f.requireNoError(f.pucks.SetInput(player.Client, firstPuck, puckInput{Speed: 1}))
	f.requireNoError(f.pucks.SetInput(player.Client, secondPuck, puckInput{Speed: 2}))
	require.ErrorIs(t, f.cars.SetInput(player.Client, car, vehicles.Input{}), predict.ErrNotDriver)
	f.runTicks(30)
	require.InDelta(t, 1, readMotion(f.Server, firstPuck).Speed(), 0)
	require.InDelta(t, 2, readMotion(f.Server, secondPuck).Speed(), 0)
	require.Len(t, player.SeatsOf(player.Number, nil), 3)
}

func TestTakeSeatReplacesAllSeatsAtomically(t *testing.T) {
	t.Parallel()
	f := newFixture(t, fixtureOptions{})
	player, _, _, car := f.joinWithThreeSeats()
	f.requireNoError(f.Server.TakeSeat(player.Number, predict.Seat{Entity: car}))
	f.runUntil(30, func() bool { return len(player.SeatsOf(player.Number, nil)) != 3 })
	require.Equal(t, []predict.Seat{{Entity: car}}, player.SeatsOf(player.Number, nil), "all seats must change on the same tick")
}

func TestSeatAssignmentRejectsUnknownSeatAndEntity(t *testing.T) {
	t.Parallel()
	f := newFixture(t, fixtureOptions{})
	car, player := f.spawnCar(0, 9), f.join(stableLink)
	require.Error(t, f.Server.SetSeat(predict.Seat{Entity: car, Number: 2}, player.Number))
	require.ErrorIs(t, f.Server.SetDriver(0, player.Number), predict.ErrNoEntity)
}

func TestServerIgnoresInputFromClientThatIsNotTheDriver(t *testing.T) {
	t.Parallel()
	f := newFixture(t, fixtureOptions{})
	id := f.spawnPuck()
	player := f.joinAsDriver(id, stableLink)
	f.requireNoError(f.Server.Connect(9))
	f.requireNoError(f.pucks.SetInput(player.Client, id, puckInput{Speed: 10}))
	// Reconnect restarts the handshake. The server receives all of the driver's packets as those of client 9.
	player.Frozen = true
	f.runTicks(10)
	player.Reconnect()
	for range 20 {
		f.requireNoError(player.Advance(f.Now, func(packet []byte) { f.requireNoError(f.Server.Receive(9, packet)) }))
		f.runTicks(1)
	}
	require.Zero(t, readMotion(f.Server, id).Position[0])
	require.Positive(t, readMotion(player, id).Position[0])
}

func TestOfferInputAppliesFirstInputPerTick(t *testing.T) {
	t.Parallel()
	f := newFixture(t, fixtureOptions{})
	id := f.spawnPuck()
	require.ErrorIs(t, f.pucks.OfferInput(f.Server, id, puckInput{}), predict.ErrNotDriver)
	f.requireNoError(f.Server.SetDriver(id, listenServerClient))
	f.requireNoError(f.pucks.OfferInput(f.Server, id, puckInput{Speed: 6}))
	f.requireNoError(f.pucks.OfferInput(f.Server, id, puckInput{Speed: 60}))
	f.runTicks(1)
	require.InDelta(t, 0.1, readMotion(f.Server, id).Position[0], 1e-4, "only the first input offered for a tick must be applied")
}

func TestDisconnectKeepsSeatForGracePeriodUnlikeLeave(t *testing.T) {
	t.Parallel()
	var timedOutClients []predict.ClientID
	f := newFixture(t, fixtureOptions{server: func(settings *predict.ServerSettings) {
		settings.SeatGrace = 5 * time.Second
		settings.OnTimedOut = func(client predict.ClientID) { timedOutClients = append(timedOutClients, client) }
	}})
	ids := []predict.EntityID{f.spawnPuck(), f.spawnPuck(), f.spawnPuck()}
	returningPlayer := f.joinAsDriver(ids[0], stableLink)
	timedOutPlayer := f.joinAsDriver(ids[1], stableLink)
	leavingPlayer := f.joinAsDriver(ids[2], stableLink)
	listDrivers := func() (drivers []predict.ClientID) {
		for _, id := range ids {
			drivers = append(drivers, must.Get(f.Server.Driver(id)))
		}
		return drivers
	}
	returningPlayer.SetLink(outageLink)
	timedOutPlayer.SetLink(outageLink)
	f.requireNoError(f.Server.Disconnect(returningPlayer.Number))
	f.requireNoError(f.Server.Leave(leavingPlayer.Number))
	f.runTicks(240)
	require.Equal(t, []predict.ClientID{1, 2, 0}, listDrivers())
	returningPlayer.SetLink(stableLink)
	f.runTicks(120)
	require.Equal(t, []predict.ClientID{1, 0, 0}, listDrivers())
	require.Equal(t, []predict.ClientID{2}, timedOutClients)
	require.True(t, must.Get(f.Server.InputStatus(ids[0])).ProcessedInputThisTick)
}

func TestSeatChangesDuringPacketLossReachEveryClient(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		removeClient   func(*predict.Server, predict.ClientID) error
		expectedDriver predict.ClientID
	}{
		"Leave vacates the seat":                            {(*predict.Server).Leave, 0},
		"Disconnect keeps the seat during the grace period": {(*predict.Server).Disconnect, 2},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, fixtureOptions{})
			id := f.spawnPuck()
			previousDriver, newDriver, spectator := f.joinAsDriver(id, stableLink), f.join(stableLink), f.join(stableLink)
			f.runTicks(60)
			previousDriver.Down.Conditions, spectator.Down.Conditions = outageLink, outageLink
			f.requireNoError(f.Server.SetDriver(id, newDriver.Number))
			f.runTicks(3)
			f.requireNoError(test.removeClient(f.Server, newDriver.Number))
			f.runTicks(4)
			previousDriver.Down.Conditions, spectator.Down.Conditions = stableLink, stableLink
			f.runTicks(30)
			require.Equal(t, test.expectedDriver, must.Get(f.Server.Driver(id)))
			require.Equal(t, test.expectedDriver, must.Get(previousDriver.Driver(id)))
			require.Equal(t, test.expectedDriver, must.Get(spectator.Driver(id)))
			require.Empty(t, previousDriver.Driving(nil))
		})
	}
}
