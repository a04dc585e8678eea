package session

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestPacketLimiterAllowsBurstInProportionToGap(t *testing.T) {
	for gap, expectedBurst := range map[time.Duration]int{0: 100, time.Second / 2: 100, 4 * time.Second: 400, time.Hour: 1000} {
		start := time.Now()
		limiter, burst := newPacketLimiter(100, start), 0
		for limiter.allow(start.Add(gap)) {
			burst++
		}
		require.Equal(t, expectedBurst, burst, "after a gap of %v", gap)
	}
}
