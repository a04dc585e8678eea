package gametest_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/gametest"
	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict"
)

type counterState struct {
	Score     uint64
	StepCount uint64 `slipstream:"local"`
}

type simulateFunc func(*predict.Step, *counterState)

// checkCounterKind runs CheckExact on an exact kind named "counter", whose game code is simulate.
func checkCounterKind(tickCount int, simulate simulateFunc) error {
	rules := predict.NewRules(physics.DefaultSettings(nil))
	definition := predict.Define[predict.None, counterState](rules, "counter", predict.Pure{})
	definition.Exact = true
	definition.Simulate = func(step *predict.Step, _ predict.None, state *counterState) { simulate(step, state) }
	kind := must.Get(definition.Register())
	return gametest.CheckExact(rules, tickCount, func(server *predict.Server) error {
		must.Get(kind.Spawn(server, physics.State{}))
		return server.SetDriver(must.Get(kind.Spawn(server, physics.State{})), 1)
	}, func(*predict.Client) {})
}

func simulateDeterministically(step *predict.Step, state *counterState) {
	state.Score += step.Random().Uint64() + uint64(len(step.Nearby(5)))
	state.StepCount++
}

func TestCheckExactAcceptsDeterministicKind(t *testing.T) {
	require.NoError(t, checkCounterKind(120, simulateDeterministically))
}

func TestCheckExactRejectsTickCountWithoutRollbacks(t *testing.T) {
	require.ErrorContains(t, checkCounterKind(3, simulateDeterministically), "CheckExact: tickCount is 3")
}

func TestCheckExactNamesNondeterministicKindAndField(t *testing.T) {
	var callCount uint64
	for dependency, simulate := range map[string]simulateFunc{
		"state outside the snapshot": func(_ *predict.Step, state *counterState) { callCount++; state.Score = callCount },
		"local state":                func(_ *predict.Step, state *counterState) { state.StepCount++; state.Score = state.StepCount },
		"slot index":                 func(step *predict.Step, state *counterState) { state.Score = uint64(step.Body().Slot()) },
		"IsReplay": func(step *predict.Step, state *counterState) {
			if step.IsReplay() {
				state.Score++
			}
		},
	} {
		require.ErrorContains(t, checkCounterKind(120, simulate), `kind "counter" is not exact: field Score`, dependency)
	}
}
