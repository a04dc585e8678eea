package predict_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict"
)

func TestCorrectionIsReportedOnlyAboveThreshold(t *testing.T) {
	t.Parallel()
	editMotion := func(edit func(*physics.State)) func(*fixture, predict.EntityID) {
		return func(f *fixture, id predict.EntityID) {
			motion := readMotion(f.Server, id)
			edit(&motion)
			f.requireNoError(f.Server.Body(id).Move(motion))
		}
	}
	displaceSideways := func(metres float64) func(*fixture, predict.EntityID) {
		return editMotion(func(motion *physics.State) { motion.Position[2] += metres })
	}
	disableSpeedScaling := func(def *puckDefinition) { def.CorrectionSpeed = func(physics.State, puckState) float64 { return 0 } }
	disableTickFraction := func(def *puckDefinition) { def.CorrectionThresholdTickFraction = 0 }
	for name, test := range map[string]struct {
		speed         int16
		puckOption    func(*puckDefinition)
		injectError   func(*fixture, predict.EntityID)
		expectedField string // empty if no correction is expected
	}{
		"4 cm at rest":                {0, nil, displaceSideways(0.04), ""},
		"6 cm at rest":                {0, nil, displaceSideways(0.06), "Position"},
		"24 cm at 60 m/s":             {60, nil, displaceSideways(0.24), ""},
		"26 cm at 60 m/s":             {60, nil, displaceSideways(0.26), "Position"},
		"6 cm with CorrectionSpeed 0": {60, disableSpeedScaling, displaceSideways(0.06), "Position"},
		"6 cm with tick fraction 0":   {60, disableTickFraction, displaceSideways(0.06), "Position"},
		"0.015 rad of yaw":            {0, nil, editMotion(func(motion *physics.State) { motion.Rotation = exact.Yaw(0.015) }), ""},
		"0.025 rad of yaw":            {0, nil, editMotion(func(motion *physics.State) { motion.Rotation = exact.Yaw(0.025) }), "Rotation"},
		"0.6 m/s of velocity":         {0, nil, editMotion(func(motion *physics.State) { motion.Velocity[1] = 0.6 }), "Velocity"},
		"integer game state": {0, nil, func(f *fixture, id predict.EntityID) {
			f.requireNoError(f.pucks.Edit(f.Server, id, func(state *puckState) { state.Shots++ }))
		}, "Shots"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, fixtureOptions{puck: test.puckOption})
			id := f.spawnPuck()
			var corrections []predict.Correction
			player := f.joinAsDriver(id, stableLink, collectCorrections(&corrections))
			f.requireNoError(f.pucks.SetInput(player.Client, id, puckInput{Speed: test.speed}))
			f.runTicks(30)
			test.injectError(f, id)
			f.runTicks(1)
			f.requireSynchronized(player) // An exact kind adopts the server's state even below the threshold.
			if test.expectedField == "" {
				require.Empty(t, corrections)
				return
			}
			require.Len(t, corrections, 1)
			require.Equal(t, test.expectedField, corrections[0].Field)
			require.Equal(t, predict.ServerChange, corrections[0].Cause)
		})
	}
}

func TestToleranceTagOverridesStateTolerance(t *testing.T) {
	t.Parallel()
	type engineState struct {
		Heat float32 `slipstream:"tolerance=5"`
		Fuel float32
	}
	var engines *predict.Kind[predict.None, engineState]
	f := newFixture(t, fixtureOptions{rules: func(rules *predict.Rules) {
		engines = must.Get(predict.Define[predict.None, engineState](rules, "engine", predict.Bodiless{}).Register())
	}})
	id := must.Get(engines.Spawn(f.Server, physics.State{}))
	var corrections []predict.Correction
	f.joinAsDriver(f.spawnPuck(), stableLink, collectCorrections(&corrections))
	var correctedFields []string
	for _, delta := range []engineState{{Heat: 4}, {Fuel: 0.0005}, {Fuel: 0.002}, {Heat: 6}} {
		f.requireNoError(engines.Edit(f.Server, id, func(state *engineState) {
			state.Heat += delta.Heat
			state.Fuel += delta.Fuel
		}))
		f.runTicks(30)
	}
	for _, correction := range corrections {
		correctedFields = append(correctedFields, correction.Field)
	}
	require.Equal(t, []string{"Fuel", "Heat"}, correctedFields)
}

// newDriftOptions returns options for a non-exact puck whose motion applyDrift modifies on each tick, on the server only.
func newDriftOptions(applyDrift func(*physics.State)) fixtureOptions {
	return fixtureOptions{puck: func(def *puckDefinition) {
		def.Exact = false
		appendSimulate(func(step *predict.Step, _ puckInput, _ *puckState) {
			if motion := step.Motion(); step.IsServer() {
				applyDrift(&motion)
				_ = step.Move(motion)
			}
		})(def)
	}}
}

func TestSlowDriftCausesRollbackOnlyBeyondTolerance(t *testing.T) {
	t.Parallel()
	elapsedTicks := 0.0
	for _, applyDrift := range []func(*physics.State){
		func(motion *physics.State) { elapsedTicks++; motion.Position[2] = elapsedTicks * 0.001 / 60 }, // 1 mm/s
		func(motion *physics.State) {
			elapsedTicks++
			motion.Rotation = exact.Yaw(elapsedTicks * 0.1 / 60 * math.Pi / 180)
		}, // 0.1 degrees/s
	} {
		elapsedTicks = 0
		f := newFixture(t, newDriftOptions(applyDrift))
		id := f.spawnPuck()
		var corrections []predict.Correction
		player := f.joinAsDriver(id, stableLink, collectCorrections(&corrections))
		rollbackCount := player.Stats().Replays
		f.runTicks(6 * 60)
		require.Equal(t, rollbackCount, player.Stats().Replays)
		for range 60 {
			f.runTicks(60)
			serverMotion, clientMotion := readMotion(f.Server, id), readMotion(player, id)
			require.Less(t, serverMotion.Position.Sub(clientMotion.Position).Len(), 0.051)
			require.Less(t, serverMotion.Forward().Sub(clientMotion.Forward()).Len(), 0.021)
		}
		require.NotEmpty(t, corrections)
		require.Equal(t, predict.Diverged, corrections[0].Cause)
		require.Zero(t, player.Stats().Divergences, "only exact kinds are checksummed")
	}
}

func TestCorrectionStatsReportCountMagnitudeAndCause(t *testing.T) {
	t.Parallel()
	f := newFixture(t, fixtureOptions{})
	localPuck, remotePuck := f.spawnPuck(), f.spawnPuck()
	player, remotePlayer := f.joinAsDriver(localPuck, stableLink), f.joinAsDriver(remotePuck, stableLink)
	readStats := func(id predict.EntityID) predict.CorrectionStats { return must.Get(player.CorrectionStats(id)) }
	f.requireNoError(f.pucks.SetInput(player.Client, localPuck, puckInput{Speed: 10}))
	f.runTicks(30)
	require.Equal(t, predict.CorrectionStats{LastCorrectionSpeed: 10}, readStats(localPuck),
		"LastCorrectionSpeed must follow the confirmed state even without a correction")

	// A remote input is mispredicted.
	f.requireNoError(f.pucks.SetInput(remotePlayer.Client, remotePuck, puckInput{Speed: 30}))
	f.runTicks(30)
	require.Equal(t, predict.GuessedWrong, readStats(remotePuck).LastCause)
	require.Equal(t, 1, readStats(remotePuck).Corrections)

	// A local input is lost.
	player.Up.Conditions = outageLink
	f.requireNoError(f.pucks.SetInput(player.Client, localPuck, puckInput{Speed: 20}))
	f.runTicks(12)
	player.Up.Conditions = stableLink
	f.runTicks(30)
	require.Positive(t, f.countMissedInputs(localPuck))
	require.Positive(t, readStats(localPuck).Corrections)
	require.Equal(t, predict.OwnInputMissed, readStats(localPuck).LastCause)

	// The server edits the entity twice.
	f.requireNoError(player.ResetCorrectionStats(localPuck))
	require.Zero(t, readStats(localPuck))
	for _, metres := range []float64{2, 1} {
		f.displaceEntity(localPuck, vec3{0, 0, metres})
		f.runTicks(30)
	}
	expected := predict.CorrectionStats{
		Corrections: 2, LastCorrectionMagnitude: 1, MaxCorrectionMagnitude: 2,
		LastCorrectionSpeed: 20, LastCause: predict.ServerChange,
	}
	require.Equal(t, expected, readStats(localPuck))
}
