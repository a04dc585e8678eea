package predict_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"testing"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/predict/recorded"
)

func TestRecordedValuesAreReadableByFieldName(t *testing.T) {
	t.Parallel()
	currentFile, _, _ := recordScriptedMatch()
	format, records := decompressRecording(currentFile)
	versionKey := `"simulation_version":`
	records[bytes.Index(records, []byte(versionKey))+len(versionKey)]++
	otherVersionFile := compressRecording(format, records)

	// Each function returns the JSON of a game-defined field, given its value and its stored bits.
	formatTyped := func(value string, _ uint64) string { return value }
	formatInferred := func(value string, _ uint64) string { return `{"inferred":` + value + `}` }
	formatRaw := func(_ string, bits uint64) string { return fmt.Sprintf(`{"raw":%d}`, bits) }
	for name, test := range map[string]struct {
		file            []byte
		rules           *predict.Rules
		formatGameField func(string, uint64) string
		isSimulated     bool
		hasEventTypes   bool
	}{
		"format 1 without rules":     {readFrozenRecording("format1"), nil, formatRaw, false, false},
		"format 1 with other rules":  {readFrozenRecording("format1"), predict.NewRules(physics.DefaultSettings(nil)), formatRaw, false, false},
		"format 1 with rules":        {readFrozenRecording("format1"), newScriptedGame().rules, formatInferred, false, true},
		"format 2 without rules":     {readFrozenRecording("format2"), nil, formatTyped, false, true},
		"current version with rules": {currentFile, newScriptedGame().rules, formatTyped, true, true},
		"other version, other rules": {otherVersionFile, predict.NewRules(physics.DefaultSettings(nil)), formatTyped, false, true},
	} {
		t.Run(name, func(t *testing.T) {
			recording := must.Get(predict.OpenRecording(bytes.NewReader(test.file)))
			require.Equal(t, []string{"binary", "note"}, recording.AttachmentNames())
			require.Equal(t, []byte{0, 255}, recording.Attachment("binary"))
			require.Equal(t, map[int]uint64{1: 0, 2: scriptedSeed}[recording.Format()], recording.Seed())
			var timeline []string
			replay := must.Get(recording.Play(test.rules, predict.Playback{OnRecord: func(tick *recorded.Tick) {
				timeline = appendTimeline(timeline, tick)
				checkScriptedValues(t, tick, test.formatGameField, test.hasEventTypes)
			}}))
			expectedTimeline := []string{
				"1000 spawn {1 car 0}", "1000 spawn {2 car 1}", "1000 spawn {3 craft 0}", "1000 spawn {4 crate 0}", "1000 spawn {5 drone 0}",
				"1000 spawn {6 scoreboard 0}", "1020 event {2 car 1}", "1033 edit {2 car 1}", "1033 edit {6 scoreboard 0}", "1045 spawn {7 drone 0}",
				"1100 partial", "1126 skipped 25", "1160 teleport {2 car 1}", "1160 edit {2 car 1}", "1173 despawn {4 crate 0}",
				"1185 despawn {3 craft 0}", "1185 spawn {8 craft 0}",
			}
			if recording.Format() > 1 {
				expectedTimeline = append(expectedTimeline, "1201 teleport {5 drone 0}", "1201 teleport {7 drone 0}")
			}
			require.ElementsMatch(t, expectedTimeline, timeline)
			require.Equal(t, 209, replay.Ticks)
			require.Equal(t, test.isSimulated, replay.Simulated)
			require.False(t, replay.CutShort || replay.Differs)
		})
	}
}

// appendTimeline appends one line to timeline for each spawn, despawn, teleport, edit, event and skip in tick.
func appendTimeline(timeline []string, tick *recorded.Tick) []string {
	entitiesByLabel := map[string][]recorded.Entity{"spawn": tick.Spawns, "despawn": tick.Despawns, "teleport": tick.Teleports}
	for _, state := range tick.States {
		if state.Reason == recorded.Edited {
			entitiesByLabel["edit"] = append(entitiesByLabel["edit"], state.Entity)
		}
	}
	for _, event := range tick.Events {
		entitiesByLabel["event"] = append(entitiesByLabel["event"], event.Entity)
	}
	for label, entities := range entitiesByLabel {
		for _, entity := range entities {
			timeline = append(timeline, fmt.Sprint(tick.Tick, " ", label, " ", entity))
		}
	}
	if tick.Partial {
		timeline = append(timeline, fmt.Sprint(tick.Tick, " partial"))
	}
	if tick.SkippedTicks > 0 {
		timeline = append(timeline, fmt.Sprint(tick.Tick, " skipped ", tick.SkippedTicks))
	}
	return timeline
}

// checkScriptedValues compares a record with the values that runScript supplied.
func checkScriptedValues(t *testing.T, tick *recorded.Tick, formatGameField func(string, uint64) string, hasEventTypes bool) {
	states, inputs := map[predict.EntityID]*recorded.State{}, map[predict.EntityID]recorded.Input{}
	for i, state := range tick.States {
		states[state.ID] = &tick.States[i]
	}
	for _, input := range tick.Inputs {
		inputs[input.ID] = input
	}
	requireField := func(values recorded.Values, name, expected string) {
		value, found := values.Lookup(name)
		require.True(t, found, name)
		require.Equal(t, expected, value.String(), "tick %d, field %s", tick.Tick, name)
	}
	switch tick.Tick {
	case 1000:
		drivenCar := states[scriptedDrivenCar]
		motion := must.Get(drivenCar.Motion())
		require.InDelta(t, 0.42, motion.Position[1], 1e-4)
		require.Equal(t, mgl64.Vec3{0, 0, 10}, motion.Velocity)
		requireField(states[scriptedCrate].Engine, "Position.X", "-20")
		requireField(drivenCar.Engine, "Factors.Grip", "1")
		requireField(drivenCar.Engine, "Driver", "7")
		requireField(drivenCar.Engine, "Passengers[1]", "0")
		requireField(drivenCar.Game, "Driver", formatGameField("3", 3))
		requireField(drivenCar.Game, "Fuel", formatGameField("40.5", 0x42220000))
	case 1010, 1150:
		require.Equal(t, recorded.Real, inputs[scriptedDrivenCar].Source)
		require.Equal(t, recorded.Gathered, inputs[scriptedParkedCar].Source)
		drivenCar := inputs[scriptedDrivenCar].Values
		requireField(drivenCar, "Drive.Throttle", "1")
		requireField(drivenCar, "Drive.Handbrake", "false")
		requireField(drivenCar, "Aim", formatGameField("-2", 0))
		requireField(inputs[scriptedCraft].Values, "Throttle", "1")
		requireField(inputs[scriptedCraft].Values, "Pitch", "0")
		if tick.Tick == 1010 {
			requireField(drivenCar, "Drive.Steer", "0")
			requireField(drivenCar, "Horn", formatGameField("true", 1))
		} else {
			requireField(drivenCar, "Drive.Steer", "-1")
			requireField(drivenCar, "Horn", formatGameField("false", 0))
		}
	case 1020:
		event := tick.Events[0]
		require.Equal(t, []byte{0xf9, 0xff, 0x01, 0x00, 0x40, 0x80, 0x00}, event.Bytes)
		if !hasEventTypes {
			require.Empty(t, event.Name)
			require.Empty(t, event.Values)
			break
		}
		require.Equal(t, "hit", event.Name)
		expected := fmt.Sprintf(`{"Damage":%s,"Critical":%s,"Force":%s}`,
			formatGameField("-7", 0), formatGameField("true", 0), formatGameField("2.5", 0))
		require.JSONEq(t, expected, string(must.Get(json.Marshal(event.Values))))
	case 1033:
		requireField(states[scriptedParkedCar].Game, "Fuel", formatGameField("12.25", 0x41440000))
		requireField(states[scriptedParkedCar].Game, "Health", formatGameField("-13", 0xfff3))
		requireField(states[scriptedParkedCar].LastInput, "Drive.Brake", "1")
		requireField(states[scriptedScoreboard].Game, "Points", formatGameField("-3", 0xfffffffd))
	case 1100:
		require.Equal(t, recorded.NotStepped, inputs[scriptedDrivenCar].Source)
		requireField(inputs[scriptedDrone].Values, "Speed", formatGameField("30", 130))
	case 1160:
		requireField(states[scriptedParkedCar].Engine, "Position.Z", "-100")
	}
}
