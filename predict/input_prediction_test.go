package predict_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/predict"
)

// listenServerClient is the id of a driver that has no connection. Its inputs come from Kind.OfferInput.
const listenServerClient predict.ClientID = 9

func TestStepReportsResimulationAndPredictedInput(t *testing.T) {
	t.Parallel()
	type observation struct{ isLocal, isReplay, isCreated, isFuture bool }
	observationCounts, firstSimulationCounts := map[observation]int{}, map[predict.Tick]int{}
	var f *fixture
	var localPuck predict.EntityID
	isObserving := false
	f = newFixture(t, fixtureOptions{puck: appendSimulate(func(step *predict.Step, _ puckInput, _ *puckState) {
		if step.IsServer() {
			require.False(t, step.IsReplay())
		} else if isObserving {
			observationCounts[observation{step.ID() == localPuck, step.IsReplay(), step.IsCreated(), step.IsFuture()}]++
			if !step.IsReplay() {
				firstSimulationCounts[step.Tick()]++
			}
		}
	})})
	localPuck = f.spawnPuck()
	remotePuck := f.spawnPuck()
	f.joinAsDriver(localPuck, stableLink)
	f.requireNoError(f.Server.SetDriver(remotePuck, listenServerClient))
	isObserving = true
	for tick := range 60 {
		f.requireNoError(f.pucks.OfferInput(f.Server, remotePuck, puckInput{Speed: int16(tick)}))
		f.runTicks(1)
	}
	for _, expected := range []observation{
		{isLocal: true, isCreated: true},
		{isLocal: true, isReplay: true, isCreated: true},
		{isFuture: true},
		{isReplay: true, isFuture: true},
		{isReplay: true, isCreated: true},
	} {
		require.Positive(t, observationCounts[expected], "%+v", expected)
	}
	require.Len(t, observationCounts, 5)
	for tick, entityCount := range firstSimulationCounts {
		require.Equal(t, 2, entityCount, "tick %d", tick)
	}
}

// collectPredictedInputs cuts a spectator's downlink while a remote driver sends Speed 5 and Fire. It returns
// the inputs that the spectator predicts for that driver, starting at the tick after confirmedTick.
func collectPredictedInputs(t *testing.T, puckOption func(*puckDefinition)) (inputs []puckInput, confirmedTick predict.Tick) {
	inputsByTick := map[predict.Tick]puckInput{}
	f := newFixture(t, fixtureOptions{puck: func(def *puckDefinition) {
		appendSimulate(func(step *predict.Step, input puckInput, _ *puckState) {
			if !step.IsServer() {
				inputsByTick[step.Tick()] = input
			}
		})(def)
		puckOption(def)
	}})
	id := f.spawnPuck()
	f.requireNoError(f.Server.SetDriver(id, listenServerClient))
	player := f.join(stableLink)
	for tick := range 150 {
		if tick == 100 {
			player.Down.Conditions = outageLink
		}
		f.requireNoError(f.pucks.OfferInput(f.Server, id, puckInput{Speed: 5, Fire: true}))
		f.runTicks(1)
	}
	for tick := player.ConfirmedTick() + 1; tick <= player.Tick(); tick++ {
		inputs = append(inputs, inputsByTick[tick])
	}
	return inputs, player.ConfirmedTick()
}

func TestPredictedInputRepeatsThenBecomesNeutral(t *testing.T) {
	t.Parallel()
	for guessHoldTicks, expectedHoldTicks := range map[int]int{-1: 30, 12: 12} {
		inputs, _ := collectPredictedInputs(t, func(def *puckDefinition) {
			def.GuessHoldTicks, def.NeutralInput = guessHoldTicks, puckInput{Speed: -1}
		})
		for i, input := range inputs {
			expected := puckInput{Speed: 5}
			if i >= expectedHoldTicks {
				expected.Speed = -1
			}
			require.Equal(t, expected, input, "%d ticks after the confirmed tick", i+1)
		}
	}
}

func TestInputsRepeatedByServerCountTowardsGuessHoldTicks(t *testing.T) {
	t.Parallel()
	f := newFixture(t, fixtureOptions{})
	id := f.spawnPuck()
	f.requireNoError(f.Server.SetDriver(id, listenServerClient))
	player := f.join(stableLink)
	f.runTicks(60)
	f.requireNoError(f.pucks.OfferInput(f.Server, id, puckInput{Speed: 60}))
	f.runTicks(15)
	require.Positive(t, readMotion(player, id).Speed())
	for range 40 {
		f.runTicks(1)
		require.LessOrEqual(t, readMotion(player, id).Position[0], 31.0,
			"the prediction must not repeat the input beyond the server's timeout")
	}
	require.InDelta(t, 31, readMotion(player, id).Position[0], 0)
}

// setCustomInputPrediction installs a GuessInput callback whose result encodes the tick and the age of the input.
func setCustomInputPrediction(def *puckDefinition) {
	def.GuessInput = func(step *predict.Step, _ puckInput, age int) puckInput {
		return puckInput{Speed: int16(step.Tick())*10 + int16(age), Fire: true}
	}
}

func TestClientUsesCustomInputPrediction(t *testing.T) {
	t.Parallel()
	inputs, confirmedTick := collectPredictedInputs(t, setCustomInputPrediction)
	for i, input := range inputs {
		require.Equal(t, puckInput{Speed: (int16(confirmedTick)+int16(i+1))*10 + int16(i+1)}, input)
	}
}

func TestServerUsesCustomInputPrediction(t *testing.T) {
	t.Parallel()
	f := newFixture(t, fixtureOptions{puck: setCustomInputPrediction})
	id := f.spawnPuck()
	f.requireNoError(f.Server.SetDriver(id, listenServerClient))
	f.requireNoError(f.pucks.OfferInput(f.Server, id, puckInput{Speed: 5}))
	f.runTicks(3)
	require.Equal(t, puckInput{Speed: 22}, must.Get(f.pucks.Input(f.Server, id)))
}

func TestDriverChangeResetsPredictedInput(t *testing.T) {
	t.Parallel()
	f := newFixture(t, fixtureOptions{})
	id := f.spawnPuck()
	player, spectator := f.joinAsDriver(id, stableLink), f.join(stableLink)
	f.requireNoError(f.pucks.SetInput(player.Client, id, puckInput{Speed: 5}))
	f.runTicks(60)
	require.Equal(t, puckInput{Speed: 5}, must.Get(f.pucks.Input(spectator, id)))
	f.requireNoError(f.Server.SetDriver(id, listenServerClient))
	f.runUntil(10, func() bool { return must.Get(spectator.Driver(id)) == listenServerClient })
	require.Zero(t, must.Get(f.pucks.Input(spectator, id)))
}

func TestIsCreatedIsTrueForEveryReceivedInput(t *testing.T) {
	t.Parallel()
	createdTicks := map[predict.Tick]bool{}
	f := newFixture(t, fixtureOptions{puck: appendSimulate(func(step *predict.Step, _ puckInput, _ *puckState) {
		if !step.IsServer() && step.IsCreated() {
			createdTicks[step.Tick()] = true
		}
	})})
	id := f.spawnPuck()
	f.requireNoError(f.Server.SetDriver(id, listenServerClient))
	player := f.join(stableLink)
	for range 200 {
		f.requireNoError(f.pucks.OfferInput(f.Server, id, puckInput{Speed: 5})) // A constant input is always predicted correctly.
		f.runTicks(1)
	}
	for tick := predict.Tick(30); tick <= player.Tick(); tick++ {
		require.Equal(t, tick <= player.ConfirmedTick(), createdTicks[tick], "tick %d", tick)
	}
}
