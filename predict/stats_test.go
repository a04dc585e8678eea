package predict_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/predict"
)

func TestEntityStatsAreCountedPerEntity(t *testing.T) {
	t.Parallel()
	f := newFixture(t, fixtureOptions{movement: predict.Pure{StepSkippedServerTicks: true}})
	id, otherID := f.spawnPuck(), f.spawnPuck()
	player := f.joinAsDriver(id, stableLink)
	for range 6 {
		_ = f.hitEvents.PostServerEvent(f.Server, id, hitEvent{1}) // The last two exceed MaxServerEventsPerTick.
	}
	f.runTicks(30)
	f.stallServer(24)
	stats := must.Get(f.Server.EntityStats(id))
	require.Equal(t, 4, stats.ServerEventsPosted)
	require.Equal(t, 2, stats.ServerEventsDropped)
	require.Equal(t, 10, stats.SkippedTicksStepped)
	require.Zero(t, must.Get(f.Server.EntityStats(otherID)))
	require.Equal(t, 1, must.Get(player.ServerEventReplays(id)))
	require.Zero(t, must.Get(player.ServerEventReplays(otherID)))

	f.requireNoError(f.Server.Despawn(id))
	require.Zero(t, must.Get(f.Server.EntityStats(f.spawnPuck())), "the counters of a reused slot must start from zero")
}
