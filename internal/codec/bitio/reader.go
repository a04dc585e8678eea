package bitio

import (
	"encoding/binary"
	"math/bits"
)

// Reader reads bits from a buffer. Failure is sticky: after a read past the end or an invalid value,
// every read returns zero, so a decoder needs to check Failed only once, at the end.
type Reader struct {
	buffer    []byte
	bitOffset int
	failed    bool
}

// NewReader returns a reader that is positioned at the first bit of data.
func NewReader(data []byte) Reader { return Reader{buffer: data} }

// peekBits returns at least the next 57 bits without consuming them. Bits past the end are zero.
func (r *Reader) peekBits() uint64 {
	remaining := r.buffer[r.bitOffset/8:]
	if len(remaining) >= 8 {
		return binary.LittleEndian.Uint64(remaining) >> (r.bitOffset % 8)
	}
	var padded [8]byte
	copy(padded[:], remaining)
	return binary.LittleEndian.Uint64(padded[:]) >> (r.bitOffset % 8)
}

// ReadBits reads an unsigned integer of bitCount bits. bitCount must be at most 64.
func (r *Reader) ReadBits(bitCount int) uint64 {
	if bitCount > 32 {
		return r.ReadBits(32) | r.ReadBits(bitCount-32)<<32
	}
	if r.bitOffset+bitCount > 8*len(r.buffer) {
		r.Fail()
		return 0
	}
	value := r.peekBits() & (1<<bitCount - 1)
	r.bitOffset += bitCount
	return value
}

// ReadBool reads one bit.
func (r *Reader) ReadBool() bool { return r.ReadBits(1) != 0 }

// ReadExpGolomb is the inverse of [Writer.WriteExpGolomb]. The reader fails if the value exceeds maxValue.
func (r *Reader) ReadExpGolomb(maxValue int) int {
	zeroCount := min(bits.TrailingZeros64(r.peekBits()), 32)
	value := (r.ReadBits(2*min(zeroCount, 31)+1)>>(zeroCount+1) | 1<<zeroCount) - 1
	if r.failed || maxValue < 0 || value > uint64(maxValue) {
		r.Fail()
		return 0
	}
	return int(value)
}

// ReadZigZag is the inverse of [Writer.WriteZigZag].
func (r *Reader) ReadZigZag() int {
	encoded := r.ReadExpGolomb(1<<31 - 1)
	return encoded>>1 ^ -(encoded & 1)
}

// ReadBytes is the inverse of [Writer.WriteBytes], and appends the bytes to destination. The reader
// fails if their length exceeds maxLength.
func (r *Reader) ReadBytes(destination []byte, maxLength int) []byte {
	for range r.ReadExpGolomb(min(maxLength, len(r.buffer)-r.bitOffset/8)) {
		destination = append(destination, byte(r.ReadBits(8)))
	}
	return destination
}

// RemainingBytes returns the unread data from the next byte boundary on, without consuming it.
func (r *Reader) RemainingBytes() []byte { return r.buffer[(r.bitOffset+7)/8:] }

// Fail marks the data as malformed, and skips the rest of it.
func (r *Reader) Fail() { r.failed, r.bitOffset = true, 8*len(r.buffer) }

// Failed reports whether the data was malformed or truncated.
func (r *Reader) Failed() bool { return r.failed }

// IsFullyRead reports whether the reader has not failed, and at most the padding of the last byte is unread.
func (r *Reader) IsFullyRead() bool { return !r.failed && len(r.RemainingBytes()) == 0 }

// UnwrapSequenceNumber reconstructs a number that was truncated to bitCount bits. It returns the
// number closest to reference whose low bitCount bits equal those of truncated.
func UnwrapSequenceNumber(truncated uint64, bitCount int, reference int64) int64 {
	return reference + int64((truncated-uint64(reference))<<(64-bitCount))>>(64-bitCount)
}
