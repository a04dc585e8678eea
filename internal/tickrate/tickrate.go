// Package tickrate converts between durations and ticks.
package tickrate

import "time"

// Rate is a number of ticks per second. Tick is the caller's type for a number of ticks.
type Rate[Tick ~int64] int

// Scale converts a number of ticks at 60 Hz to the same duration at this rate, and to at least 1.
func (r Rate[Tick]) Scale(ticksAt60Hz int) Tick { return Tick(max((ticksAt60Hz*int(r)+30)/60, 1)) }

// WholeTicks returns the number of whole ticks in duration. It allows for a caller that
// advances by a tick's length rounded down to nanoseconds.
func (r Rate[Tick]) WholeTicks(duration time.Duration) Tick {
	const tolerance = 100 * time.Microsecond
	rate := time.Duration(r)
	duration += tolerance
	return Tick(duration/time.Second*rate + duration%time.Second*rate/time.Second)
}

// FractionalTicks returns the number of ticks in duration, with the fraction.
func (r Rate[Tick]) FractionalTicks(duration time.Duration) float64 {
	return float64(duration) * float64(r) / float64(time.Second)
}

// Duration returns the length of a number of ticks.
func (r Rate[Tick]) Duration(ticks Tick) time.Duration {
	rate := Tick(r)
	return time.Duration(ticks/rate)*time.Second + time.Duration(ticks%rate)*time.Second/time.Duration(rate)
}

// FractionalDuration is the inverse of FractionalTicks. It truncates to whole nanoseconds.
func (r Rate[Tick]) FractionalDuration(ticks float64) time.Duration {
	return time.Duration(ticks / float64(r) * float64(time.Second))
}
