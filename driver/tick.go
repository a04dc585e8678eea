package driver

import "github.com/slipstream/slipstream/internal/tickrate"

// Tick is the index of a simulation step. Tick 0 has no special meaning.
type Tick int64

// TicksAt converts ticksAt60Hz, a duration in ticks at 60 Hz, to the nearest number of ticks at tickRate.
// The result is at least 1.
func TicksAt(tickRate, ticksAt60Hz int) int {
	return int(tickrate.Rate[Tick](tickRate).Scale(ticksAt60Hz))
}

// ringIndex returns the index of tick in a ring buffer whose length is a power of two.
func ringIndex(tick Tick, length int) int { return int(tick) & (length - 1) }
