package driver

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/slipstream/slipstream/internal/codec/bitio"
)

// InputQueue is a client's input history for one entity that it controls. It retains each input until
// the server confirms the state of its tick, since a rollback may resimulate that tick.
type InputQueue[I any] struct {
	codec        payloadCodec[I]
	writer       bitio.Writer
	capacity     int
	currentInput I
	entries      []queueEntry[I] // They are sorted by tick.
}

type queueEntry[I any] struct {
	tick  Tick
	input I
}

// NewInputQueue returns a queue that retains at most capacity inputs, or 1 if capacity is lower. Its current
// input is initialInput. It returns an error if a field of I has an invalid type or tag.
func NewInputQueue[I any](capacity int, initialInput I) (*InputQueue[I], error) {
	codec, err := newPayloadCodec[I]()
	if err != nil {
		err = fmt.Errorf("driver.NewInputQueue: %w", err)
	}
	return &InputQueue[I]{codec: codec, capacity: max(capacity, 1), currentInput: initialInput}, err
}

// Set replaces the current input. One-shot fields are latched: one that is set stays set until the next
// Commit, even if a later call to Set clears it.
func (q *InputQueue[I]) Set(input I) {
	q.codec.scratchInput, q.currentInput = q.currentInput, input
	q.codec.format.MergeOneShots(unsafe.Pointer(&q.currentInput), unsafe.Pointer(&q.codec.scratchInput))
}

// Commit records the current input for tick, which must be later than every committed tick, and returns
// it quantized as the server will decode it. If the queue is full, Commit evicts the oldest input.
func (q *InputQueue[I]) Commit(tick Tick) I {
	if len(q.entries) == q.capacity {
		q.entries = slices.Delete(q.entries, 0, 1)
	}
	q.entries = append(q.entries, queueEntry[I]{tick, q.codec.quantizeInput(q.currentInput)})
	q.codec.format.ClearOneShots(unsafe.Pointer(&q.currentInput))
	return q.entries[len(q.entries)-1].input
}

// findLowerBound returns the index of the first entry at or after tick, or len(q.entries) if there is none.
func (q *InputQueue[I]) findLowerBound(tick Tick) int {
	i := len(q.entries)
	for i > 0 && q.entries[i-1].tick >= tick {
		i--
	}
	return i
}

// At returns the input that was committed for tick, or false if the queue does not have it.
func (q *InputQueue[I]) At(tick Tick) (input I, ok bool) {
	if i := q.findLowerBound(tick); i < len(q.entries) && q.entries[i].tick == tick {
		return q.entries[i].input, true
	}
	return input, false
}

// Confirm discards the inputs up to and including confirmedTick, whose state the server has confirmed.
func (q *InputQueue[I]) Confirm(confirmedTick Tick) {
	q.entries = slices.Delete(q.entries, 0, q.findLowerBound(confirmedTick+1))
}

// Clear discards every committed input. It keeps the current input.
func (q *InputQueue[I]) Clear() { q.entries = q.entries[:0] }

// Len returns the number of committed inputs in the queue.
func (q *InputQueue[I]) Len() int { return len(q.entries) }

// Payload encodes, for [InputBuffer.Receive], the newest run of inputs with consecutive ticks that are at or
// after firstTick. It omits the oldest of them if they do not all fit, and returns nil if there are none.
// The result is valid until the next call to Payload.
func (q *InputQueue[I]) Payload(firstTick Tick) []byte {
	run := q.entries[q.findLowerBound(firstTick):]
	for len(run) > maxPayloadInputs || len(run) > 0 && run[len(run)-1].tick-run[0].tick >= Tick(len(run)) {
		run = run[1:]
	}
	for len(run) > 0 {
		encodedCount := q.codec.encodePayload(&q.writer, run)
		if encodedCount == len(run) {
			return q.writer.Finish()
		}
		run = run[len(run)-encodedCount:]
	}
	return nil
}
