package recorded_test

import (
	"encoding/json"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/predict/recorded"
)

func TestValuesAsNumbersAndJSON(t *testing.T) {
	values := recorded.Values{
		{Field: &recorded.Field{Name: "Position.X", Class: recorded.Signed, Bits: 32, Scale: 0.25}, Bits: 0xfffffffd},
		{Field: &recorded.Field{Name: "Carrier", Class: recorded.Unsigned, Bits: 64}, Bits: math.MaxUint64},
		{Field: &recorded.Field{Name: "Fuel", Class: recorded.Float, Bits: 32}, Bits: uint64(math.Float32bits(0.1))},
		{Field: &recorded.Field{Name: "BestLap", Class: recorded.Float, Bits: 64}, Bits: math.Float64bits(math.Inf(1))},
		{Field: &recorded.Field{Name: `"`, Class: recorded.Raw}, Bits: 9},
	}
	text, err := json.Marshal(values)
	require.NoError(t, err)
	require.Equal(t, `{"Position.X":-0.75,"Carrier":18446744073709551615,"Fuel":0.1,"BestLap":"+Inf","\"":{"raw":9}}`, string(text))

	metres, err := values.Number("Position.X")
	require.NoError(t, err)
	require.InDelta(t, -0.75, metres, 0)
	_, err = values.Number(`"`)
	require.ErrorContains(t, err, "is unknown")
	_, err = values.Number("Speed")
	require.ErrorContains(t, err, `no field named "Speed"`)
}
