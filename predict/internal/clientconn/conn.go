// Package clientconn is a client's connection to its server. It turns packets into frames, sends the
// client's inputs, and keeps the client's clock synchronized with the server's ticks.
package clientconn

import (
	"errors"
	"math"
	"slices"
	"time"

	"github.com/slipstream/slipstream/driver"
	"github.com/slipstream/slipstream/internal/codec/bitio"
	"github.com/slipstream/slipstream/predict/internal/inputs"
	"github.com/slipstream/slipstream/predict/internal/stream"
	"github.com/slipstream/slipstream/predict/internal/timing"
	"github.com/slipstream/slipstream/predict/internal/wire"
)

const (
	// idleSendInterval is the time between the packets of a client that has no new inputs.
	idleSendInterval = 30 * time.Millisecond
	// maxArrivals bounds the packets that are timed between two render frames.
	maxArrivals = 1024
)

// Config has the game's layout, and the fields of predict.ClientSettings that concern the connection.
type Config struct {
	Rate                                        timing.Rate
	Fingerprint                                 wire.Fingerprint
	Layout                                      *wire.Layout
	TargetDepth, InputRepeats, MaxTicksPerFrame int
}

// Stats count what the connection has done.
type Stats struct{ Resyncs, MalformedPackets, InputLead int }

// Conn is the connection.
type Conn struct {
	config  Config
	stats   Stats
	refusal error

	stream   stream.Client
	decoder  wire.Decoder
	frames   []wire.Frame // received and not yet applied
	arrivals []arrival    // since the last BeginFrame

	writer       bitio.Writer
	lastSendTime time.Duration
	ackedTick    driver.Tick // The server has the inputs up to this tick.

	sync clockSync
}

// arrival is a received packet. Its time is interpreted in the next BeginFrame, once it is known whether the
// caller's clock has stepped.
type arrival struct {
	header         stream.ServerHeader
	callerTime     time.Duration
	completesFrame bool
}

// New returns a connection that says hello from its first BeginFrame.
func New(config Config) *Conn {
	return &Conn{config: config, decoder: wire.Decoder{Layout: config.Layout}}
}

// Stats returns the counters.
func (c *Conn) Stats() Stats { return c.stats }

// Refusal returns the wire.Mismatch for which the server has refused the client, or nil.
func (c *Conn) Refusal() error { return c.refusal }

// Repair returns the state of the client's repair requests.
func (c *Conn) Repair() *stream.RepairState { return &c.stream.Repair }

// RoundTrip returns the smoothed round-trip time.
func (c *Conn) RoundTrip() time.Duration {
	roundTrip, _ := c.stream.RoundTrip()
	return roundTrip
}

// RollbackWindow returns how many ticks the client can roll back.
func (c *Conn) RollbackWindow() driver.Tick {
	return timing.RollbackWindow(c.config.Rate, c.config.Rate.WholeTicks(c.RoundTrip()))
}

// Reconnect abandons the stream, and asks for a new one.
func (c *Conn) Reconnect() {
	c.stream.Restart()
	c.decoder.Reset()
	c.frames, c.arrivals = c.frames[:0], c.arrivals[:0]
	c.refusal, c.ackedTick, c.sync.isSynchronized = nil, math.MinInt64, false
}

// Resync is Reconnect for a stream that can no longer be followed.
func (c *Conn) Resync() {
	if c.stream.HasReceived() {
		c.stats.Resyncs++
		c.Reconnect()
	}
}

// Receive takes a packet, and its arrival time on the caller's clock. Its error is wire.ErrMalformed or a wire.Mismatch.
func (c *Conn) Receive(callerTime time.Duration, packet []byte) error {
	header, hasData, err := c.stream.Receive(packet)
	if hasData {
		frameCount := len(c.frames)
		err = c.decodeFrames()
		c.arrivals = append(c.arrivals[:min(len(c.arrivals), maxArrivals-1)], arrival{header, callerTime, len(c.frames) > frameCount})
	}
	switch {
	case err == nil:
	case errors.Is(err, stream.ErrReset):
		c.Resync()
		return nil
	case errors.Is(err, wire.ErrMalformed):
		if c.stats.MalformedPackets++; hasData {
			c.Resync()
		}
	default:
		c.refusal = err
	}
	return err
}

func (c *Conn) decodeFrames() error {
	for {
		data, err := c.stream.NextFrame()
		if data == nil {
			return err
		}
		if len(c.frames) > 2*timing.MaxRollbackSeconds*int(c.config.Rate) { // No server sends so many without an acknowledgement.
			return wire.ErrMalformed
		}
		c.frames = slices.Grow(c.frames, 1)[:len(c.frames)+1]
		if err := c.decoder.ReadFrame(data, &c.frames[len(c.frames)-1]); err != nil {
			return err
		}
	}
}

// Frames returns the frames that have been received and not dropped, oldest first.
func (c *Conn) Frames() []wire.Frame { return c.frames }

// DropFrames discards the oldest frames, and keeps their memory.
func (c *Conn) DropFrames(count int) {
	for i := range c.frames[count:] {
		c.frames[i], c.frames[count+i] = c.frames[count+i], c.frames[i]
	}
	c.frames = c.frames[:len(c.frames)-count]
}

// SendInputs sends one packet, or more if the inputs of all seats do not fit. inputTick is the newest tick
// that has inputs, and newInputCount ticks have been given theirs since the last call. resumeTick is for a hello.
func (c *Conn) SendInputs(now time.Duration, seats []inputs.DrivenEntity, inputTick, resumeTick driver.Tick, newInputCount int, send func([]byte)) {
	if newInputCount == 0 && now-c.lastSendTime < idleSendInterval {
		return
	}
	c.lastSendTime = now
	header := c.stream.Header(now, c.config.Fingerprint)
	header.HasTick, header.Tick, header.NewInputCount = c.HasClock(), uint64(inputTick), newInputCount
	header.ResumeTick = uint64(resumeTick)
	c.writer.Reset()
	header.Write(&c.writer)
	firstTick := max(c.ackedTick+1, inputTick+1-driver.Tick(max(c.config.InputRepeats, 2*newInputCount)))
	for _, seat := range seats {
		payload := seat.Queue.Payload(firstTick)
		if payload == nil {
			continue
		}
		if c.writer.Len()+stream.MaxSeatOverheadBytes+len(payload) > stream.MaxPacketBytes {
			send(c.writer.Finish())
			c.writer.Reset()
			header.Write(&c.writer)
		}
		stream.SeatInputs{InputToken: seat.InputToken, Payload: payload}.Write(&c.writer)
	}
	send(c.writer.Finish())
}
