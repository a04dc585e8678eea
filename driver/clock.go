package driver

import (
	"math"
	"math/bits"
	"slices"
	"time"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/internal/tickrate"
)

const (
	// DefaultTargetDepth is the default lead, in ticks, with which a client's inputs should arrive.
	DefaultTargetDepth = 2
	// MaxStretch is the maximum time dilation: the fraction by which a [Clock] may run fast or slow.
	MaxStretch = 0.1
)

const (
	// slowdownGain is the fraction by which the clock slows down for each tick of offset error.
	slowdownGain = 0.02
	// sampleWindow is the number of reports, about two seconds, that must agree before the clock
	// slows down. With a shorter window, each latency spike causes late inputs.
	sampleWindow = 60
	// offsetHistorySeconds exceeds the longest supported round-trip time.
	offsetHistorySeconds = 8
	// maxHistoryTickRate bounds the memory of the offset history.
	maxHistoryTickRate = 1000
	// The clock jumps forward once jumpReportCount consecutive reports have had a lead of at most
	// jumpLeadThreshold ticks. A single latency spike causes only one or two such reports.
	jumpLeadThreshold = -2
	jumpReportCount   = 4
	// An offset error above maxJumpSeconds is corrected by time dilation alone. Its usual cause is a network
	// queue that soon drains, and after a jump the lead would then exceed the capacity of the server's buffer.
	maxJumpSeconds = 0.5
)

// Clock schedules a client's ticks so that its inputs reach the server with a target lead.
//
// Its phase is the caller's time in ticks, plus an offset. Each report from the server gives the lead
// of inputs that were sent under a past offset, and therefore one sample of the correct offset. The
// clock converges on the maximum of the recent samples by time dilation. No sample depends on later
// adjustments, so the clock cannot oscillate at any round-trip time.
type Clock struct {
	marker[Clock, clockInternal]
	rate        tickrate.Rate[Tick]
	targetDepth int

	now                  time.Duration
	tick                 Tick
	baseTick             Tick      // The phase is relative to this tick, to preserve floating-point precision.
	offset, targetOffset float64   // They are in ticks.
	offsetHistory        []float64 // This ring has the offset with which each recent tick started.
	offsetSamples        []float64 // They are the last sampleWindow samples, oldest first.
	lateReportCount      int       // It counts consecutive reports with a lead of at most jumpLeadThreshold.
	// Reports for ticks in (jumpStartTick, jumpEndTick] are ignored. A jump sends the inputs of many
	// ticks at once, so the first of them are late although the offset is correct.
	jumpStartTick, jumpEndTick Tick
}

// NewClock returns a clock for which tick starts at the time now. tickRate is in Hz. targetDepth is the
// lead, in ticks, with which inputs should arrive: a higher value tolerates more packet loss and jitter,
// but makes the client predict further ahead of the server's states.
func NewClock(tickRate, targetDepth int, now time.Duration, tick Tick) *Clock {
	rate := tickrate.Rate[Tick](tickRate)
	offset := -rate.FractionalTicks(now)
	historyLength := 1 << bits.Len(uint(min(max(tickRate, 1), maxHistoryTickRate)*offsetHistorySeconds))
	c := &Clock{
		rate: rate, targetDepth: targetDepth, now: now, tick: tick, baseTick: tick, offset: offset, targetOffset: offset,
		offsetHistory: make([]float64, historyLength), offsetSamples: make([]float64, 0, sampleWindow),
	}
	*c.offsetAt(tick) = offset
	return c
}

func (c *Clock) offsetAt(tick Tick) *float64 {
	return &c.offsetHistory[ringIndex(tick, len(c.offsetHistory))]
}

// Advance moves the clock to the time now, and returns the current tick, which never decreases.
func (c *Clock) Advance(now time.Duration) Tick {
	elapsedTicks := c.rate.FractionalTicks(max(now-c.now, 0))
	c.now = max(c.now, now)
	offsetError := c.targetOffset - c.offset
	maxSlowdown := min(exact.Mul(slowdownGain, 1+math.Abs(offsetError)), MaxStretch)
	c.offset += exact.Clamp(offsetError, -exact.Mul(elapsedTicks, maxSlowdown), exact.Mul(elapsedTicks, MaxStretch))
	const epsilonTicks = 1e-6 // A time on a tick boundary belongs to the new tick, despite rounding errors.
	c.JumpTo(c.baseTick + Tick(math.Floor(c.rate.FractionalTicks(c.now)+c.offset+epsilonTicks)))
	return c.tick
}

// JumpTo moves the clock forward to tick. It does nothing if the clock has reached that tick.
func (c *Clock) JumpTo(tick Tick) {
	if jumpTicks := float64(tick-c.baseTick) - c.rate.FractionalTicks(c.now) - c.offset; jumpTicks > 0 && tick > c.tick {
		c.applyJump(jumpTicks)
		c.targetOffset = max(c.targetOffset, c.offset)
	}
	for startedTick := max(c.tick+1, tick-Tick(len(c.offsetHistory))+1); startedTick <= tick; startedTick++ {
		*c.offsetAt(startedTick) = c.offset
	}
	c.tick = max(c.tick, tick)
}

// Observe updates the target offset from health, the server's report on the inputs up to newestTick. If
// several consecutive reports show that inputs are several ticks late, the clock jumps forward, unless
// the jump would exceed half a second.
func (c *Clock) Observe(newestTick Tick, health Health) {
	isInHistory := newestTick <= c.tick && newestTick > c.tick-Tick(len(c.offsetHistory)) && newestTick >= c.baseTick
	isWithinJump := newestTick > c.jumpStartTick && newestTick <= c.jumpEndTick
	if !health.Arrived || !isInHistory || isWithinJump {
		return
	}
	offsetError := c.targetDepth - health.Lead
	if health.Starved {
		offsetError = max(offsetError, 1)
	}
	if len(c.offsetSamples) == sampleWindow {
		c.offsetSamples = slices.Delete(c.offsetSamples, 0, 1)
	}
	c.offsetSamples = append(c.offsetSamples, *c.offsetAt(newestTick)+float64(offsetError))
	c.targetOffset = slices.Max(c.offsetSamples)
	if c.lateReportCount++; health.Lead > jumpLeadThreshold {
		c.lateReportCount = 0
	}
	if c.lateReportCount >= jumpReportCount {
		jumpTicks := slices.Min(c.offsetSamples[len(c.offsetSamples)-jumpReportCount:]) - c.offset
		if jumpTicks > 0 && jumpTicks <= exact.Mul(maxJumpSeconds, float64(c.rate)) {
			c.applyJump(jumpTicks)
		}
	}
}

// applyJump adds jumpTicks to the offset, and makes Observe ignore the reports that the jump distorts.
func (c *Clock) applyJump(jumpTicks float64) {
	const reportTicksAt60Hz = 6 // One report is unlikely to cover more ticks than this.
	c.offset += jumpTicks
	if jumpTicks >= 1 {
		c.jumpStartTick, c.jumpEndTick = c.tick, c.tick+Tick(jumpTicks)+c.rate.Scale(reportTicksAt60Hz)
	}
}

// Tick returns the current tick, as of the last call to Advance or JumpTo.
func (c *Clock) Tick() Tick { return c.tick }

// Since returns the time from the start of tick to now, in fractional ticks.
func (c *Clock) Since(tick Tick, now time.Duration) float64 {
	return c.rate.FractionalTicks(now) + c.offset - float64(tick-c.baseTick)
}

// TimeOf returns the caller's time at which tick starts. The result changes as the clock adjusts its offset.
func (c *Clock) TimeOf(tick Tick) time.Duration {
	return c.rate.FractionalDuration(float64(tick-c.baseTick) - c.offset)
}
