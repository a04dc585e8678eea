package inputs

import (
	"unsafe"

	"github.com/slipstream/slipstream/driver"
	"github.com/slipstream/slipstream/internal/access"
	"github.com/slipstream/slipstream/predict/internal/entity"
)

// ServerTable is a server's input buffers for one kind.
type ServerTable interface {
	// OnSpawn discards the buffer of the slot's previous entity.
	OnSpawn(slot int)
	// ResetBuffer discards the inputs of the slot's previous driver. lastTick is the last simulated tick.
	ResetBuffer(slot int, lastTick driver.Tick) error
	// Buffer returns the slot's buffer, or nil if the entity has never had a driver.
	Buffer(slot int) Buffer
	// ChooseInputs sets each entity's input for a tick, and returns how many entities are stepped. In a
	// partial tick, those are the ones that step skipped ticks and have an input waiting.
	ChooseInputs(tick driver.Tick, isPartial bool, counts *SourceCounts) (steppedCount int)
	// Export returns the state of the slot's buffer, and Import restores it after ResetBuffer.
	Export(slot int, lastTick driver.Tick) ExportedBuffer
	Import(slot int, exported *ExportedBuffer)
}

// Buffer is a driver.Seat of any input type.
type Buffer interface {
	// Receive buffers a client's payload. lastTick is the last simulated tick.
	Receive(payload []byte, lastTick driver.Tick) error
	// TakeHealth returns how inputs have arrived since the last call.
	TakeHealth() driver.Health
	Status() driver.Status
	Prefetch()
}

// SourceCounts count the ticks of entities that have a driver, by the source of their input.
type SourceCounts [driver.NotStepped]int

// ExportedBuffer is the state of an input buffer during a handover. Inputs are quantized.
type ExportedBuffer struct {
	IsInControl bool
	Age         int      // The input has been repeated for this many ticks.
	Repeated    []uint64 // It includes the presses of late inputs that have not been applied.
	Waiting     []WaitingInput
}

// WaitingInput is the input for a tick that has not been simulated.
type WaitingInput struct {
	Tick   driver.Tick
	Values []uint64
}

type serverTable[I any] struct {
	policy   Policy[I]
	seats    []*driver.Seat[I] // by slot
	repeated I                 // scratch
}

// NewServerTable returns a table with no buffers.
func NewServerTable[I any](policy Policy[I]) ServerTable { return &serverTable[I]{policy: policy} }

func (t *serverTable[I]) OnSpawn(slot int) {
	t.seats = entity.Extend(t.seats, slot+1)
	t.seats[slot] = nil
}

func (t *serverTable[I]) ResetBuffer(slot int, lastTick driver.Tick) error {
	if t.seats[slot] == nil {
		settings := &t.policy.Table.Kind.Settings
		buffer, err := driver.NewInputBuffer[I](settings.InputCapacity, lastTick)
		if err != nil {
			return err
		}
		t.seats[slot] = &driver.Seat[I]{InputBuffer: buffer, TimeoutTicks: settings.DriverInputTimeoutTicks}
	}
	t.seats[slot].Clear()
	access.Internal(t.seats[slot].InputBuffer).SkipThrough(lastTick)
	return nil
}

func (t *serverTable[I]) Buffer(slot int) Buffer {
	if t.seats[slot] == nil {
		return nil
	}
	return seatBuffer[I]{t.seats[slot]}
}

// Offer buffers one input for an entity that has a driver. table must be of input type I.
func Offer[I any](table ServerTable, slot int, tick driver.Tick, input I) {
	table.(*serverTable[I]).seats[slot].Offer(tick, input) //nolint:forcetypeassert // The caller's Kind has the type.
}

func (t *serverTable[I]) ChooseInputs(tick driver.Tick, isPartial bool, counts *SourceCounts) (steppedCount int) {
	table := t.policy.Table
	inputs, sources, headers := t.policy.Parts.Next.In(table.Data), table.Sources(), table.Headers()
	for slot := range table.Data.Slots() {
		seat, input, source := t.seats[slot], &inputs[slot], &sources[slot]
		hasDriver := headers[slot].Driver != driver.Nobody
		if isPartial && (!hasDriver || !table.Kind.Movement.StepsSkippedTicks || !hasWaitingInput(seat, tick)) {
			source.Source = driver.NotStepped
			continue
		}
		steppedCount++
		source.Source = driver.Gathered
		if hasDriver {
			*input, source.Source = seat.Next(tick)
			counts[source.Source]++
		}
		switch {
		case source.Source == driver.Real:
		case source.Source == driver.Repeated:
			age, _ := seat.Age()
			source.IsFirstRepeat = age == 1
			t.replaceRepeat(slot, input, age)
		case t.policy.Gather == nil:
			*input = t.policy.Neutral
		default:
			*input = t.policy.Gather(slot)
			table.Kind.Input.Quantize(unsafe.Pointer(input))
		}
	}
	return steppedCount
}

func hasWaitingInput[I any](seat *driver.Seat[I], tick driver.Tick) bool {
	_, isWaiting := access.Internal(seat.InputBuffer).PeekInput(tick)
	return isWaiting
}

// replaceRepeat applies the kind's Extrapolate to the input that a seat has repeated, and keeps the
// presses of late inputs.
func (t *serverTable[I]) replaceRepeat(slot int, input *I, age int) {
	if t.policy.Extrapolate == nil {
		return
	}
	t.repeated = *input
	if age > 1 {
		*input = t.policy.Parts.Applied.In(t.policy.Table.Data)[slot]
	}
	t.policy.extrapolate(slot, input, age, age)
	t.policy.Table.Kind.Input.MergeOneShots(unsafe.Pointer(input), unsafe.Pointer(&t.repeated))
}

func (t *serverTable[I]) Export(slot int, lastTick driver.Tick) (exported ExportedBuffer) {
	quantize := func(input I) []uint64 { return t.policy.Table.Kind.Input.AppendQuantized(nil, unsafe.Pointer(&input)) }
	seat := t.seats[slot]
	if seat == nil {
		return ExportedBuffer{Repeated: t.policy.Table.Kind.Input.QuantizedZero()}
	}
	exported.Age, exported.IsInControl = seat.Age()
	exported.Repeated = quantize(access.Internal(seat).NextRepeatedInput())
	for tick := lastTick + 1; tick <= lastTick+driver.Tick(seat.Capacity()); tick++ {
		if input, isWaiting := access.Internal(seat.InputBuffer).PeekInput(tick); isWaiting {
			exported.Waiting = append(exported.Waiting, WaitingInput{tick, quantize(input)})
		}
	}
	return exported
}

func (t *serverTable[I]) Import(slot int, exported *ExportedBuffer) {
	dequantize := func(values []uint64) (input I) {
		t.policy.Table.Kind.Input.Dequantize(unsafe.Pointer(&input), values)
		return input
	}
	if exported.IsInControl {
		access.Internal(t.seats[slot]).ResumeWithOneShots(dequantize(exported.Repeated), exported.Age)
	}
	for _, waiting := range exported.Waiting {
		t.seats[slot].Offer(waiting.Tick, dequantize(waiting.Values))
	}
}

// seatBuffer implements Buffer.
type seatBuffer[I any] struct{ seat *driver.Seat[I] }

func (b seatBuffer[I]) Receive(payload []byte, lastTick driver.Tick) error {
	access.Internal(b.seat.InputBuffer).SkipThrough(lastTick)
	return b.seat.Receive(payload)
}

func (b seatBuffer[I]) TakeHealth() driver.Health {
	health := b.seat.Health()
	b.seat.TakeInputLead()
	return health
}

func (b seatBuffer[I]) Status() driver.Status { return b.seat.Status() }

func (b seatBuffer[I]) Prefetch() { access.Internal(b.seat.InputBuffer).Prefetch() }
