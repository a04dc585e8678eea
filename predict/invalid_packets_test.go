package predict_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/vehicles"
)

func TestMalformedPacketsReturnErrorsAndAreCounted(t *testing.T) {
	t.Parallel()
	f := newFixture(t, fixtureOptions{})
	id := f.spawnCar(0, 0)
	player, random := f.joinAsDriver(id, stableLink), exact.Random(1)
	serverErrorCount, clientErrorCount := 0, 0
	for range 3000 {
		packet := make([]byte, random.Uint64()%40)
		for i := range packet {
			packet[i] = byte(random.Uint64())
		}
		// A packet that decodes as a hello or a handshake rejection returns a MismatchError, and is not counted as malformed.
		if err := f.Server.Receive(player.Number, packet); err != nil && !isMismatchError(err) {
			serverErrorCount++
		}
		if err := player.Receive(f.Now, packet); err != nil && !isMismatchError(err) {
			clientErrorCount++
		}
	}
	require.Positive(t, min(serverErrorCount, clientErrorCount))
	require.Equal(t, serverErrorCount, f.Server.Stats().MalformedPackets)
	require.Equal(t, clientErrorCount, player.Stats().MalformedPackets)
	f.runTicks(60)
	f.requireSynchronized(player)
}

func TestPacketFromUnconnectedClientIsRejected(t *testing.T) {
	t.Parallel()
	f := newFixture(t, fixtureOptions{})
	player := f.joinAsDriver(f.spawnCar(0, 0), stableLink)
	require.ErrorIs(t, f.Server.Receive(7, nil), predict.ErrNotConnected)
	f.requireSynchronized(player)
}

func TestClientRecoversFromCorruptedPackets(t *testing.T) {
	t.Parallel()
	f := newFixture(t, fixtureOptions{puck: func(def *puckDefinition) { def.Exact = false }})
	puck, car := f.spawnPuck(), f.spawnCar(0, 0)
	f.spawnCar(0, 4)
	client, random := must.Get(predict.NewClient(f.rules, f.rules.ClientSettings())), exact.Random(1)
	f.requireNoError(errors.Join(f.Server.Connect(1), f.Server.SetDriver(car, 1)))
	for tick := range 6000 {
		now := time.Duration(tick) * time.Second / 60
		// Until tick 5700, one bit is flipped in 20% of the packets.
		corruptPacket := func(packet []byte) []byte {
			if packet = slices.Clone(packet); tick < 5700 && random.Float64() < 0.2 {
				packet[random.Uint64()%uint64(len(packet))] ^= 1 << (random.Uint64() % 8)
			}
			return packet
		}
		_ = f.hitEvents.PostServerEvent(f.Server, puck, hitEvent{1})
		_ = f.cars.SetInput(client, car, vehicles.Input{Throttle: 0.3, Steer: float32(tick%50) / 50})
		if client.Advance(now, func(packet []byte) { _ = f.Server.Receive(1, corruptPacket(packet)) }) != nil {
			client.Reconnect() // A bit flip caused a spurious MismatchError.
		}
		f.requireNoError(f.Server.Advance(now, func(_ predict.ClientID, packet []byte) { _ = client.Receive(now, corruptPacket(packet)) }))
		client.Draw(now)
	}
	require.True(t, must.Get(f.Server.InputStatus(car)).ProcessedInputThisTick)
	require.InDelta(t, float64(f.Server.Tick()), float64(client.ConfirmedTick()), 4)
	require.Less(t, readMotion(client, car).Position.Sub(readMotion(f.Server, car).Position).Len(), 10.0)
}
