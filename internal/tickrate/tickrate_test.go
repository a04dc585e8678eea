package tickrate_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/internal/tickrate"
)

type rate = tickrate.Rate[int64]

func TestScaleRoundsToNearestTickAndAtLeastOne(t *testing.T) {
	for _, test := range []struct {
		rate        rate
		ticksAt60Hz int
		expected    int64
	}{{60, 7, 7}, {120, 7, 14}, {30, 7, 4}, {20, 7, 2}, {10, 2, 1}, {60, 0, 1}} {
		require.Equal(t, test.expected, test.rate.Scale(test.ticksAt60Hz), "%+v", test)
	}
}

func TestWholeTicksInvertsDurationWithoutOverflow(t *testing.T) {
	const centurySeconds = 100 * 365 * 24 * 3600
	for _, r := range []rate{10, 60, 144, 240} {
		require.Equal(t, centurySeconds*time.Second, r.Duration(centurySeconds*int64(r)))
		for _, ticks := range []int64{1, 59, 61, centurySeconds*int64(r) + 1} {
			require.Equal(t, ticks, r.WholeTicks(r.Duration(ticks)), "%d Hz", r)
			require.Equal(t, ticks-1, r.WholeTicks(r.Duration(ticks)-time.Millisecond), "%d Hz", r)
		}
	}
}

func TestWholeTicksToleratesTruncatedTickInterval(t *testing.T) {
	const truncatedInterval = time.Second / 60
	require.Equal(t, int64(3600), rate(60).WholeTicks(3600*truncatedInterval))
}

func TestFractionalConversions(t *testing.T) {
	for duration, ticks := range map[time.Duration]float64{0: 0, 125 * time.Millisecond: 7.5, -2 * time.Second: -120} {
		require.Equal(t, ticks, rate(60).FractionalTicks(duration))
		require.Equal(t, duration, rate(60).FractionalDuration(ticks))
	}
}
