package host

import (
	"maps"
	"time"

	"github.com/slipstream/slipstream/transport/internal/claims"
	"github.com/slipstream/slipstream/transport/token"
)

const (
	// revocationLifetime outlasts every token that was valid at the time of a kick.
	revocationLifetime = token.MaxLife + claims.ClockSkew
	// revocationPruneInterval is the least time between two scans for expired revocations.
	revocationPruneInterval = time.Minute
)

// tokenTimes orders the tokens of one player and room. Both fields are in seconds since the Unix epoch.
type tokenTimes struct {
	issuedAt  float64 // 0 if the token has no iat claim
	expiresAt float64
}

// mergeLatest returns the later value of each field.
func (t tokenTimes) mergeLatest(other tokenTimes) tokenTimes {
	return tokenTimes{max(t.issuedAt, other.issuedAt), max(t.expiresAt, other.expiresAt)}
}

// revocationList holds the players that were kicked. It outlives their rooms, since a room closes
// when its last player is kicked, and the same token would open it again.
type revocationList struct {
	entries   map[token.Pass]revocation
	nextPrune time.Time
}

type revocation struct {
	cutoff   tokenTimes
	kickTime time.Time
}

// revoke invalidates the tokens for pass that were issued up to now. latestUsed holds the latest
// times among the tokens that the player joined with, which covers an issuer whose clock is ahead.
func (l *revocationList) revoke(pass token.Pass, latestUsed tokenTimes, now time.Time) {
	if l.entries == nil {
		l.entries = map[token.Pass]revocation{}
	}
	if now.After(l.nextPrune) {
		maps.DeleteFunc(l.entries, func(_ token.Pass, entry revocation) bool { return now.Sub(entry.kickTime) > revocationLifetime })
		l.nextPrune = now.Add(revocationPruneInterval)
	}
	cutoff := l.entries[pass].cutoff.mergeLatest(latestUsed).mergeLatest(tokenTimes{issuedAt: claims.UnixSeconds(now)})
	l.entries[pass] = revocation{cutoff, now}
}

// isRevoked reports whether a token predates a kick. A token without an issue time counts as
// newer only if it expires after every token that the kicked player used.
func (l *revocationList) isRevoked(pass token.Pass, times tokenTimes) bool {
	entry, wasKicked := l.entries[pass]
	if times.issuedAt == 0 {
		return wasKicked && times.expiresAt <= entry.cutoff.expiresAt
	}
	return wasKicked && times.issuedAt <= entry.cutoff.issuedAt
}
