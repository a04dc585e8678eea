package predict_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/gametest"
	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/vehicles"
)

// newEffectFixture returns a fixture whose pucks call selectEffect on each tick, and emit its value if it returns true.
func newEffectFixture(
	t require.TestingT, isExact bool, selectEffect func(*predict.Step, puckInput) (int32, bool),
) (*fixture, *predict.EffectType[int32]) {
	var effects *predict.EffectType[int32]
	f := newFixture(t, fixtureOptions{
		rules: func(rules *predict.Rules) { effects = must.Get(predict.RegisterEffect[int32](rules, "spark")) },
		puck: func(def *puckDefinition) {
			def.Exact = isExact
			appendSimulate(func(step *predict.Step, input puckInput, _ *puckState) {
				if value, isEmitted := selectEffect(step, input); isEmitted {
					effects.Emit(step, value)
				}
			})(def)
		},
	})
	return f, effects
}

// runAndCollectEffects runs tickCount ticks, and requires each effect on player to be started once and
// then either confirmed or cancelled once. It returns the values that the server emitted, and those
// that player confirmed and cancelled.
func runAndCollectEffects(
	f *fixture, player *gametest.Player, effects *predict.EffectType[int32], tickCount int, beforeTick func(),
) (emitted, confirmed, cancelled []int32) {
	isPendingBySerial := map[uint64]bool{}
	for range tickCount {
		beforeTick()
		f.runTicks(1)
		for _, effect := range effects.Poll(f.Server, nil) {
			if effect.Stage == predict.Confirmed {
				emitted = append(emitted, effect.Value)
			}
		}
		for _, effect := range effects.Poll(player, nil) {
			isPending, isKnown := isPendingBySerial[effect.Serial]
			isValidTransition := effect.Stage == predict.Started && !isKnown || effect.Stage != predict.Started && isPending
			require.True(f.t, isValidTransition, "invalid stage transition: %+v", effect)
			isPendingBySerial[effect.Serial] = effect.Stage == predict.Started
			switch effect.Stage {
			case predict.Started:
			case predict.Confirmed:
				confirmed = append(confirmed, effect.Value)
			case predict.Cancelled:
				cancelled = append(cancelled, effect.Value)
			}
		}
	}
	for serial, isPending := range isPendingBySerial {
		require.False(f.t, isPending, "effect %d was neither confirmed nor cancelled", serial)
	}
	return emitted, confirmed, cancelled
}

// collectEffectStages runs tickCount ticks, and returns the stage of each effect notification on player, in order.
func collectEffectStages[V any](
	f *fixture, player *gametest.Player, effects *predict.EffectType[V], tickCount int, beforeTick func(),
) (stages []predict.Stage) {
	for range tickCount {
		beforeTick()
		f.runTicks(1)
		for _, effect := range effects.Poll(player, nil) {
			stages = append(stages, effect.Stage)
		}
	}
	return stages
}

func TestEffectIsConfirmedIfAndOnlyIfTheServerEmittedIt(t *testing.T) {
	t.Parallel()
	emitWithPhases := func(serverPhase, clientPhase predict.Tick) func(*predict.Step) bool {
		return func(step *predict.Step) bool {
			if step.IsServer() {
				return step.Tick()%20 == serverPhase
			}
			return step.Tick()%20 == clientPhase
		}
	}
	for name, test := range map[string]struct {
		isEmitted              func(*predict.Step) bool
		expectedCancelledCount int // -1 disables the check
	}{
		"on server and client":       {func(step *predict.Step) bool { return step.Tick()%20 == 0 }, 0},
		"on every tick":              {func(*predict.Step) bool { return true }, 0},
		"only on the server":         {func(step *predict.Step) bool { return step.IsServer() && step.Tick()%20 == 0 }, 0},
		"on every server tick":       {(*predict.Step).IsServer, 0},
		"only on the client":         {func(step *predict.Step) bool { return !step.IsServer() && step.Tick()%20 == 0 }, 5},
		"later on the client":        {emitWithPhases(0, 3), 0},
		"earlier on the client":      {emitWithPhases(3, 0), 0},
		"except during resimulation": {func(step *predict.Step) bool { return !step.IsReplay() && step.Tick()%20 == 0 }, -1},
	} {
		for _, isExact := range []bool{true, false} {
			for _, forcesRollback := range []bool{true, false} {
				t.Run(fmt.Sprint(name, " exact=", isExact, " rollback=", forcesRollback), func(t *testing.T) {
					f, effects := newEffectFixture(t, isExact, func(step *predict.Step, _ puckInput) (int32, bool) {
						return int32(step.Tick()), step.Tick() >= 300 && step.Tick() < 400 && test.isEmitted(step)
					})
					player := f.joinAsDriver(f.spawnPuck(), lossyLink)
					emitted, confirmed, cancelled := runAndCollectEffects(f, player, effects, 330, func() {
						if forcesRollback {
							player.ReplayNext()
						}
					})
					require.Equal(t, emitted, confirmed)
					if test.expectedCancelledCount >= 0 {
						require.Len(t, cancelled, test.expectedCancelledCount)
					}
				})
			}
		}
	}
}

func TestEffectEmittedOnTickBeforeDespawnIsConfirmed(t *testing.T) {
	t.Parallel()
	f, effects := newEffectFixture(t, true, func(step *predict.Step, _ puckInput) (int32, bool) { return 7, step.Tick() == 200 })
	id := f.spawnPuck()
	player := f.joinAsDriver(id, stableLink)
	_, confirmed, cancelled := runAndCollectEffects(f, player, effects, 90, func() {
		if f.Server.Tick() == 200 {
			f.requireNoError(f.Server.Despawn(id))
			f.spawnPuck() // The new puck reuses the slot and emits no effect.
		}
	})
	require.Equal(t, []int32{7}, confirmed)
	require.Empty(t, cancelled)
}

func TestResimulatedCollisionEmitsOneEffect(t *testing.T) {
	t.Parallel()
	var crashEffects *predict.EffectType[float32]
	emitCount := 0
	f := newFixture(t, fixtureOptions{
		staticGeometry: []physics.Piece{physics.Block{Centre: vec3{0, 1, 20}, Size: vec3{50, 2, 1}}},
		rules:          func(rules *predict.Rules) { crashEffects = must.Get(predict.RegisterEffect[float32](rules, "crash")) },
		server:         func(settings *predict.ServerSettings) { settings.SnapshotInterval = 1 },
		car: func(def *carDefinition) {
			def.AfterStep = func(step *predict.Step, _ *predict.None) {
				if contacts := step.Contacts(); len(contacts) > 0 && contacts[0].Impulse > 10000 {
					crashEffects.Emit(step, float32(contacts[0].Impulse))
					emitCount++
				}
			}
		},
	})
	id := f.spawnCar(0, 0)
	highLatencyLink := stableLink
	highLatencyLink.RoundTrip *= 4
	player := f.joinAsDriver(id, highLatencyLink)
	f.requireNoError(f.cars.SetInput(player.Client, id, vehicles.Input{Throttle: 1}))
	// The displacement delays the collision slightly in each resimulation.
	stages := collectEffectStages(f, player, crashEffects, 300, func() { f.displaceEntity(id, vec3{0, 0, -0.02}) })
	require.Greater(t, emitCount, 20)
	require.Equal(t, []predict.Stage{predict.Started, predict.Confirmed}, stages)
}

func TestMispredictedGateCrossingIsRolledBackAndItsEffectCancelled(t *testing.T) {
	t.Parallel()
	var crossingEffects *predict.EffectType[predict.None]
	f := newFixture(t, fixtureOptions{
		staticGeometry: []physics.Piece{physics.Gate{Centre: vec3{10, 0, 0}, Rotation: exact.Yaw(1.57), Width: 4, Height: 4}},
		rules: func(rules *predict.Rules) {
			crossingEffects = must.Get(predict.RegisterEffect[predict.None](rules, "crossing"))
		},
		puck: func(def *puckDefinition) {
			def.AfterStep = func(step *predict.Step, state *puckState) {
				for range step.Crossings() {
					state.Shots++ // In this test, Shots counts gate crossings.
					crossingEffects.Emit(step, predict.None{})
				}
			}
		},
	})
	id := f.spawnPuck()
	player := f.joinAsDriver(id, stableLink)
	f.requireNoError(f.pucks.SetInput(player.Client, id, puckInput{Speed: 20}))
	isDisplaced := false
	stages := collectEffectStages(f, player, crossingEffects, 90, func() {
		// Once the client has predicted the crossing, the server moves the puck so that it misses the gate.
		if f.readPuckState(player, id).Shots == 1 && !isDisplaced {
			f.displaceEntity(id, vec3{0, 0, 2.5})
			isDisplaced = true
		}
	})
	require.Equal(t, []predict.Stage{predict.Started, predict.Cancelled}, stages)
	require.Zero(t, f.readPuckState(player, id).Shots)
}

func BenchmarkEffects(b *testing.B) {
	for _, benchmark := range []struct{ entityCount, effectsPerEntity int }{{32, 1}, {320, 1}, {3200, 1}, {1, 32}, {1, 320}} {
		b.Run(fmt.Sprintf("entities=%d/each=%d", benchmark.entityCount, benchmark.effectsPerEntity), func(b *testing.B) {
			var effects *predict.EffectType[int32]
			var f *fixture
			f, effects = newEffectFixture(b, true, func(step *predict.Step, _ puckInput) (int32, bool) {
				for range benchmark.effectsPerEntity - 1 {
					effects.Emit(step, 1)
				}
				return 1, true
			})
			for range benchmark.entityCount {
				f.spawnPuck()
			}
			player := f.join(stableLink)
			f.runTicks(600)
			b.ReportAllocs()
			for b.Loop() {
				player.ReplayNext()
				must.Do(f.Run(1))
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*benchmark.entityCount*benchmark.effectsPerEntity), "ns/effect")
		})
	}
}
