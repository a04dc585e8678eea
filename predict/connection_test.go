package predict_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict"
)

// runUntilInputProcessed runs until server applies an input from the driver of entity id, for at most 30 ticks.
func (f *fixture) runUntilInputProcessed(server *predict.Server, id predict.EntityID) {
	f.runUntil(30, func() bool { return must.Get(server.InputStatus(id)).ProcessedInputThisTick })
}

func setLargeFirstTick(settings *predict.ServerSettings) { settings.FirstTick = 100_000 }

func TestReconnectRestoresControlAndIgnoresStalePackets(t *testing.T) {
	t.Parallel()
	f := newFixture(t, fixtureOptions{server: setLargeFirstTick})
	id := f.spawnPuck()
	player := f.joinAsDriver(id, stableLink, f.varyInputEachTick(id, 0))
	var stalePacket []byte
	f.requireNoError(player.Advance(f.Now+time.Second/30, func(packet []byte) { stalePacket = slices.Clone(packet) }))

	player.SetLink(outageLink)
	f.runTicks(20 * 60)
	player.Up.Conditions = stableLink
	f.requireNoError(player.MoveTo(f.Server))
	f.runUntilInputProcessed(f.Server, id)
	expectedCounters := must.Get(f.Server.InputStatus(id)).BufferCounters
	f.requireNoError(f.Server.Receive(player.Number, stalePacket))
	require.Equal(t, expectedCounters, must.Get(f.Server.InputStatus(id)).BufferCounters)
	f.requireSynchronized(player)
}

func TestClientJoinsRestartedServerWithLowerTick(t *testing.T) {
	t.Parallel()
	f := newFixture(t, fixtureOptions{server: setLargeFirstTick})
	id := f.spawnPuck()
	player := f.joinAsDriver(id, stableLink, f.varyInputEachTick(id, 0))

	restartedServer := must.Get(f.AddServer(f.rules.ServerSettings()))
	require.Equal(t, id, must.Get(f.pucks.Spawn(restartedServer, readMotion(f.Server, id))))
	f.requireNoError(restartedServer.SetDriver(id, player.Number))
	f.requireNoError(player.MoveTo(restartedServer))
	f.runUntilInputProcessed(restartedServer, id)
	require.Less(t, player.Tick(), predict.Tick(100))
}

func TestTickAndTimestampWraparoundDoesNotChangeResults(t *testing.T) {
	t.Parallel()
	runMatch := func(firstTick predict.Tick) (int, puckState, predict.ClientStats) {
		f := newFixture(t, fixtureOptions{server: func(settings *predict.ServerSettings) { settings.FirstTick = firstTick }})
		id := f.spawnPuck()
		player := f.joinAsDriver(id, lossyLink)
		for tick := range 600 { // The 12-bit timestamp wraps around twice.
			f.requireNoError(f.pucks.SetInput(player.Client, id, puckInput{Speed: int16(tick), Fire: tick%7 == 0}))
			f.runTicks(1)
		}
		f.requireSynchronized(player)
		return f.countMissedInputs(id), f.readPuckState(f.Server, id), player.Stats()
	}
	expectedMissedInputs, expectedState, expectedStats := runMatch(1000)
	require.Zero(t, expectedStats.Resyncs+expectedStats.Divergences+expectedStats.MalformedPackets)
	for _, wrapTick := range []predict.Tick{0, 1 << 15, 1 << 16, 1 << 31, 1 << 32, 1 << 53} {
		missedInputs, state, stats := runMatch(wrapTick - 100)
		require.Equal(t, expectedMissedInputs, missedInputs, "wraparound at tick %d", wrapTick)
		require.Equal(t, expectedState, state, "wraparound at tick %d", wrapTick)
		require.Equal(t, expectedStats, stats, "wraparound at tick %d", wrapTick)
	}
}

func TestStreamIDsWrapAround(t *testing.T) {
	t.Parallel()
	f := newFixture(t, fixtureOptions{})
	player := f.joinAsDriver(f.spawnPuck(), stableLink)
	for range 4096/64 + 1 { // A stream id has 12 bits.
		for range 63 {
			player.Reconnect()
		}
		f.runTicks(20)
		f.requireSynchronized(player)
	}
}

func TestHandshakeNamesMismatchedPartOfRules(t *testing.T) {
	t.Parallel()
	for part, clientOptions := range map[string]fixtureOptions{
		"track":     {staticGeometry: []physics.Piece{physics.Block{Size: vec3{1, 1, 1}}}},
		"tick rate": {tickRate: 30},
		"kinds":     {puck: func(def *puckDefinition) { def.Exact = false }},
		"tuning":    {car: func(def *carDefinition) { def.Bodies[0].Mass++ }},
	} {
		f, clientRules := newFixture(t, fixtureOptions{}), newFixture(t, clientOptions).rules
		client := must.Get(predict.NewClient(clientRules, clientRules.ClientSettings()))
		f.requireNoError(f.Server.Connect(1))
		f.requireNoError(client.Advance(0, func(packet []byte) { require.ErrorContains(t, f.Server.Receive(1, packet), part) }))
		f.requireNoError(f.Server.Advance(0, func(_ predict.ClientID, packet []byte) { require.Error(t, client.Receive(0, packet)) }))
		require.Equal(t, &predict.MismatchError{Part: part}, client.Advance(time.Second, nil))
	}
}

func TestHandshakeNamesMismatchedVersion(t *testing.T) {
	t.Parallel()
	// A hello packet has 13 header bits and then one 32-bit word for each fingerprint part.
	for part, bitIndex := range map[string]int{"wire version": 13 + 8, "simulation version": 13 + 32 + 8} {
		f := newFixture(t, fixtureOptions{})
		client := must.Get(predict.NewClient(f.rules, f.rules.ClientSettings()))
		f.requireNoError(f.Server.Connect(1))
		var helloPacket []byte
		f.requireNoError(client.Advance(0, func(packet []byte) { helloPacket = slices.Clone(packet) }))
		helloPacket[bitIndex/8] ^= 1 << (bitIndex % 8)
		require.ErrorContains(t, f.Server.Receive(1, helloPacket), part)
		f.requireNoError(f.Server.Advance(0, func(_ predict.ClientID, packet []byte) { require.Error(t, client.Receive(0, packet)) }))
		require.Equal(t, &predict.MismatchError{Part: part}, client.Advance(time.Second, nil))
	}
}
