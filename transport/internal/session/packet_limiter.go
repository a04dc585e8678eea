package session

import (
	"time"

	"github.com/slipstream/slipstream/exact"
)

// packetLimiter is a token bucket for incoming datagrams. Its capacity is one second of packets,
// or the length of a gap in arrivals if that is longer: a path that buffers during an outage
// delivers everything at once, although the sender kept to its rate.
type packetLimiter struct {
	packetsPerSecond float64 // 0 means unlimited
	tokens           float64
	lastArrival      time.Time
}

func newPacketLimiter(packetsPerSecond int, now time.Time) packetLimiter {
	return packetLimiter{float64(packetsPerSecond), float64(packetsPerSecond), now}
}

// allow reports whether a packet that arrives at now is within the limit.
func (l *packetLimiter) allow(now time.Time) bool {
	if l.packetsPerSecond == 0 {
		return true
	}
	refill := exact.Mul(l.packetsPerSecond, min(now.Sub(l.lastArrival), idleTimeout).Seconds())
	capacity := max(l.packetsPerSecond, refill, l.tokens)
	l.tokens, l.lastArrival = min(l.tokens+refill, capacity)-1, now
	return l.tokens >= 0
}
