// Package claims is the payload of a join token, which package token signs and verifies.
package claims

import (
	"time"

	"github.com/golang-jwt/jwt/v5"
)

// ClockSkew is how far the clock of a token's issuer may be ahead of the host's.
const ClockSkew = time.Minute

// Claims is the JSON payload of a token.
type Claims struct {
	jwt.RegisteredClaims
	Room string `json:"room"`
	// IssuedAt is in seconds since the Unix epoch, or 0 if the issuer omitted it. It shadows the
	// registered claim, which package jwt truncates to whole seconds: too coarse to order a token and a kick.
	IssuedAt float64 `json:"iat,omitempty"`
}

// UnixSeconds converts t to the unit of Claims.IssuedAt.
func UnixSeconds(t time.Time) float64 { return float64(t.UnixMicro()) / 1e6 }

// Decode returns the claims of a token whose signature the caller has already verified.
func Decode(token string) (decoded Claims, err error) {
	_, _, err = jwt.NewParser().ParseUnverified(token, &decoded)
	return decoded, err
}
