package stream

import (
	"encoding/binary"
	"slices"

	"github.com/slipstream/slipstream/driver"
	"github.com/slipstream/slipstream/internal/codec/bitio"
	"github.com/slipstream/slipstream/internal/prefetch"
)

const (
	// maxBacklogBytes is the most of a stream that either end buffers.
	maxBacklogBytes = 4 << 20
	// maxResendBytes bounds what one report of a gap can make the server send.
	maxResendBytes = 8 * maxChunkBytes
	// For extraRedundancyFlushes after a reported gap, each byte is sent three times instead of twice.
	extraRedundancyFlushes = 90
	// Every minDelayDecayFlushes, the minimum delay rises by a tick, in case the route has become longer.
	minDelayDecayFlushes = 30
)

// sender buffers a stream's bytes until they are acknowledged, and decides which to send.
type sender struct {
	bytes     []byte     // from ackOffset on
	frames    []frameEnd // those that are not wholly acknowledged
	ackOffset int64
	gapBytes  int

	flushEnds          [3]int64 // the stream's length at the last flushes, the latest first
	flushCount         int
	extraRedundancyEnd int // a value of flushCount

	// ackDelay is the ticks from a frame to its acknowledgement, and minAckDelay its recent minimum. Both
	// are 0 until the first acknowledgement.
	ackDelay, minAckDelay driver.Tick
}

type frameEnd struct {
	tick   driver.Tick
	offset int64
}

// reset starts a new stream, and reserves memory for the backlog of an ordinary network path.
func (s *sender) reset() {
	*s = sender{bytes: slices.Grow(s.bytes[:0], 4*maxChunkBytes), frames: slices.Grow(s.frames[:0], 64)}
}

func (s *sender) endOffset() int64 { return s.ackOffset + int64(len(s.bytes)) }

// addFrame appends the frame of a tick, after its length.
func (s *sender) addFrame(tick driver.Tick, frame []byte) {
	s.bytes = append(binary.AppendUvarint(s.bytes, uint64(len(frame))), frame...)
	s.frames = append(s.frames, frameEnd{tick, s.endOffset()})
}

// acknowledge takes a client's report, which arrived after a tick. It ignores one that is stale or impossible.
func (s *sender) acknowledge(tick driver.Tick, ackOffset uint64, gapBytes int) {
	offset := bitio.UnwrapSequenceNumber(ackOffset, offsetBits, s.ackOffset)
	if offset < s.ackOffset || offset > s.flushEnds[0] {
		return
	}
	if s.gapBytes = gapBytes; gapBytes > 0 {
		s.extraRedundancyEnd = s.flushCount + extraRedundancyFlushes
	}
	if offset == s.ackOffset {
		return
	}
	s.bytes, s.ackOffset = s.bytes[:copy(s.bytes, s.bytes[offset-s.ackOffset:])], offset
	ackedCount := 0
	for ackedCount < len(s.frames) && s.frames[ackedCount].offset <= offset {
		ackedCount++
	}
	if ackedCount > 0 && gapBytes == 0 {
		if s.ackDelay = max(tick-s.frames[ackedCount-1].tick, 1); s.minAckDelay == 0 || s.ackDelay < s.minAckDelay {
			s.minAckDelay = s.ackDelay
		}
	}
	s.frames = slices.Delete(s.frames, 0, ackedCount)
}

// prefetch loads the backlog of an ordinary network path into the CPU cache.
func (s *sender) prefetch() {
	prefetch.Slice(s.bytes[:min(len(s.bytes)+128, cap(s.bytes), maxChunkBytes)])
	prefetch.Slice(s.frames[:min(len(s.frames), 16)])
}

// isGapOverdue reports whether the client still lacks a frame that is more than maxAge ticks old. It allows
// two more round trips: one for the gap to be reported, and one for the resend to be acknowledged.
func (s *sender) isGapOverdue(tick, maxAge driver.Tick) bool {
	return s.gapBytes > 0 && s.ackDelay > 0 && len(s.frames) > 0 && tick-s.frames[0].tick > maxAge+2*s.ackDelay
}

// queueingDelay returns how many ticks later than at its best the client acknowledges frames.
func (s *sender) queueingDelay() driver.Tick { return s.ackDelay - s.minAckDelay }

// redundancy returns the number of packets that each byte is now sent in.
func (s *sender) redundancy() int {
	if s.flushCount < s.extraRedundancyEnd {
		return 3
	}
	return 2
}

// flush emits any reported gap, the bytes that are due another copy, and the new bytes. It emits at least
// one chunk, and returns the size of the gap that it resent.
func (s *sender) flush(emit func(offset uint64, chunk []byte)) (resentBytes int) {
	start := max(s.flushEnds[s.redundancy()-1], s.ackOffset)
	gapEnd := min(s.ackOffset+int64(min(s.gapBytes, maxResendBytes)), start)
	resentBytes = int(gapEnd - s.ackOffset)
	if s.gapBytes > 0 && len(s.bytes) <= maxChunkBytes { // One packet can hold the whole backlog.
		start, gapEnd = s.ackOffset, s.ackOffset
	}
	for offset := s.ackOffset; offset < gapEnd; offset += maxChunkBytes {
		emit(uint64(offset), s.chunkAt(offset, gapEnd))
	}
	for offset := start; offset < s.endOffset() || offset == start; offset += maxChunkBytes {
		emit(uint64(offset), s.chunkAt(offset, s.endOffset()))
	}
	s.flushEnds, s.gapBytes = [3]int64{s.endOffset(), s.flushEnds[0], s.flushEnds[1]}, 0
	if s.flushCount++; s.flushCount%minDelayDecayFlushes == 0 {
		s.minAckDelay = min(s.minAckDelay+1, s.ackDelay)
	}
	return resentBytes
}

func (s *sender) chunkAt(start, limit int64) []byte {
	return s.bytes[start-s.ackOffset : min(start+maxChunkBytes, limit)-s.ackOffset]
}
