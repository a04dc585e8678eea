// Package stream carries frames from a server to a client over unreliable datagrams, and inputs in the
// other direction. docs/protocol.md specifies the packets.
//
// The frames form one ordered byte stream for each client. Each packet from the server has the stream's
// new bytes, those of the previous packet as redundancy, and any that the client has reported missing.
package stream

import (
	"github.com/slipstream/slipstream/driver"
	"github.com/slipstream/slipstream/internal/codec/bitio"
	"github.com/slipstream/slipstream/predict/internal/wire"
)

// MaxPacketBytes fits in a QUIC datagram on any path.
const MaxPacketBytes = 1100

// The widths of the counters that wrap around.
const (
	streamIDBits      = 12
	tickBits          = 16
	timeBits          = 14 // of milliseconds
	offsetBits        = 24
	repairCountBits   = 2
	newInputCountBits = 4
	leadBits          = 10
)

// UnwrapTick returns the tick nearest to reference that has the low bits of a packet's tick field.
func UnwrapTick(lowBits uint64, reference driver.Tick) driver.Tick {
	return driver.Tick(bitio.UnwrapSequenceNumber(lowBits, tickBits, int64(reference)))
}

// ClientHeader starts a packet from a client. Its counters have only their low bits.
type ClientHeader struct {
	// StreamID is the stream that the client expects. Each join, reconnect, resync and change of server uses a new one.
	StreamID uint64
	// IsHello is set until the client has received some of that stream. Only then is Fingerprint sent.
	IsHello     bool
	Fingerprint wire.Fingerprint
	TimeMillis  uint64
	// ResumeTick is in a hello that has a tick. Earlier streams have reported the effects up to it.
	ResumeTick uint64

	AckOffset   uint64 // The client has the whole stream up to here.
	GapBytes    int    // from AckOffset to the last range that the client has beyond it
	RepairCount uint64 // It counts the client's requests for every state.

	HasTick       bool
	Tick          uint64 // the newest that has an input
	NewInputCount int    // This many ticks, up to Tick, are sent for the first time.
}

// Write encodes the header. StreamID, IsHello and the wire version keep their positions in every version,
// so that any other version can be refused by name.
func (h *ClientHeader) Write(w *bitio.Writer) {
	w.WriteBits(h.StreamID, streamIDBits)
	if w.WriteBool(h.IsHello) {
		h.Fingerprint.Write(w)
	} else {
		w.WriteBits(h.AckOffset, offsetBits)
		w.WriteExpGolomb(h.GapBytes)
		w.WriteBits(h.RepairCount, repairCountBits)
	}
	w.WriteBits(h.TimeMillis, timeBits)
	if w.WriteBool(h.HasTick) {
		w.WriteBits(h.Tick, tickBits)
		w.WriteBits(uint64(min(h.NewInputCount, 1<<newInputCountBits-1)), newInputCountBits)
		if h.IsHello {
			w.WriteBits(h.ResumeTick, tickBits)
		}
	}
}

// ReadClientHeader is the inverse of ClientHeader.Write.
func ReadClientHeader(r *bitio.Reader) (h ClientHeader) {
	h.StreamID = r.ReadBits(streamIDBits)
	if h.IsHello = r.ReadBool(); h.IsHello {
		h.Fingerprint = wire.ReadFingerprint(r)
	} else {
		h.AckOffset, h.GapBytes, h.RepairCount = r.ReadBits(offsetBits), r.ReadExpGolomb(maxBacklogBytes), r.ReadBits(repairCountBits)
	}
	h.TimeMillis = r.ReadBits(timeBits)
	if h.HasTick = r.ReadBool(); h.HasTick {
		h.Tick, h.NewInputCount = r.ReadBits(tickBits), int(r.ReadBits(newInputCountBits))
		if h.IsHello {
			h.ResumeTick = r.ReadBits(tickBits)
		}
	}
	return h
}

// SeatInputs is the inputs for one entity. Any number follow a ClientHeader, in ascending order of InputToken.
type SeatInputs struct {
	InputToken uint32
	Payload    []byte
}

// MaxSeatOverheadBytes is the most that SeatInputs.Write adds to a payload.
const MaxSeatOverheadBytes = 7

// Write encodes the inputs.
func (s SeatInputs) Write(w *bitio.Writer) {
	w.WriteBits(uint64(s.InputToken), 32)
	w.WriteBytes(s.Payload)
}

// ReadSeatInputs appends the inputs in the rest of a packet. It copies their payloads to arena, which must
// be as long as that rest.
func ReadSeatInputs(r *bitio.Reader, seats []SeatInputs, arena []byte) []SeatInputs {
	for len(r.RemainingBytes()) > 0 {
		token := uint32(r.ReadBits(32))
		if len(seats) > 0 && token <= seats[len(seats)-1].InputToken { // One packet must not have a seat decoded many times.
			r.Fail()
		}
		payload := r.ReadBytes(arena[:0], driver.MaxPayloadBytes)
		seats, arena = append(seats, SeatInputs{token, payload}), arena[len(payload):]
	}
	return seats
}

// PacketType says what a packet from the server is.
type PacketType uint8

// The packet types.
const (
	Data    PacketType = iota
	Reset              // The server has no such stream, or has closed it.
	Refusal            // The fingerprints differ.
)

// ServerHeader starts a packet from the server. In a Data packet, bytes of the stream follow it.
type ServerHeader struct {
	StreamID uint64
	Type     PacketType
	Mismatch wire.Mismatch // of a Refusal

	Tick uint64
	// EchoMillis is the client's latest TimeMillis, plus how long the server has had it.
	EchoMillis uint64
	Offset     uint64 // of the bytes that follow
	Health     driver.Health
	AckTick    uint64 // the client's newest Tick, if Health.Arrived
}

const (
	maxServerHeaderBytes = 12
	maxChunkBytes        = MaxPacketBytes - maxServerHeaderBytes
)

// Write encodes the header. A Refusal is the same in every version.
func (h *ServerHeader) Write(w *bitio.Writer) {
	w.WriteBits(h.StreamID, streamIDBits)
	w.WriteBits(uint64(h.Type), 2)
	if h.Type != Data {
		w.WriteExpGolomb(int(h.Mismatch))
		return
	}
	w.WriteBits(h.Tick, tickBits)
	w.WriteBits(h.EchoMillis, timeBits)
	w.WriteBits(h.Offset, offsetBits)
	w.WriteBool(h.Health.Starved)
	if w.WriteBool(h.Health.Arrived) {
		const maxLead = 1<<(leadBits-1) - 1
		w.WriteBits(uint64(min(max(h.Health.Lead, -maxLead), maxLead)), leadBits)
		w.WriteBits(h.AckTick, tickBits)
	}
}

// readServerPacket returns a packet's header and its bytes of the stream.
func readServerPacket(packet []byte) (h ServerHeader, chunk []byte, err error) {
	r := bitio.NewReader(packet)
	h.StreamID, h.Type = r.ReadBits(streamIDBits), PacketType(r.ReadBits(2))
	if h.Type != Data {
		h.Mismatch = wire.Mismatch(r.ReadExpGolomb(int(wire.Tuning)))
	} else {
		h.Tick, h.EchoMillis, h.Offset = r.ReadBits(tickBits), r.ReadBits(timeBits), r.ReadBits(offsetBits)
		h.Health.Starved = r.ReadBool()
		if h.Health.Arrived = r.ReadBool(); h.Health.Arrived {
			h.Health.Lead, h.AckTick = int(bitio.UnwrapSequenceNumber(r.ReadBits(leadBits), leadBits, 0)), r.ReadBits(tickBits)
		}
	}
	if r.Failed() || h.Type > Refusal || h.Type != Data && !r.IsFullyRead() || len(packet) > MaxPacketBytes {
		return ServerHeader{}, nil, wire.ErrMalformed
	}
	return h, r.RemainingBytes(), nil
}
