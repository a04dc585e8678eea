package predict_test

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/gametest"
	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/vehicles"
)

func TestUnsafeWorldCallsAreRejectedOutsideCallbacks(t *testing.T) {
	t.Parallel()
	f := newCallbackFixture(t)
	// The last call, Body.SetFilter, is allowed on the server.
	for _, call := range slices.Concat(f.listWorldCalls(f.Server.World())[:5], f.listWorldCalls(f.player.World())) {
		require.ErrorContains(t, call.run(), call.name)
	}
	_, err := vehicles.NewFleet(f.Server.World())
	require.Error(t, err)
	f.requireConsistent("after the rejected calls")
}

func TestUnboundedCallbackRecursionReturnsError(t *testing.T) {
	t.Parallel()
	var f *fixture
	var nestedErrors error
	f = newFixture(t, fixtureOptions{server: func(settings *predict.ServerSettings) {
		settings.OnDriverChanged = func(id predict.EntityID, _, current predict.ClientID) {
			nestedErrors = errors.Join(f.Server.SetDriver(id, current+1), nestedErrors)
		}
	}})
	f.requireNoError(f.Server.SetDriver(f.spawnPuck(), 1))
	require.ErrorContains(t, nestedErrors, "nested 1000 deep")
}

func TestReentrantDespawnFromOnDriverChangedSucceeds(t *testing.T) {
	t.Parallel()
	var f *fixture
	f = newFixture(t, fixtureOptions{server: func(settings *predict.ServerSettings) {
		settings.OnDriverChanged = func(id predict.EntityID, _, current predict.ClientID) {
			if current == 0 {
				f.requireNoError(f.Server.Despawn(id))
			}
		}
	}})
	id := f.spawnPuck()
	f.requireNoError(f.Server.SetDriver(id, 1))
	f.requireNoError(f.Server.Despawn(id))
	require.Zero(t, f.Server.World().Len())
	require.Empty(t, f.Server.SeatsOf(1, nil))
}

func TestClientCallbacksCanReadEntityWithOneTickLifetime(t *testing.T) {
	t.Parallel()
	f := newFixture(t, fixtureOptions{})
	callCounts := map[string]int{}
	var predictedTick predict.Tick
	player := f.join(stableLink, func(settings *predict.ClientSettings) {
		settings.AfterTick = func(tick predict.Tick) { predictedTick = tick }
		checkEntity := func(name string, id predict.EntityID) {
			client := f.Players[0].Client
			require.Equal(t, predictedTick, client.Tick(), "the callback must run at the predicted tick, not during a rollback")
			motion, _, err := f.pucks.ConfirmedState(client, id)
			f.requireNoError(err)
			require.Equal(t, []vec3{{7, 0, 0}, {7, 0, 0}}, []vec3{motion.Position, must.Get(client.DrawnPosition(id))})
			callCounts[name]++
		}
		settings.OnEnter = func(id predict.EntityID) { checkEntity("OnEnter", id) }
		settings.OnDriverChanged = func(id predict.EntityID, _, _ predict.ClientID) { checkEntity("OnDriverChanged", id) }
		settings.OnLeave = func(predict.EntityID) { callCounts["OnLeave"]++ }
	})
	f.runTicks(60)
	player.FrameEvery = 5
	for range 20 {
		id := must.Get(f.pucks.Spawn(f.Server, physics.State{Position: vec3{7, 0, 0}}))
		f.requireNoError(f.Server.SetDriver(id, player.Number))
		f.runTicks(1)
		f.requireNoError(f.Server.Despawn(id))
	}
	f.runTicks(30)
	for _, name := range []string{"OnEnter", "OnDriverChanged", "OnLeave"} {
		require.Equal(t, 20, callCounts[name], name)
	}
}

func TestSpawnFromSimulateIsRejected(t *testing.T) {
	t.Parallel()
	var f *fixture
	callCount := 0
	f = newFixture(t, fixtureOptions{puck: appendSimulate(func(*predict.Step, puckInput, *puckState) {
		_, err := f.pucks.Spawn(f.Server, physics.State{})
		require.ErrorContains(t, err, "Kind.Spawn called from Simulate")
		callCount++
	})})
	f.spawnPuck()
	f.runTicks(3)
	require.Equal(t, 3, callCount)
}

func TestSpawnFromInterestIsRejected(t *testing.T) {
	t.Parallel()
	var f *fixture
	var spawnErr error
	f = newFixture(t, fixtureOptions{server: func(settings *predict.ServerSettings) {
		settings.Interest = func(predict.Sighting) float64 {
			_, spawnErr = f.pucks.Spawn(f.Server, physics.State{})
			return 0
		}
	}})
	f.spawnPuckAt(1)
	f.joinAsDriver(f.spawnPuck(), stableLink)
	require.ErrorIs(t, spawnErr, predict.ErrInCallback)
}

// reportingEngine is a fakeEngine that calls report from Step.
type reportingEngine struct {
	fakeEngine
	report func()
}

func (e *reportingEngine) Step(seconds float64) {
	e.report()
	e.fakeEngine.Step(seconds)
}

// requireCallResult runs call. It requires success if isAllowed is true, and otherwise an error that names call and callback.
func requireCallResult(t *testing.T, call apiCall, callback string, isAllowed bool) {
	if err := call.run(); isAllowed {
		require.NoError(t, err, "%s from %s", call.name, callback)
	} else {
		require.ErrorContains(t, err, call.name+" called from "+callback)
	}
}

// An Engine replaces the built-in physics, so this test cannot use the rules of newCallbackFixture.
func TestEngineCallbackRejectsStructuralCalls(t *testing.T) {
	t.Parallel()
	engine := &reportingEngine{fakeEngine: fakeEngine{bodies: map[predict.EntityID]physics.State{}}}
	rules := predict.NewRules(physics.DefaultSettings(nil))
	require.NoError(t, rules.UseEngine(func() (predict.Engine, error) { return engine, nil }))
	rigidBodies := must.Get(predict.Define[predict.None, predict.None](rules, "rigid body", predict.PhysicsStepped{}).Register())
	pucks := must.Get(predict.Define[puckInput, puckState](rules, "puck", predict.Pure{}).Register())
	match := must.Get(gametest.NewMatch(rules, rules.ServerSettings()))
	f := &callbackFixture{fixture: &fixture{Match: match, t: t, rules: rules, pucks: pucks}}
	f.remotePuck, f.kernelEntity = f.spawnPuck(), must.Get(rigidBodies.Spawn(f.Server, physics.State{}))
	f.recorder = must.Get(f.Server.Record(io.Discard, nil))
	callCount := 0
	engine.report = func() {
		for _, call := range f.listServerCalls() {
			if call.permission != allowedAnywhere {
				requireCallResult(t, call, "Engine", call.permission == allowedToEditBodies)
				callCount++
			}
		}
	}
	f.runTicks(2)
	require.Positive(t, callCount)
}

func TestPlaybackOnTickRejectsCallsThatModifyTheWorld(t *testing.T) {
	t.Parallel()
	f := &callbackFixture{fixture: newFixture(t, fixtureOptions{})}
	f.remotePuck, f.kernelEntity = f.spawnPuck(), f.spawnCar(0, 0)
	var file bytes.Buffer
	recorder := must.Get(f.Server.Record(&file, nil))
	f.runTicks(10)
	require.NoError(t, recorder.Close())
	callCount := 0
	_, err := playRecording(file.Bytes(), f.rules, predict.Playback{OnTick: func(client *predict.Client) {
		f.player = &gametest.Player{Client: client}
		for _, call := range f.listClientCalls() {
			if call.permission != allowedAnywhere {
				requireCallResult(t, call, "Playback.OnTick", false)
				callCount++
			}
		}
	}})
	require.NoError(t, err)
	require.Positive(t, callCount)
}
