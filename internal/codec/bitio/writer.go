// Package bitio reads and writes bit streams, least significant bit first.
package bitio

import (
	"encoding/binary"
	"math/bits"
)

// Writer appends bits to a buffer. The zero Writer is ready to use.
type Writer struct {
	buffer          []byte
	pendingBits     uint64 // They are appended to buffer when there are 64 of them.
	pendingBitCount int
}

// Reset empties the writer and retains its buffer.
func (w *Writer) Reset() { *w = Writer{buffer: w.buffer[:0]} }

// WriteBits writes the low bitCount bits of value. bitCount must be at most 64.
func (w *Writer) WriteBits(value uint64, bitCount int) {
	value &= 1<<bitCount - 1
	w.pendingBits |= value << w.pendingBitCount
	if w.pendingBitCount += bitCount; w.pendingBitCount >= 64 {
		w.buffer = binary.LittleEndian.AppendUint64(w.buffer, w.pendingBits)
		w.pendingBitCount -= 64
		w.pendingBits = value >> (bitCount - w.pendingBitCount)
	}
}

// WriteBool writes value as one bit. It returns value, so that the caller can branch on a flag as it writes it.
func (w *Writer) WriteBool(value bool) bool {
	var bit uint64
	if value {
		bit = 1
	}
	w.WriteBits(bit, 1)
	return value
}

// WriteExpGolomb writes value, which must be in [0, 2^31), as an order-0 Exp-Golomb code. The code
// has 1 bit for 0, 3 bits for 1 and 2, 5 bits for 3 to 6, and so on.
func (w *Writer) WriteExpGolomb(value int) {
	biased := uint64(value) + 1
	zeroCount := bits.Len64(biased) - 1
	w.WriteBits((biased<<1|1)<<zeroCount, 2*zeroCount+1)
}

// WriteZigZag writes value, which must be in [-2^30, 2^30), as the Exp-Golomb code of its zigzag
// encoding, which maps 0, -1, 1, -2 to 0, 1, 2, 3.
func (w *Writer) WriteZigZag(value int) { w.WriteExpGolomb(value<<1 ^ value>>(bits.UintSize-1)) }

// WriteBytes writes the length of data as an Exp-Golomb code, and then data, without byte alignment.
func (w *Writer) WriteBytes(data []byte) {
	w.WriteExpGolomb(len(data))
	for _, b := range data {
		w.WriteBits(uint64(b), 8)
	}
}

// AsUint64 returns the bits written so far and their count. They are valid only if fits is true,
// which means that there are fewer than 64.
func (w *Writer) AsUint64() (value uint64, bitCount int, fits bool) {
	return w.pendingBits, w.pendingBitCount, len(w.buffer) == 0
}

// Len returns the number of bytes written, including a partial last byte.
func (w *Writer) Len() int { return len(w.buffer) + (w.pendingBitCount+7)/8 }

// Finish pads the stream with zeros to a byte boundary, appends trailer, and returns the buffer, which
// is valid until the next Reset.
func (w *Writer) Finish(trailer ...byte) []byte {
	length := w.Len()
	w.buffer = binary.LittleEndian.AppendUint64(w.buffer, w.pendingBits)
	w.buffer = append(w.buffer[:length], trailer...)
	w.pendingBits, w.pendingBitCount = 0, 0
	return w.buffer
}
