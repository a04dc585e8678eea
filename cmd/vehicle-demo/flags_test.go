package main

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/internal/demo/live"
	"github.com/slipstream/slipstream/internal/must"
)

func TestUnitAndUpAxisFlagsGiveSameRace(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFiles(t, map[string]string{
		"metres.csv": "x,y,width\n0,0,10\n100,0,10\n100,100,10\n0,100,10\n",
		"y-up.csv":   "x,y,z,width\n0,0,0,1000\n10000,0,0,1000\n10000,0,-10000,1000\n0,0,-10000,1000\n",
		"metres.obj": "v -50 0 50\nv 150 0 50\nv 150 0 -150\nv -50 0 -150\nusemtl ice\nf 1 2 3 4\n",
		"z-up.obj":   "v -5000 -5000 0\nv 15000 -5000 0\nv 15000 15000 0\nv -5000 15000 0\nusemtl ice\nf 1 2 3 4\n",
	})
	getHash := func(command string) string { return string(captureJSON(t, command)["state_hash"]) }
	const race, onMesh = shortRace + "--players 0 ", shortRace + "--players 0 --track metres.csv --mesh "
	roadHash, meshHash := getHash(race+"--track metres.csv"), getHash(onMesh+"metres.obj --record mesh.rec")
	require.NotEqual(t, roadHash, meshHash)
	require.Equal(t, roadHash, getHash(race+"--track y-up.csv --track-unit cm --track-up y"))
	require.Equal(t, meshHash, getHash(onMesh+"z-up.obj --mesh-unit cm --mesh-up z"))
	require.Equal(t, meshHash, getHash("replay mesh.rec"))
	require.Contains(t, captureOutput(t, onMesh+"z-up.obj --mesh-unit cm --mesh-up z"), "2 triangles, 200 by 200 m, 0 m high")

	for command, expected := range map[string]string{
		race + "--track y-up.csv --track-unit cm":  "up axis with --track-up y",
		race + "--track y-up.csv --track-unit deg": "--track-unit",
		race + "--track-up y":                      "require --track",
		race + "--mesh-unit cm":                    "require --mesh",
		onMesh + "z-up.obj --mesh-unit km":         "unit of length with --mesh-unit",
	} {
		require.ErrorContains(t, runCommand(t, command), expected, command)
	}
}

func TestRoundTripAboveLimitIsRejected(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFiles(t, map[string]string{"slow.csv": "time_s,rtt_s\n0,3\n1,4\n2,0.1\n", "spike.csv": "time_s,rtt_s\n0,0.1\n1,4\n2,0.1\n"})
	for command, expected := range map[string]string{
		"race --rtt 2001ms":         "--rtt is 2.001s; the limit is 2s",
		"load --rtt 5m":             "--rtt is 5m0s; the limit is 2s",
		"race --rtt 1s --jitter 1s": "--jitter is 1s",
		"race --trace slow.csv":     "--trace slow.csv has a median round trip of 3s; the limit is 2s",
	} {
		require.ErrorContains(t, runCommand(t, command), expected)
	}
	captureOutput(t, shortRace+"--rtt 2s")
	captureOutput(t, shortRace+"--trace spike.csv")
}

func TestFigureWithNoSamplesIsNull(t *testing.T) {
	t.Chdir(t.TempDir())
	for command, nullKeys := range map[string][]string{
		shortRace:                 {"rival_error_p99_m", "server_allocs_per_tick"},
		shortRace + "--loss 1":    {"own_error_p99_m", "input_wait_ticks", "round_trip_p50_ms", "round_trip_p99_ms", "in_view_mean"},
		shortRace + "--players 0": {"inputs_missed_share", "kbps_down", "kbps_up", "packet_max_bytes", "client_frame_p50_us", "client_frame_p99_us"},
		"bench --scene rollback --cars 2 --ticks 12 --emulated": {"ns_per_car_tick", "ns_per_replay"},
	} {
		object := captureJSON(t, command)
		for _, key := range nullKeys {
			require.Equal(t, "null", string(object[key]), "%s of %s", key, command)
		}
	}
	require.Contains(t, string(captureJSON(t, shortRace)["standings"]), `"best_lap_s": null`)
	require.Equal(t, "0", string(captureJSON(t, shortRace+"--loss 1")["fallback_ticks"]), "there was no first input")
	require.Contains(t, captureOutput(t, shortRace+"--loss 1 --report race.html"), "own vehicle no samples")
	page := string(must.Get(os.ReadFile("race.html")))
	require.Contains(t, page, "<dt>Own error, p99</dt><dd>no samples")
	require.Contains(t, page, "No samples.")
	require.NotContains(t, page, "NaN")
}

func TestThresholdFailsWithNoSamples(t *testing.T) {
	limits := thresholds{MaxLateShare: new(0.5), MaxMissedShare: new(0.5)}
	err := limits.check(live.LoadResult{ClientsConnected: 1}, 1)
	require.ErrorIs(t, err, errThreshold)
	require.Regexp(t, "late ticks has no samples; .* missed inputs has no samples", err.Error())
}
