package predict_test

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/driver"
	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/internal/testkit"
	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/vehicles"
)

// directPair is a server and one client, connected without a simulated link.
type directPair struct {
	*fixture
	client                         *predict.Client
	car, puck                      predict.EntityID
	tick                           int
	uplinkPackets, downlinkPackets [][]byte // sent, but not yet delivered
}

func newDirectPair(t require.TestingT, warmUpTicks int, serverOptions ...func(*predict.ServerSettings)) *directPair {
	pair := &directPair{fixture: newFixture(t, fixtureOptions{
		puck: func(def *puckDefinition) { def.Exact = false },
		server: func(settings *predict.ServerSettings) {
			for _, option := range serverOptions {
				option(settings)
			}
		},
	})}
	pair.client = must.Get(predict.NewClient(pair.rules, pair.rules.ClientSettings()))
	pair.car, pair.puck = pair.spawnCar(0, 0), pair.spawnPuck()
	pair.spawnCar(0, 4)
	pair.requireNoError(pair.Server.Connect(1))
	pair.requireNoError(pair.Server.SetDriver(pair.car, 1))
	for range warmUpTicks {
		pair.runTick()
	}
	return pair
}

func (pair *directPair) now() time.Duration { return time.Duration(pair.tick) * time.Second / 60 }

// runTick delivers the pending packets and runs one tick. It ignores errors, which fuzzed input may cause.
func (pair *directPair) runTick() {
	for _, packet := range pair.uplinkPackets {
		_ = pair.Server.Receive(1, packet)
	}
	for _, packet := range pair.downlinkPackets {
		_ = pair.client.Receive(pair.now(), packet)
	}
	pair.uplinkPackets, pair.downlinkPackets = nil, nil
	pair.tick++
	_ = pair.hitEvents.PostServerEvent(pair.Server, pair.puck, hitEvent{1})
	_ = pair.cars.SetInput(pair.client, pair.car, vehicles.Input{Throttle: 1, Steer: float32(pair.tick) / 50})
	_ = pair.Server.Advance(pair.now(), func(_ predict.ClientID, packet []byte) {
		pair.downlinkPackets = append(pair.downlinkPackets, slices.Clone(packet))
	})
	_ = pair.client.Advance(pair.now(), func(packet []byte) { pair.uplinkPackets = append(pair.uplinkPackets, slices.Clone(packet)) })
	pair.client.Draw(pair.now())
	pair.client.DrawnPoses(nil)
}

// maxWarmUpTicks is enough for a directPair to complete the handshake and exchange inputs.
const maxWarmUpTicks = 10

// fuzzPackets passes a fuzzed packet to receive after a fuzzed number of ticks. selectSeeds provides valid packets for the corpus.
func fuzzPackets(f *testing.F, selectSeeds func(*directPair) [][]byte, receive func(*directPair, []byte) (malformedCount int, err error)) {
	for warmUpTicks := range maxWarmUpTicks {
		for _, packet := range selectSeeds(newDirectPair(f, warmUpTicks)) {
			f.Add(uint8(warmUpTicks), packet)
		}
	}
	f.Fuzz(func(t *testing.T, warmUpTicks uint8, packet []byte) {
		pair := newDirectPair(t, int(warmUpTicks%maxWarmUpTicks))
		testkit.RequireBoundedAllocation(t, len(packet), func() {
			if malformedCount, err := receive(pair, packet); err != nil && !isMismatchError(err) {
				require.Equal(t, 1, malformedCount)
			}
		})
		for range 12 {
			pair.runTick()
		}
	})
}

func FuzzServerReceive(f *testing.F) {
	fuzzPackets(f, func(pair *directPair) [][]byte { return pair.uplinkPackets }, func(pair *directPair, packet []byte) (int, error) {
		pendingInputCount := must.Get(pair.Server.InputStatus(pair.car)).PendingInputCount
		err := pair.Server.Receive(1, packet)
		if err != nil {
			require.Equal(pair.t, pendingInputCount, must.Get(pair.Server.InputStatus(pair.car)).PendingInputCount,
				"a rejected packet must buffer no input")
		}
		return pair.Server.Stats().MalformedPackets, err
	})
}

func FuzzClientReceive(f *testing.F) {
	fuzzPackets(f, func(pair *directPair) [][]byte { return pair.downlinkPackets }, func(pair *directPair, packet []byte) (int, error) {
		err := pair.client.Receive(pair.now(), packet)
		return pair.client.Stats().MalformedPackets, err
	})
}

func FuzzImport(f *testing.F) {
	pair := newDirectPair(f, maxWarmUpTicks)
	pair.requireNoError(pair.hitEvents.PostServerEvent(pair.Server, pair.puck, hitEvent{2}))
	for _, id := range listIDs(pair.car, pair.puck) {
		data := must.Get(pair.Server.Export(id))
		f.Add(data[:len(data)-crc32.Size])
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		pair := newDirectPair(t, maxWarmUpTicks)
		pair.requireNoError(errors.Join(pair.Server.Despawn(pair.car), pair.Server.Despawn(pair.puck)))
		hashBefore := pair.Server.Hash()
		// A valid checksum lets the fuzzed data reach the decoder.
		testkit.RequireBoundedAllocation(t, len(data), func() {
			if _, err := pair.Server.Import(binary.LittleEndian.AppendUint32(slices.Clone(data), crc32.ChecksumIEEE(data))); err != nil {
				require.Equal(t, hashBefore, pair.Server.Hash(), "a rejected import must not change the world")
			}
		})
		for range 6 {
			pair.runTick()
		}
	})
}

// captureLateInput returns the message that OnLateInput receives when a directPair's car is exported
// while its driver's input is in flight.
func captureLateInput(t require.TestingT) (message []byte) {
	pair := newDirectPair(t, maxWarmUpTicks, func(settings *predict.ServerSettings) {
		settings.OnLateInput = func(_ predict.EntityID, lateInput []byte) { message = slices.Clone(lateInput) }
	})
	must.Get(pair.Server.Export(pair.car))
	for range maxWarmUpTicks {
		if pair.runTick(); message != nil {
			break
		}
	}
	require.NotEmpty(t, message)
	return message
}

func FuzzForwardInput(f *testing.F) {
	seed := captureLateInput(f)
	pair := newDirectPair(f, maxWarmUpTicks)
	readStatus := func(pair *directPair) driver.Status { return must.Get(pair.Server.InputStatus(pair.car)) }
	initialStatus := readStatus(pair)
	require.NoError(f, pair.Server.ForwardInput(seed))
	require.NotEqual(f, initialStatus, readStatus(pair), "the seed must reach the input buffer")
	f.Add(seed)
	f.Fuzz(func(t *testing.T, message []byte) {
		pair := newDirectPair(t, maxWarmUpTicks)
		var err error
		testkit.RequireBoundedAllocation(t, len(message), func() { err = pair.Server.ForwardInput(message) })
		if err != nil {
			require.Equal(t, initialStatus.PendingInputCount, readStatus(pair).PendingInputCount, "a rejected message must buffer no input")
		}
		pair.runTick()
	})
}
