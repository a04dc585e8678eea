package inputs

import (
	"github.com/slipstream/slipstream/driver"
	"github.com/slipstream/slipstream/predict/internal/entity"
)

// ClientTable is a client's input queues and input prediction for one kind.
type ClientTable interface {
	// OnSpawn discards the queue of the slot's previous entity.
	OnSpawn(slot int)
	// OpenQueue starts to take the player's inputs for the slot, and keeps up to capacity of them.
	OpenQueue(slot, capacity int) (Queue, error)
	// CloseQueue stops that.
	CloseQueue(slot int)
	// PredictInputs sets each entity's input for a tick that is ticksAhead past the confirmed one. For the
	// confirmed tick itself, it sets only those that the server did not send.
	PredictInputs(tick driver.Tick, ticksAhead int, confirmed []Confirmation)
}

// Confirmation is what a client knows of one entity's input as of the confirmed tick.
type Confirmation struct {
	// Age is the number of ticks since the server had a real input.
	Age uint16
	// IsReplicated is set if the server's frames cover the entity.
	IsReplicated bool
}

// Queue is a driver.InputQueue of any input type.
type Queue interface {
	// CommitInput gives the current input to a tick.
	CommitInput(driver.Tick)
	Payload(from driver.Tick) []byte
	Confirm(through driver.Tick)
	Clear()
}

// DrivenEntity is an entity that the client drives.
type DrivenEntity struct {
	ID         entity.ID
	InputToken uint32
	Queue      Queue
	// HandoverDeadline is the tick at which to discard the entity, if it has migrated to another server.
	HandoverDeadline driver.Tick
}

type queue[I any] struct{ *driver.InputQueue[I] }

func (q queue[I]) CommitInput(tick driver.Tick) { q.Commit(tick) }

type clientTable[I any] struct {
	policy Policy[I]
	queues []*driver.InputQueue[I] // by slot; nil unless the client drives the entity
}

// NewClientTable returns a table with no queues.
func NewClientTable[I any](policy Policy[I]) ClientTable { return &clientTable[I]{policy: policy} }

func (t *clientTable[I]) OnSpawn(slot int) {
	t.queues = entity.Extend(t.queues, slot+1)
	t.CloseQueue(slot)
}

func (t *clientTable[I]) OpenQueue(slot, capacity int) (Queue, error) {
	opened, err := driver.NewInputQueue(capacity, t.policy.Neutral)
	t.queues[slot] = opened
	return queue[I]{opened}, err
}

func (t *clientTable[I]) CloseQueue(slot int) { t.queues[slot] = nil }

// SetInput sets the player's input for a slot, and reports whether the client drives it. table must be
// of input type I.
func SetInput[I any](table ClientTable, slot int, input I) (isDriver bool) {
	own := table.(*clientTable[I]).queues[slot] //nolint:forcetypeassert // The caller's Kind has the type.
	if own != nil {
		own.Set(input)
	}
	return own != nil
}

func (t *clientTable[I]) PredictInputs(tick driver.Tick, ticksAhead int, confirmed []Confirmation) {
	table := t.policy.Table
	inputs, applied, sources := t.policy.Parts.Next.In(table.Data), t.policy.Parts.Applied.In(table.Data), table.Sources()
	for slot := range table.Data.Slots() {
		if ticksAhead == 0 && confirmed[slot].IsReplicated {
			continue
		}
		if own := t.queues[slot]; own != nil {
			if input, isQueued := own.At(tick); isQueued {
				inputs[slot], sources[slot].Source = input, driver.Real
				continue
			}
		}
		inputs[slot], sources[slot].Source = applied[slot], driver.Repeated
		t.policy.extrapolate(slot, &inputs[slot], int(confirmed[slot].Age)+ticksAhead, table.Kind.Settings.GuessHoldTicks)
	}
}
