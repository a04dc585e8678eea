package stream

import (
	"errors"
	"time"

	"github.com/slipstream/slipstream/internal/codec/bitio"
	"github.com/slipstream/slipstream/predict/internal/wire"
)

// ErrReset reports that the server has closed the client's stream, or does not know it.
var ErrReset = errors.New("the server has reset the stream")

// RepairState tracks a client's requests for every state, which it makes after a desync.
type RepairState struct {
	requestCount uint64
	// IsPending is set from a request until its answer. Checksums are not compared meanwhile.
	IsPending bool
}

// Request asks for a repair with the next packet.
func (r *RepairState) Request() { r.requestCount, r.IsPending = r.requestCount+1, true }

// Client is the client's end of its stream.
type Client struct {
	Repair RepairState

	id          uint64
	isOpen      bool
	hasReceived bool
	receiver    receiver

	roundTrip    time.Duration
	hasRoundTrip bool // of this stream; until then, roundTrip is that of the last one
}

// Open selects the first stream's id, which should differ from that of the player's previous process.
func (c *Client) Open(id uint64) { c.id, c.isOpen = id, true }

// IsOpen reports whether Open has been called.
func (c *Client) IsOpen() bool { return c.isOpen }

// Restart abandons the stream, and asks for a new one with the next packet.
func (c *Client) Restart() {
	c.id++
	c.hasReceived, c.hasRoundTrip, c.Repair = false, false, RepairState{}
	c.receiver.reset()
}

// HasReceived reports whether the server has answered on the current stream.
func (c *Client) HasReceived() bool { return c.hasReceived }

// Receive takes a packet, and reports whether it has data of the current stream. Its error is
// wire.ErrMalformed, ErrReset or a wire.Mismatch.
func (c *Client) Receive(packet []byte) (header ServerHeader, hasData bool, err error) {
	header, chunk, err := readServerPacket(packet)
	switch {
	case err != nil || !c.isOpen || header.StreamID != c.id%(1<<streamIDBits):
		return header, false, err
	case header.Type == Refusal:
		return header, false, header.Mismatch
	case header.Type == Reset:
		c.hasReceived = true
		return header, false, ErrReset
	}
	if err := c.receiver.addChunk(header.Offset, chunk); err != nil {
		return header, false, err
	}
	c.hasReceived = true
	return header, true, nil
}

// NextFrame returns the next encoded frame if all of it has arrived, and otherwise nil. It is valid until the next Receive.
func (c *Client) NextFrame() ([]byte, error) { return c.receiver.nextFrame() }

// AddRoundTripSample takes the header of a packet and its arrival time. A sample is negative by up to a tick
// from rounding. One below -tolerance comes from a step in the clock, and is ignored.
func (c *Client) AddRoundTripSample(header *ServerHeader, arrivalTime, tolerance time.Duration) {
	sample := time.Duration(bitio.UnwrapSequenceNumber(uint64(arrivalTime/time.Millisecond)-header.EchoMillis, timeBits, 0)) * time.Millisecond
	if sample < -tolerance {
		return
	}
	if sample = max(sample, 0); !c.hasRoundTrip {
		c.roundTrip, c.hasRoundTrip = sample, true
	}
	c.roundTrip += (sample - c.roundTrip) / 16
}

// RoundTrip returns the smoothed round-trip time, and whether the current stream has had a sample.
func (c *Client) RoundTrip() (roundTrip time.Duration, isCurrent bool) {
	return c.roundTrip, c.hasRoundTrip
}

// Header returns the header for a packet that is sent at now, without its tick.
func (c *Client) Header(now time.Duration, fingerprint wire.Fingerprint) ClientHeader {
	h := ClientHeader{StreamID: c.id, IsHello: !c.hasReceived, Fingerprint: fingerprint, TimeMillis: uint64(now / time.Millisecond), RepairCount: c.Repair.requestCount}
	h.AckOffset, h.GapBytes = c.receiver.acknowledgement()
	return h
}
