package predict

import (
	"fmt"
	"reflect"
	"unsafe"

	"github.com/slipstream/slipstream/predict/internal/callback"
	"github.com/slipstream/slipstream/predict/internal/event"
	"github.com/slipstream/slipstream/predict/internal/wire"
)

// MaxEventBytes is the size limit of an event or an effect.
const MaxEventBytes = wire.MaxEventBytes

// newValueType describes the value of an event or an effect that is being registered.
func newValueType[V any](rules *Rules, name string) (*event.Type, error) {
	switch {
	case rules == nil:
		return nil, fmt.Errorf("rules %w", errNilArgument)
	case rules.isSealed.Load():
		return nil, errSealed
	}
	return event.NewType(name, reflect.TypeFor[V]())
}

// EventType is a type of value that the server can attach to one entity's tick, such as a hit or a stun.
// Simulate finds it on the server and in every resimulation of that tick.
type EventType[E any] struct {
	rules     *Rules
	valueType *event.Type
}

// RegisterEvent adds a type of event to the rules. E is plain data.
func RegisterEvent[E any](rules *Rules, name string) (*EventType[E], error) {
	valueType, err := newValueType[E](rules, name)
	if err != nil {
		return nil, fmt.Errorf("event %q: %w", name, err)
	}
	if other := rules.set.Events[valueType.Hash]; other != nil {
		return nil, fmt.Errorf("event %q: its name has the same hash as that of event %q", name, other.Name)
	}
	rules.set.Events[valueType.Hash] = valueType
	return &EventType[E]{rules, valueType}, nil
}

// PostServerEvent attaches an event to the next tick that the entity simulates. It applies exactly once.
func (t *EventType[E]) PostServerEvent(peer Peer, id EntityID, event E) error {
	server, isServer := peer.(*Server)
	switch {
	case peerOf(peer) == nil:
		return newNilError("EventType.PostServerEvent", "peer")
	case !isServer:
		return ErrNotAuthority
	case server.rules != t.rules:
		return fmt.Errorf("event %q: %w", t.valueType.Name, errOtherRules)
	}
	e, err := server.sim.Entities.Find(id)
	if err != nil {
		return err
	}
	if server.events.Count(id) >= e.Kind().Settings.MaxServerEventsPerTick {
		server.stats.ServerEventsDropped++
		server.entityCounters.At(e).eventsDropped++
		return ErrTooManyEvents
	}
	server.events.Add(id, t.valueType.Hash, t.valueType.Encode(&server.valueWriter, unsafe.Pointer(&event)))
	server.stats.ServerEventsPosted++
	server.entityCounters.At(e).eventsPosted++
	return nil
}

// TryGetServerEvent returns, inside Simulate, one of the entity's events of this type in this tick. index
// counts them from 0, in the order of posting.
func (t *EventType[E]) TryGetServerEvent(step *Step, index int) (event E, found bool) {
	if !step.isIn(callback.Simulate) || step.peer.sim.Events.Len() == 0 {
		return event, false
	}
	events := &step.peer.sim.Events
	for _, e := range events.Of(step.ID()) {
		if e.TypeHash == t.valueType.Hash {
			if index--; index == -1 {
				t.valueType.Decode(unsafe.Pointer(&event), events.Value(e))
				return event, true
			}
		}
	}
	return event, false
}
