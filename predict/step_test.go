package predict_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/vehicles"
)

func TestStepCastRayHitsStaticGeometry(t *testing.T) {
	t.Parallel()
	var distances []float64
	f := newFixture(t, fixtureOptions{puck: appendSimulate(func(step *predict.Step, _ puckInput, _ *puckState) {
		ray := physics.Ray{Origin: step.Motion().Position, Direction: vec3{0, -1, 0}, Length: 10}
		distances = append(distances, must.Get(step.CastRay(ray)).Distance)
	})})
	must.Get(f.pucks.Spawn(f.Server, physics.State{Position: vec3{0, 3, 0}}))
	f.runTicks(2)
	require.NotEmpty(t, distances)
	for _, distance := range distances {
		require.InDelta(t, 3, distance, 1e-4)
	}
}

func TestStepVariantIsReplicated(t *testing.T) {
	t.Parallel()
	type observation struct {
		entity   predict.EntityID
		isServer bool
	}
	variants := map[observation]int{}
	var vans *predict.Kind[vehicles.Input, predict.None]
	f := newFixture(t, fixtureOptions{rules: func(rules *predict.Rules) {
		selectControls := func(input *vehicles.Input) *vehicles.Input { return input }
		def := must.Get(vehicles.DefineCar[vehicles.Input, predict.None](rules, "van", selectControls, vehicles.Hatchback(), vehicles.Hatchback()))
		def.AfterStep = func(step *predict.Step, _ *predict.None) {
			variants[observation{step.ID(), step.IsServer()}] = step.Variant()
		}
		vans = must.Get(def.Register())
	}})
	firstVan := must.Get(vans.Spawn(f.Server, physics.State{Position: vec3{0, 0.52, 0}}))
	secondVan := must.Get(vans.SpawnWith(f.Server, 1, physics.State{Position: vec3{9, 0.52, 0}}, predict.None{}))
	f.joinAsDriver(firstVan, stableLink)
	require.Equal(t, map[observation]int{{firstVan, true}: 0, {firstVan, false}: 0, {secondVan, true}: 1, {secondVan, false}: 1}, variants)
}

func TestStepReadsOtherEntitiesAtStartOfTick(t *testing.T) {
	t.Parallel()
	var f *fixture
	f = newFixture(t, fixtureOptions{puck: appendSimulate(func(step *predict.Step, _ puckInput, state *puckState) {
		state.Shots = 0 // In this test, Shots counts neighbours.
		for _, neighbour := range step.Nearby(40) {
			_, neighbourState, err := f.pucks.Peek(step, neighbour.ID)
			require.NoError(t, err)
			require.Equal(t, state.Ticks-1, neighbourState.Ticks)
			state.Shots++
		}
	})})
	var ids []predict.EntityID
	for i := range 25 { // a 5 x 5 grid with a spacing of 30 m
		ids = append(ids, must.Get(f.pucks.Spawn(f.Server, physics.State{Position: vec3{float64(i%5*30 - 60), 0, float64(i/5*30 - 60)}})))
	}
	f.runTicks(3)
	require.Equal(t, int32(2), f.readPuckState(f.Server, ids[0]).Shots, "neighbours of a corner entity")
	require.Equal(t, int32(3), f.readPuckState(f.Server, ids[1]).Shots, "neighbours of an edge entity")
	require.Equal(t, int32(4), f.readPuckState(f.Server, ids[12]).Shots, "neighbours of the centre entity")
}

func TestStepCannotEditItsBodyAfterTheCallback(t *testing.T) {
	t.Parallel()
	var retainedStep *predict.Step
	f := newFixture(t, fixtureOptions{puck: appendSimulate(func(step *predict.Step, _ puckInput, _ *puckState) { retainedStep = step })})
	id := f.spawnPuck()
	f.runTicks(2)
	require.Error(t, retainedStep.Move(physics.State{Position: vec3{5, 0, 0}}))
	require.Zero(t, readMotion(f.Server, id).Position)
}

func TestGuessInputCannotEditItsBody(t *testing.T) {
	t.Parallel()
	var moveErr error
	f := newFixture(t, fixtureOptions{puck: func(def *puckDefinition) {
		def.GuessInput = func(step *predict.Step, previous puckInput, _ int) puckInput {
			moveErr = step.Move(physics.State{Position: vec3{5, 0, 0}})
			return previous
		}
	}})
	id := f.spawnPuck()
	f.joinAsDriver(id, stableLink).Up.Conditions = outageLink
	f.runTicks(15)
	require.ErrorIs(t, moveErr, predict.ErrInCallback)
	require.ErrorContains(t, moveErr, "GuessInput")
	require.Zero(t, readMotion(f.Server, id).Position)
}

func TestStepRandomIsDeterministicPerSeedEntityAndCallback(t *testing.T) {
	t.Parallel()
	sampleRandomValues := func(seed uint64) (values []int32) {
		f := newFixture(t, fixtureOptions{
			server: func(settings *predict.ServerSettings) { settings.Seed = seed },
			puck: func(def *puckDefinition) {
				def.Simulate = func(step *predict.Step, _ puckInput, state *puckState) { state.Hits = int32(step.Random().Uint64()) }
				def.AfterStep = func(step *predict.Step, state *puckState) { state.Shots = int32(step.Random().Uint64()) }
			},
		})
		ids := []predict.EntityID{f.spawnPuck(), f.spawnPuck(), f.spawnPuck()}
		player := f.joinAsDriver(ids[0], stableLink)
		f.requireSynchronized(player)
		require.Zero(t, player.Stats().Divergences)
		for _, id := range ids {
			values = append(values, f.readPuckState(f.Server, id).Hits, f.readPuckState(f.Server, id).Shots)
		}
		return values
	}
	require.Equal(t, sampleRandomValues(1), sampleRandomValues(1))
	allValues := slices.Concat(sampleRandomValues(0), sampleRandomValues(1), sampleRandomValues(2))
	slices.Sort(allValues)
	require.Len(t, slices.Compact(allValues), 18, "each combination of seed, entity and callback must produce a distinct value")
}
