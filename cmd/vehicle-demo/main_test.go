package main

import (
	"io"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestJSONHasDocumentedKeys(t *testing.T) {
	const sceneKeys = "simd state_hash ns_per_car_tick allocs_per_tick mean_speed_mps upright_share touching_pairs_per_car"
	for command, expected := range map[string]string{
		"--cars 3 --players 2 --duration 2s": "simd state_hash distance_min_m distance_median_m resets contacts inputs_missed " +
			"inputs_missed_share input_wait_ticks corrections divergences own_error_p99_m rival_error_p99_m skipped_ticks " +
			"skipped_ticks_stepped kbps_down kbps_up packet_max_bytes in_view_mean server_tick_p99_us client_frame_p99_us",
		"bench --scene flat --cars 3 --ticks 5": sceneKeys,
		"bench --scene rollback --ticks 24":     sceneKeys + " ns_per_replay replays replays_identical",
	} {
		object := captureJSON(t, command)
		for key := range strings.FieldsSeq(expected) {
			require.Contains(t, object, key)
		}
	}
}

func TestRaceIsDeterministic(t *testing.T) {
	const command = "race --cars 3 --duration 3s"
	hash := captureJSON(t, command)["state_hash"]
	require.Contains(t, captureOutput(t, command), strings.Trim(string(hash), `"`))
	require.NotEqual(t, hash, captureJSON(t, command+" --seed 2")["state_hash"])

	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("gt.toml", []byte(captureOutput(t, "tuning gt")), 0o600))
	require.Equal(t, hash, captureJSON(t, command+" --vehicle gt.toml")["state_hash"])
}

func TestReplayReadsCompleteAndTruncatedRecordings(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, vehicle := range []string{"van", "craft"} {
		raceResult := captureJSON(t, "--cars 4 --players 2 --duration 4s --stall 500ms --record race.rec --vehicle "+vehicle)
		replayResult := captureJSON(t, "replay race.rec")
		require.Equal(t, raceResult["state_hash"], replayResult["state_hash"])
		require.JSONEq(t, "true", string(replayResult["verified"]))
	}
	recording, err := os.ReadFile("race.rec")
	require.NoError(t, err)
	require.Error(t, runCommand(t, "--cars 0 --record race.rec"))
	require.Contains(t, captureOutput(t, "replay race.rec"), "every tick matches", "an invalid flag must not modify the file")
	require.NoError(t, os.WriteFile("truncated.rec", recording[:len(recording)-2000], 0o600))
	require.Contains(t, captureOutput(t, "replay truncated.rec"), "truncated")
}

func TestBenchCompareChecksHashes(t *testing.T) {
	savedTable, err := os.ReadFile("../../internal/demo/table/testdata/format1.json")
	require.NoError(t, err)
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("a.json", savedTable, 0o600))
	require.NoError(t, os.WriteFile("b.json", []byte(strings.ReplaceAll(string(savedTable), "fb8f1aaf", "00000000")), 0o600))
	require.Contains(t, captureOutput(t, "bench --compare a.json a.json"), "The hashes agree")
	require.ErrorContains(t, runCommand(t, "bench --compare a.json b.json"), "differ")
}

func TestErrorNamesInvalidFlagOrFile(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("bad.csv", []byte("0,0,5,5\n1,x,5,5\n"), 0o600))
	for command, expected := range map[string]string{
		"--carz 3": "--carz", "--cars 0": "not 0", "--cars 4 --players 5": "not 5", "--loss 2": "from 0 to 1", "--rtt 100": "--rtt",
		"serve --listen 0.0.0.0:0": "needs a key", "serve --key bad.csv": "bad.csv: a key must be", "serve --rooms 0": "--rooms", "play --listen 0.0.0.0:0": "loopback", "--report no/such.html": "--report", "load --clients 0": "clients",
		"load --server 0.0.0.0:0": "needs --key", "load --key k": "--server", "--open-world --track bad.csv": "--track",
		"--tick-rate 5": "tick rate is 5", "--cars 900": "fit on this circuit", "--vehicle tank": `"tank"`,
		"--track bad.csv": "bad.csv: line 2", "--trace none.csv": "none.csv", "replay bad.csv": "not a Slipstream recording", "bench --scene moon": `"moon"`, "bench --scene flat --ticks 0": "too few",
	} {
		require.ErrorContains(t, runCommand(t, command), expected)
	}
	t.Setenv("SLIPSTREAM_SIMD", "mmx")
	require.ErrorContains(t, run(t.Context(), nil, io.Discard, io.Discard), "SLIPSTREAM_SIMD")
}
