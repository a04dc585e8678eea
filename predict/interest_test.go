package predict_test

import (
	"slices"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/gametest"
	"github.com/slipstream/slipstream/internal/access"
	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/vehicles"
)

func setViewRadius100(settings *predict.ServerSettings) { settings.ViewRadius = 100 }

// awaitRelevantSet runs 30 ticks, so that relevancy changes reach player, and returns its replicated entities in id order.
func (f *fixture) awaitRelevantSet(player *gametest.Player) []predict.EntityID {
	f.runTicks(30)
	return slices.Sorted(slices.Values(f.cars.Entities(player, f.pucks.Entities(player, nil))))
}

func TestRelevantSetFollowsDistanceWithHysteresis(t *testing.T) {
	t.Parallel()
	f := newFixture(t, fixtureOptions{server: setViewRadius100})
	localPuck, remotePuck := f.spawnPuckAt(0), f.spawnPuckAt(105)
	var relevancyChangeCount int
	player := f.joinAsDriver(localPuck, stableLink, func(settings *predict.ClientSettings) {
		settings.OnEnter = func(predict.EntityID) { relevancyChangeCount++ }
		settings.OnLeave = settings.OnEnter
	})
	// An entity becomes relevant within 100 m, and stays relevant up to 110 m.
	for _, test := range []struct {
		x          float64
		isRelevant bool
	}{{105, false}, {99, true}, {109, true}, {101, true}, {111, false}, {101, false}, {-50, true}, {90_000, false}} {
		f.requireNoError(f.Server.Body(remotePuck).Teleport(physics.State{Position: vec3{test.x, 0, 0}}))
		require.Equal(t, test.isRelevant, slices.Contains(f.awaitRelevantSet(player), remotePuck), "X = %v", test.x)
	}
	require.Equal(t, 1+4, relevancyChangeCount, "localPuck enters once, and remotePuck enters and leaves twice")
	require.Zero(t, player.Stats().Divergences+player.Stats().Resyncs)
}

func TestRelevantSetIncludesSeatsAndWatchedEntities(t *testing.T) {
	t.Parallel()
	var newDrivers []predict.ClientID
	f := newFixture(t, fixtureOptions{server: setViewRadius100})
	originPuck, originNeighbour := f.spawnPuckAt(0), f.spawnPuckAt(50)
	distantPuck, distantNeighbour := f.spawnPuckAt(1000), f.spawnPuckAt(1050)
	car := f.spawnCar(5000, 0)
	player := f.join(stableLink, func(settings *predict.ClientSettings) {
		settings.OnDriverChanged = func(_ predict.EntityID, _, current predict.ClientID) { newDrivers = append(newDrivers, current) }
	})
	require.Empty(t, f.awaitRelevantSet(player), "a client without a viewpoint must have no relevant entities")
	f.requireNoError(f.Server.WatchFrom(player.Number, vec3{140, 0, 0}))
	require.Equal(t, listIDs(originNeighbour), f.awaitRelevantSet(player))
	f.requireNoError(f.Server.Watch(player.Number, distantPuck))
	require.Equal(t, listIDs(distantPuck, distantNeighbour), f.awaitRelevantSet(player))
	f.requireNoError(f.Server.SetDriver(originPuck, player.Number))
	f.requireNoError(f.Server.SetSeat(predict.Seat{Entity: car, Number: 1}, player.Number))
	require.Equal(t, listIDs(originPuck, originNeighbour, distantPuck, distantNeighbour, car), f.awaitRelevantSet(player))

	f.requireNoError(f.Server.Watch(player.Number, 0))
	f.requireNoError(f.Server.TakeSeat(player.Number, predict.Seat{Entity: distantPuck}))
	require.Equal(t, listIDs(distantPuck, distantNeighbour), f.awaitRelevantSet(player))
	require.ElementsMatch(t, []predict.ClientID{player.Number, 0, player.Number}, newDrivers,
		"the client must be notified of the lost seat before the entity leaves its relevant set")
	f.requireNoError(f.Server.ClearDriver(distantPuck))
	require.Equal(t, listIDs(distantPuck, distantNeighbour), f.awaitRelevantSet(player), "the client must keep its last viewpoint")
	f.requireNoError(player.MoveTo(f.Server))
	require.Equal(t, listIDs(distantPuck, distantNeighbour), f.awaitRelevantSet(player),
		"the viewpoint must persist across a reconnect")
}

func TestWatchRejectsUnknownEntityAndUnconnectedClient(t *testing.T) {
	t.Parallel()
	f := newFixture(t, fixtureOptions{server: setViewRadius100})
	id, player := f.spawnPuck(), f.join(stableLink)
	require.ErrorIs(t, f.Server.Watch(player.Number, 99), predict.ErrNoEntity)
	require.ErrorIs(t, f.Server.Watch(9, id), predict.ErrNotConnected)
}

func TestInterestCallbackCannotHideSeatOrCarrier(t *testing.T) {
	t.Parallel()
	var visibleIDs []predict.EntityID
	f := newFixture(t, fixtureOptions{
		car: func(def *carDefinition) { def.Carries = predict.Container{Room: shipInteriorID, Size: vec3{9, 9, 9}} },
		server: func(settings *predict.ServerSettings) {
			settings.Interest = func(sighting predict.Sighting) float64 {
				if slices.Contains(visibleIDs, sighting.Entity) {
					return sighting.Nearness()
				}
				return 0
			}
		},
	})
	localPuck, distantPuck, carrier := f.spawnPuckAt(0), f.spawnPuckAt(9000), f.spawnCar(500, 0)
	f.spawnPuckAt(1)
	player := f.joinAsDriver(localPuck, stableLink)
	require.Equal(t, listIDs(localPuck), f.awaitRelevantSet(player))
	visibleIDs = listIDs(distantPuck)
	require.Equal(t, listIDs(localPuck, distantPuck), f.awaitRelevantSet(player))
	f.requireNoError(f.Server.Body(distantPuck).Teleport(physics.State{Position: vec3{500, 0, 0}})) // into the carrier
	require.Equal(t, listIDs(localPuck, distantPuck, carrier), f.awaitRelevantSet(player))
	require.Zero(t, player.Stats().Divergences)
}

func TestSightingHeldReportsWhetherEntityIsAlreadyRelevant(t *testing.T) {
	t.Parallel()
	var visible, hidden predict.EntityID
	heldValues := map[predict.EntityID][]bool{}
	f := newFixture(t, fixtureOptions{server: func(settings *predict.ServerSettings) {
		settings.Interest = func(sighting predict.Sighting) float64 {
			heldValues[sighting.Entity] = append(heldValues[sighting.Entity], sighting.Held)
			if sighting.Entity == hidden {
				return 0
			}
			return 1
		}
	}})
	visible, hidden = f.spawnPuckAt(10), f.spawnPuckAt(20)
	f.joinAsDriver(f.spawnPuckAt(0), stableLink)
	require.Equal(t, []bool{false, true}, slices.Compact(heldValues[visible]))
	require.Equal(t, []bool{false}, slices.Compact(heldValues[hidden]))
}

// captureClientStream connects a client as the driver of drivenID, runs for 5 s, and returns the
// concatenated packets that the server sent to it.
func captureClientStream(f *fixture, drivenID predict.EntityID, beforeTick func(tick int)) (stream []byte) {
	client := must.Get(predict.NewClient(f.rules, f.rules.ClientSettings()))
	f.requireNoError(f.Server.Connect(1))
	f.requireNoError(f.Server.SetDriver(drivenID, 1))
	for tick := range 300 {
		now := time.Duration(tick) * time.Second / 60
		beforeTick(tick)
		f.requireNoError(client.Advance(now, func(packet []byte) { f.requireNoError(f.Server.Receive(1, packet)) }))
		f.requireNoError(f.Server.Advance(now, func(_ predict.ClientID, packet []byte) {
			stream = append(stream, packet...)
			f.requireNoError(client.Receive(now, packet))
		}))
	}
	return stream
}

func TestIrrelevantEntitiesDoNotAffectClientStream(t *testing.T) {
	t.Parallel()
	// The argument is the X position of additional, active entities. 0 spawns none.
	captureWithEntitiesAt := func(x float64) []byte {
		f := newFixture(t, fixtureOptions{server: setViewRadius100})
		localCar := f.spawnCar(0, 0)
		f.spawnCar(0, 20)
		if x == 0 {
			return captureClientStream(f, localCar, func(int) {})
		}
		remoteCar, puck := f.spawnCar(x, 0), f.spawnPuckAt(x)
		f.spawnCar(x, 6)
		f.requireNoError(f.Server.SetDriver(remoteCar, 2))
		return captureClientStream(f, localCar, func(tick int) {
			f.requireNoError(f.cars.OfferInput(f.Server, remoteCar, vehicles.Input{Throttle: 1, Steer: float32(tick%7) / 50}))
			f.requireNoError(f.hitEvents.PostServerEvent(f.Server, puck, hitEvent{1}))
			if tick%20 == 0 {
				f.requireNoError(f.Server.Despawn(puck))
				puck = f.spawnPuckAt(x)
			}
		})
	}
	baseline := captureWithEntitiesAt(0)
	require.Equal(t, baseline, captureWithEntitiesAt(200))
	require.NotEqual(t, baseline, captureWithEntitiesAt(50))
}

func TestContactWithIrrelevantEntityCausesNoDesync(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		serverOption                 func(*predict.ServerSettings)
		minStatesSent, maxStatesSent int
	}{
		"both cars are relevant": {setViewRadius100, 0, 20},
		"one car is hidden, so the state of the other is sent": {func(settings *predict.ServerSettings) {
			settings.Interest = func(sighting predict.Sighting) float64 { return float64(3 - sighting.Entity%4) } // hides entity 3
		}, 20, 400},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, fixtureOptions{
				server: test.serverOption,
				car:    func(def *carDefinition) { def.NeutralInput = vehicles.Input{Throttle: 1} },
			})
			localPuck, relevantCar := f.spawnPuckAt(0), f.spawnCar(0, 92)
			// The second car faces the first, so they collide head-on.
			must.Get(f.cars.Spawn(f.Server, physics.State{Position: vec3{0, 0.52, 108}, Rotation: mgl64.Quat{V: vec3{0, 1, 0}}}))
			player := f.joinAsDriver(localPuck, stableLink)
			f.runTicks(120)
			require.Len(t, access.Internal(f.Server.World()).ContactPairs(), 1)
			require.True(t, player.Body(relevantCar).Exists())
			require.Zero(t, player.Stats().Divergences)
			require.GreaterOrEqual(t, f.Server.Stats().StatesSent, test.minStatesSent)
			require.LessOrEqual(t, f.Server.Stats().StatesSent, test.maxStatesSent)
		})
	}
}
