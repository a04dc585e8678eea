package fields_test

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/internal/codec/fields"
	"github.com/slipstream/slipstream/internal/must"
)

// flattenTaggedFloat flattens a struct whose only field is a float32 named Value, with the tag tagText.
func flattenTaggedFloat(tagText string) ([]fields.Field, error) {
	member := reflect.StructField{Name: "Value", Type: reflect.TypeFor[float32](), Tag: reflect.StructTag(fmt.Sprintf("slipstream:%q", tagText))}
	return fields.Flatten(reflect.StructOf([]reflect.StructField{member}), 0)
}

func TestTagOptionsAreParsed(t *testing.T) {
	for tagText, expected := range map[string]fields.Tag{
		"local":                  {Local: true},
		"history, tolerance=0.5": {History: true, Tolerance: 0.5},
		"oneshot,max=3,min=0":    {OneShot: true, HasRange: true, Max: 3},
		"min=-1,max=1,bits=2":    {HasRange: true, Min: -1, Max: 1, Bits: 2},
		"min=-1,max=1,bits=24":   {HasRange: true, Min: -1, Max: 1, Bits: 24},
	} {
		require.Equal(t, expected, must.Get(flattenTaggedFloat(tagText))[0].Tag, tagText)
	}
}

func TestInvalidTagErrorNamesFieldAndOption(t *testing.T) {
	for tagText, expected := range map[string]string{
		"one-shot":            `unknown tag option "one-shot"`,
		"tolerance":           `tag option tolerance is ""`,
		"min=NaN,max=1":       `tag option min is "NaN"`,
		"min=0,max=Inf":       `tag option max is "Inf"`,
		"min=0":               `tag "min=0" must have both min and max`,
		"max=1":               `tag "max=1" must have both min and max`,
		"min=1,max=1":         "tag option min is 1; it must be less than max",
		"bits=8":              `tag "bits=8" has bits, which requires min and max`,
		"min=0,max=1,bits=1":  "tag option bits is 1; it must be from 2 to 24",
		"min=0,max=1,bits=25": "tag option bits is 25; it must be from 2 to 24",
	} {
		_, err := flattenTaggedFloat(tagText)
		require.ErrorContains(t, err, "field Value: "+expected)
	}
}

func TestNestedFieldsInheritTagOptions(t *testing.T) {
	type root struct {
		State struct {
			Untagged [1]float32
			Inner    struct {
				Inheriting float32 `slipstream:"history"`
				Overriding float32 `slipstream:"tolerance=2"`
			} `slipstream:"history"`
		} `slipstream:"local,tolerance=1"`
		Input struct {
			Inheriting float32 `slipstream:"oneshot"`
			Overriding float32 `slipstream:"min=0,max=5"`
			Button     bool    `slipstream:"oneshot"`
		} `slipstream:"oneshot,min=-1,max=1,bits=8"`
		Sibling float32
	}
	tagsByName := map[string]fields.Tag{}
	for _, field := range mustFlatten[root](0) {
		tagsByName[field.Name] = field.Tag
	}
	require.Equal(t, map[string]fields.Tag{
		"State.Untagged[0]":      {Local: true, Tolerance: 1},
		"State.Inner.Inheriting": {Local: true, History: true, Tolerance: 1},
		"State.Inner.Overriding": {Local: true, History: true, Tolerance: 2},
		"Input.Inheriting":       {OneShot: true, HasRange: true, Min: -1, Max: 1, Bits: 8},
		"Input.Overriding":       {OneShot: true, HasRange: true, Max: 5},
		"Input.Button":           {OneShot: true},
		"Sibling":                {},
	}, tagsByName)
}
