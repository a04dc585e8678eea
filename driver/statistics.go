package driver

// BufferCounters counts the inputs and ticks of an [InputBuffer] by outcome.
type BufferCounters struct {
	Used      int // Used counts the ticks whose input arrived on time.
	Waited    int // Waited is the sum of those inputs' leads, in ticks.
	Starved   int // Starved counts the ticks that repeated the last input (buffer underruns).
	Late      int // Late counts the inputs that arrived after their tick was simulated.
	Duplicate int // Duplicate counts the copies of inputs that were already buffered or used.
	Refused   int // Refused counts the inputs whose lead exceeded the capacity.
	Malformed int // Malformed counts the payloads that did not decode.
}

// Health summarizes the timing of a client's inputs over one reporting period. The server sends it
// to the client, which passes it to [Clock.Observe].
type Health struct {
	Arrived bool // Arrived is true if any input other than a duplicate arrived.
	Lead    int  // Lead is the minimum lead of those inputs in ticks. It is valid only if Arrived is true.
	Starved bool // Starved is true if any tick repeated an input.
}

// Worse combines h and other: the result has the lower Lead, and is Starved if either is.
func (h Health) Worse(other Health) Health {
	if other.Arrived && (!h.Arrived || other.Lead < h.Lead) {
		h.Arrived, h.Lead = true, other.Lead
	}
	h.Starved = h.Starved || other.Starved
	return h
}

// Status holds the input statistics of a [Seat].
type Status struct {
	BufferCounters
	// LastProcessedInputTick is the last tick whose input was [Real]. It is valid only if HasProcessedInput is true.
	LastProcessedInputTick Tick
	HasProcessedInput      bool
	// ProcessedInputThisTick is true if the input of the last simulated tick was [Real].
	ProcessedInputThisTick bool
	// PendingInputCount is the number of buffered inputs.
	PendingInputCount int
	// InputsMissed counts the ticks that repeated an input, and always equals Starved. FallbackTicks counts
	// the ticks whose input was [Gathered], because the driver had timed out or had not yet sent an input.
	InputsMissed, FallbackTicks int
	// Health covers the current reporting period and the previous one.
	Health Health
	// InputLeadMin is the minimum lead in ticks over those periods. It is valid only if Health.Arrived is true.
	InputLeadMin int
}
