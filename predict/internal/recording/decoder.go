package recording

import (
	"fmt"
	"slices"

	"github.com/slipstream/slipstream/driver"
	"github.com/slipstream/slipstream/internal/codec/bitio"
	"github.com/slipstream/slipstream/internal/codec/fields"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict/internal/wire"
	"github.com/slipstream/slipstream/predict/recorded"
)

var sourceNames = [...]recorded.Source{
	driver.Gathered: recorded.Gathered, driver.Real: recorded.Real, driver.Repeated: recorded.Repeated, driver.NotStepped: recorded.NotStepped,
}

// Decoder converts tick records to named, typed values.
type Decoder struct {
	format     int
	kinds      []recorded.Kind
	eventTypes map[uint32]eventType
	entities   map[physics.ID]liveEntity
	hasTick    bool
	tick       recorded.Tick
	values     recorded.Values // It backs every Values in tick.
}

type eventType struct {
	recorded.EventType
	byteCount int
}

type liveEntity struct {
	recorded.Entity
	kindIndex int
	// teleportCount is the value in the entity's last state. Only format 1 needs it.
	teleportCount uint64
}

// NewDecoder returns a Decoder for a file of that format and resolved schema.
func NewDecoder(format int, schema recorded.Schema) *Decoder {
	d := &Decoder{format: format, kinds: schema.Kinds, eventTypes: map[uint32]eventType{}, entities: map[physics.ID]liveEntity{}}
	for _, event := range schema.Events {
		bitCount := 0
		for _, field := range event.Fields {
			bitCount += field.Bits
		}
		d.eventTypes[event.Type] = eventType{event, (bitCount + 7) / 8}
	}
	return d
}

// DecodeTick decodes the next tick record. The result is valid until the next call.
func (d *Decoder) DecodeTick(record *Record) (*recorded.Tick, error) {
	frame, t := record.Frame, &d.tick
	var skippedTicks int64
	if d.hasTick {
		skippedTicks = int64(frame.Tick - t.Tick - 1)
	}
	d.hasTick, d.values = true, d.values[:0]
	*t = recorded.Tick{
		Tick: frame.Tick, SkippedTicks: skippedTicks, Partial: frame.IsPartial,
		Despawns: t.Despawns[:0], Spawns: t.Spawns[:0], Teleports: t.Teleports[:0], States: t.States[:0], Inputs: t.Inputs[:0], Events: t.Events[:0],
	}
	if err := d.decodeFrame(frame, record.Teleports); err != nil {
		return nil, fmt.Errorf("%w: tick %d: %w", ErrCorrupt, frame.Tick, err)
	}
	return t, nil
}

func (d *Decoder) decodeFrame(frame *wire.Frame, teleports []physics.ID) error {
	for _, removal := range frame.Removals {
		d.despawn(physics.ID(removal.ID))
	}
	for _, state := range frame.States {
		if err := d.decodeState(state, frame.ValuesAt(state.Values)); err != nil {
			return err
		}
	}
	for _, id := range teleports {
		entity, err := d.findEntity(uint64(id))
		if err != nil {
			return err
		}
		d.tick.Teleports = append(d.tick.Teleports, entity.Entity)
	}
	for _, input := range frame.Inputs {
		if err := d.decodeInput(input, frame.ValuesAt(input.Values)); err != nil {
			return err
		}
	}
	for _, event := range frame.Events {
		if err := d.decodeEvent(event, frame.BytesAt(event.Bytes)); err != nil {
			return err
		}
	}
	return nil
}

func (d *Decoder) findEntity(id uint64) (liveEntity, error) {
	entity, exists := d.entities[physics.ID(id)]
	if !exists {
		return entity, fmt.Errorf("entity %d has not spawned", id)
	}
	return entity, nil
}

func (d *Decoder) despawn(id physics.ID) {
	if entity, exists := d.entities[id]; exists {
		d.tick.Despawns = append(d.tick.Despawns, entity.Entity)
		delete(d.entities, id)
	}
}

func (d *Decoder) decodeState(stored wire.State, values []uint64) error {
	if stored.Kind >= len(d.kinds) {
		return fmt.Errorf("entity %d has kind %d, but the header has %d kinds", stored.ID, stored.Kind, len(d.kinds))
	}
	kind := &d.kinds[stored.Kind]
	if expected := len(kind.Engine) + len(kind.LastInput) + len(kind.Game); len(values) != expected {
		return fmt.Errorf("the state of entity %d has %d values, expected %d", stored.ID, len(values), expected)
	}
	state := recorded.State{
		Entity:    recorded.Entity{ID: physics.ID(stored.ID), Kind: kind.Name, Variant: stored.Variant},
		Reason:    recorded.Updated,
		Engine:    d.decodeValues(kind.Engine, values),
		LastInput: d.decodeValues(kind.LastInput, values[len(kind.Engine):]),
		Game:      d.decodeValues(kind.Game, values[len(kind.Engine)+len(kind.LastInput):]),
	}
	entity := liveEntity{Entity: state.Entity, kindIndex: stored.Kind}
	if d.format == 1 {
		counter, _ := state.Engine.Lookup("Teleports")
		entity.teleportCount = counter.Bits
	}
	previous, exists := d.entities[state.ID]
	switch {
	case !exists && len(d.entities) == maxEntities:
		return fmt.Errorf("there are more than %d entities", maxEntities)
	case !exists || previous.kindIndex != entity.kindIndex || previous.Variant != entity.Variant:
		d.despawn(state.ID)
		state.Reason, d.tick.Spawns = recorded.Spawned, append(d.tick.Spawns, state.Entity)
	case previous.teleportCount != entity.teleportCount:
		state.Reason, d.tick.Teleports = recorded.Edited, append(d.tick.Teleports, state.Entity)
	case stored.Reason == wire.Edited:
		state.Reason = recorded.Edited
	}
	d.entities[state.ID], d.tick.States = entity, append(d.tick.States, state)
	return nil
}

func (d *Decoder) decodeInput(stored wire.Input, values []uint64) error {
	entity, err := d.findEntity(stored.ID)
	if err != nil {
		return err
	}
	layout := d.kinds[entity.kindIndex].Input
	if stored.Source == driver.NotStepped {
		layout = nil
	}
	if len(values) != len(layout) {
		return fmt.Errorf("the input of entity %d has %d values, expected %d", stored.ID, len(values), len(layout))
	}
	d.tick.Inputs = append(d.tick.Inputs, recorded.Input{Entity: entity.Entity, Source: sourceNames[stored.Source], Values: d.decodeValues(layout, values)})
	return nil
}

func (d *Decoder) decodeEvent(stored wire.Event, payload []byte) error {
	entity, err := d.findEntity(stored.ID)
	if err != nil {
		return err
	}
	layout := d.eventTypes[stored.Type]
	event := recorded.Event{Entity: entity.Entity, Type: stored.Type, Name: layout.Name, Bytes: payload}
	if layout.byteCount == len(payload) {
		if len(d.values)+len(layout.Fields) > maxValuesPerTick {
			return fmt.Errorf("there are more than %d values", maxValuesPerTick)
		}
		start, reader := len(d.values), bitio.NewReader(payload)
		for i := range layout.Fields {
			d.values = append(d.values, recorded.Value{Field: &layout.Fields[i], Bits: reader.ReadBits(layout.Fields[i].Bits)})
		}
		event.Values = slices.Clip(d.values[start:])
	}
	d.tick.Events = append(d.tick.Events, event)
	return nil
}

// decodeValues decodes the first len(layout) elements of stored.
func (d *Decoder) decodeValues(layout []recorded.Field, stored []uint64) recorded.Values {
	start := len(d.values)
	for i := range layout {
		d.values = append(d.values, decodeValue(&layout[i], stored[i]))
	}
	return slices.Clip(d.values[start:])
}

// decodeValue dequantizes a stored integer. One that does not fit the field's type, as when an
// inferred type is wrong, is returned raw.
func decodeValue(field *recorded.Field, stored uint64) recorded.Value {
	switch {
	case field.Class == recorded.Raw || field.Steps == 0 && stored>>field.Bits == 0:
		return recorded.Value{Field: field, Bits: stored}
	case field.Steps == 0 || stored > field.Steps:
		return recorded.Value{Field: &recorded.Field{Name: field.Name, Class: recorded.Raw}, Bits: stored}
	}
	scalar := fields.Field{Class: fields.Class(slices.Index(classNames[:], field.Class)), BitWidth: field.Bits}
	return recorded.Value{Field: field, Bits: scalar.FromFloat64(field.Min + (field.Max-field.Min)*float64(stored)/float64(field.Steps))}
}
