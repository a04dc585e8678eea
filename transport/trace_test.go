package transport_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/transport"
)

func readTrace(file string) (*transport.Trace, error) {
	return transport.ReadTrace(strings.NewReader(file))
}

func TestTraceHoldsEachRowAndLoops(t *testing.T) {
	trace := must.Get(readTrace("time_ms,rtt_ms\n0,40\n2,\n3,10.0\n"))
	sequenceNumbers, delays := sendNumberedPackets(transport.Conditions{Trace: trace, Loss: 1}, 1, 8)
	require.Equal(t, []uint32{3, 7, 0, 1, 4, 5}, sequenceNumbers)
	require.Equal(t, []time.Duration{5 * ms, 5 * ms, 20 * ms, 20 * ms, 20 * ms, 20 * ms}, delays)
	require.Equal(t, 10*ms, trace.MedianRoundTrip())
}

func TestReadTraceGivesSameTraceForEveryFileVariant(t *testing.T) {
	expected := must.Get(readTrace("time_ms,rtt_ms\n0,\n200,41\n1300,120\n"))
	for _, file := range []string{
		"0,\n200,41\n1300,120\n",
		"\ufeffMy drive\r\n\r\nRTT (ms);Time (ms)\r\n;1000\r\n41;1200\r\n120,0;2300\r\n;\r\n",
		"time (ms) rtt (ms)\n0\n200 41\n1300 120\n",
		"seq,Unix time [s],round_trip_time_us,note\n1,1712345678.1,,timeout\n2,1712345678.3,41000,\n3,1712345679.4,120000,\"a, b\"\n",
		"time_s,rtt_s,rtt_var_s\n0,,1\n0.2,0.041,1\n1.3,0.12,1\n",
		"timestamp,rtt_ms\n2025-12-31 23:59:59,\n2025-12-31 23:59:59.2,41\n2026-01-01 00:00:00.3,120\n",
		"timestamp,rtt_ms\n2025-10-26T02:59:59+02:00,\n2025-10-26T00:59:59.200Z,41\n2025-10-26T02:00:00.3+0100,120\n",
		"time,rtt\n0,\n200,41\n1300,120\n",
		"timestamp,RTT\n1712345678100,\n1712345678300,41\n1712345679400,120\n",
		"timems,srttus\n0,\n200,41000\n1300,120000\n",
		"timestamp,rtt\n2026/03/01 09:44:20 UTC,\n2026-03-01 10:44:20.2 +0100,41\n20260301t094421.3z,120\n",
		"date,time,ping_ms\n1/2/26,10:00:00,\n1/2/26,10:00:00.2,41\n1/2/26,10:00:01.3,120\n",
	} {
		trace, err := readTrace(file)
		require.NoError(t, err, file)
		require.Equal(t, expected, trace, file)
	}
}

func TestReadTraceErrorNamesCause(t *testing.T) {
	for file, expected := range map[string]string{
		"time_ms,rtt_ms\n0,40\n5,fast\n":              `line 3: rtt_ms is "fast"`,
		"time_ms,rtt_ms\nn/a,40\n5,9\n":               `line 2: time_ms is "n/a"`,
		"0,40\n#DIV/0!,40\n":                          `line 2: time_ms is "#DIV/0!"`,
		"0,40\n9,40\n5,40\n":                          "line 3: time_ms is 5 after 9",
		"0,40\n9,-1\n":                                "line 2: rtt_ms is -1",
		"time_ms,rtt_ms\n":                            "no rows",
		"time,rtt_ms\n0,40\n1,40\n":                   "name it time_ms, time_s",
		"time_ms,rtt\n0,0.04\n":                       "name it rtt_ms, rtt_s",
		"seq,rtt_ms\n1,40\n":                          "no column for the time",
		"time_ms,signal\n1,40\n":                      "no column for the round trip",
		"time,rtt_ms\n01/02/2026 10:00,40\n":          "write timestamps as",
		"time,rtt_ms\n2026-02-01 10:00:00,4\nnow,4\n": `line 3: time is "now"`,
		"1712345678.1,40\n1712345679.1,40\n":          "could be seconds",
		"0,0.04\n1,0.05\n":                            "could be seconds",
		"0,40,1\n":                                    "3 columns and no header",
	} {
		_, err := readTrace(file)
		require.ErrorContains(t, err, expected, file)
	}
}

func TestReadTraceAssumesMillisecondsOnlyIfEvident(t *testing.T) {
	for _, test := range []struct {
		header                         string
		firstTime, interval, roundTrip float64
		rowCount                       int
		isAccepted                     bool
	}{
		{"time,rtt", 0, 1000, 30, 3, true},
		{"time,rtt", 0, 20, 30, 600, true},
		{"time,rtt", 1.7e12, 1, 1, 3, true},
		{"time,rtt", 0, 0, 30, 1, true},
		{"", 0, 5, 30, 3, true},
		{"time,rtt", 0, 30, 30, 100, false},
		{"time,rtt", 0, 1, 30, 20_000, false},
		{"time,rtt", 1.7e9, 300, 30, 3, false},
		{"time,rtt", 1.7e15, 1000, 30, 3, false},
		{"time,rtt", 0, 1000, 1.2, 3, false},
		{"time,rtt", 0, 1000, 30_000, 3, false},
		{"time_ticks,rtt", 0, 1000, 30, 3, false},
		{"", 0, 1, 30, 3, false},
		{"", 0, 1e6, 30, 3, false},
	} {
		var rows strings.Builder
		for i := range test.rowCount {
			fmt.Fprintf(&rows, "\n%.0f,%g", test.firstTime+float64(i)*test.interval, test.roundTrip)
		}
		trace, err := readTrace(test.header + rows.String())
		if test.isAccepted {
			require.NoError(t, err, "%+v", test)
			require.Equal(t, must.Get(readTrace("time_ms,rtt_ms"+rows.String())), trace, "%+v", test)
		} else {
			require.ErrorContains(t, err, "could be seconds or another unit", "%+v", test)
		}
	}
}
