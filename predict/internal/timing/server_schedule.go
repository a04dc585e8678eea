package timing

import (
	"time"

	"github.com/slipstream/slipstream/driver"
)

// A server that skips ticks overloadSkipCount times within overloadSeconds is overloaded, not just late.
const (
	overloadSkipCount = 3
	overloadSeconds   = 2
)

// Schedule says which tick a server should have reached.
type Schedule struct {
	Rate      Rate
	FirstTick driver.Tick

	isStarted           bool
	startTime, lastTime time.Duration
	recentSkipEnds      [overloadSkipCount]driver.Tick // a ring buffer
	skipCount           int
}

// Advance returns the tick that is due at now. The first call sets the time of FirstTick.
func (s *Schedule) Advance(now time.Duration) driver.Tick {
	if !s.isStarted {
		s.isStarted, s.startTime, s.lastTime = true, now, now
	}
	if now < s.lastTime-MaxClockReversal {
		s.startTime, s.lastTime = s.startTime+now-s.lastTime, now
	}
	s.lastTime = max(s.lastTime, now)
	return s.FirstTick + s.Rate.WholeTicks(now-s.startTime)
}

// TimeOf returns when a tick is due.
func (s *Schedule) TimeOf(tick driver.Tick) time.Duration {
	return s.startTime + s.Rate.Duration(tick-s.FirstTick)
}

// RecordSkip records that the ticks after lastSimulated, up to lastSkipped, are skipped. It reports
// whether the server is overloaded, in which case catching up would only make it later.
func (s *Schedule) RecordSkip(lastSimulated, lastSkipped driver.Tick) (isOverloaded bool) {
	oldest := &s.recentSkipEnds[s.skipCount%overloadSkipCount]
	isOverloaded = s.skipCount >= overloadSkipCount && lastSimulated-*oldest < driver.Tick(overloadSeconds*s.Rate)
	*oldest, s.skipCount = lastSkipped, s.skipCount+1
	return isOverloaded
}
