package predict_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/gametest"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict"
)

func TestNilArgumentsReturnErrors(t *testing.T) {
	t.Parallel()
	f := newCallbackFixture(t)
	var nilServer *predict.Server
	var nilClient *predict.Client
	_, _, peekErr := f.pucks.Peek(nil, f.localPuck)
	_, _, confirmedErr := f.pucks.ConfirmedState(nil, f.localPuck)
	engineRules := predict.NewRules(physics.DefaultSettings(nil))
	f.requireNoError(engineRules.UseEngine(func() (predict.Engine, error) { return nil, nil }))
	for index, err := range []error{
		peekErr,
		confirmedErr,
		extractError(f.pucks.First(nil)),
		extractError(f.pucks.Spawn(nil, physics.State{})),
		extractError(f.pucks.State(nil, f.localPuck)),
		extractError(f.pucks.State(nilServer, f.localPuck)),
		extractError(f.pucks.Input(nilClient, f.localPuck)),
		f.pucks.Edit(nil, f.localPuck, func(*puckState) {}),
		f.pucks.Edit(f.Server, f.localPuck, nil),
		f.pucks.SetInput(nil, f.localPuck, puckInput{}),
		f.pucks.OfferInput(nil, f.localPuck, puckInput{}),
		extractError(f.pucks.StateAt(nil, f.localPuck, 0)),
		extractError(f.pucks.StateBetween(nil, f.localPuck, 0, 0)),
		f.hitEvents.PostServerEvent(nil, f.localPuck, hitEvent{}),
		f.hitEvents.PostServerEvent(nilServer, f.localPuck, hitEvent{}),
		extractError(f.Server.Record(nil, nil)),
		extractError(predict.NewServer(nil, f.rules.ServerSettings())),
		extractError(predict.NewClient(nil, f.rules.ClientSettings())),
		extractError(predict.RegisterEvent[hitEvent](nil, "hit")),
		extractError(predict.RegisterEffect[hitEvent](nil, "hit")),
		extractError(predict.Define[hitEvent, hitEvent](nil, "kind", predict.Pure{}).Register()),
		extractError(predict.Define[hitEvent, hitEvent](engineRules, "kind", nil).Register()),
		engineRules.UseEngine(nil),
		extractError(predict.NewServer(engineRules, engineRules.ServerSettings())),
		extractError(gametest.NewMatch(nil, f.rules.ServerSettings())),
		f.player.MoveTo(nil),
		gametest.CheckExact(nil, 1, nil, nil),
		gametest.CheckExact(f.rules, 1, nil, nil),
	} {
		require.ErrorContains(t, err, "nil", "case %d", index)
	}
}

func TestCallsWithoutErrorResultIgnoreNilArguments(t *testing.T) {
	t.Parallel()
	f := newCallbackFixture(t)
	require.Empty(t, f.pucks.Entities(nil, nil))
	require.Empty(t, f.effects.Poll(nil, nil))
	require.NotPanics(t, func() { f.effects.Emit(nil, hitEvent{}) })
}

func TestStateRejectsEntityOfAnotherKind(t *testing.T) {
	t.Parallel()
	f := newFixture(t, fixtureOptions{})
	_, err := f.cars.State(f.Server, f.spawnPuck())
	require.ErrorIs(t, err, predict.ErrWrongKind)
}

func TestStateRejectsPeerWithOtherRules(t *testing.T) {
	t.Parallel()
	f, other := newFixture(t, fixtureOptions{}), newFixture(t, fixtureOptions{})
	_, err := other.pucks.State(f.Server, f.spawnPuck())
	require.ErrorContains(t, err, "other rules")
}
