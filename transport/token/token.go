package token

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/golang-jwt/jwt/v5"

	"github.com/slipstream/slipstream/internal/validate"
	"github.com/slipstream/slipstream/transport/internal/claims"
)

const (
	// MaxLife is the longest lifetime of a token.
	MaxLife = time.Hour
	// MaxNameBytes is the size limit of the name of a player or a room.
	MaxNameBytes = 128

	audience = "slipstream"
)

// Errors of Verify.
var (
	ErrInvalid = errors.New("the token is malformed, or its signature or claims are invalid")
	ErrExpired = errors.New("the token has expired, or its lifetime exceeds an hour")
)

// Pass holds the claims of a token: Player may join Room.
type Pass struct{ Player, Room string }

func (p Pass) validate() error {
	checkName := func(role, name string) error {
		if name == "" || len(name) > MaxNameBytes || !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) {
			return fmt.Errorf("the %s's name must be 1 to %d bytes of UTF-8, with no control characters", role, MaxNameBytes)
		}
		return nil
	}
	return cmp.Or(checkName("player", p.Player), checkName("room", p.Room))
}

// Issue returns a JSON Web Token for pass that expires after lifetime.
func (k *Key) Issue(pass Pass, lifetime time.Duration) (string, error) {
	if err := cmp.Or(pass.validate(), validate.Range("a token's lifetime", lifetime, time.Second, MaxLife), k.validate()); err != nil {
		return "", err
	}
	now := time.Now()
	registered := jwt.RegisteredClaims{Subject: pass.Player, Audience: jwt.ClaimStrings{audience}, ExpiresAt: jwt.NewNumericDate(now.Add(lifetime))}
	payload := claims.Claims{RegisteredClaims: registered, Room: pass.Room, IssuedAt: claims.UnixSeconds(now)}
	return jwt.NewWithClaims(jwt.SigningMethodHS256, payload).SignedString(k.secret)
}

// Verify returns the claims of token, or else [ErrInvalid] or [ErrExpired]. The issuer's clock may
// be up to a minute ahead, but an expired token gets no leeway.
func (k *Key) Verify(token string) (Pass, error) {
	if k.validate() != nil {
		return Pass{}, ErrInvalid
	}
	var payload claims.Claims
	_, err := jwt.ParseWithClaims(token, &payload, func(*jwt.Token) (any, error) { return k.secret, nil }, jwt.WithLeeway(claims.ClockSkew),
		jwt.WithValidMethods([]string{jwt.SigningMethodHS256.Name}), jwt.WithAudience(audience), jwt.WithExpirationRequired())
	pass := Pass{payload.Subject, payload.Room}
	switch {
	case errors.Is(err, jwt.ErrTokenExpired), err == nil && (time.Until(payload.ExpiresAt.Time) <= 0 || time.Until(payload.ExpiresAt.Time) > MaxLife+claims.ClockSkew):
		return Pass{}, ErrExpired
	case err != nil || pass.validate() != nil:
		return Pass{}, ErrInvalid
	}
	return pass, nil
}
