package driver

import (
	"cmp"
	"fmt"
	"math/bits"
	"unsafe"

	"github.com/slipstream/slipstream/internal/validate"
)

const (
	// DefaultCapacity is the default capacity of an [InputBuffer], in ticks at 60 Hz.
	DefaultCapacity = 64
	maxCapacity     = 4096
)

// InputBuffer is the server's jitter buffer for the inputs of one entity. It stores each input until its
// tick is simulated.
type InputBuffer[I any] struct {
	marker[InputBuffer[I], bufferInternal[I]]
	BufferCounters
	codec       payloadCodec[I]
	capacity    int
	arrivals    []arrivalRecord // This ring is twice as long as inputs, so it covers past ticks too.
	inputs      []I             // This ring covers the ticks after lastSimulatedTick.
	heapScratch []uint64        // It is allocated once a payload is too long to decode on the stack.

	lastSimulatedTick Tick
	lastInput         I // It is repeated for a tick whose input is missing.
	hasLastInput      bool
	depth             int
	newestOnTimeTick  optional[Tick]
	acknowledgedTick  optional[Tick]
	lastUsedTick      optional[Tick]
	usedRunStartTick  Tick // Every tick from this one to lastUsedTick had an on-time input.

	// These fields cover the current reporting period, which TakeInputLead ends.
	minLead   optional[int]
	isStarved bool
}

// optional is a value that is present only if ok is true.
type optional[T any] struct {
	value T
	ok    bool
}

// arrivalRecord records when the input of a tick arrived. It is stored apart from the input, so
// that the duplicate checks for one packet read one cache line.
type arrivalRecord struct {
	tick uint32 // These low 32 bits wrap after two years at 60 Hz.
	lead int16  // It is positive for an on-time input, lateLead for a late one, and 0 in an empty record.
}

const lateLead = -1

func (r *arrivalRecord) matchesTick(tick Tick) bool { return r.tick == uint32(tick) && r.lead != 0 }

// arrivalClass is the classification of a received input.
type arrivalClass uint8

const (
	arrivalDiscarded arrivalClass = iota // The input is a possible duplicate, or its lead exceeds the capacity.
	arrivalOnTime                        // The caller must store the input.
	arrivalLate                          // The input is the first copy, but its tick has been simulated.
)

// NewInputBuffer returns a buffer that accepts inputs for up to capacity ticks after the last simulated
// tick, which is initially lastSimulatedTick. It returns an error if capacity is not from 1 to 4096, or
// if a field of I has an invalid type or tag.
func NewInputBuffer[I any](capacity int, lastSimulatedTick Tick) (*InputBuffer[I], error) {
	codec, codecErr := newPayloadCodec[I]()
	if err := cmp.Or(validate.Range("capacity", capacity, 1, maxCapacity), codecErr); err != nil {
		return nil, fmt.Errorf("driver.NewInputBuffer: %w", err)
	}
	ringLength := 1 << bits.Len(uint(capacity-1))
	return &InputBuffer[I]{
		codec: codec, capacity: capacity, lastSimulatedTick: lastSimulatedTick,
		arrivals: make([]arrivalRecord, 2*ringLength), inputs: make([]I, ringLength),
	}, nil
}

func (b *InputBuffer[I]) arrivalAt(tick Tick) *arrivalRecord {
	return &b.arrivals[ringIndex(tick, len(b.arrivals))]
}

func (b *InputBuffer[I]) inputAt(tick Tick) *I { return &b.inputs[ringIndex(tick, len(b.inputs))] }

// Capacity returns the maximum lead, in ticks, of an input that the buffer accepts.
func (b *InputBuffer[I]) Capacity() int { return b.capacity }

// Receive buffers the inputs of a payload from [InputQueue.Payload]. It counts and discards late inputs.
// If payload does not decode, Receive buffers nothing and returns [ErrMalformed].
func (b *InputBuffer[I]) Receive(payload []byte) error { return b.receivePayload(payload, nil) }

// receivePayload implements Receive. It passes late inputs to seat, unless seat is nil.
func (b *InputBuffer[I]) receivePayload(payload []byte, seat *Seat[I]) error {
	var stackScratch [128]uint64
	scratch := stackScratch[:0]
	if b.heapScratch != nil {
		scratch = b.heapScratch
	}
	quantizedValues, firstTick, inputCount, err := b.codec.decodePayload(scratch, payload, b.lastSimulatedTick)
	if len(quantizedValues) > cap(scratch) {
		b.heapScratch = make([]uint64, 0, 2*len(quantizedValues))
	}
	if err != nil {
		b.Malformed++
	}
	for i := range inputCount {
		tick, values := firstTick+Tick(i), quantizedValues[i*len(quantizedValues)/inputCount:]
		if class := b.recordArrival(tick); class == arrivalOnTime {
			b.codec.format.Dequantize(unsafe.Pointer(b.inputAt(tick)), values)
		} else if class == arrivalLate && seat != nil {
			b.codec.format.Dequantize(unsafe.Pointer(&b.codec.scratchInput), values)
			seat.acceptLateInput(tick, b.codec.scratchInput)
		}
	}
	return err
}

// Offer buffers input for tick without a payload, as a listen server does for its local player. It quantizes
// input as a payload would, and reports whether input will be used on that tick.
func (b *InputBuffer[I]) Offer(tick Tick, input I) bool {
	return b.insertInput(tick, input) == arrivalOnTime
}

func (b *InputBuffer[I]) insertInput(tick Tick, input I) arrivalClass {
	class := b.recordArrival(tick)
	if class == arrivalOnTime {
		*b.inputAt(tick) = b.codec.quantizeInput(input)
	}
	return class
}

// recordArrival classifies the arrival of the input for tick, and updates the counters and the minimum lead.
func (b *InputBuffer[I]) recordArrival(tick Tick) (class arrivalClass) {
	const maxLead = 1 << 20 // Clamping to this many ticks keeps a lead within a 32-bit int.
	lead, record := int(min(max(tick-b.lastSimulatedTick, -maxLead), maxLead)), b.arrivalAt(tick)
	switch {
	case lead > b.capacity:
		b.Refused++
	case record.matchesTick(tick):
		if record.lead != lateLead {
			b.Duplicate++
		}
		return arrivalDiscarded
	case lead < 1 && b.lastUsedTick.ok && tick >= b.usedRunStartTick && tick <= b.lastUsedTick.value:
		b.Duplicate++
		return arrivalDiscarded
	case lead < 1 && record.lead != 0 && int32(record.tick-uint32(tick)) > 0:
		// A later tick has overwritten the record, so this input may be a duplicate.
		b.Late++
		return arrivalDiscarded
	case lead < 1:
		b.Late++
		*record, class = arrivalRecord{uint32(tick), lateLead}, arrivalLate
	default:
		*record, class = arrivalRecord{uint32(tick), int16(lead)}, arrivalOnTime
		b.depth++
		updateMaximum(&b.newestOnTimeTick, tick)
	}
	if class != arrivalDiscarded {
		updateMaximum(&b.acknowledgedTick, tick)
	}
	if !b.minLead.ok || lead < b.minLead.value {
		b.minLead = optional[int]{lead, true}
	}
	return class
}

func updateMaximum(maximum *optional[Tick], tick Tick) {
	if !maximum.ok || tick > maximum.value {
		*maximum = optional[Tick]{tick, true}
	}
}

// isBuffered reports whether tick has not been simulated and its input has arrived.
func (b *InputBuffer[I]) isBuffered(tick Tick) bool {
	return tick > b.lastSimulatedTick && tick-b.lastSimulatedTick <= Tick(b.capacity) && b.arrivalAt(tick).matchesTick(tick)
}

// skipThrough marks every tick up to and including lastTick as simulated, and discards their inputs.
func (b *InputBuffer[I]) skipThrough(lastTick Tick) {
	for tick := b.lastSimulatedTick + 1; tick <= lastTick && b.depth > 0; tick++ {
		if b.arrivalAt(tick).matchesTick(tick) {
			b.depth--
		}
	}
	b.lastSimulatedTick = max(b.lastSimulatedTick, lastTick)
}

// Take marks tick as simulated and returns its input. It discards the inputs of earlier ticks. If the input
// for tick has not arrived, isOnTime is false, and input is the last one with its one-shot fields cleared.
func (b *InputBuffer[I]) Take(tick Tick) (input I, isOnTime bool) {
	if isOnTime = b.isBuffered(tick); isOnTime {
		if b.lastUsedTick != (optional[Tick]{tick - 1, true}) {
			b.usedRunStartTick = tick
		}
		b.lastInput, b.hasLastInput, b.lastUsedTick = *b.inputAt(tick), true, optional[Tick]{tick, true}
		b.Used++
		b.Waited += int(b.arrivalAt(tick).lead)
	} else if b.hasLastInput {
		b.codec.format.ClearOneShots(unsafe.Pointer(&b.lastInput))
		b.Starved++
		b.isStarved = true
	}
	b.skipThrough(tick)
	return b.lastInput, isOnTime
}

// Clear discards all buffered inputs and the input being repeated. It keeps the counters.
func (b *InputBuffer[I]) Clear() {
	clear(b.arrivals)
	*b = InputBuffer[I]{
		BufferCounters: b.BufferCounters, codec: b.codec, capacity: b.capacity, lastSimulatedTick: b.lastSimulatedTick,
		arrivals: b.arrivals, inputs: b.inputs, heapScratch: b.heapScratch,
	}
}

// Depth returns the number of buffered inputs.
func (b *InputBuffer[I]) Depth() int { return b.depth }

// Newest returns the newest tick whose input arrived on time, or false if there is none.
func (b *InputBuffer[I]) Newest() (Tick, bool) {
	return b.newestOnTimeTick.value, b.newestOnTimeTick.ok
}

// Acknowledged returns the newest tick whose input arrived, on time or late, or false if there is none.
func (b *InputBuffer[I]) Acknowledged() (Tick, bool) {
	return b.acknowledgedTick.value, b.acknowledgedTick.ok
}

// InputLeadMin returns the minimum lead, in ticks, of the inputs that first arrived since the last call to
// TakeInputLead, or false if none did. An input's lead is its tick minus the last simulated tick when
// it arrived. It is on time if that is at least 1.
func (b *InputBuffer[I]) InputLeadMin() (int, bool) { return b.minLead.value, b.minLead.ok }

// TakeInputLead returns the result of InputLeadMin, and starts a new reporting period for InputLeadMin and Health.
func (b *InputBuffer[I]) TakeInputLead() (lead int, arrived bool) {
	lead, arrived = b.InputLeadMin()
	b.minLead, b.isStarved = optional[int]{}, false
	return lead, arrived
}

// Health returns the timing of the inputs since the last call to TakeInputLead.
func (b *InputBuffer[I]) Health() Health {
	return Health{Arrived: b.minLead.ok, Lead: b.minLead.value, Starved: b.isStarved}
}
