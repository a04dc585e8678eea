package driver_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/driver"
	"github.com/slipstream/slipstream/internal/access"
)

const testTickRate = 60

func newClock(now time.Duration) *driver.Clock {
	return driver.NewClock(testTickRate, driver.DefaultTargetDepth, now, 0)
}

func TestTimeDilationIsLimitedToMaxStretch(t *testing.T) {
	// The clock corrects an excess lead more slowly than an insufficient one.
	for lead, expectedTick := range map[int]driver.Tick{-100: 66, -2: 64, 2: 60, 6: 56, 100: 54} {
		clock := newClock(time.Hour)
		clock.Observe(0, driver.Health{Arrived: true, Lead: lead})
		for elapsed := time.Millisecond; elapsed <= time.Second; elapsed += time.Millisecond {
			previousTick := clock.Tick()
			require.Contains(t, []driver.Tick{previousTick, previousTick + 1}, clock.Advance(time.Hour+elapsed))
		}
		require.Equal(t, expectedTick, clock.Tick(), "lead %d", lead)
		require.Equal(t, expectedTick, clock.Advance(0), "an earlier time has no effect")
	}
}

func TestClockSpeedsUpWhenStarvedDespiteExcessLead(t *testing.T) {
	clock := newClock(0)
	clock.Observe(0, driver.Health{Arrived: true, Lead: 5, Starved: true})
	require.Equal(t, driver.Tick(testTickRate+1), clock.Advance(time.Second))
}

func TestClockJumpsAfterFourLateReportsByAtMostHalfASecond(t *testing.T) {
	for _, test := range []struct {
		reportCount, lead int
		expectedTick      driver.Tick
	}{{3, -10, 0}, {4, -10, 12}, {4, -28, 30}, {4, -29, 0}} {
		clock := newClock(0)
		for range test.reportCount {
			clock.Observe(0, driver.Health{Arrived: true, Lead: test.lead})
		}
		require.Equal(t, test.expectedTick, clock.Advance(0), "%+v", test)
	}
}

func TestSetTargetDepthAppliesToLaterReports(t *testing.T) {
	clock := newClock(0)
	access.Internal(clock).SetTargetDepth(driver.DefaultTargetDepth + 3)
	clock.Observe(0, driver.Health{Arrived: true, Lead: driver.DefaultTargetDepth})
	require.Equal(t, driver.Tick(testTickRate+3), clock.Advance(time.Second))
}

func TestTimeOfAndSinceFollowJump(t *testing.T) {
	clock := newClock(time.Second)
	clock.JumpTo(30)
	require.Equal(t, 2*time.Second, clock.TimeOf(30+testTickRate))
	require.Equal(t, 7.5, clock.Since(30, 1125*time.Millisecond))
}

func TestTicksAtScalesFrom60Hz(t *testing.T) {
	require.Equal(t, 60, driver.TicksAt(120, 30))
	require.Equal(t, 1, driver.TicksAt(10, 1))
}
