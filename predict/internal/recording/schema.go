package recording

import (
	"fmt"
	"slices"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/internal/codec/fields"
	"github.com/slipstream/slipstream/internal/codec/input"
	"github.com/slipstream/slipstream/physics/body"
	"github.com/slipstream/slipstream/predict/recorded"
)

// classNames maps a fields.Class to its name in a schema.
var classNames = [...]recorded.Class{
	fields.Bool: recorded.Bool, fields.Signed: recorded.Signed, fields.Unsigned: recorded.Unsigned, fields.Float: recorded.Float,
}

// DescribeKind returns the field lists of a kind. state has, in order, the position, the rest of the
// engine's fields, the passengers, the last input and, from index firstGameField, the game's fields.
func DescribeKind(inputFormat *input.Format, state []fields.Field, firstGameField, passengerCount int) recorded.Kind {
	inputFields := inputFormat.Fields()
	firstInputField := firstGameField - len(inputFields)
	kind := recorded.Kind{
		Input:     DescribeFields(inputFields),
		Engine:    DescribeFields(state[:firstInputField]),
		LastInput: DescribeFields(state[firstInputField:firstGameField]),
		Game:      DescribeFields(state[firstGameField:]),
	}
	for i, field := range inputFields {
		described := &kind.Input[i]
		described.Steps, described.Min, described.Max, described.OneShot = inputFormat.MaxQuantized(i), field.Tag.Min, field.Tag.Max, field.Tag.OneShot
	}
	for axis := range 3 {
		kind.Engine[axis].Scale = 1.0 / body.UnitsPerMetre
	}
	namePassengers(kind.Engine, passengerCount)
	return kind
}

// DescribeFields returns the name and the type of each field.
func DescribeFields(list []fields.Field) []recorded.Field {
	described := make([]recorded.Field, len(list))
	for i, field := range list {
		described[i] = recorded.Field{Name: field.Name, Class: classNames[field.Class], Bits: field.BitWidth}
	}
	return described
}

// ResolveSchema returns the schema of the file. For format 1, which stores only field names, it
// infers the types of a game's own fields and events from current, which may be empty.
func (h *Header) ResolveSchema(current recorded.Schema) recorded.Schema {
	if h.Format == 1 {
		return migrateFormat1(h.Format1Kinds, current)
	}
	return mapFields(h.Schema, slices.Clone)
}

// WithUniqueNames returns a copy of schema in which no list of fields repeats a name.
func WithUniqueNames(schema recorded.Schema) recorded.Schema {
	return mapFields(schema, func(list []recorded.Field) []recorded.Field {
		list = slices.Clone(list)
		counts := make(map[string]int, len(list))
		for i, field := range list {
			if counts[field.Name]++; counts[field.Name] > 1 {
				list[i].Name = fmt.Sprintf("%s#%d", field.Name, counts[field.Name])
			}
		}
		return list
	})
}

// namePassengers names the last count fields of engine, which are the passenger seats. They are
// scalars in the store, so they have no names there.
func namePassengers(engine []recorded.Field, count int) {
	for i := range count {
		engine[len(engine)-count+i].Name = fmt.Sprintf("Passengers[%d]", i)
	}
}

// mapFields returns a copy of schema with transform applied to each list of fields.
func mapFields(schema recorded.Schema, transform func([]recorded.Field) []recorded.Field) recorded.Schema {
	schema.Kinds, schema.Events = slices.Clone(schema.Kinds), slices.Clone(schema.Events)
	for i := range schema.Kinds {
		k := &schema.Kinds[i]
		k.Input, k.Engine, k.LastInput, k.Game = transform(k.Input), transform(k.Engine), transform(k.LastInput), transform(k.Game)
	}
	for i := range schema.Events {
		schema.Events[i].Fields = transform(schema.Events[i].Fields)
	}
	return schema
}

func validateSchema(schema *recorded.Schema) (err error) {
	mapFields(*schema, func(list []recorded.Field) []recorded.Field {
		if i := slices.IndexFunc(list, isInvalidField); i >= 0 {
			err = fmt.Errorf("field %.100q has an invalid type or range", list[i].Name)
		}
		return nil
	})
	return err
}

func isInvalidField(field recorded.Field) bool {
	switch field.Class {
	case recorded.Bool, recorded.Signed, recorded.Unsigned:
		return field.Bits < 1 || field.Bits > 64 || !exact.Finite(field.Max-field.Min)
	case recorded.Float:
		return field.Bits != 32 && field.Bits != 64 || !exact.Finite(field.Max-field.Min)
	default:
		return true
	}
}
