package predict

import (
	"slices"

	"github.com/slipstream/slipstream/predict/internal/recording"
	"github.com/slipstream/slipstream/predict/recorded"
)

// Schema describes a game's rules for another implementation of the wire protocol. Encode it as
// JSON; docs/protocol.md explains how to use it.
type Schema struct {
	Fingerprint [6]uint32      `json:"fingerprint"`
	Kinds       []KindSchema   `json:"kinds"`
	Events      []EventSchema  `json:"events"`
	Effects     []EffectSchema `json:"effects"`
}

// KindSchema describes one kind. Its index in Schema.Kinds identifies the kind on the wire.
type KindSchema struct {
	Name     string        `json:"name"`
	Exact    bool          `json:"exact"`
	Variants int           `json:"variants"`
	Input    []FieldSchema `json:"input"`
	State    []FieldSchema `json:"state"`
}

// EventSchema describes one type of server event.
type EventSchema struct {
	Name   string        `json:"name"`
	Type   uint32        `json:"type"`
	Fields []FieldSchema `json:"fields"`
}

// EffectSchema describes one type of effect. Its index in Schema.Effects identifies the type on the wire.
type EffectSchema struct {
	Name   string        `json:"name"`
	Fields []FieldSchema `json:"fields"`
}

// FieldSchema describes one scalar. Only a quantized input has Steps, Min and Max.
type FieldSchema struct {
	Name  string  `json:"name"`
	Class string  `json:"class"` // It is "bool", "signed", "unsigned" or "float".
	Bits  int     `json:"bits"`
	Steps uint64  `json:"steps,omitempty"`
	Min   float64 `json:"min,omitempty"`
	Max   float64 `json:"max,omitempty"`
}

// Schema ends registration and describes the rules.
func (r *Rules) Schema() (Schema, error) {
	if err := r.seal("Rules.Schema"); err != nil {
		return Schema{}, err
	}
	schema := Schema{Fingerprint: r.fingerprint}
	for i, kind := range r.set.Schema.Kinds {
		state := slices.Concat(kind.Engine, kind.LastInput, kind.Game)
		schema.Kinds = append(schema.Kinds, KindSchema{kind.Name, r.set.Kinds[i].IsExact, kind.Variants, toFieldSchemas(kind.Input), toFieldSchemas(state)})
	}
	for _, event := range r.set.Schema.Events {
		schema.Events = append(schema.Events, EventSchema{event.Name, event.Type, toFieldSchemas(event.Fields)})
	}
	for _, effect := range r.set.Effects {
		schema.Effects = append(schema.Effects, EffectSchema{effect.Name, toFieldSchemas(recording.DescribeFields(effect.Fields))})
	}
	return schema, nil
}

func toFieldSchemas(fields []recorded.Field) (schemas []FieldSchema) {
	for _, f := range fields {
		schemas = append(schemas, FieldSchema{f.Name, string(f.Class), f.Bits, f.Steps, f.Min, f.Max})
	}
	return schemas
}
