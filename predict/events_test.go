package predict_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/predict"
)

func TestServerEventLookupByTickTypeAndIndex(t *testing.T) {
	t.Parallel()
	var f *fixture
	var otherEvents *predict.EventType[hitEvent]
	var retainedStep *predict.Step
	serverLookups, clientLookups := map[predict.Tick]int{}, map[predict.Tick]int{} // successful lookups per tick
	f = newFixture(t, fixtureOptions{
		rules: func(rules *predict.Rules) { otherEvents = must.Get(predict.RegisterEvent[hitEvent](rules, "other")) },
		puck: func(def *puckDefinition) {
			appendSimulate(func(step *predict.Step, _ puckInput, _ *puckState) {
				if secondEvent, found := f.hitEvents.TryGetServerEvent(step, 1); found {
					require.Equal(t, hitEvent{20}, secondEvent)
					if step.IsServer() {
						serverLookups[step.Tick()]++
					} else {
						clientLookups[step.Tick()]++
					}
					retainedStep = step
				}
			})(def)
			def.AfterStep = func(step *predict.Step, _ *puckState) {
				_, found := f.hitEvents.TryGetServerEvent(step, 0)
				require.False(t, found, "events must not be visible in AfterStep")
			}
		},
	})
	id, otherPuck := f.spawnPuck(), f.spawnPuck()
	player := f.joinAsDriver(id, stableLink)
	f.requireNoError(f.hitEvents.PostServerEvent(f.Server, id, hitEvent{1}))
	f.requireNoError(otherEvents.PostServerEvent(f.Server, id, hitEvent{300}))
	f.requireNoError(f.hitEvents.PostServerEvent(f.Server, id, hitEvent{20}))
	eventTick := f.Server.Tick() + 1
	f.runTicks(1)
	_, found := f.hitEvents.TryGetServerEvent(retainedStep, 0)
	require.False(t, found, "events must not be visible after Simulate has returned")
	f.runTicks(30)
	require.Equal(t, map[predict.Tick]int{eventTick: 1}, serverLookups)
	require.Equal(t, map[predict.Tick]int{eventTick: 1}, clientLookups)
	require.Equal(t, int32(21), f.readPuckState(f.Server, id).Hits)
	require.Equal(t, int32(21), f.readPuckState(player, id).Hits)
	require.Zero(t, f.readPuckState(player, otherPuck).Hits)
	require.Equal(t, 1, player.Stats().ServerEventReplays, "retransmitted events must cause no further rollback")
}

func TestServerEventReceivedBeforeItsTickCausesNoRollback(t *testing.T) {
	t.Parallel()
	f := newFixture(t, fixtureOptions{})
	id := f.spawnPuck()
	player := f.join(stableLink, func(settings *predict.ClientSettings) { settings.ShowConfirmed = true })
	f.runTicks(60)
	f.requireNoError(f.hitEvents.PostServerEvent(f.Server, id, hitEvent{5}))
	f.runTicks(30)
	require.Equal(t, int32(5), f.readPuckState(player, id).Hits)
	require.Zero(t, player.Stats().Replays+player.Stats().ServerEventReplays)
}

func TestRegisterEventRejectsOversizedTypeAndDuplicateName(t *testing.T) {
	t.Parallel()
	newFixture(t, fixtureOptions{rules: func(rules *predict.Rules) {
		_, err := predict.RegisterEvent[[257]byte](rules, "large")
		require.ErrorContains(t, err, "the limit is 256")
		_, err = predict.RegisterEvent[int32](rules, "hit")
		require.ErrorContains(t, err, "same hash")
	}})
}

func TestRegisterEventRejectsRulesThatAreInUse(t *testing.T) {
	t.Parallel()
	f := newFixture(t, fixtureOptions{})
	_, err := predict.RegisterEvent[hitEvent](f.rules, "late")
	require.ErrorContains(t, err, "in use")
}

func TestPostServerEventRejectsClientAndUnknownEntity(t *testing.T) {
	t.Parallel()
	f := newFixture(t, fixtureOptions{})
	id := f.spawnPuck()
	player := f.joinAsDriver(id, stableLink)
	require.ErrorIs(t, f.hitEvents.PostServerEvent(player, id, hitEvent{1}), predict.ErrNotAuthority)
	require.ErrorIs(t, f.hitEvents.PostServerEvent(f.Server, 0, hitEvent{1}), predict.ErrNoEntity)
	require.Zero(t, f.Server.Stats().ServerEventsPosted+f.Server.Stats().ServerEventsDropped)
}

func TestPostServerEventEnforcesPerTickLimit(t *testing.T) {
	t.Parallel()
	f := newFixture(t, fixtureOptions{})
	id := f.spawnPuck()
	f.joinAsDriver(id, stableLink)
	for range 2 {
		for range 4 { // the default MaxServerEventsPerTick
			f.requireNoError(f.hitEvents.PostServerEvent(f.Server, id, hitEvent{1}))
		}
		require.ErrorIs(t, f.hitEvents.PostServerEvent(f.Server, id, hitEvent{1}), predict.ErrTooManyEvents)
		f.runTicks(1)
	}
	require.Equal(t, 8, f.Server.Stats().ServerEventsPosted)
	require.Equal(t, 2, f.Server.Stats().ServerEventsDropped)
}

func TestLostServerEventIsRecoveredByRetransmissionOrResync(t *testing.T) {
	t.Parallel()
	for outageTicks, expectedResyncs := range map[int]int{15: 0, 45: 1} {
		f := newFixture(t, fixtureOptions{})
		id := f.spawnPuck()
		player := f.joinAsDriver(id, stableLink)
		player.Down.Conditions = outageLink
		f.requireNoError(f.hitEvents.PostServerEvent(f.Server, id, hitEvent{1}))
		f.runTicks(outageTicks)
		player.Down.Conditions = stableLink
		f.runTicks(60)
		require.Equal(t, int32(1), f.readPuckState(player, id).Hits)
		require.Equal(t, expectedResyncs, player.Stats().Resyncs)
		require.Equal(t, 1-expectedResyncs, player.Stats().ServerEventReplays)
	}
}

func TestServerEventSurvivesSkippedTicks(t *testing.T) {
	t.Parallel()
	f := newFixture(t, fixtureOptions{movement: predict.Pure{StepSkippedServerTicks: true}})
	id := f.spawnPuck()
	player := f.joinAsDriver(id, lossyLink)
	f.requireNoError(f.hitEvents.PostServerEvent(f.Server, id, hitEvent{1}))
	f.runTicks(1) // The first event applies just before the stall, and the second stays queued during it.
	f.requireNoError(f.hitEvents.PostServerEvent(f.Server, id, hitEvent{10}))
	f.stallServer(40)
	f.runTicks(60)
	require.Equal(t, int32(11), f.readPuckState(f.Server, id).Hits)
	require.Equal(t, int32(11), f.readPuckState(player, id).Hits)
}
