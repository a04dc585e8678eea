package predict_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/transport"
	"github.com/slipstream/slipstream/vehicles"
)

func TestClientStaysSynchronizedOnLossyLinkAtEveryTickRate(t *testing.T) {
	t.Parallel()
	forEachTickRate(t, func(t *testing.T, tickRate int) {
		f := newFixture(t, fixtureOptions{tickRate: tickRate})
		id := f.spawnCar(0, 0)
		player := f.joinAsDriver(id, lossyLink)
		missedInputs := f.countMissedInputs(id)
		for tick := range 10 * tickRate {
			f.requireNoError(f.cars.SetInput(player.Client, id, vehicles.Input{Throttle: 1, Steer: float32(tick%tickRate) / float32(tickRate)}))
			f.runTicks(1)
		}
		require.Less(t, f.countMissedInputs(id)-missedInputs, 10*tickRate/50+2, "at most about 2% of the inputs may be missed")
		require.Greater(t, readMotion(f.Server, id).Speed(), 5.0)
		f.requireSynchronized(player)
		require.Zero(t, player.Stats().Divergences)
	})
}

func TestHighLatencyAndJitterCauseNoResync(t *testing.T) {
	t.Parallel()
	f := newFixture(t, fixtureOptions{})
	id := f.spawnCar(0, 0)
	player := f.joinAsDriver(id, transport.Conditions{RoundTrip: 600 * time.Millisecond, Jitter: 100 * time.Millisecond, Loss: 0.05})
	f.runTicks(60 * 60)
	f.requireSynchronized(player)
	require.Zero(t, player.Stats().Resyncs)
}

func TestInputsArriveInTimeAtMaxRoundTrip(t *testing.T) {
	t.Parallel()
	forEachTickRate(t, func(t *testing.T, tickRate int) {
		f := newFixture(t, fixtureOptions{tickRate: tickRate})
		id := f.spawnPuck()
		link := transport.Conditions{RoundTrip: predict.MaxRoundTrip, Jitter: 10 * time.Millisecond, Loss: 0.02}
		player := f.joinAsDriver(id, link, f.varyInputEachTick(id, 0))
		f.runTicks(5 * tickRate)
		missedInputs := f.countMissedInputs(id)
		f.runTicks(15 * tickRate)
		require.LessOrEqual(t, f.countMissedInputs(id)-missedInputs, 2)
		require.Zero(t, player.Stats().Resyncs)
		f.requireSynchronized(player)
	})
}

func TestSuddenLatencyIncreaseCausesNoFallbackInput(t *testing.T) {
	t.Parallel()
	forEachTickRate(t, func(t *testing.T, tickRate int) {
		for _, roundTrip := range []time.Duration{400 * time.Millisecond, 900 * time.Millisecond} {
			f := newFixture(t, fixtureOptions{tickRate: tickRate})
			id := f.spawnCar(0, 0)
			spectator := f.join(stableLink)
			player := f.joinAsDriver(id, stableLink)
			f.requireNoError(f.cars.SetInput(player.Client, id, vehicles.Input{Throttle: 1}))
			f.runTicks(tickRate)
			statusBefore := must.Get(f.Server.InputStatus(id))
			player.SetLink(transport.Conditions{RoundTrip: roundTrip})
			for range 4 * tickRate {
				f.runTicks(1)
				require.Equal(t, vehicles.Input{Throttle: 1}, must.Get(f.cars.Input(f.Server, id)))
			}
			statusAfter := must.Get(f.Server.InputStatus(id))
			require.Equal(t, statusBefore.FallbackTicks, statusAfter.FallbackTicks)
			maxMissedInputs := int(float64(tickRate) * (1.5*roundTrip.Seconds() + 0.7))
			require.Less(t, statusAfter.InputsMissed-statusBefore.InputsMissed, maxMissedInputs,
				"the client must skip ahead to restore its input lead")
			require.True(t, statusAfter.ProcessedInputThisTick)
			require.Zero(t, player.Stats().Resyncs+spectator.Stats().Divergences)
		}
	})
}

func TestInputLeadRecoversAfterUplinkLatencySpike(t *testing.T) {
	t.Parallel()
	for _, spikeTicks := range []int{18, 120, 300} {
		f := newFixture(t, fixtureOptions{})
		id := f.spawnPuck()
		player := f.joinAsDriver(id, stableLink)
		player.Up.Conditions.RoundTrip = 3100 * time.Millisecond // The one-way delay increases by 1.5 s.
		f.runTicks(spikeTicks)
		player.Up.Conditions = stableLink
		f.runTicks(120)
		missedInputs := f.countMissedInputs(id)
		f.runTicks(600)
		require.Equal(t, missedInputs, f.countMissedInputs(id), "after a spike of %d ticks", spikeTicks)
	}
}

func TestInputLeadRecoversAfterLargeLatencyDecrease(t *testing.T) {
	t.Parallel()
	f := newFixture(t, fixtureOptions{})
	id := f.spawnPuck()
	player := f.join(stableLink)
	player.Up.Conditions.RoundTrip = 3700 * time.Millisecond // The one-way delay is 1.85 s.
	f.requireNoError(f.Server.SetDriver(id, player.Number))
	f.runTicks(600)
	player.Up.Conditions = stableLink
	f.runTicks(240)
	missedInputs := f.countMissedInputs(id)
	f.runTicks(300)
	require.Equal(t, missedInputs, f.countMissedInputs(id))
}
