package input_test

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/slipstream/slipstream/internal/codec/bitio"
	"github.com/slipstream/slipstream/internal/codec/input"
	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/internal/testkit"
)

type controls struct {
	Fire     bool    `slipstream:"oneshot"`
	Steer    float32 `slipstream:"min=-1,max=1,bits=3"`
	Aim      float32
	Throttle float64 `slipstream:"min=0,max=1,bits=16"` // It is too fine for a lookup table.
	Shift    int8    `slipstream:"min=-1,max=1,oneshot"`
	Weapon   uint8
}

// These are the indices of the fields of controls in wire order.
const (
	steerIndex = iota
	throttleIndex
	shiftIndex
	fireIndex
	aimIndex
	weaponIndex
)

var format = must.Get(input.FormatOf(reflect.TypeFor[controls]()))

func quantizeToValues(c controls) []uint64 { return format.AppendQuantized(nil, unsafe.Pointer(&c)) }

// newTaggedStruct returns a struct type whose only field, Value, has type T and the tag tagText.
func newTaggedStruct[T any](tagText string) reflect.Type {
	return reflect.StructOf([]reflect.StructField{{Name: "Value", Type: reflect.TypeFor[T](), Tag: reflect.StructTag(fmt.Sprintf("slipstream:%q", tagText))}})
}

func TestFieldsWithRangeComeFirst(t *testing.T) {
	var descriptions []string
	for i, field := range format.Fields() {
		descriptions = append(descriptions, fmt.Sprint(field.Name, " ", format.MaxQuantized(i)))
	}
	require.Equal(t, []string{"Steer 6", "Throttle 65535", "Shift 2", "Fire 0", "Aim 0", "Weapon 0"}, descriptions)
	require.Equal(t, []uint64{3, 0, 1, 0, 0, 0}, format.QuantizedZero())
}

func TestDefaultResolutionIsTenBits(t *testing.T) {
	require.Equal(t, uint64(1023), must.Get(input.FormatOf(newTaggedStruct[float32]("min=0,max=1"))).MaxQuantized(0))
	require.Equal(t, uint64(1022), must.Get(input.FormatOf(newTaggedStruct[float32]("min=-1,max=1"))).MaxQuantized(0))
}

func TestFormatOfCachesByType(t *testing.T) {
	require.Same(t, format, must.Get(input.FormatOf(reflect.TypeFor[controls]())))
}

func TestFormatOfRejectsInvalidFields(t *testing.T) {
	const unrepresentable = "field Value needs a min and a max that its type can represent"
	for inputType, expected := range map[reflect.Type]string{
		newTaggedStruct[bool]("local"):                "field Value has the tag option local, history or tolerance",
		newTaggedStruct[int8]("oneshot,min=1,max=2"):  "field Value has min=1 and max=2; the range of a oneshot field must include 0",
		newTaggedStruct[float64]("min=0,max=1e39"):    "field Value has min=0 and max=1e+39; a float32 cannot",
		newTaggedStruct[uint8]("min=-1,max=1"):        unrepresentable,
		newTaggedStruct[int8]("min=0,max=128"):        unrepresentable,
		newTaggedStruct[int8]("min=0,max=1.5"):        unrepresentable,
		newTaggedStruct[int32]("min=0,max=16777217"):  unrepresentable,
		reflect.TypeFor[struct{ Keys [65]bool }]():    "field Keys[64] is past an input's limit",
		reflect.TypeFor[struct{ Route [8]float64 }](): "field Route[7] is past an input's limit",
	} {
		_, err := input.FormatOf(inputType)
		require.ErrorContains(t, err, expected)
	}
	_, err := input.FormatOf(reflect.TypeFor[struct{ Keys [64]bool }]())
	require.NoError(t, err)
}

func TestQuantizeRoundsAndClamps(t *testing.T) {
	nan, infinity := float32(math.NaN()), float32(math.Inf(1))
	for _, test := range []struct{ raw, expected controls }{
		{controls{}, controls{}},
		{controls{Steer: 0.16, Throttle: 0.5, Aim: 0.1, Weapon: 255}, controls{Throttle: 32768.0 / 65535, Aim: 0.1, Weapon: 255}},
		{controls{Steer: 0.17}, controls{Steer: 1.0 / 3}},
		{controls{Steer: -2, Throttle: 1e300, Shift: 100}, controls{Steer: -1, Throttle: 1, Shift: 1}},
		{controls{Steer: infinity, Throttle: math.Inf(-1), Aim: infinity}, controls{Steer: 1}},
		{controls{Steer: nan, Throttle: math.NaN(), Aim: nan}, controls{}},
	} {
		format.Quantize(unsafe.Pointer(&test.raw))
		require.Equal(t, test.expected, test.raw)
	}
}

func TestClearOneShotsKeepsOtherFields(t *testing.T) {
	c := controls{Fire: true, Shift: -1, Steer: 1, Weapon: 2}
	format.ClearOneShots(unsafe.Pointer(&c))
	require.Equal(t, controls{Steer: 1, Weapon: 2}, c)
}

func TestMergeOneShotsFillsOnlyUnsetOneShots(t *testing.T) {
	source := controls{Fire: true, Shift: -1, Steer: 1, Weapon: 2}
	for destination, expected := range map[controls]controls{
		{}:         {Fire: true, Shift: -1},
		{Shift: 1}: {Fire: true, Shift: 1},
	} {
		format.MergeOneShots(unsafe.Pointer(&destination), unsafe.Pointer(&source))
		require.Equal(t, expected, destination)
	}
}

func TestDeltaBitLayout(t *testing.T) {
	// Each code reads from right to left: the changed flag, the deltas of Steer, Throttle and Shift,
	// the flag for fields without a range, and then Fire, Aim and Weapon.
	for c, expected := range map[controls]string{
		{}:                      "0",
		{Shift: 1}:              "0" + "110" + "1" + "1" + "1",
		{Fire: true, Weapon: 5}: "00000101" + "1" + "0" + "1" + "1" + "111" + "1",
	} {
		var w bitio.Writer
		format.WriteDelta(&w, format.QuantizedZero(), quantizeToValues(c))
		code, bitCount, _ := w.AsUint64()
		require.Equal(t, expected, fmt.Sprintf("%0*b", bitCount, code), "%+v", c)
	}
}

func TestDeltaRoundTripEqualsQuantize(t *testing.T) {
	testkit.CheckProperty(t, func(t *rapid.T) {
		values, expected := quantizeToValues(rapid.Make[controls]().Draw(t, "baseline")), rapid.Make[controls]().Draw(t, "input")
		var w bitio.Writer
		format.WriteDelta(&w, values, quantizeToValues(expected))
		r := bitio.NewReader(w.Finish())
		format.ReadDelta(&r, values)
		require.True(t, r.IsFullyRead())
		require.True(t, format.IsValid(values))

		var decoded controls
		format.Dequantize(unsafe.Pointer(&decoded), values)
		format.Quantize(unsafe.Pointer(&expected))
		require.Equal(t, expected, decoded)
		require.Equal(t, values, quantizeToValues(decoded), "quantization is idempotent")
	})
}

func TestInvalidQuantizedValuesAreRejected(t *testing.T) {
	replaceValue := func(index int, quantized uint64) []uint64 {
		values := slices.Clone(format.QuantizedZero())
		values[index] = quantized
		return values
	}
	for name, values := range map[string][]uint64{
		"above max": replaceValue(steerIndex, 7),
		"below min": replaceValue(throttleIndex, math.MaxUint64),
		"integer":   replaceValue(shiftIndex, 3),
		"infinite":  replaceValue(aimIndex, uint64(math.Float32bits(float32(math.Inf(1))))),
	} {
		require.False(t, format.IsValid(values), name)
		var w bitio.Writer
		format.WriteDelta(&w, format.QuantizedZero(), values)
		r := bitio.NewReader(w.Finish())
		format.ReadDelta(&r, slices.Clone(format.QuantizedZero()))
		require.True(t, r.Failed(), name)
	}
	require.False(t, format.IsValid(replaceValue(fireIndex, 2)))
	require.False(t, format.IsValid(replaceValue(weaponIndex, 256)))
	require.False(t, format.IsValid(format.QuantizedZero()[1:]))
}
