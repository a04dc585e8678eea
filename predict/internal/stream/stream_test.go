package stream

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/slipstream/slipstream/driver"
	"github.com/slipstream/slipstream/internal/codec/bitio"
	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/internal/testkit"
	"github.com/slipstream/slipstream/predict/internal/wire"
)

func TestEveryFrameArrivesInOrderAcrossTheOffsetWrap(t *testing.T) {
	type packet struct {
		offset uint64
		chunk  []byte
	}
	testkit.CheckProperty(t, func(t *rapid.T) {
		start := 1<<offsetBits - rapid.Int64Range(0, 5000).Draw(t, "bytes before the wrap")
		s := sender{ackOffset: start, flushEnds: [3]int64{start, start, start}}
		r := receiver{startOffset: start, readOffset: start, contiguousOffset: start}
		var sent, received [][]byte
		var inFlight []packet
		flush := func(*rapid.T) {
			s.flush(func(offset uint64, chunk []byte) {
				require.LessOrEqual(t, len(chunk), maxChunkBytes)
				inFlight = append(inFlight, packet{offset % (1 << offsetBits), slices.Clone(chunk)})
			})
		}
		addFrame := func(size int) {
			sent = append(sent, slices.Repeat([]byte{byte(len(sent))}, size))
			s.addFrame(driver.Tick(len(sent)), sent[len(sent)-1])
		}
		deliver := func(p packet) {
			require.NoError(t, r.addChunk(p.offset, p.chunk))
			for frame := must.Get(r.nextFrame()); frame != nil; frame = must.Get(r.nextFrame()) {
				received = append(received, slices.Clone(frame))
			}
		}
		acknowledge := func(*rapid.T) {
			ackOffset, gapBytes := r.acknowledgement()
			s.acknowledge(0, ackOffset%(1<<offsetBits), gapBytes)
		}
		t.Repeat(map[string]func(*rapid.T){
			"add a frame": func(t *rapid.T) { addFrame(rapid.IntRange(1, 3000).Draw(t, "size")) }, "flush": flush, "acknowledge": acknowledge,
			"deliver any packet, possibly again": func(t *rapid.T) {
				if len(inFlight) > 0 {
					deliver(rapid.SampledFrom(inFlight).Draw(t, "packet"))
				}
			},
		})
		for range 30 { // The packets in flight are lost, and then no more are.
			inFlight = nil
			addFrame(1)
			flush(t)
			for _, p := range inFlight {
				deliver(p)
			}
			acknowledge(t)
		}
		require.Equal(t, sent, received)
	})
}

// endpoints is both ends of one stream at 60 Hz, with a packet on every tick.
type endpoints struct {
	t      *testing.T
	server Server
	client Client
	tick   driver.Tick
}

func newEndpoints(t *testing.T) *endpoints {
	e := &endpoints{t: t, server: NewServer(&ServerConfig{Rate: 60, SendInterval: 1, MaxResendAge: 30}, 0)}
	e.client.Open(7)
	isCurrent, isNew := e.deliverHeader(e.encodeHeader())
	require.True(t, isCurrent && isNew)
	return e
}

// encodeHeader returns the client's next header as the server decodes it.
func (e *endpoints) encodeHeader() ClientHeader {
	var w bitio.Writer
	header := e.client.Header(time.Duration(e.tick)*time.Second/60, wire.Fingerprint{})
	header.Write(&w)
	r := bitio.NewReader(w.Finish())
	return ReadClientHeader(&r)
}

func (e *endpoints) deliverHeader(header ClientHeader) (isCurrent, isNew bool) {
	return e.server.Accept(&header, e.tick)
}

// runTick adds a frame that holds the tick's number, and returns the server's packets.
func (e *endpoints) runTick() (packets [][]byte) {
	e.tick++
	if e.server.CloseIfBehind(); e.server.IsOpen() {
		e.server.AddFrame(e.tick, []byte{byte(e.tick)})
	}
	var out PacketBuffer
	e.server.EndAdvance(e.tick)
	if e.server.BeginSend(e.tick, &out); e.server.IsOpen() {
		e.server.SendData(e.tick, driver.Health{}, &out)
	}
	for i := range out.Len() {
		packets = append(packets, out.Packet(i))
	}
	return packets
}

// deliverPackets returns the content of the frames that the packets complete.
func (e *endpoints) deliverPackets(packets [][]byte) (frames []byte) {
	for _, packet := range packets {
		_, _, err := e.client.Receive(packet)
		require.NoError(e.t, err)
		for frame := must.Get(e.client.NextFrame()); frame != nil; frame = must.Get(e.client.NextFrame()) {
			frames = append(frames, frame...)
		}
	}
	return frames
}

func TestOneLostPacketNeedsNoResend(t *testing.T) {
	e := newEndpoints(t)
	e.runTick()
	require.Equal(t, []byte{1, 2}, e.deliverPackets(e.runTick()))
}

func TestGapIsResentAndRaisesTheRedundancy(t *testing.T) {
	e := newEndpoints(t)
	e.runTick()
	e.runTick()
	require.Empty(t, e.deliverPackets(e.runTick()))
	require.Equal(t, 2, e.server.Redundancy())
	e.deliverHeader(e.encodeHeader())
	require.Equal(t, 3, e.server.Redundancy())
	require.Equal(t, []byte{1, 2, 3, 4}, e.deliverPackets(e.runTick()))
}

func TestDelayedHelloDoesNotReopenAClosedStream(t *testing.T) {
	e := newEndpoints(t)
	delayedHello := e.encodeHeader()
	e.client.Restart()
	_, isNew := e.deliverHeader(e.encodeHeader())
	require.True(t, isNew)
	isCurrent, _ := e.deliverHeader(delayedHello)
	require.False(t, isCurrent)
	require.Equal(t, []byte{1}, e.deliverPackets(e.runTick()), "the client ignores the reset of the old stream")
}

func TestStreamIsResetOnceItIsBehindByTheRollbackWindow(t *testing.T) {
	e := newEndpoints(t)
	e.deliverPackets(e.runTick())
	e.deliverHeader(e.encodeHeader())
	for e.server.IsOpen() {
		e.runTick()
	}
	require.Equal(t, driver.Tick(123), e.tick)
	e.deliverHeader(e.encodeHeader())
	_, _, err := e.client.Receive(e.runTick()[0])
	require.ErrorIs(t, err, ErrReset)
}

func TestRepairRequestIsTakenOnceHoweverOftenItIsRepeated(t *testing.T) {
	e := newEndpoints(t)
	e.deliverPackets(e.runTick())
	for range 9 { // The counter wraps twice.
		e.client.Repair.Request()
		for _, expected := range []bool{true, false} {
			e.deliverHeader(e.encodeHeader())
			require.Equal(t, expected, e.server.TakeRepairRequest())
		}
	}
}

func TestRoundTripExcludesTheTimeThatTheServerHeldThePacket(t *testing.T) {
	e := newEndpoints(t)
	for range 30 {
		e.runTick()
	}
	header, _, err := e.client.Receive(e.runTick()[0]) // The server has held the hello for 500 ms.
	require.NoError(t, err)
	e.client.AddRoundTripSample(&header, 580*time.Millisecond, 0)
	e.client.AddRoundTripSample(&header, 0, 0) // The clock has stepped back.
	roundTrip, _ := e.client.RoundTrip()
	require.Equal(t, 80*time.Millisecond, roundTrip)
}
