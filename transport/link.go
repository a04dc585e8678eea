package transport

import (
	"fmt"
	"slices"
	"sort"
	"time"

	"github.com/slipstream/slipstream/exact"
)

// maxDelay bounds RoundTrip and Jitter. It is far above the latency of any playable network.
const maxDelay = time.Minute

// Conditions describe a simulated network path. They apply to each direction separately.
type Conditions struct {
	// Each packet is delayed by half of RoundTrip, plus a uniform random time from 0 to Jitter. So packets
	// are reordered when Jitter exceeds the interval between them.
	RoundTrip, Jitter time.Duration
	// Loss is the probability that a packet is dropped, and Duplicates the probability that it is sent twice.
	Loss, Duplicates float64
	// Trace, if set, replaces RoundTrip, Jitter and Loss.
	Trace *Trace
}

// Validate returns an error if a field is out of range.
func (c Conditions) Validate() error {
	switch {
	case min(c.RoundTrip, c.Jitter) < 0 || max(c.RoundTrip, c.Jitter) > maxDelay:
		return fmt.Errorf("the round trip is %v and the jitter is %v; each must be from 0 to %v", c.RoundTrip, c.Jitter, maxDelay)
	case !(min(c.Loss, c.Duplicates) >= 0 && max(c.Loss, c.Duplicates) <= 1): // The negation also rejects NaN.
		return fmt.Errorf("the loss rate is %g and the rate of duplicates is %g; each must be from 0 to 1", c.Loss, c.Duplicates)
	}
	return nil
}

// Link simulates one direction of a network path, on the caller's clock. The same seed and calls
// give the same result on every CPU.
type Link struct {
	// Conditions may be changed at any time. A change affects only the packets sent after it.
	Conditions Conditions

	random      exact.Random
	inFlight    []inFlightPacket // sorted by arrivalTime
	freeBuffers [][]byte
}

type inFlightPacket struct {
	arrivalTime time.Duration
	data        []byte
}

// NewLink returns a link with no packets in flight, and the result of conditions.Validate.
func NewLink(conditions Conditions, seed uint64) (*Link, error) {
	random := exact.Random(seed)
	return &Link{Conditions: conditions, random: exact.Random(random.Uint64())}, conditions.Validate()
}

// Send transmits a copy of packet at time now.
func (l *Link) Send(now time.Duration, packet []byte) {
	l.scheduleArrival(now, packet)
	if l.random.Float64() < l.Conditions.Duplicates {
		l.scheduleArrival(now, packet)
	}
}

// scheduleArrival draws the delay of one copy of packet, and adds it to inFlight unless it is lost.
func (l *Link) scheduleArrival(now time.Duration, packet []byte) {
	conditions := &l.Conditions
	delay := conditions.RoundTrip/2 + time.Duration(l.random.Float64()*float64(conditions.Jitter))
	isLost := l.random.Float64() < conditions.Loss
	if conditions.Trace != nil {
		roundTrip, isDelivered := conditions.Trace.At(now)
		delay, isLost = roundTrip/2, !isDelivered
	}
	if isLost {
		return
	}
	var buffer []byte
	if lastIndex := len(l.freeBuffers) - 1; lastIndex >= 0 {
		buffer, l.freeBuffers = l.freeBuffers[lastIndex], l.freeBuffers[:lastIndex]
	}
	index := sort.Search(len(l.inFlight), func(i int) bool { return l.inFlight[i].arrivalTime > now+delay })
	l.inFlight = slices.Insert(l.inFlight, index, inFlightPacket{now + delay, append(buffer[:0], packet...)})
}

// Deliver calls receive for each packet that has arrived by now, in order of arrival. The memory of
// packet is reused after receive returns.
func (l *Link) Deliver(now time.Duration, receive func(arrivalTime time.Duration, packet []byte)) {
	for len(l.inFlight) > 0 && l.inFlight[0].arrivalTime <= now {
		arrived := l.inFlight[0]
		l.inFlight = slices.Delete(l.inFlight, 0, 1)
		receive(arrived.arrivalTime, arrived.data)
		l.freeBuffers = append(l.freeBuffers, arrived.data)
	}
}
