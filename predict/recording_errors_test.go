package predict_test

import (
	"bytes"
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/gametest"
	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/internal/testkit"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict"
)

func TestTruncatedRecordingPlaysUpToTheTruncation(t *testing.T) {
	t.Parallel()
	file, _, _ := recordScriptedMatch()
	rules, tickCount := newScriptedGame().rules, 0
	for length := len(file) / 3; length < len(file); length += 257 {
		var lastFrameTick float64
		replay := must.Get(playRecording(file[:length], rules, predict.Playback{
			OnRenderFrame: func(frame predict.RenderFrame) { lastFrameTick = frame.Tick },
		}))
		require.True(t, replay.CutShort)
		require.False(t, replay.Differs)
		require.GreaterOrEqual(t, replay.Ticks, tickCount)
		require.InDelta(t, float64(replay.LastTick), lastFrameTick, 0)
		tickCount = replay.Ticks
	}
	require.Greater(t, tickCount, 209-12)
}

func TestCorruptRecordingIsNeverAccepted(t *testing.T) {
	t.Parallel()
	currentFile, _, _ := recordScriptedMatch()
	rules := newScriptedGame().rules
	for _, file := range [][]byte{currentFile, readFrozenRecording("format1")} {
		expected := must.Get(playRecording(file, rules, newNoOpPlayback()))
		format, records := decompressRecording(file)
		for offset := len(recordingMagic); offset < len(file); offset += 397 {
			corrupted := slices.Clone(file)
			corrupted[offset] ^= 0x10
			if replay, err := playRecording(corrupted, rules, newNoOpPlayback()); err == nil && !replay.CutShort && !replay.Differs {
				require.Equal(t, expected, replay, "only padding may change without detection")
			}
			corrupted = slices.Clone(records)
			corrupted[len(corrupted)-1-offset] ^= 0x41
			require.NotPanics(t, func() { _, _ = playRecording(compressRecording(format, corrupted), rules, newNoOpPlayback()) })
		}
	}
}

func TestRecordingCallsRejectInvalidArguments(t *testing.T) {
	t.Parallel()
	_, err := predict.OpenRecording(nil)
	require.ErrorContains(t, err, "OpenRecording: in must not be nil")
	recording := must.Get(predict.OpenRecording(bytes.NewReader(readFrozenRecording("format2"))))
	for _, frameRate := range []float64{-1, math.NaN(), math.Inf(1), predict.MaxPlaybackFrameRate + 1} {
		_, err = recording.Play(nil, predict.Playback{FrameRate: frameRate})
		require.ErrorContains(t, err, "FrameRate")
	}
	must.Get(recording.Play(nil, predict.Playback{}))
	_, err = recording.Play(nil, predict.Playback{})
	require.ErrorContains(t, err, "has been played")
}

// fullDiskWriter fails once more than freeBytes have been written.
type fullDiskWriter struct{ freeBytes int }

func (w *fullDiskWriter) Write(data []byte) (int, error) {
	if w.freeBytes -= len(data); w.freeBytes < 0 {
		return 0, errors.New("the disk is full")
	}
	return len(data), nil
}

func TestWriteErrorEndsTheRecordingButNotTheMatch(t *testing.T) {
	t.Parallel()
	game := newScriptedGame()
	match := must.Get(gametest.NewMatch(game.rules, game.rules.ServerSettings()))
	must.Get(game.crates.Spawn(match.Server, physics.State{}))
	recorder := must.Get(match.Server.Record(&fullDiskWriter{4000}, nil))
	require.NoError(t, match.Run(600))
	require.ErrorContains(t, recorder.Close(), "the disk is full")
}

// FuzzRecording mutates the decompressed records, because gzip's own checks would reject anything else.
func FuzzRecording(f *testing.F) {
	currentFile, _, _ := recordScriptedMatch()
	for _, file := range [][]byte{currentFile, readFrozenRecording("format1"), readFrozenRecording("format2")} {
		format, records := decompressRecording(file)
		f.Add(format, records)
		f.Add(format, records[:bytes.Index(records, []byte(`"attachments"`))+4000])
	}
	rules := newScriptedGame().rules
	f.Fuzz(func(t *testing.T, format byte, records []byte) {
		file := compressRecording(format, records)
		for _, rules := range []*predict.Rules{rules, nil} {
			testkit.RequireBoundedAllocation(t, len(records), func() { _, _ = playRecording(file, rules, newNoOpPlayback()) })
		}
	})
}
