package driver

import "unsafe"

// ClientID is the game's identifier of a player.
type ClientID uint32

// Nobody is the ClientID of a seat that has no driver.
const Nobody ClientID = 0

// Source is the origin of one entity's input on one tick.
type Source uint8

const (
	// Gathered means that the server supplied the input, because the seat has no driver, or the driver
	// has timed out or has not yet sent an input.
	Gathered Source = iota
	// Real means that the driver sent the input for that tick, and it arrived on time.
	Real
	// Repeated means that the input for that tick had not arrived, so the last input was repeated.
	Repeated
	// NotStepped means that the server skipped the tick for this entity.
	NotStepped
)

// DefaultTimeoutTicks is the default of [Seat.TimeoutTicks], in ticks at 60 Hz.
const DefaultTimeoutTicks = 30

// Seat is an [InputBuffer] with an input timeout, which limits how long an input is repeated. Unlike a
// plain buffer, it uses late inputs: the newest becomes the input to repeat and restarts the timeout,
// and their one-shot fields apply on the next tick.
type Seat[I any] struct {
	marker[Seat[I], seatInternal[I]]
	*InputBuffer[I]
	// TimeoutTicks is the maximum number of consecutive ticks that repeat an input. It is also the
	// age beyond which the one-shot fields of a late input are discarded.
	TimeoutTicks int

	lastSource         Source
	isInControl        bool // The driver has sent an input and has not timed out.
	repeatCount        int
	fallbackTickCount  int
	pendingOneShots    I // Only its one-shot fields are used, and only if hasPendingOneShots is true.
	hasPendingOneShots bool
	resumeTick         optional[Tick] // The seat before Resume handled the inputs up to this tick.
	previousHealth     Health         // It covers the previous reporting period.
}

// Receive is like [InputBuffer.Receive], but uses late inputs.
func (s *Seat[I]) Receive(payload []byte) error { return s.receivePayload(payload, s) }

// Offer is like [InputBuffer.Offer], but uses input if it is late.
func (s *Seat[I]) Offer(tick Tick, input I) bool {
	class := s.insertInput(tick, input)
	if class == arrivalLate {
		s.acceptLateInput(tick, s.codec.quantizeInput(input))
	}
	return class == arrivalOnTime
}

// acceptLateInput latches the one-shot fields of input. If tick is the newest received, it also makes
// input the one to repeat, and restarts the timeout.
func (s *Seat[I]) acceptLateInput(tick Tick, input I) {
	if s.resumeTick.ok && tick <= s.resumeTick.value {
		return
	}
	if s.lastSimulatedTick-tick < Tick(s.TimeoutTicks) {
		s.latchOneShots(input)
	}
	if tick == s.acknowledgedTick.value {
		s.lastInput, s.hasLastInput, s.isInControl, s.repeatCount = input, true, true, 0
	}
}

// latchOneShots adds the one-shot fields of input to those that apply on the next tick.
func (s *Seat[I]) latchOneShots(input I) {
	s.pendingOneShots, s.hasPendingOneShots = s.mergePendingOneShots(input), true
}

// mergePendingOneShots returns input with the latched one-shot fields added.
func (s *Seat[I]) mergePendingOneShots(input I) I {
	if !s.hasPendingOneShots {
		return input
	}
	s.codec.scratchInput = input
	s.codec.format.MergeOneShots(unsafe.Pointer(&s.codec.scratchInput), unsafe.Pointer(&s.pendingOneShots))
	return s.codec.scratchInput
}

// Next marks tick as simulated, and returns its input and that input's source. If source is [Gathered],
// input is zero and the caller must supply one. If the caller has skipped ticks, the one-shot fields of
// their inputs apply on this tick, as those of late inputs do.
func (s *Seat[I]) Next(tick Tick) (input I, source Source) {
	for skippedTick := max(s.lastSimulatedTick+1, tick-Tick(s.TimeoutTicks)); skippedTick < tick && s.depth > 0; skippedTick++ {
		if s.isBuffered(skippedTick) {
			s.latchOneShots(*s.inputAt(skippedTick))
		}
	}
	switch {
	case s.isBuffered(tick):
		s.lastSource, s.isInControl, s.repeatCount = Real, true, 0
	case s.isInControl && s.repeatCount < s.TimeoutTicks:
		s.lastSource, s.repeatCount = Repeated, s.repeatCount+1
	default:
		s.lastSource, s.isInControl, s.hasPendingOneShots = Gathered, false, false
		s.fallbackTickCount++
		s.skipThrough(tick)
		return input, Gathered
	}
	input, _ = s.Take(tick)
	input, s.hasPendingOneShots = s.mergePendingOneShots(input), false
	return input, s.lastSource
}

// TakeInputLead is like [InputBuffer.TakeInputLead]. [Seat.Status] covers the reporting period that it
// ends until the next call.
func (s *Seat[I]) TakeInputLead() (lead int, arrived bool) {
	s.previousHealth = s.Health()
	return s.InputBuffer.TakeInputLead()
}

// Age returns the number of ticks that have repeated the last input. isInControl is false if the driver has
// timed out or has not yet sent an input, in which case a tick whose input is missing is [Gathered].
func (s *Seat[I]) Age() (ticks int, isInControl bool) { return s.repeatCount, s.isInControl }

// Resume makes a new seat continue from another, as in a handover between servers. The seat repeats
// lastInput, and its timeout continues from age, which is the other seat's [Seat.Age].
func (s *Seat[I]) Resume(lastInput I, age int) {
	s.lastInput, s.hasLastInput = s.codec.quantizeInput(lastInput), true
	s.resumeTick = optional[Tick]{s.lastSimulatedTick - Tick(age), true}
	s.acknowledgedTick, s.lastUsedTick, s.usedRunStartTick = s.resumeTick, s.resumeTick, s.resumeTick.value
	s.lastSource, s.isInControl, s.repeatCount = Repeated, true, age
}

// Clear resets the seat for a new driver. It keeps the counters.
func (s *Seat[I]) Clear() {
	s.InputBuffer.Clear()
	*s = Seat[I]{InputBuffer: s.InputBuffer, TimeoutTicks: s.TimeoutTicks, fallbackTickCount: s.fallbackTickCount}
}

// Status returns the seat's input statistics.
func (s *Seat[I]) Status() Status {
	health := s.previousHealth.Worse(s.Health())
	return Status{
		BufferCounters: s.BufferCounters, LastProcessedInputTick: s.lastUsedTick.value, HasProcessedInput: s.lastUsedTick.ok,
		ProcessedInputThisTick: s.lastSource == Real, PendingInputCount: s.depth, InputsMissed: s.Starved, FallbackTicks: s.fallbackTickCount,
		Health: health, InputLeadMin: health.Lead,
	}
}
