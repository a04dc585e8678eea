package clientconn

import (
	"math"
	"time"

	"github.com/slipstream/slipstream/driver"
	"github.com/slipstream/slipstream/internal/access"
	"github.com/slipstream/slipstream/internal/hashing"
	"github.com/slipstream/slipstream/predict/internal/stream"
	"github.com/slipstream/slipstream/predict/internal/timing"
)

// maxUnconfirmedGap is how much longer than the server's progress a render frame may take and still be believed.
const maxUnconfirmedGap = 250 * time.Millisecond

// maxEarlyReports is how many reports in a row may say that the inputs are over a second early. A stall of the server gives one.
const maxEarlyReports = 4

// clockSync relates the client's time to the server's ticks. Its times are those of the continuous clock.
type clockSync struct {
	time        timing.ContinuousClock
	clock       *driver.Clock // nil until the first keyframe
	targetDepth int
	// isSynchronized is set once the clock has been checked against the current stream.
	isSynchronized   bool
	earlyReportCount int

	serverTicks      timing.ServerTickEstimator
	newestServerTick driver.Tick
	lastPacketTick   uint64 // the low bits
	lastArrivalTime  time.Duration
	lastFrameTime    time.Duration // A frame was last completed, or the stream began, at this time.
}

// HasClock reports whether the client has joined.
func (c *Conn) HasClock() bool { return c.sync.clock != nil }

// BeginFrame starts a render frame, and returns its time on the continuous clock. inputTick is the newest
// tick that has inputs.
func (c *Conn) BeginFrame(callerTime time.Duration, inputTick driver.Tick) (now time.Duration) {
	s := &c.sync
	elapsed := c.removeClockStep(s.time.Gap(callerTime))
	now = s.time.Advance(callerTime, elapsed)
	if !c.stream.IsOpen() { // The time makes the id differ from that of the player's previous process.
		c.stream.Open(hashing.Mix(0, uint64(now)))
		c.lastSendTime = now - idleSendInterval
	}
	for i := range c.arrivals {
		a := &c.arrivals[i]
		c.processArrival(a, now-min(max(callerTime-a.callerTime, 0), max(elapsed, 0)+maxUnconfirmedGap), inputTick)
	}
	if len(c.arrivals) > 0 && s.lastArrivalTime-s.lastFrameTime > c.config.Rate.Duration(c.RollbackWindow()) {
		c.Resync() // A frame whose length is corrupt never ends.
	}
	if s.earlyReportCount > maxEarlyReports { // The server's buffer refuses such inputs, and slowing down would take many seconds.
		s.earlyReportCount = 0
		c.Resync()
	}
	c.arrivals = c.arrivals[:0]
	return now
}

// removeClockStep returns the part of a gap between two render frames that has really passed.
//
// A long gap is either a stall of the client or a step in its clock. The server's ticks move on only in a
// stall, so the gap is believed as far as the received packets confirm it.
func (c *Conn) removeClockStep(gap time.Duration) time.Duration {
	rate, s := c.config.Rate, &c.sync
	var progressTicks driver.Tick
	for i := 0; s.isSynchronized && i < len(c.arrivals); i++ {
		progressTicks = max(progressTicks, stream.UnwrapTick(c.arrivals[i].header.Tick, s.newestServerTick)-s.newestServerTick)
	}
	progress, tolerance := rate.Duration(progressTicks), max(maxUnconfirmedGap, rate.Duration(driver.Tick(c.config.MaxTicksPerFrame)))
	if gap >= -timing.MaxClockReversal && gap <= progress+tolerance {
		return gap
	}
	if gap > rate.Duration(c.RollbackWindow()) && progress > tolerance { // The stall was so long that the server closed the stream.
		c.Resync()
		progress = 0
	}
	return max(progress, rate.Duration(1))
}

func (c *Conn) processArrival(a *arrival, arrivalTime time.Duration, inputTick driver.Tick) {
	s, header := &c.sync, &a.header
	if _, hasRoundTrip := c.stream.RoundTrip(); a.completesFrame || !hasRoundTrip {
		s.lastFrameTime = arrivalTime
	}
	c.stream.AddRoundTripSample(header, arrivalTime, 2*c.config.Rate.Duration(1))
	s.lastPacketTick, s.lastArrivalTime = header.Tick, arrivalTime
	if !s.isSynchronized {
		return
	}
	serverTick := stream.UnwrapTick(header.Tick, s.clock.Tick())
	if serverTick <= s.newestServerTick {
		return
	}
	s.newestServerTick = serverTick
	s.serverTicks.AddSample(serverTick, arrivalTime)
	if header.Health.Arrived {
		ackTick := stream.UnwrapTick(header.AckTick, s.clock.Tick())
		c.ackedTick, c.stats.InputLead = max(c.ackedTick, min(ackTick, inputTick)), header.Health.Lead
		s.clock.Observe(ackTick, header.Health)
		if s.earlyReportCount++; header.Health.Lead <= int(c.config.Rate)+2*s.targetDepth {
			s.earlyReportCount = 0
		}
	}
}

// SynchronizeClock starts the clock from a stream's keyframe, unless it already runs within a second of that
// server's ticks. If it starts the clock, it returns the keyframe's tick and the first tick to predict.
func (c *Conn) SynchronizeClock(now time.Duration) (keyframeTick, firstTick driver.Tick, isRestarted bool) {
	s, rate := &c.sync, c.config.Rate
	if len(c.frames) == 0 || !c.frames[0].IsKeyframe || s.isSynchronized {
		return 0, 0, false
	}
	keyframeTick = c.frames[0].Tick
	s.isSynchronized, s.targetDepth = true, max(c.config.TargetDepth, c.frames[0].TargetDepth)
	s.newestServerTick = max(stream.UnwrapTick(s.lastPacketTick, keyframeTick), keyframeTick)
	s.serverTicks = timing.NewServerTickEstimator(rate, s.newestServerTick, s.lastArrivalTime)
	firstTick = s.newestServerTick + rate.WholeTicks(now-s.lastArrivalTime+c.RoundTrip()) + driver.Tick(s.targetDepth)
	if s.clock != nil {
		access.Internal(s.clock).SetTargetDepth(s.targetDepth)
		if current := s.clock.Advance(now); max(firstTick-current, current-firstTick) < driver.Tick(rate) {
			return 0, 0, false
		}
	}
	s.clock, c.ackedTick = driver.NewClock(int(rate), s.targetDepth, now, firstTick), math.MinInt64
	return keyframeTick, firstTick, true
}

// AdvanceClock returns the tick that the client should predict up to. receivedTick is the newest tick of any
// frame. A clock that has fallen behind it jumps ahead, if mayJump is set.
func (c *Conn) AdvanceClock(now time.Duration, receivedTick driver.Tick, mayJump bool) driver.Tick {
	s := &c.sync
	if s.clock.Advance(now) < receivedTick && mayJump {
		s.clock.JumpTo(receivedTick + c.config.Rate.WholeTicks(c.RoundTrip()) + driver.Tick(s.targetDepth))
	}
	return s.clock.Tick()
}

// FromCallerTime converts a time of the caller's clock to the continuous clock.
func (c *Conn) FromCallerTime(callerTime time.Duration) time.Duration {
	return c.sync.time.FromCaller(callerTime)
}

// CallerTimeOf returns when the client will predict a tick, on the caller's clock. The client must have joined.
func (c *Conn) CallerTimeOf(tick driver.Tick) time.Duration {
	return c.sync.time.ToCaller(c.sync.clock.TimeOf(tick))
}

// TicksSince returns the ticks, with their fraction, from the start of a predicted tick to now. The client must have joined.
func (c *Conn) TicksSince(tick driver.Tick, now time.Duration) float64 {
	return c.sync.clock.Since(tick, now)
}

// ServerTick estimates the tick that the server is on, with its fraction.
func (c *Conn) ServerTick(now time.Duration) float64 {
	return c.sync.serverTicks.ArrivingTick(now + c.RoundTrip()/2)
}

// InterpolationTick returns the tick, with its fraction, that a client which does not predict shows. It is
// late enough that the next tick has nearly always arrived.
func (c *Conn) InterpolationTick(now time.Duration) float64 {
	const delayTicks = 5 // at 60 Hz: two packets, and some jitter
	return c.sync.serverTicks.ArrivingTick(now) - float64(c.config.Rate.Scale(delayTicks))
}
