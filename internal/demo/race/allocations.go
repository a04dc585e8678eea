package race

import (
	"runtime"
	"time"

	"github.com/slipstream/slipstream/internal/demo/metrics"
)

// allocationCounter counts the heap allocations between each resume and the next pause, after the warm-up.
type allocationCounter struct {
	enabled bool
	// active is true if the last resume started counting.
	active          bool
	memStats        runtime.MemStats
	allocationCount uint64
	tickCount       int
}

func (a *allocationCounter) resume(now time.Duration) {
	a.active = a.enabled && now >= metrics.WarmUp
	if a.active {
		runtime.ReadMemStats(&a.memStats)
	}
}

func (a *allocationCounter) pause() {
	if a.active {
		previous := a.memStats.Mallocs
		runtime.ReadMemStats(&a.memStats)
		a.allocationCount += a.memStats.Mallocs - previous
	}
}

// countTick counts one server tick, if its allocations were counted.
func (a *allocationCounter) countTick() {
	if a.active {
		a.tickCount++
	}
}

// meanPerTick returns the allocations per server tick, or nil if no tick was counted.
func (a *allocationCounter) meanPerTick() *float64 {
	return metrics.Mean(a.allocationCount, a.tickCount)
}
