package fields_test

import (
	"math"
	"reflect"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/internal/codec/fields"
	"github.com/slipstream/slipstream/internal/must"
)

type scalars struct {
	Bool    bool
	Int8    int8
	Int16   int16
	Int32   int32
	Int     int
	Uint16  uint16
	Uint    uint
	Float32 float32
	Float64 float64
}

func mustFlatten[T any](laneCount int) []fields.Field {
	return must.Get(fields.Flatten(reflect.TypeFor[T](), laneCount))
}

func TestFlattenListsNestedScalarsInDeclarationOrder(t *testing.T) {
	type vehicle struct {
		Gear   int8
		Wheels [2]struct {
			Spin       float32
			IsGrounded bool
		}
	}
	require.Equal(t, []fields.Field{
		{Name: "Gear", Class: fields.Signed, BitWidth: 8, Offset: 0, Size: 1},
		{Name: "Wheels[0].Spin", Class: fields.Float, BitWidth: 32, Offset: 4, Size: 4},
		{Name: "Wheels[0].IsGrounded", Class: fields.Bool, BitWidth: 1, Offset: 8, Size: 1},
		{Name: "Wheels[1].Spin", Class: fields.Float, BitWidth: 32, Offset: 12, Size: 4},
		{Name: "Wheels[1].IsGrounded", Class: fields.Bool, BitWidth: 1, Offset: 16, Size: 1},
	}, mustFlatten[vehicle](0))
}

func TestFlattenListsEachColumnAsOneField(t *testing.T) {
	type block struct {
		Position [2][4]float32
		Flags    [4]uint32
	}
	require.Equal(t, []fields.Field{
		{Name: "Position[0]", Class: fields.Float, BitWidth: 32, Offset: 0, Size: 4},
		{Name: "Position[1]", Class: fields.Float, BitWidth: 32, Offset: 16, Size: 4},
		{Name: "Flags", Class: fields.Unsigned, BitWidth: 32, Offset: 32, Size: 4},
	}, mustFlatten[block](4))

	_, err := fields.Flatten(reflect.TypeFor[struct{ Mass [4]float64 }](), 4)
	require.ErrorContains(t, err, "field Mass[0] is a float64, not a column of 4 32-bit values")
}

func TestFlattenRejectsUnserializableTypes(t *testing.T) {
	require.Len(t, mustFlatten[[fields.MaxFields]bool](0), fields.MaxFields)
	for expected, rootType := range map[string]reflect.Type{
		"field Name is a string":                       reflect.TypeFor[struct{ Name string }](),
		"field Targets[0] is a *int":                   reflect.TypeFor[struct{ Targets [2]*int }](),
		"field Laps is a []int":                        reflect.TypeFor[struct{ Laps []int }](),
		"field Flags[1024] is past the limit of 1024 ": reflect.TypeFor[struct{ Flags [fields.MaxFields + 1]bool }](),
	} {
		_, err := fields.Flatten(rootType, 0)
		require.ErrorContains(t, err, expected)
	}
}

func TestLoadStoreAndConversionsRoundTrip(t *testing.T) {
	source := scalars{true, -8, -16, -32, -64, 16, 64, 0.5, -0.25}
	expectedValues := []float64{1, -8, -16, -32, -64, 16, 64, 0.5, -0.25}
	expectedWidths := []int{1, 8, 16, 32, 64, 16, 64, 32, 64}
	var destination scalars
	for i, field := range mustFlatten[scalars](0) {
		bits := field.Load(unsafe.Pointer(&source))
		require.Equal(t, expectedWidths[i], field.BitWidth, field.Name)
		require.True(t, field.FitsBitWidth(bits), field.Name)
		require.Equal(t, expectedValues[i], field.ToFloat64(bits), field.Name)
		require.Equal(t, bits, field.FromFloat64(expectedValues[i]), field.Name)
		field.Store(unsafe.Pointer(&destination), bits)
	}
	require.Equal(t, source, destination)
}

func TestLoadStridedMatchesLoad(t *testing.T) {
	records := [...]scalars{{true, -1, -2, -3, -4, 5, 6, 7, 8}, {}, {true, 9, 10, 11, 12, 13, 14, -15, -16}}
	for _, field := range mustFlatten[scalars](0) {
		var values [len(records)]uint64
		field.LoadStrided(values[:], unsafe.Pointer(&records), int(unsafe.Sizeof(records[0])))
		for i := range records {
			require.Equal(t, field.Load(unsafe.Pointer(&records[i])), values[i], field.Name)
		}
	}
}

func TestInvalidBitPatternsAreDetected(t *testing.T) {
	for _, field := range []fields.Field{mustFlatten[float32](0)[0], mustFlatten[float64](0)[0]} {
		require.True(t, field.IsFinite(field.FromFloat64(math.MaxFloat32)))
		require.False(t, field.IsFinite(field.FromFloat64(math.Inf(-1))))
		require.False(t, field.IsFinite(field.FromFloat64(math.NaN())))
	}
	require.True(t, mustFlatten[uint64](0)[0].IsFinite(math.Float64bits(math.NaN())), "every integer is finite")
	require.False(t, mustFlatten[bool](0)[0].FitsBitWidth(2))
	require.False(t, mustFlatten[int8](0)[0].FitsBitWidth(256))
}
