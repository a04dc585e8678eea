package driver

import (
	"errors"
	"reflect"
	"unsafe"

	"github.com/slipstream/slipstream/internal/codec/bitio"
	"github.com/slipstream/slipstream/internal/codec/input"
)

// A payload consists of the low bits of its first tick, an input count, and that many inputs for
// consecutive ticks. Each input is delta-encoded against the previous one, and the first against zero.
const (
	tickBits         = 16
	inputCountBits   = 6
	maxPayloadInputs = 1<<inputCountBits - 1
)

// MaxPayloadBytes is the maximum length of a payload. It leaves space in a packet for the header and
// for the payloads of other seats.
const MaxPayloadBytes = 400

// ErrMalformed reports a payload that does not decode.
var ErrMalformed = errors.New("malformed input payload")

// payloadCodec encodes and decodes payloads of inputs of type I.
type payloadCodec[I any] struct {
	format           *input.Format
	baseline, values []uint64 // They are the encoder's scratch space for quantized values.
	// scratchInput is passed to format instead of a local variable, which could escape to the heap.
	scratchInput I
}

func newPayloadCodec[I any]() (payloadCodec[I], error) {
	format, err := input.FormatOf(reflect.TypeFor[I]())
	return payloadCodec[I]{format: format}, err
}

// quantizeInput returns rawInput as a receiver would decode it.
func (c *payloadCodec[I]) quantizeInput(rawInput I) I {
	c.scratchInput = rawInput
	c.format.Quantize(unsafe.Pointer(&c.scratchInput))
	return c.scratchInput
}

// encodePayload resets w and writes entries, which must be non-empty and have consecutive ticks. It returns
// the number of entries that fit in MaxPayloadBytes. w holds a valid payload only if they all fit.
func (c *payloadCodec[I]) encodePayload(w *bitio.Writer, entries []queueEntry[I]) (encodedCount int) {
	w.Reset()
	w.WriteBits(uint64(entries[0].tick), tickBits)
	w.WriteBits(uint64(len(entries)), inputCountBits)
	c.values = append(c.values[:0], c.format.QuantizedZero()...)
	for i := range entries {
		c.baseline, c.values = c.values, c.format.AppendQuantized(c.baseline[:0], unsafe.Pointer(&entries[i].input))
		if c.format.WriteDelta(w, c.baseline, c.values); w.Len() > MaxPayloadBytes {
			return i
		}
	}
	return len(entries)
}

// decodePayload appends the quantized values of all the inputs in payload to scratch. Of the ticks whose low
// bits match the payload's, firstTick is the closest to referenceTick.
func (c *payloadCodec[I]) decodePayload(scratch []uint64, payload []byte, referenceTick Tick) (values []uint64, firstTick Tick, inputCount int, err error) {
	r := bitio.NewReader(payload)
	firstTick = Tick(bitio.UnwrapSequenceNumber(r.ReadBits(tickBits), tickBits, int64(referenceTick)))
	inputCount = int(r.ReadBits(inputCountBits))
	values, baseline := scratch, c.format.QuantizedZero()
	for range inputCount {
		values = append(values, baseline...)
		baseline = values[len(values)-len(baseline):]
		c.format.ReadDelta(&r, baseline)
	}
	if !r.IsFullyRead() {
		return nil, 0, 0, ErrMalformed
	}
	return values, firstTick, inputCount, nil
}
