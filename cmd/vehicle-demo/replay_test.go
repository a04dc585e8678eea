package main

import (
	"bytes"
	"encoding/json"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const format1Recording = "../../internal/demo/race/testdata/format1.rec"

func TestReplayPrintsRecordsAndFramesAsJSONLines(t *testing.T) {
	var stdout bytes.Buffer
	require.NoError(t, run(t.Context(), []string{"replay", "--records", "--fps", "30", format1Recording}, &stdout, io.Discard))
	countByKey := map[string]int{}
	for line := range strings.Lines(stdout.String()) {
		var object map[string]json.RawMessage
		require.NoError(t, json.Unmarshal([]byte(line), &object))
		for key := range object {
			countByKey[key]++
		}
	}
	require.Equal(t, map[string]int{"header": 1, "record": 180, "frame": 90, "summary": 1}, countByKey)
	require.Contains(t, stdout.String(), `"values":{"Steer":0,"Throttle":0,"Brake":1,`)
}

func TestReplayPrintsAttachment(t *testing.T) {
	var stdout bytes.Buffer
	require.NoError(t, run(t.Context(), []string{"replay", "--attachment", "race.json", format1Recording}, &stdout, io.Discard))
	require.True(t, json.Valid(stdout.Bytes()))
	for flags, expected := range map[string]string{
		"--attachment map.png": `["race.json" "tuning.toml"]`, "--fps 0": "--fps is 0", "--records --attachment race.json": "--attachment",
	} {
		require.ErrorContains(t, run(t.Context(), append(strings.Fields("replay "+flags), format1Recording), io.Discard, io.Discard), expected)
	}
}
