package predict_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/vehicles"
)

// The bandwidth limit here allows one state of every entity per second, but not one per tick.
func TestDeferredStateIsSentWithinOneSecond(t *testing.T) {
	t.Parallel()
	const puckCount, maxAgeTicks = 100, 60 + 6 // one second, plus one round trip
	f := newFixture(t, fixtureOptions{
		puck:   func(def *puckDefinition) { def.Exact, def.Simulate = false, nil },
		server: func(settings *predict.ServerSettings) { settings.BytesPerSecond = 8000 },
	})
	var pucks []predict.EntityID
	for i := range puckCount {
		pucks = append(pucks, f.spawnPuckAt(float64(5*i)))
	}
	player := f.joinAsDriver(pucks[0], stableLink)
	for tick := range int32(300) {
		for _, id := range pucks {
			f.requireNoError(f.pucks.Edit(f.Server, id, func(state *puckState) { state.Ticks = tick }))
			require.LessOrEqual(t, tick-f.readPuckState(player, id).Ticks, int32(maxAgeTicks), "entity %d on tick %d", id, tick)
		}
		f.runTicks(1)
	}
	require.Positive(t, f.Server.Stats().StatesDeferred)
}

func TestBandwidthLimitStarvesNoEntity(t *testing.T) {
	t.Parallel()
	const puckCount, bytesPerSecond = 300, 24_000
	for _, isExact := range []bool{false, true} {
		f := newFixture(t, fixtureOptions{
			puck:   func(def *puckDefinition) { def.Exact, def.Simulate = isExact, nil },
			server: func(settings *predict.ServerSettings) { settings.BytesPerSecond = bytesPerSecond },
		})
		var pucks []predict.EntityID
		for i := range puckCount {
			pucks = append(pucks, f.spawnPuckAt(float64(i)))
		}
		player := f.joinAsDriver(pucks[0], lossyLink)
		f.runUntil(600, func() bool { return player.World().Len() == puckCount })

		// The server writes the current tick into each puck, so the client's value gives the age of its state.
		var ageTicks [puckCount][]int32
		bytesBefore := f.BytesDown
		for tick := range int32(900) {
			for i, id := range pucks {
				f.requireNoError(f.pucks.Edit(f.Server, id, func(state *puckState) { state.Ticks = tick }))
				ageTicks[i] = append(ageTicks[i], tick-f.readPuckState(player, id).Ticks)
			}
			f.runTicks(1)
		}
		require.LessOrEqual(t, f.Largest, predict.MaxPacketBytes)
		require.InDelta(t, 0.9*bytesPerSecond, (f.BytesDown-bytesBefore)/15, 0.15*bytesPerSecond)
		computeMean := func(samples []int32) (sum float64) {
			for _, age := range samples {
				sum += float64(age) / float64(len(samples))
			}
			return sum
		}
		// A state takes up to 40 bytes, and is sent up to three times on lossyLink.
		const maxRefreshSeconds, maxLinkDelaySeconds = 1 + puckCount*40*3/(bytesPerSecond*3.0/4), 0.75
		for i := range pucks {
			require.Less(t, float64(slices.Max(ageTicks[i]))/60, maxRefreshSeconds+maxLinkDelaySeconds)
		}
		require.Less(t, computeMean(ageTicks[0]), 30.0, "the state of the driven entity must never be deferred")
		require.Less(t, computeMean(ageTicks[5]), 0.8*computeMean(ageTicks[puckCount-1]), "nearer entities must be updated more often")
		require.Positive(t, f.Server.Stats().StatesDeferred)
		require.Zero(t, player.Stats().Divergences+player.Stats().Resyncs)
		f.runTicks(300)
		f.requireSynchronized(player)
	}
}

func TestDesyncRecoveryRespectsBandwidthLimit(t *testing.T) {
	t.Parallel()
	desyncTick := predict.Tick(-1)
	f := newFixture(t, fixtureOptions{
		server: func(settings *predict.ServerSettings) { settings.BytesPerSecond = 4000 },
		car: func(def *carDefinition) {
			def.Simulate = func(step *predict.Step, _ vehicles.Input, _ *predict.None) {
				if step.ID() == 31 && step.Tick() == desyncTick && !step.IsServer() {
					require.NoError(t, step.Move(physics.State{Position: vec3{150, 3, 0}}))
				}
			}
		},
	})
	localCar := f.spawnCar(0, 0)
	for i := range 30 {
		f.spawnCar(float64(5+5*i), 0)
	}
	player := f.joinAsDriver(localCar, stableLink)
	f.runUntil(1200, func() bool { return player.World().Len() == 31 })
	f.runTicks(60)
	deferredBefore := f.Server.Stats().StatesDeferred
	desyncTick = player.Tick() + 1
	f.runTicks(900)
	require.Equal(t, 1, player.Stats().Divergences)
	require.Greater(t, f.Server.Stats().StatesDeferred, deferredBefore)
	f.requireSynchronized(player)
}

func TestQueueingDelayReducesPacketRate(t *testing.T) {
	t.Parallel()
	f := newFixture(t, fixtureOptions{})
	player := f.joinAsDriver(f.spawnCar(0, 0), stableLink)
	measurePacketRate := func() int {
		packetsBefore := f.PacketsDown
		f.runTicks(60)
		return f.PacketsDown - packetsBefore
	}
	require.Equal(t, 30, measurePacketRate())
	player.Down.Conditions.RoundTrip += 600 * time.Millisecond
	f.runTicks(60)
	require.Equal(t, 15, measurePacketRate())
	player.SetLink(stableLink)
	f.runTicks(60)
	require.Equal(t, 30, measurePacketRate())
}
