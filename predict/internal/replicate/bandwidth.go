package replicate

// bandwidthLimiter is a token bucket of the bytes that one client may be sent.
//
// Inputs, events, effects, urgent states, headers and resends are mandatory. They are charged first, but to
// no more than three quarters of the rate, so the other states always have a quarter and none starves.
type bandwidthLimiter struct {
	bytesPerTick, burstBytes int
	availableBytes           int // for states that can wait; negative after a large one
	mandatoryBytes           int // sent, and not yet charged
}

// newBandwidthLimiter allows a burst of half a second's bytes, as on joining.
func newBandwidthLimiter(bytesPerSecond, tickRate int) bandwidthLimiter {
	return bandwidthLimiter{bytesPerTick: bytesPerSecond / tickRate, burstBytes: bytesPerSecond / 2, availableBytes: bytesPerSecond / 2}
}

// refill adds a tick's bytes. While the path is congested, it adds only the last quarter.
func (b *bandwidthLimiter) refill(isCongested bool) {
	charged := b.bytesPerTick * 3 / 4
	if !isCongested {
		charged = min(charged, b.mandatoryBytes)
	}
	b.mandatoryBytes = min(max(b.mandatoryBytes-charged, 0), b.burstBytes)
	b.availableBytes = min(b.availableBytes+b.bytesPerTick-charged, b.burstBytes)
}
