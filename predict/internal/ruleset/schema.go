package ruleset

import (
	"cmp"
	"slices"

	"github.com/slipstream/slipstream/predict/internal/entity"
	"github.com/slipstream/slipstream/predict/internal/event"
	"github.com/slipstream/slipstream/predict/internal/recording"
	"github.com/slipstream/slipstream/predict/recorded"
)

// BuildSchema lists the fields of every kind, from its table, and of every event.
func BuildSchema(tables []*entity.Table, events map[uint32]*event.Type) (schema recorded.Schema) {
	for _, t := range tables {
		layout := recording.DescribeKind(t.Kind.Input, t.Fields, t.FirstGameField, t.Kind.Settings.Passengers)
		layout.Name, layout.Variants = t.Kind.Name, len(t.Kind.Bodies)
		schema.Kinds = append(schema.Kinds, layout)
	}
	for _, e := range events {
		schema.Events = append(schema.Events, recorded.EventType{Name: e.Name, Type: e.Hash, Fields: recording.DescribeFields(e.Fields)})
	}
	slices.SortFunc(schema.Events, func(a, b recorded.EventType) int { return cmp.Compare(a.Name, b.Name) })
	return schema
}
