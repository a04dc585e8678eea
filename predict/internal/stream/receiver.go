package stream

import (
	"encoding/binary"
	"slices"

	"github.com/slipstream/slipstream/internal/codec/bitio"
	"github.com/slipstream/slipstream/predict/internal/wire"
)

const (
	// maxRanges bounds the separate ranges that a receiver keeps beyond a gap.
	maxRanges = 64
	// maxGapBytes bounds the memory that one packet can make a receiver allocate. At the default bandwidth
	// limit, a longer gap comes from an outage that no stream survives.
	maxGapBytes = 128 << 10
)

// receiver reassembles a stream from chunks that may be lost, duplicated or reordered.
type receiver struct {
	bytes            []byte // from startOffset on, with gaps
	startOffset      int64
	readOffset       int64       // Frames up to here have been returned.
	contiguousOffset int64       // There is no gap up to here.
	ranges           []byteRange // those beyond a gap, in order
}

type byteRange struct{ start, end int64 }

// reset starts a new stream.
func (r *receiver) reset() { *r = receiver{bytes: r.bytes[:0], ranges: r.ranges[:0]} }

// addChunk stores a chunk. It invalidates the frames that nextFrame has returned.
func (r *receiver) addChunk(offset uint64, chunk []byte) error {
	start := bitio.UnwrapSequenceNumber(offset, offsetBits, r.contiguousOffset)
	end := start + int64(len(chunk))
	if start < 0 || end-r.readOffset > maxBacklogBytes {
		return wire.ErrMalformed
	}
	isBeyondLimits := start > r.contiguousOffset && len(r.ranges) == maxRanges || start > r.startOffset+int64(len(r.bytes))+maxGapBytes
	if end <= r.contiguousOffset || len(chunk) == 0 || isBeyondLimits {
		return nil
	}
	r.bytes, r.startOffset = r.bytes[:copy(r.bytes, r.bytes[r.readOffset-r.startOffset:])], r.readOffset
	if missing := int(end-r.startOffset) - len(r.bytes); missing > 0 {
		r.bytes = slices.Grow(r.bytes, missing)[:end-r.startOffset]
	}
	duplicateBytes := max(r.contiguousOffset-start, 0)
	copy(r.bytes[start+duplicateBytes-r.startOffset:], chunk[duplicateBytes:])
	r.mergeRange(byteRange{start, end})
	return nil
}

func (r *receiver) mergeRange(merged byteRange) {
	first := 0
	for first < len(r.ranges) && r.ranges[first].end < merged.start {
		first++
	}
	last := first
	for ; last < len(r.ranges) && r.ranges[last].start <= merged.end; last++ {
		merged = byteRange{min(merged.start, r.ranges[last].start), max(merged.end, r.ranges[last].end)}
	}
	if merged.start <= r.contiguousOffset {
		r.contiguousOffset, r.ranges = merged.end, slices.Delete(r.ranges, first, last)
	} else {
		r.ranges = slices.Replace(r.ranges, first, last, merged)
	}
}

// nextFrame returns the next frame if all of it has arrived, and otherwise nil.
func (r *receiver) nextFrame() ([]byte, error) {
	unread := r.bytes[r.readOffset-r.startOffset : r.contiguousOffset-r.startOffset]
	length, prefixBytes := binary.Uvarint(unread)
	switch {
	case prefixBytes < 0 || length > maxBacklogBytes/2 || prefixBytes > 0 && length == 0:
		return nil, wire.ErrMalformed
	case prefixBytes == 0 || int(length) > len(unread)-prefixBytes:
		return nil, nil
	}
	r.readOffset += int64(prefixBytes) + int64(length)
	return unread[prefixBytes:][:length], nil
}

// acknowledgement returns how much has arrived without a gap, and the bytes from there to the end of the last gap.
func (r *receiver) acknowledgement() (ackOffset uint64, gapBytes int) {
	if len(r.ranges) > 0 {
		gapBytes = int(r.ranges[len(r.ranges)-1].start - r.contiguousOffset)
	}
	return uint64(r.contiguousOffset), gapBytes
}
