package driver

import (
	"unsafe"

	"github.com/slipstream/slipstream/internal/access"
	"github.com/slipstream/slipstream/internal/prefetch"
)

// This file is the API that the other packages of this module reach with access.Internal.

type (
	// The alias keeps the embedded field unexported. The compiler does not support an alias for each
	// generic type, since that alias and the type would refer to each other.
	marker[Public, View any] = access.Marker[Public, View]

	bufferInternal[I any] InputBuffer[I]
	seatInternal[I any]   Seat[I]
	clockInternal         Clock
)

// Only type inference uses the markers and the internal types, which a check for unused code cannot see.
var _, _, _ = bufferInternal[bool]{}.marker, seatInternal[bool]{}.marker, clockInternal{}.marker

// Prefetch loads the buffer, and the ring entries that the next payload is likely to access, into the CPU cache.
func (b *bufferInternal[I]) Prefetch() {
	buffer := (*InputBuffer[I])(b)
	prefetch.Value(buffer)
	for _, lead := range [...]Tick{-2, 2, 5} {
		prefetch.Value(buffer.arrivalAt(b.lastSimulatedTick + lead))
		prefetch.Value(buffer.inputAt(b.lastSimulatedTick + max(lead, 1)))
	}
}

// PeekInput returns the buffered input for a future tick, if there is one, and leaves it in the buffer.
func (b *bufferInternal[I]) PeekInput(tick Tick) (input I, ok bool) {
	if buffer := (*InputBuffer[I])(b); buffer.isBuffered(tick) {
		return *buffer.inputAt(tick), true
	}
	return input, false
}

// SkipThrough marks every tick up to and including lastTick as simulated, and discards their inputs.
func (b *bufferInternal[I]) SkipThrough(lastTick Tick) { (*InputBuffer[I])(b).skipThrough(lastTick) }

// NextRepeatedInput returns the input that the next tick gets if its own is missing. It includes the
// pending one-shots of late inputs.
func (s *seatInternal[I]) NextRepeatedInput() I {
	s.codec.scratchInput = s.lastInput
	s.codec.format.ClearOneShots(unsafe.Pointer(&s.codec.scratchInput))
	return (*Seat[I])(s).mergePendingOneShots(s.codec.scratchInput)
}

// ResumeWithOneShots is [Seat.Resume] for the result of NextRepeatedInput, whose one-shots apply on the next tick.
func (s *seatInternal[I]) ResumeWithOneShots(repeated I, age int) {
	(*Seat[I])(s).Resume(repeated, age)
	s.pendingOneShots, s.hasPendingOneShots = s.lastInput, true
}

// SetTargetDepth changes the targetDepth that was passed to [NewClock].
func (c *clockInternal) SetTargetDepth(targetDepth int) { c.targetDepth = targetDepth }
