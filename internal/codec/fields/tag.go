package fields

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"
)

const (
	tagKey = "slipstream"

	minQuantizationBits = 2
	maxQuantizationBits = 24
)

// Tag is a parsed `slipstream:"..."` struct tag. Local, History and Tolerance apply to state fields, and
// the other options to input fields.
type Tag struct {
	Local     bool    // The field is neither replicated nor hashed.
	History   bool    // The server keeps the field's past values for lag compensation.
	Tolerance float64 // A prediction error of at most this magnitude is not a correction.

	OneShot  bool // The field is never repeated or extrapolated.
	HasRange bool // The field is clamped to [Min, Max] and quantized.
	Min, Max float64
	Bits     int // It is the quantization resolution of a float, or 0 for the default.
}

// parseTag parses a comma-separated list of options, each of the form name or name=value.
func parseTag(text string) (Tag, error) {
	var tag Tag
	var bits float64
	var hasMin, hasMax bool
	for option := range strings.SplitSeq(text, ",") {
		name, valueText, _ := strings.Cut(strings.TrimSpace(option), "=")
		var destination *float64
		switch name {
		case "local":
			tag.Local = true
		case "history":
			tag.History = true
		case "oneshot":
			tag.OneShot = true
		case "tolerance":
			destination = &tag.Tolerance
		case "min":
			destination, hasMin = &tag.Min, true
		case "max":
			destination, hasMax = &tag.Max, true
		case "bits":
			destination = &bits
		default:
			return tag, fmt.Errorf("unknown tag option %q; the options are local, history, tolerance, oneshot, min, max and bits", name)
		}
		if destination != nil {
			value, err := strconv.ParseFloat(valueText, 64)
			if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
				return tag, fmt.Errorf("tag option %s is %q; it must be a finite number", name, valueText)
			}
			*destination = value
		}
	}
	tag.HasRange, tag.Bits = hasMin, int(bits)
	switch {
	case hasMin != hasMax:
		return tag, fmt.Errorf("tag %q must have both min and max, or neither", text)
	case tag.HasRange && tag.Min >= tag.Max:
		return tag, fmt.Errorf("tag option min is %v; it must be less than max, which is %v", tag.Min, tag.Max)
	case bits != 0 && !tag.HasRange:
		return tag, fmt.Errorf("tag %q has bits, which requires min and max", text)
	case bits != 0 && (bits < minQuantizationBits || bits > maxQuantizationBits):
		return tag, fmt.Errorf("tag option bits is %v; it must be from %d to %d", bits, minQuantizationBits, maxQuantizationBits)
	}
	return tag, nil
}

// inheritOptions returns t with each option of parent, the enclosing field's tag, that t does not set.
// Min, Max and Bits are inherited together, and not if isBool is true.
func (t Tag) inheritOptions(parent Tag, isBool bool) Tag {
	t.Local, t.History, t.OneShot = t.Local || parent.Local, t.History || parent.History, t.OneShot || parent.OneShot
	t.Tolerance = cmp.Or(t.Tolerance, parent.Tolerance)
	if !t.HasRange && !isBool {
		t.HasRange, t.Min, t.Max, t.Bits = parent.HasRange, parent.Min, parent.Max, parent.Bits
	}
	return t
}
