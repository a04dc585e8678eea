package predict_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/transport"
	"github.com/slipstream/slipstream/vehicles"
)

func TestExactKindStateIsSentOnce(t *testing.T) {
	t.Parallel()
	f := newFixture(t, fixtureOptions{})
	pushingCar := f.spawnCar(0, 0)
	f.spawnCar(0.3, 6)
	player := f.joinAsDriver(pushingCar, lossyLink)
	f.requireNoError(f.cars.SetInput(player.Client, pushingCar, vehicles.Input{Throttle: 1}))
	f.runUntil(300, func() bool { return len(f.Server.World().Contacts()) > 0 })
	f.runTicks(120)
	f.requireSynchronized(player)
	require.Equal(t, 2, f.Server.Stats().StatesSent)
}

func TestExactEntityThatDependsOnNonExactEntityDoesNotDesync(t *testing.T) {
	t.Parallel()
	f := newFixture(t, fixtureOptions{
		movement: predict.PhysicsStepped{},
		puck: func(def *puckDefinition) {
			def.Exact = false
			def.Simulate = func(step *predict.Step, _ puckInput, state *puckState) {
				if state.Ticks++; step.IsServer() {
					_ = step.Body().ApplyImpulse(vec3{0, 0, -0.5}, vec3{})
				}
			}
		},
		car: func(def *carDefinition) {
			def.Simulate = func(step *predict.Step, _ vehicles.Input, _ *predict.None) {
				for _, neighbour := range step.Nearby(3.5) {
					_ = step.Body().ApplyImpulse(neighbour.Velocity, vec3{})
				}
			}
		},
	})
	car := f.spawnCar(0, 0)
	must.Get(f.pucks.Spawn(f.Server, physics.State{Position: vec3{0, 0.5, 2.44}}))
	player := f.joinAsDriver(car, stableLink)
	f.requireNoError(f.cars.SetInput(player.Client, car, vehicles.Input{Throttle: 0.5}))
	f.runTicks(240)
	require.Greater(t, readMotion(f.Server, car).Position[2], 5.0)
	require.Zero(t, player.Stats().Divergences)
}

func TestSingleBitDesyncIsDetectedAndRecovered(t *testing.T) {
	t.Parallel()
	for _, firstDesyncTick := range []predict.Tick{200, 300} {
		f := newFixture(t, fixtureOptions{puck: appendSimulate(func(step *predict.Step, _ puckInput, state *puckState) {
			if !step.IsServer() && step.Tick() >= firstDesyncTick && step.Tick()%30 == 20 && step.Tick() < firstDesyncTick+180 {
				state.Hits ^= 4 // Six desyncs make the repair counter wrap around.
			}
		})})
		f.spawnPuck()
		id := f.spawnPuck()
		var corrections []predict.Correction
		player := f.joinAsDriver(id, stableLink, collectCorrections(&corrections))
		f.runTicks(int(firstDesyncTick) + 60)
		require.Equal(t, 6, player.Stats().Divergences)
		require.Equal(t, 6, f.Server.Stats().Repairs)
		require.Equal(t, "Hits", player.Stats().LastDivergence.Field)
		require.Equal(t, predict.Diverged, corrections[0].Cause)
		f.requireSynchronized(player)
	}
}

func TestNonExactKindIsReplicatedByDefault(t *testing.T) {
	t.Parallel()
	type oscillatorState struct{ Phase, Height float64 }
	var oscillators *predict.Kind[predict.None, oscillatorState]
	f := newFixture(t, fixtureOptions{rules: func(rules *predict.Rules) {
		def := predict.Define[predict.None, oscillatorState](rules, "oscillator", predict.Pure{})
		def.Simulate = func(step *predict.Step, _ predict.None, state *oscillatorState) {
			state.Phase += 0.05
			if step.IsServer() { // This exaggerates a floating-point difference between CPUs.
				state.Phase += 1e-5
			}
			state.Height = math.Sin(state.Phase)
		}
		oscillators = must.Get(def.Register())
	}})
	id := must.Get(oscillators.Spawn(f.Server, physics.State{}))
	player := f.joinAsDriver(f.spawnPuck(), lossyLink)
	f.runTicks(3000)
	leadTicks := float64(player.Tick() - f.Server.Tick())
	expectedPhase := must.Get(oscillators.State(f.Server, id)).Phase + 0.05*leadTicks
	require.InDelta(t, expectedPhase, must.Get(oscillators.State(player, id)).Phase, 0.002)
	require.Zero(t, player.Stats().Divergences)
}

func TestCollisionFilterAndFactorsOfNonExactKindAreReplicated(t *testing.T) {
	t.Parallel()
	f := newFixture(t, fixtureOptions{car: func(def *carDefinition) {
		def.Exact = false
		def.Simulate = func(step *predict.Step, _ vehicles.Input, _ *predict.None) {
			if car := must.Get(vehicles.CarOf(step.Body())); step.IsServer() && step.Tick() == 200 {
				require.NoError(t, car.SetFilter(2, 0xFFFD))
			} else if step.IsServer() && step.Tick() == 240 {
				require.NoError(t, car.SetFactors(vehicles.Factors{Grip: 0.5, Drag: 1, Power: 1}))
			}
		}
	}})
	id := f.spawnCar(0, 0)
	player := f.joinAsDriver(id, stableLink)
	f.runTicks(50)
	layers, _, err := player.Body(id).Filter()
	f.requireNoError(err)
	require.Equal(t, physics.Layers(2), layers)
	f.runTicks(40)
	require.InDelta(t, 0.5, must.Get(must.Get(vehicles.CarOf(player.Body(id))).Factors()).Grip, 0)
}

func TestLocalStateIsRolledBackButNotReplicated(t *testing.T) {
	t.Parallel()
	f := newFixture(t, fixtureOptions{})
	id := f.spawnPuck()
	f.runTicks(1000)
	player := f.joinAsDriver(id, stableLink)
	// Ticks is replicated, while LocalTicks starts from 0 when the client joins.
	computeTicksBeforeJoin := func() int32 {
		state := f.readPuckState(player, id)
		return state.Ticks - state.LocalTicks
	}
	expected := computeTicksBeforeJoin()
	require.Greater(t, expected, int32(1000), "the server's LocalTicks must not be replicated")
	player.SetLink(transport.Conditions{RoundTrip: 400 * time.Millisecond})
	for range 300 {
		f.displaceEntity(id, vec3{0, 0, 0.1})
		f.runTicks(1)
		require.Equal(t, expected, computeTicksBeforeJoin(), "LocalTicks must count a resimulated tick only once")
	}
	require.Zero(t, player.Stats().Divergences)
}
