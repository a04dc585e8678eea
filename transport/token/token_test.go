package token_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/internal/testkit"
	"github.com/slipstream/slipstream/transport/token"
)

const secret = "a secret for tests, and for nothing else"

var key = must.Get(token.ReadKey(strings.NewReader(" " + secret + "\r\n")))

func TestVerifyChecksSignatureAndClaimsOfThirdPartyTokens(t *testing.T) {
	signAndVerify := func(method jwt.SigningMethod, editClaims func(jwt.MapClaims)) error {
		claims := jwt.MapClaims{"sub": "ä <b>", "room": "red", "aud": "slipstream", "exp": time.Now().Add(time.Minute).Unix()}
		editClaims(claims)
		signed, err := jwt.NewWithClaims(method, claims).SignedString([]byte(secret))
		if method == jwt.SigningMethodNone {
			signed, err = jwt.NewWithClaims(method, claims).SignedString(jwt.UnsafeAllowNoneSignatureType)
		}
		pass, err := key.Verify(must.Get(signed, err))
		if err == nil {
			require.Equal(t, token.Pass{Player: "ä <b>", Room: "red"}, pass)
		}
		return err
	}
	require.NoError(t, signAndVerify(jwt.SigningMethodHS256, func(jwt.MapClaims) {}))
	require.ErrorIs(t, signAndVerify(jwt.SigningMethodNone, func(jwt.MapClaims) {}), token.ErrInvalid)
	require.ErrorIs(t, signAndVerify(jwt.SigningMethodHS512, func(jwt.MapClaims) {}), token.ErrInvalid)
	for _, claim := range []string{"sub", "room", "aud", "exp"} {
		require.ErrorIs(t, signAndVerify(jwt.SigningMethodHS256, func(c jwt.MapClaims) { delete(c, claim) }), token.ErrInvalid, claim)
	}
	require.ErrorIs(t, signAndVerify(jwt.SigningMethodHS256, func(c jwt.MapClaims) { c["sub"] = "a\nb" }), token.ErrInvalid)
	for _, lifetime := range []time.Duration{-time.Second, 2 * time.Hour} {
		require.ErrorIs(t, signAndVerify(jwt.SigningMethodHS256, func(c jwt.MapClaims) { c["exp"] = time.Now().Add(lifetime).Unix() }), token.ErrExpired)
	}
	for skew, expected := range map[time.Duration]error{2 * time.Second: nil, 55 * time.Second: nil, 2 * time.Minute: token.ErrInvalid} {
		issueTime := time.Now().Add(skew)
		require.Equal(t, expected, signAndVerify(jwt.SigningMethodHS256, func(c jwt.MapClaims) {
			c["nbf"], c["iat"], c["exp"] = issueTime.Unix(), issueTime.Unix(), issueTime.Add(30*time.Minute).Unix()
		}), "issuer's clock is ahead by %v", skew)
	}
	_, err := key.Issue(token.Pass{Player: "a", Room: "red"}, 2*time.Hour)
	require.ErrorContains(t, err, "life")
}

func TestKeyIsNeverPrintedOrOverwritten(t *testing.T) {
	require.NotContains(t, fmt.Sprintf("%v %+v %#v %s", key, *key, key, key), "secret")
	path := filepath.Join(t.TempDir(), "key")
	require.NoError(t, key.Save(path))
	require.ErrorIs(t, token.NewKey().Save(path), fs.ErrExist)
	require.Equal(t, secret+"\n", string(must.Get(os.ReadFile(path))))
	require.Len(t, must.Get(os.ReadDir(filepath.Dir(path))), 1)
	if runtime.GOOS != "windows" {
		require.Equal(t, fs.FileMode(0o600), must.Get(os.Stat(path)).Mode())
	}
	_, err := token.ReadKey(strings.NewReader("password"))
	require.ErrorContains(t, err, "32")
}

func TestLoopbackKeyIsCreatedOnce(t *testing.T) {
	testkit.Home(t)
	first := must.Get(must.Get(token.LoopbackKey()).Fingerprint())
	require.Equal(t, first, must.Get(must.Get(token.LoopbackKey()).Fingerprint()))
	require.NotEqual(t, first, must.Get(key.Fingerprint()))
}

func FuzzVerify(f *testing.F) {
	pass := token.Pass{Player: "a", Room: "red"}
	f.Add(must.Get(key.Issue(pass, time.Hour)))
	f.Fuzz(func(t *testing.T, text string) {
		testkit.RequireBoundedAllocation(t, len(text), func() {
			if verified, err := key.Verify(text); err == nil {
				require.Equal(t, pass, verified)
			}
		})
	})
}
