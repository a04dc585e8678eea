package recording

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/driver"
	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/internal/testkit"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict/internal/wire"
	"github.com/slipstream/slipstream/predict/recorded"
)

// testTick is a tick and the bodies after it.
type testTick struct {
	tick   driver.Tick
	bodies []BodyMotion
}

func newBody(id physics.ID, x, yaw float64) BodyMotion {
	return BodyMotion{Pose: Pose{id, mgl64.Vec3{x, 0, 0}, exact.Yaw(yaw)}}
}

func newTicks(count int, bodiesAt func(tick int) []BodyMotion) (ticks []testTick) {
	for tick := range count {
		ticks = append(ticks, testTick{driver.Tick(tick), bodiesAt(tick)})
	}
	return ticks
}

// writeTicks writes a 60 Hz recording of one kind that has no fields.
func writeTicks(ticks []testTick) []byte {
	var out bytes.Buffer
	w := must.Get(NewWriter(&out, Header{TickRate: 60, Schema: recorded.Schema{Kinds: []recorded.Kind{{Name: "box"}}}}))
	var previous []BodyMotion
	for _, tick := range ticks {
		frame := &wire.Frame{Tick: tick.tick}
		for _, body := range previous {
			if !containsID(tick.bodies, body.ID) {
				frame.Removals = append(frame.Removals, wire.Removal{ID: uint64(body.ID)})
			}
		}
		for _, body := range tick.bodies {
			if !containsID(previous, body.ID) {
				frame.States = append(frame.States, wire.State{ID: uint64(body.ID), Reason: wire.Entered})
			}
			frame.Inputs = append(frame.Inputs, wire.Input{ID: uint64(body.ID)})
		}
		w.BeginTick(frame)
		for _, body := range tick.bodies {
			w.AddBody(body)
		}
		w.EndTick()
		previous = tick.bodies
	}
	must.Do(w.Close(0))
	return out.Bytes()
}

func containsID(bodies []BodyMotion, id physics.ID) bool {
	return slices.ContainsFunc(bodies, func(body BodyMotion) bool { return body.ID == id })
}

// interpolateFile returns the poses of each render frame by its fractional tick.
func interpolateFile(file []byte, frameRate float64) (map[float64][]Pose, error) {
	r, err := NewReader(bytes.NewReader(file))
	if err != nil {
		return nil, err
	}
	frames := map[float64][]Pose{}
	decoder := NewDecoder(r.Header.Format, r.Header.ResolveSchema(recorded.Schema{}))
	interpolator := NewInterpolator(&r.Header, frameRate, func(_, tick float64, poses []Pose) { frames[tick] = slices.Clone(poses) })
	for {
		switch record, err := r.ReadRecord(); {
		case err != nil || record.IsEnd:
			interpolator.Flush()
			return frames, err
		case record.Frame == nil:
			interpolator.AddPoseSample(record.Poses)
		default:
			tick, err := decoder.DecodeTick(&record)
			if err != nil {
				return nil, err
			}
			interpolator.AddTick(tick, &record.Discontinuities)
		}
	}
}

func TestRotationIsSphericalAlongTheShorterArc(t *testing.T) {
	const radiansPerTick = 0.45 // This is 2.7 rad between samples, where a normalized lerp is far off.
	frames := must.Get(interpolateFile(writeTicks(newTicks(21, func(tick int) []BodyMotion {
		body := newBody(1, float64(tick), radiansPerTick*float64(tick))
		if tick >= 6 {
			body.Rotation = body.Rotation.Scale(-1) // It is the same orientation.
		}
		return []BodyMotion{body}
	})), 240))
	require.Len(t, frames, 81)
	for tick, poses := range frames {
		require.InDelta(t, tick, poses[0].Position[0], 1e-9)
		require.InDelta(t, 1, math.Abs(poses[0].Rotation.Dot(exact.Yaw(radiansPerTick*tick))), 1e-6, "tick %v", tick)
	}
}

func TestPosesAreNotInterpolatedAcrossDiscontinuities(t *testing.T) {
	// Entity 1 teleports by 1 m on ticks 3 and 4, and jumps by 100 m on tick 9. Entity 2 exists
	// only on ticks 7 and 8, between two samples.
	computeOffset := func(tick int) float64 { return float64(min(max(tick-2, 0), 2) + 100*(tick/9)) }
	frames := must.Get(interpolateFile(writeTicks(newTicks(14, func(tick int) []BodyMotion {
		bodies := []BodyMotion{newBody(1, 0.1*float64(tick)+computeOffset(tick), 0)}
		bodies[0].TeleportCount = int32(min(max(tick-2, 0), 2))
		if tick == 7 || tick == 8 {
			bodies = append(bodies, newBody(2, float64(tick), 0))
		}
		return bodies
	})), 120))
	require.Len(t, frames, 27)
	for tick, poses := range frames {
		expected := 0.1*tick + computeOffset(int(tick))
		if tick == 2.5 || tick == 3.5 || tick == 8.5 {
			expected -= 0.05 // The pose is held until the teleport.
		}
		require.InDelta(t, expected, poses[0].Position[0], 1e-9, "tick %v", tick)
		if 7 <= tick && tick < 9 {
			require.InDelta(t, min(tick, 8), poses[1].Position[0], 1e-9)
		} else {
			require.Len(t, poses, 1, "tick %v", tick)
		}
	}
}

func TestFastMotionIsContinuous(t *testing.T) {
	frames := must.Get(interpolateFile(writeTicks(newTicks(8, func(tick int) []BodyMotion {
		body := newBody(1, 50*float64(tick), 0)
		body.Velocity[0] = 3000
		return []BodyMotion{body}
	})), 120))
	require.InDelta(t, 125, frames[2.5][0].Position[0], 1e-9)
}

func TestLongSkippedRangeHoldsPosesForBoundedTime(t *testing.T) {
	const resumeTick = 1 << 40
	frames := must.Get(interpolateFile(writeTicks([]testTick{
		{0, []BodyMotion{newBody(1, 0, 0)}}, {1, []BodyMotion{newBody(1, 1, 0)}},
		{resumeTick, []BodyMotion{newBody(1, 2, 0)}}, {resumeTick + 1, []BodyMotion{newBody(1, 3, 0)}},
	}), 120))
	require.Len(t, frames, 3+120*maxHoldSeconds+5)
	for tick, expected := range map[float64]float64{0.5: 0.5, 300: 1, resumeTick - 1: 1, resumeTick - 0.5: 1.5, resumeTick + 1: 3} {
		require.InDelta(t, expected, frames[tick][0].Position[0], 1e-9, "tick %v", tick)
	}
}

func TestEmptyRecordingHasNoFrames(t *testing.T) {
	require.Empty(t, must.Get(interpolateFile(writeTicks(nil), 60)))
}

func TestSteadyTickDoesNotAllocate(t *testing.T) {
	w := must.Get(NewWriter(io.Discard, Header{TickRate: 60}))
	frame := &wire.Frame{Inputs: []wire.Input{{ID: 1}}}
	writeSecond := func() {
		for range 60 {
			frame.Tick++
			w.BeginTick(frame)
			w.AddBody(newBody(1, 0, 0))
			w.EndTick()
		}
	}
	require.Zero(t, testing.AllocsPerRun(5, writeSecond))
}

func encodeRecord(recordType byte, body []byte) []byte {
	return append(binary.AppendUvarint([]byte{recordType}, uint64(len(body))), body...)
}

func encodeUvarints(values ...uint64) (body []byte) {
	for _, value := range values {
		body = binary.AppendUvarint(body, value)
	}
	return body
}

func encodeFile(format byte, header string, records ...[]byte) []byte {
	out := bytes.NewBuffer(append([]byte(magic), format))
	compressor := must.Get(gzip.NewWriterLevel(out, gzip.BestSpeed))
	must.Get(compressor.Write(slices.Concat(encodeRecord(headerRecord, []byte(header)), slices.Concat(records...))))
	must.Do(compressor.Close())
	return out.Bytes()
}

func TestMalformedFilesAreRejectedWithBoundedAllocation(t *testing.T) {
	const header = `{"tick_rate":60,"kinds":[{"name":"box","state":["X"]}]}`
	newTick := func(tick uint64, lists ...uint64) []byte {
		return encodeRecord(tickRecord, append(encodeUvarints(tick, 0, 0), encodeUvarints(lists...)...))
	}
	for name, file := range map[string][]byte{
		"zero tick rate":         encodeFile(1, `{}`),
		"field wider than 64":    encodeFile(2, `{"tick_rate":60,"schema":{"events":[{"fields":[{"class":"signed","bits":65}]}]}}`),
		"field with no bits":     encodeFile(2, `{"tick_rate":60,"schema":{"events":[{"fields":[{"class":"bool"}]}]}}`),
		"unknown class":          encodeFile(2, `{"tick_rate":60,"schema":{"kinds":[{"game":[{"class":"text","bits":8}]}]}}`),
		"oversized record":       encodeFile(1, header, encodeUvarints(tickRecord, maxRecordBytes+1)),
		"oversized list":         encodeFile(1, header, newTick(0, 1<<40, 0, 0, 0)),
		"unknown record type":    encodeFile(1, header, encodeRecord(9, nil)),
		"repeated tick":          encodeFile(1, header, newTick(5, 0, 0, 0, 0), newTick(5, 0, 0, 0, 0)),
		"tick span too long":     encodeFile(1, header, newTick(0, 0, 0, 0, 0), newTick(maxTickSpan+1, 0, 0, 0, 0)),
		"sample of another tick": encodeFile(1, header, newTick(5, 0, 0, 0, 0), encodeRecord(poseSampleRecord, encodeUvarints(6, 0))),
		"unknown kind":           encodeFile(1, header, newTick(0, 0, 1, 7, 1, 0, 3, 1, 42, 0, 0)),
		"state too short":        encodeFile(1, header, newTick(0, 0, 1, 7, 0, 0, 3, 0, 0, 0)),
		"input without entity":   encodeFile(1, header, newTick(0, 0, 0, 1, 7, 0, 0, 0)),
		"event without entity":   encodeFile(1, header, newTick(0, 0, 0, 0, 1, 7, 0, 0)),
	} {
		testkit.RequireBoundedAllocation(t, len(file), func() {
			_, err := interpolateFile(file, 60)
			require.ErrorIs(t, err, ErrCorrupt, name)
		})
	}
	_, err := interpolateFile(encodeFile(1, header, encodeUvarints(tickRecord, maxRecordBytes)), 60)
	require.ErrorIs(t, err, ErrTruncated)
	_, err = interpolateFile(encodeFile(1, `{"kinds":[`+strings.Repeat("{},", maxHeaderItems+1)+`{}]}`), 60)
	require.ErrorContains(t, err, "JSON items")
	_, err = interpolateFile(encodeFile(Format+1, header), 60)
	require.True(t, err != nil && !errors.Is(err, ErrCorrupt), "a later format is not corruption")
}

func listNames(fields []recorded.Field) (names []string) {
	for _, field := range fields {
		names = append(names, field.Name)
	}
	return names
}

func newFormat1State(kernel []string, afterHeader ...string) []string {
	return slices.Concat(listNames(format1Body), kernel, listNames(format1EntityHeader), afterHeader)
}

func TestFormat1FieldsOfAGameAreNotTypedByNameAlone(t *testing.T) {
	kind := migrateFormat1([]format1Kind{{
		Name: "boat", Input: []string{"Throttle"}, State: newFormat1State([]string{"Steering"}, "Throttle", "Position.X", "_", "_"),
	}}, recorded.Schema{}).Kinds[0]
	require.Equal(t, newRawFields([]string{"Throttle"}), kind.Input)
	require.Equal(t, newRawFields([]string{"Position.X", "_", "_#2"}), kind.Game)
	require.Equal(t, slices.Concat(format1Body, newRawFields([]string{"Steering"}), format1EntityHeader), kind.Engine)
}

func TestFormat1DistinguishesPassengersFromScalarFields(t *testing.T) {
	stored := []format1Kind{{Name: "bus", Input: []string{""}, State: newFormat1State(nil, "", "", "")}}
	headerEnd := len(format1Body) + len(format1EntityHeader)
	for name, test := range map[string]struct {
		current                       []recorded.Kind
		expectedSeats, expectedInGame int
	}{
		"no rules":          {nil, 1, 1},
		"scalar game state": {[]recorded.Kind{{Name: "bus", Game: []recorded.Field{float32Type}}}, 1, 1},
		"no game state":     {[]recorded.Kind{{Name: "bus"}}, 2, 0},
	} {
		kind := migrateFormat1(stored, recorded.Schema{Kinds: test.current}).Kinds[0]
		require.Equal(t, []string{"Passengers[0]", "Passengers[1]"}[:test.expectedSeats], listNames(kind.Engine[headerEnd:]), name)
		require.Len(t, kind.Game, test.expectedInGame, name)
	}
}

func TestValueThatDoesNotFitAnInferredTypeIsRaw(t *testing.T) {
	small := recorded.Field{Name: "Ammo", Class: recorded.Signed, Bits: 8, Inferred: true}
	quantized := recorded.Field{Name: "Aim", Class: recorded.Float, Bits: 32, Steps: 4, Min: -1, Max: 1, Inferred: true}
	require.Equal(t, `{"inferred":-1}`, decodeValue(&small, 255).String())
	require.Equal(t, `{"raw":256}`, decodeValue(&small, 256).String())
	require.Equal(t, `{"inferred":0.5}`, decodeValue(&quantized, 3).String())
	require.Equal(t, `{"raw":5}`, decodeValue(&quantized, 5).String())
}
