package stream

import (
	"cmp"
	"slices"
	"time"

	"github.com/slipstream/slipstream/driver"
	"github.com/slipstream/slipstream/internal/codec/bitio"
	"github.com/slipstream/slipstream/predict/internal/timing"
	"github.com/slipstream/slipstream/predict/internal/wire"
)

// ServerConfig is shared by all the streams of a server.
type ServerConfig struct {
	Rate timing.Rate
	// SendInterval is the ticks between packets.
	SendInterval driver.Tick
	// MaxResendAge is the ticks for which a missing frame is resent, besides two round trips.
	MaxResendAge driver.Tick
}

// Server is the server's end of one client's stream.
type Server struct {
	config *ServerConfig
	sender sender

	id         uint64
	hasID      bool
	isOpen     bool
	closedIDs  []uint64 // Delayed packets of these streams must not reopen them.
	resumeTick driver.Tick
	isResumed  bool

	reply      ServerHeader // a Reset or a Refusal
	isReplyDue bool

	nextSendTick     driver.Tick
	hasNewPacket     bool
	lastReceiveTick  driver.Tick
	clientTimeMillis uint64
	clientTick       driver.Tick
	health           driver.Health

	repairCount       uint64
	isRepairRequested bool
}

// NewServer returns a closed stream. firstSendTick sets the phase of its packets.
func NewServer(config *ServerConfig, firstSendTick driver.Tick) Server {
	return Server{config: config, nextSendTick: firstSendTick}
}

// IsOpen reports whether the client expects frames.
func (s *Server) IsOpen() bool { return s.isOpen }

// Close ends the current stream. The client must ask for a new one.
func (s *Server) Close() {
	const maxClosedIDs = 8
	if s.hasID {
		s.closedIDs = append(slices.Delete(s.closedIDs, 0, max(len(s.closedIDs)+1-maxClosedIDs, 0)), s.id)
	}
	s.hasID, s.isOpen = false, false
}

// Refuse answers a hello whose fingerprint differs.
func (s *Server) Refuse(h *ClientHeader, mismatch wire.Mismatch) {
	s.reply, s.isReplyDue = ServerHeader{StreamID: h.StreamID, Type: Refusal, Mismatch: mismatch}, true
}

func (s *Server) replyWithReset(h *ClientHeader) {
	s.reply, s.isReplyDue = ServerHeader{StreamID: h.StreamID, Type: Reset}, true
}

// Accept takes the header of a packet that arrived after a tick. It reports whether the packet is of the
// current stream, and whether it has just opened that stream.
func (s *Server) Accept(h *ClientHeader, tick driver.Tick) (isCurrent, isNew bool) {
	if isNew = !s.hasID || h.StreamID != s.id; isNew {
		if !h.IsHello || slices.Contains(s.closedIDs, h.StreamID) {
			s.replyWithReset(h)
			return false, false
		}
		s.Close()
		s.id, s.hasID, s.isOpen, s.isReplyDue = h.StreamID, true, true, false
		s.repairCount, s.isRepairRequested, s.health, s.clientTick = 0, false, driver.Health{}, tick-1<<tickBits
		s.resumeTick, s.isResumed = UnwrapTick(h.ResumeTick, tick), h.HasTick
		s.sender.reset()
	}
	s.hasNewPacket, s.clientTimeMillis = true, h.TimeMillis
	if !s.isOpen {
		s.replyWithReset(h)
	} else if !h.IsHello {
		s.sender.acknowledge(tick, h.AckOffset, h.GapBytes)
		if (h.RepairCount-s.repairCount)%(1<<repairCountBits) == 1 {
			s.repairCount, s.isRepairRequested = h.RepairCount, true
		}
	}
	if h.HasTick && h.NewInputCount > 0 {
		clientTick := UnwrapTick(h.Tick, tick)
		s.clientTick = max(s.clientTick, clientTick)
		s.health = s.health.Worse(driver.Health{Arrived: true, Lead: int(clientTick-tick) - h.NewInputCount + 1})
	}
	return true, isNew
}

// ResumeTick returns the tick up to which the client had the reports of effects when it opened the stream.
// isResumed is false for a client's first stream.
func (s *Server) ResumeTick() (tick driver.Tick, isResumed bool) { return s.resumeTick, s.isResumed }

// TakeRepairRequest reports whether the client has asked for every state since the last call.
func (s *Server) TakeRepairRequest() (isRequested bool) {
	isRequested, s.isRepairRequested = s.isRepairRequested, false
	return isRequested
}

// IsCongested reports whether the client's packets are waiting in a queue on the path.
func (s *Server) IsCongested() bool {
	const congestionThresholdTicks = 8 // at 60 Hz: more than ordinary jitter
	return s.sender.queueingDelay() > s.config.Rate.Scale(congestionThresholdTicks)+s.config.SendInterval
}

// Redundancy returns the number of packets that each byte of a frame is now sent in.
func (s *Server) Redundancy() int { return s.sender.redundancy() }

// CloseIfBehind closes a stream that is further behind than the client can roll back.
func (s *Server) CloseIfBehind() {
	rate := s.config.Rate
	roundTrip := cmp.Or(s.sender.ackDelay, driver.Tick(timing.MaxRollbackSeconds*rate)) // Until it is known, assume the longest.
	if driver.Tick(len(s.sender.frames)) > timing.RollbackWindow(rate, roundTrip) || len(s.sender.bytes) > maxBacklogBytes/2 {
		s.isOpen = false
	}
}

// AddFrame appends the encoded frame of a tick.
func (s *Server) AddFrame(tick driver.Tick, frame []byte) { s.sender.addFrame(tick, frame) }

// IsSendDue reports whether the client gets a packet after a tick.
func (s *Server) IsSendDue(tick driver.Tick) bool { return tick >= s.nextSendTick }

// EndAdvance must follow each run of ticks, of which tick is the last. The newest packet arrived just
// before that run, however long the run was.
func (s *Server) EndAdvance(tick driver.Tick) {
	if s.hasNewPacket {
		s.hasNewPacket, s.lastReceiveTick = false, tick-1
	}
}

// BeginSend schedules the next packet, and adds any Reset or Refusal to out. If the stream is still open
// afterwards, call SendData.
func (s *Server) BeginSend(tick driver.Tick, out *PacketBuffer) {
	interval := s.config.SendInterval
	if s.nextSendTick += (1 + (tick-s.nextSendTick)/interval) * interval; s.IsCongested() {
		s.nextSendTick += interval
	}
	if s.sender.isGapOverdue(tick, s.config.MaxResendAge) {
		s.isOpen = false
	}
	if s.isReplyDue {
		s.isReplyDue = false
		out.add(&s.reply, nil)
	}
}

// SendData adds the stream's packets to out. bufferHealth is that of the client's input buffers. It returns
// the bytes of header and resends.
func (s *Server) SendData(tick driver.Tick, bufferHealth driver.Health, out *PacketBuffer) (overheadBytes int) {
	header := ServerHeader{StreamID: s.id, Tick: uint64(tick), EchoMillis: s.clientTimeMillis, Health: s.health.Worse(bufferHealth), AckTick: uint64(s.clientTick)}
	if heldTicks := tick - s.lastReceiveTick - 1; heldTicks > 0 && !s.hasNewPacket {
		header.EchoMillis += uint64(s.config.Rate.Duration(heldTicks) / time.Millisecond)
	}
	s.health = driver.Health{}
	return maxServerHeaderBytes + s.sender.flush(func(offset uint64, chunk []byte) {
		header.Offset = offset
		out.add(&header, chunk)
	})
}

// Prefetch loads the stream's backlog into the CPU cache.
func (s *Server) Prefetch() { s.sender.prefetch() }

// PacketBuffer holds one client's packets until all are encoded, so that the game's send function can
// call the server.
type PacketBuffer struct {
	writer bitio.Writer
	bytes  []byte
	ends   []int
}

// Clear empties the buffer and keeps its memory.
func (b *PacketBuffer) Clear() { b.bytes, b.ends = b.bytes[:0], b.ends[:0] }

// Len returns the number of packets.
func (b *PacketBuffer) Len() int { return len(b.ends) }

// Packet returns one of the packets.
func (b *PacketBuffer) Packet(index int) []byte {
	start := 0
	if index > 0 {
		start = b.ends[index-1]
	}
	return b.bytes[start:b.ends[index]:b.ends[index]]
}

func (b *PacketBuffer) add(header *ServerHeader, chunk []byte) {
	b.writer.Reset()
	header.Write(&b.writer)
	b.bytes = append(append(b.bytes, b.writer.Finish()...), chunk...)
	b.ends = append(b.ends, len(b.bytes))
}
