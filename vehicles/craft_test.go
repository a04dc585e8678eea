package vehicles_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/gametest"
	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/vehicles"
)

// newCraftFixture spawns one craft. The returned function applies an input for a number of seconds, and returns the state.
func newCraftFixture(t *testing.T, tickRate int, start physics.State, pieces ...physics.Piece) func(vehicles.CraftInput, float64) physics.State {
	settings := physics.DefaultSettings(must.Get(physics.NewScenery(append(pieces, physics.Plane{})...)))
	settings.TickRate = tickRate
	rules := predict.NewRules(settings)
	kind := must.Get(vehicles.RegisterCraft(rules, vehicles.Racer()))
	match := must.Get(gametest.NewMatch(rules, rules.ServerSettings()))
	id := must.Get(kind.Spawn(match.Server, start))
	require.NoError(t, match.Server.SetDriver(id, 1))
	return func(in vehicles.CraftInput, seconds float64) physics.State {
		for range int(seconds * float64(tickRate)) {
			require.NoError(t, kind.OfferInput(match.Server, id, in))
			require.NoError(t, match.Run(1))
		}
		return must.Get(match.Server.Body(id).State())
	}
}

func TestCraftHoversStablyUpToTopSpeed(t *testing.T) {
	for _, tickRate := range []int{10, 60, 240} {
		fly := newCraftFixture(t, tickRate, physics.State{Position: vec{0, 2, 0}, Spin: vec{0.5, 0.2, 1}})
		state := fly(vehicles.CraftInput{Brake: 1}, 3)
		require.InDelta(t, 1.1, state.Position[1], 0.01)
		require.Less(t, state.Speed()+state.Spin.Len(), 0.01)
		state = fly(vehicles.CraftInput{Throttle: 1}, 60)
		require.InEpsilon(t, 400, state.Speed(), 0.005)
		require.InDelta(t, 1.1, state.Position[1], 0.02)
		require.Less(t, state.Spin.Len(), 0.01)

		turned := fly(vehicles.CraftInput{Throttle: 1, Steer: 0.04}, 3)
		require.Less(t, turned.Velocity.Dot(state.Left()), -60.0, "the craft must turn right")
		require.Greater(t, turned.Velocity.Normalize().Dot(turned.Forward()), 0.999)
		require.Less(t, fly(vehicles.CraftInput{Brake: 1}, 10).Speed(), 0.1)
	}
}

func TestCraftTakesOffLoopsAndRolls(t *testing.T) {
	fly := newCraftFixture(t, 60, physics.State{Position: vec{0, 1.1, 0}, Velocity: vec{0, 0, 300}})
	require.Greater(t, fly(vehicles.CraftInput{Throttle: 1, Pitch: 1}, 2).Position[1], 100.0)
	apex := fly(vehicles.CraftInput{Throttle: 1, Pitch: 1}, 2.2)
	require.Less(t, apex.Velocity[2], -200.0, "the craft must complete half a loop")
	require.Less(t, apex.Up()[1], -0.9)
	fly(vehicles.CraftInput{Throttle: 1, Roll: 1}, math.Pi/2.5)
	require.Greater(t, fly(vehicles.CraftInput{Throttle: 1}, 1).Up()[1], 0.9)
}

func TestCraftDoesNotTunnelAtTopSpeed(t *testing.T) {
	for offset := range 10 {
		start := physics.State{Position: vec{0, 1.1, -20 - 0.7*float64(offset)}, Velocity: vec{0, 0, 400}}
		fly := newCraftFixture(t, 60, start, physics.Block{Centre: vec{0, 50, 0}, Size: vec{500, 100, 0.1}})
		require.Negative(t, fly(vehicles.CraftInput{Throttle: 1}, 1).Position[2])
	}
}
