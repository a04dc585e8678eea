package race_test

import (
	"bytes"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/internal/demo/race"
	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/internal/testkit"
	"github.com/slipstream/slipstream/physics/track"
	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/transport"
)

// runRace runs the default race as modified by configure. Only 4 of its 32 cars have a client, which keeps it fast.
func runRace(t *testing.T, configure func(*race.Config)) race.Result {
	if testing.Short() {
		t.Skip("a full race is too slow for -short")
	}
	t.Parallel()
	config := race.DefaultConfig()
	config.Players = 4
	configure(&config)
	return must.Get(race.Run(config))
}

func TestDefaultRaceHasContactsAndLowPredictionError(t *testing.T) {
	result := runRace(t, func(c *race.Config) { c.Duration = 80 * time.Second })
	require.Positive(t, result.Contacts)
	require.Zero(t, result.Divergences)
	require.LessOrEqual(t, *result.KbpsDown, 64.0)
	require.LessOrEqual(t, *result.KbpsUp, 40.0)
	require.LessOrEqual(t, *result.OwnErrorP99, 0.05)
	require.InDelta(t, 0.08, *result.RivalErrorP99, 0.07)
	require.Len(t, result.Standings, 32)
	require.Equal(t, 1, result.Standings[0].Laps)
	require.InDelta(t, 65, result.Standings[0].BestLap, 5)
}

func TestOpenWorldLimitsRelevantSetAndBandwidth(t *testing.T) {
	result := runRace(t, func(c *race.Config) { c.OpenWorld, c.Cars, c.Players, c.Duration = true, 2500, 12, 20*time.Second })
	require.InDelta(t, 50, *result.InViewMean, 6)
	require.LessOrEqual(t, *result.KbpsDown, 128.0)
	require.Positive(t, result.Contacts)
	require.Zero(t, result.Divergences)
	require.Greater(t, result.DistanceMedian, 150.0)
}

func TestGhostsAreCorrectedOnlyForMissedInputs(t *testing.T) {
	result := runRace(t, func(c *race.Config) {
		c.Ghosts, c.Link = true, transport.Conditions{RoundTrip: 150 * time.Millisecond, Jitter: 20 * time.Millisecond, Loss: 0.02}
	})
	require.Less(t, *result.InputsMissedFraction, 0.001)
	require.LessOrEqual(t, *result.InputWaitTicks, 4.0)
	require.Zero(t, result.Divergences+result.Contacts+result.Resets+result.FallbackTicks)
	require.Equal(t, result.Corrections, result.CorrectionCauses["own input missed"])
	require.LessOrEqual(t, *result.RivalErrorP99, 0.2)
}

func TestLinkOutagesIncreaseErrorCounters(t *testing.T) {
	result := runRace(t, func(c *race.Config) {
		trace := "time_ms,rtt_ms\n0,100\n4000,\n6500,100\n"
		c.Ghosts, c.Duration, c.Link.Trace = true, 20*time.Second, must.Get(transport.ReadTrace(bytes.NewBufferString(trace)))
	})
	require.Greater(t, *result.InputsMissedFraction, 0.1)
	require.Positive(t, result.Corrections)
	require.Positive(t, result.Resyncs)
	require.InDelta(t, 4*3*2*60, result.FallbackTicks, 4*3*90, "4 players, 2 or 3 outages, and about 2 s of each after the input timeout")
	require.Greater(t, min(*result.OwnErrorP99, *result.RivalErrorP99), 0.2)
}

func TestStuckVehiclesAreReset(t *testing.T) {
	result := runRace(t, func(c *race.Config) {
		c.Cars, c.Duration = 4, 15*time.Second
		c.Tuning.Gearbox.Efficiency, c.Tuning.Wheels.RollingResistance = 0.1, 0.5
	})
	require.Equal(t, 4, result.Resets)
}

func TestServerStall(t *testing.T) {
	runWithStall := func(t *testing.T, craft bool, stall time.Duration) race.Result {
		return runRace(t, func(c *race.Config) {
			c.Cars, c.Craft, c.Ghosts, c.Duration, c.Stall, c.Link.Loss, c.Link.Jitter = 4, craft, true, 20*time.Second, stall, 0, 0
		})
	}
	t.Run("craft simulate the skipped ticks", func(t *testing.T) {
		result := runWithStall(t, true, 750*time.Millisecond)
		require.InDelta(t, 30, result.SkippedTicks, 1)
		require.Equal(t, 4*result.SkippedTicks, result.SkippedTicksStepped)
		require.Zero(t, result.InputsMissed+result.Corrections+result.Divergences)
	})
	t.Run("cars do not simulate the skipped ticks", func(t *testing.T) {
		result := runWithStall(t, false, 750*time.Millisecond)
		require.InDelta(t, 30, result.SkippedTicks, 1)
		require.Zero(t, result.SkippedTicksStepped+result.InputsMissed+result.Divergences+result.Resets)
		require.Equal(t, []int{4, 4}, []int{result.Corrections, result.CorrectionCauses["skipped ticks"]})
	})
	for name, craft := range map[string]bool{"craft resync after a long stall": true, "cars resync after a long stall": false} {
		t.Run(name, func(t *testing.T) {
			result := runWithStall(t, craft, 2*time.Second)
			require.Equal(t, []int{4, 4}, []int{result.Resyncs, result.CorrectionCauses["skipped ticks"]})
			require.Less(t, result.InputsMissed, 4*30)
			require.Zero(t, result.Divergences+result.Resets)
			require.Greater(t, result.DistanceMin, 600.0)
		})
	}
}

// The file was recorded once and is never replaced: every release must open it.
func TestFormat1RecordingOpens(t *testing.T) {
	var lastPoses []predict.Pose
	replay, version, err := race.Replay(bytes.NewReader(must.Get(os.ReadFile("testdata/format1.rec"))),
		predict.Playback{OnPoses: func(_ predict.Tick, poses []predict.Pose) { lastPoses = poses }})
	require.NoError(t, err)
	require.Equal(t, []int{180, 30}, []int{replay.Ticks, replay.PoseSamples})
	require.Len(t, lastPoses, 3)
	require.InDelta(t, 15, track.BuiltIn().Find(lastPoses[0].Position).Distance, 10)
	require.Equal(t, version == predict.SimulationVersion, replay.Simulated)
	require.False(t, replay.Differs || replay.CutShort)
}

func TestBotsMakeProgressOnRealCircuits(t *testing.T) {
	for name, minDistance := range map[string]float64{"Monza": 2000, "Norisring": 2000, "Spa": 2000, "Suzuka": 2000, "handling_track": 1200} {
		t.Run(name, func(t *testing.T) {
			line := must.Get(track.ReadLine(bytes.NewReader(testkit.ReadThirdPartyData(t, "tracks/"+name+".csv"))))
			result := runRace(t, func(c *race.Config) { c.Line, c.Duration, c.Players = line, 2*time.Minute, 2 })
			require.Greater(t, result.DistanceMin, minDistance)
			require.LessOrEqual(t, result.Resets, 8)
			require.Zero(t, result.Divergences)
		})
	}
}

func TestInputsArriveOnTimeOverMobileTrace(t *testing.T) {
	trace := must.Get(transport.ReadTrace(bytes.NewReader(testkit.ReadThirdPartyData(t, "net/5g-moving-car.csv"))))
	result := runRace(t, func(c *race.Config) { c.Cars, c.Duration, c.Link.Trace = 4, 100*time.Second, trace })
	require.Less(t, *result.InputsMissedFraction, 0.03)
	require.LessOrEqual(t, *result.InputWaitTicks, 8.0)
}
