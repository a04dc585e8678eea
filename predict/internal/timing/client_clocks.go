package timing

import (
	"time"

	"github.com/slipstream/slipstream/driver"
	"github.com/slipstream/slipstream/exact"
)

// ContinuousClock converts a client's own time to one that has no steps.
type ContinuousClock struct {
	isStarted bool
	skew      time.Duration // It is added to the caller's time.
	now       time.Duration
}

// FromCaller converts a time of the caller's clock.
func (c *ContinuousClock) FromCaller(callerTime time.Duration) time.Duration {
	return callerTime + c.skew
}

// ToCaller is the inverse of FromCaller.
func (c *ContinuousClock) ToCaller(continuousTime time.Duration) time.Duration {
	return continuousTime - c.skew
}

// Gap returns the time since the last Advance, by the caller's clock.
func (c *ContinuousClock) Gap(callerTime time.Duration) time.Duration {
	if !c.isStarted {
		c.isStarted, c.now = true, callerTime
	}
	return c.FromCaller(callerTime) - c.now
}

// Advance moves the clock on by elapsed, whatever the caller's clock says, and returns the new time.
func (c *ContinuousClock) Advance(callerTime, elapsed time.Duration) time.Duration {
	c.skew = c.now + elapsed - callerTime
	c.now += max(elapsed, 0)
	return c.now
}

// ServerTickEstimator tracks the server tick whose packet is arriving. It uses only arrival times,
// so it is independent of how the client stretches its own ticks.
type ServerTickEstimator struct {
	rate     Rate
	baseTick driver.Tick // Ticks are counted from here, to keep their precision.
	offset   float64     // It is the arriving tick less the time in ticks.
}

// NewServerTickEstimator starts from one packet.
func NewServerTickEstimator(rate Rate, tick driver.Tick, arrivalTime time.Duration) ServerTickEstimator {
	return ServerTickEstimator{rate, tick, -rate.FractionalTicks(arrivalTime)}
}

// AddSample takes the tick and the arrival time of a packet.
func (e *ServerTickEstimator) AddSample(tick driver.Tick, arrivalTime time.Duration) {
	// Delay only ever makes a packet late, so an early one has the higher gain.
	const gain, earlyGain = 0.02, 0.2
	offsetError := float64(tick-e.baseTick) - e.rate.FractionalTicks(arrivalTime) - e.offset
	e.offset += exact.Mul(offsetError, gain) + exact.Mul(max(offsetError, 0), earlyGain)
}

// ArrivingTick returns the tick, with its fraction, whose packet is due at now.
func (e *ServerTickEstimator) ArrivingTick(now time.Duration) float64 {
	return float64(e.baseTick) + e.offset + e.rate.FractionalTicks(now)
}
