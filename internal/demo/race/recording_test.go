package race_test

import (
	"bytes"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/internal/demo/race"
	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/predict/recorded"
)

// The rules that the attachments describe supply the types of the demo's own fields.
func TestFormat1RaceHasTypedValuesAndRenderFrames(t *testing.T) {
	var maxThrottle float64
	var frameCount int
	replay, version, err := race.Replay(bytes.NewReader(must.Get(os.ReadFile("testdata/format1.rec"))), predict.Playback{
		OnRecord: func(tick *recorded.Tick) {
			for _, state := range tick.States {
				for _, value := range state.Game {
					require.True(t, value.Field.Inferred, value.Field.Name)
				}
			}
			for _, input := range tick.Inputs {
				maxThrottle = max(maxThrottle, must.Get(input.Values.Number("Throttle")))
			}
		},
		FrameRate: 120,
		OnRenderFrame: func(frame predict.RenderFrame) {
			require.Len(t, frame.Poses, 3)
			frameCount++
		},
	})
	require.NoError(t, err)
	require.Equal(t, 1, version)
	require.False(t, replay.Simulated)
	require.InDelta(t, 1, maxThrottle, 0)
	require.Equal(t, 2*179+1, frameCount)
}
