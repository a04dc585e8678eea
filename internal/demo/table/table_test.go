package table_test

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/internal/benchscene"
	"github.com/slipstream/slipstream/internal/demo/table"
	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/internal/testkit"
	"github.com/slipstream/slipstream/simd"
)

func measureSmallTable(machine table.Machine) table.Table {
	runs := []benchscene.Run{{Scene: "hills", CarCount: 3, TickCount: 5}, {Scene: "rollback", CarCount: 3, TickCount: 12}}
	return must.Get(table.Measure(machine, runs, simd.Supported(), func(float64) {}))
}

func TestFormat1TableRoundTrips(t *testing.T) {
	content := must.Get(os.ReadFile("testdata/format1.json"))
	stored := must.Get(table.Read(bytes.NewReader(content)))
	require.JSONEq(t, string(content), string(must.Get(json.Marshal(stored))))
	require.Regexp(t, `rollback +32 +51\.5 +64\.4 +264\.1 +fb8f1aaf3976023a`, table.FormatText(stored))
}

func TestCheckHashesDetectsMismatch(t *testing.T) {
	first, second := measureSmallTable(table.Machine{CPU: "first"}), measureSmallTable(table.Machine{CPU: "second\x1b[2J"})
	require.NoError(t, table.CheckHashes(first, second))
	require.NotContains(t, table.FormatText(first, second), "\x1b")

	second.Results[len(second.Results)-1].StateHash = "0"
	require.ErrorContains(t, table.CheckHashes(first, second), `"rollback" with 3 cars differ`)
	require.Equal(t, 1, strings.Count(table.FormatText(first, second), "DIFFERS"))
	second.SimulationVersion++
	require.ErrorContains(t, table.CheckHashes(first, second), "simulation versions")
}

func TestEmulatedTableHasHashesButNoTimes(t *testing.T) {
	native, emulated := measureSmallTable(table.Machine{}), measureSmallTable(table.Machine{Emulated: true})
	for i, result := range emulated.Results {
		require.Equal(t, native.Results[i].StateHash, result.StateHash)
		require.Zero(t, result.NanosPerCarTick+result.DisplayTime())
	}
	content := must.Get(json.Marshal(emulated))
	require.Contains(t, string(content), `"ns_per_car_tick":null,"ns_per_replay":null`)
	require.Equal(t, emulated, must.Get(table.Read(bytes.NewReader(content))))
}

func TestReadRejectsInvalidFiles(t *testing.T) {
	for content, expected := range map[string]string{"": "not a table", "[]": "not a table", `{"scene": "hills"}`: "no --scene", `{"format": 2}`: "format 2"} {
		_, err := table.Read(strings.NewReader(content))
		require.ErrorContains(t, err, expected)
	}
}

func FuzzRead(f *testing.F) {
	testkit.FuzzReader(f, table.Read, func(t *testing.T, parsed table.Table) {
		require.NotContains(t, table.FormatText(parsed, parsed), "\x1b")
		if err := table.CheckHashes(parsed); err != nil {
			require.NotContains(t, err.Error(), "\x1b")
		}
	}, string(must.Get(json.Marshal(measureSmallTable(table.Machine{CPU: "any"})))))
}
