package recorded

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"

	"github.com/slipstream/slipstream/exact"
)

// Value is the recorded value of one field.
type Value struct {
	// Field has the name and the type. It must not be modified.
	Field *Field
	// Bits is the field's bit pattern. If Field.Class is [Raw], it is the integer in the
	// file, which for an input may be a quantized value.
	Bits uint64
}

// Number returns the value in its real unit: metres for a position, 0 or 1 for a bool.
// It returns false for a [Raw] value. For an integer above 2^53, use Bits.
func (v Value) Number() (number float64, isTyped bool) {
	switch v.Field.Class {
	case Bool, Unsigned:
		number = float64(v.Bits)
	case Signed:
		number = float64(v.signExtend())
	case Float:
		if number = math.Float64frombits(v.Bits); v.Field.Bits == 32 {
			number = float64(math.Float32frombits(uint32(v.Bits)))
		}
	default:
		return 0, false
	}
	if v.Field.Scale != 0 {
		number = exact.Mul(number, v.Field.Scale)
	}
	return number, true
}

func (v Value) signExtend() int64 {
	shift := uint(64 - v.Field.Bits)
	return int64(v.Bits<<shift) >> shift
}

// String returns the value as JSON: a number or a bool, {"inferred":VALUE} if its type is
// inferred, or {"raw":BITS} if its type is unknown. NaN and infinities are strings.
func (v Value) String() string {
	number, isTyped := v.Number()
	var text string
	switch class := v.Field.Class; {
	case !isTyped:
		return fmt.Sprintf(`{"raw":%d}`, v.Bits)
	case !exact.Finite(number):
		text = fmt.Sprintf(`"%v"`, number)
	case v.Field.Scale != 0:
		text = strconv.FormatFloat(number, 'g', -1, 64)
	case class == Float:
		text = strconv.FormatFloat(number, 'g', -1, v.Field.Bits)
	case class == Bool:
		text = strconv.FormatBool(v.Bits != 0)
	case class == Signed:
		text = strconv.FormatInt(v.signExtend(), 10)
	default:
		text = strconv.FormatUint(v.Bits, 10)
	}
	if v.Field.Inferred {
		return `{"inferred":` + text + `}`
	}
	return text
}

// MarshalJSON returns the text of [Value.String].
func (v Value) MarshalJSON() ([]byte, error) { return []byte(v.String()), nil }

// Values are the fields of an input, an event or one section of a state.
type Values []Value

// Lookup returns the value of the field with that name, such as "Wheels[2].Spin".
func (values Values) Lookup(name string) (value Value, found bool) {
	for _, value := range values {
		if value.Field.Name == name {
			return value, true
		}
	}
	return Value{}, false
}

// Number returns [Value.Number] of the field with that name. It returns an error if there
// is no such field, or if the field is [Raw].
func (values Values) Number(name string) (float64, error) {
	value, found := values.Lookup(name)
	if !found {
		return 0, fmt.Errorf("recorded: Values.Number: there is no field named %q", name)
	}
	number, isTyped := value.Number()
	if !isTyped {
		return 0, fmt.Errorf("recorded: Values.Number: the type of field %q is unknown; pass the game's rules to Play, or read its Bits", name)
	}
	return number, nil
}

// MarshalJSON returns an object that maps each field name to its value, in field order.
func (values Values) MarshalJSON() ([]byte, error) {
	text := []byte{'{'}
	for i, value := range values {
		name, err := json.Marshal(value.Field.Name)
		if err != nil {
			return nil, err
		}
		if i > 0 {
			text = append(text, ',')
		}
		text = fmt.Appendf(text, "%s:%s", name, value)
	}
	return append(text, '}'), nil
}
