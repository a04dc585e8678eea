package predict_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/transport"
)

func TestSpectatorDrawsPredictedOrConfirmedState(t *testing.T) {
	t.Parallel()
	f := newFixture(t, fixtureOptions{puck: func(def *puckDefinition) { def.RenderBetweenTicks = true }})
	id := f.spawnPuck()
	link := transport.Conditions{RoundTrip: 100 * time.Millisecond, Jitter: 10 * time.Millisecond}
	var corrections []predict.Correction
	predictingSpectator := f.join(link)
	confirmedSpectator := f.join(link, collectCorrections(&corrections), func(settings *predict.ClientSettings) { settings.ShowConfirmed = true })
	f.joinAsDriver(id, stableLink, f.varyInputEachTick(id, 2))
	serverHashes := map[predict.Tick]uint64{}
	for tick := range 200 {
		previousPosition := must.Get(confirmedSpectator.DrawnPosition(id))
		f.runTicks(1)
		serverHashes[f.Server.Tick()] = f.Server.Hash()
		require.Greater(t, predictingSpectator.Tick(), f.Server.Tick())
		if tick > 20 {
			require.Equal(t, serverHashes[confirmedSpectator.Tick()], confirmedSpectator.Hash())
			require.InDelta(t, 0.6, must.Get(confirmedSpectator.DrawnPosition(id))[0]-previousPosition[0], 0.5,
				"the drawn position must advance in every frame")
		}
	}
	require.Empty(t, corrections)
	require.Zero(t, confirmedSpectator.Stats().Replays)
}
