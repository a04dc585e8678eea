// Package timing relates the caller's clock to ticks.
package timing

import (
	"time"

	"github.com/slipstream/slipstream/driver"
	"github.com/slipstream/slipstream/internal/tickrate"
)

// Rate is a number of ticks per second.
type Rate = tickrate.Rate[driver.Tick]

const (
	// MaxRoundTrip is the longest round trip that the rollback window covers.
	MaxRoundTrip = 2 * time.Second
	// MaxRollbackSeconds is the upper limit of RollbackWindow.
	MaxRollbackSeconds = 5
	minRollbackSeconds = 2
	// MaxClockReversal is how far the caller's time may go back and be treated as standing still.
	// More than that is a step in its clock, which is removed.
	MaxClockReversal = 50 * time.Millisecond
)

// RollbackWindow returns how many ticks a client can roll back, which is also how far behind its
// stream may fall. It covers the round trip and a second one to repair a gap: from 2 to 5 s.
func RollbackWindow(rate Rate, roundTrip driver.Tick) driver.Tick {
	second := driver.Tick(rate)
	return min(max(2*roundTrip+second, minRollbackSeconds*second), MaxRollbackSeconds*second)
}

// MaxRollbackTicks returns MaxRollbackSeconds in ticks.
func MaxRollbackTicks(rate Rate) driver.Tick { return driver.Tick(MaxRollbackSeconds * rate) }
