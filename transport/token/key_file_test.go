package token_test

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/transport/token"
)

func readFingerprint(t *testing.T, keyFile string) string {
	t.Helper()
	key, err := token.ReadKey(strings.NewReader(keyFile))
	require.NoError(t, err)
	return must.Get(key.Fingerprint())
}

// The first release wrote the files in testdata. Never replace them.
func TestKeyAndTokenOfFirstReleaseStillWork(t *testing.T) {
	frozenKey := must.Get(token.ReadKey(bytes.NewReader(must.Get(os.ReadFile("testdata/format1.key.txt")))))
	var frozen struct{ Token, Fingerprint string }
	require.NoError(t, json.Unmarshal(must.Get(os.ReadFile("testdata/format1.token.json")), &frozen))
	require.Equal(t, frozen.Fingerprint, must.Get(frozenKey.Fingerprint()))
	require.Equal(t, frozen.Fingerprint, token.Fingerprint(must.Get(frozenKey.Certificate()).Leaf))

	synctest.Test(t, func(t *testing.T) {
		expiry := time.Unix(1799412540, 0)
		time.Sleep(time.Until(expiry) - time.Hour)
		require.Equal(t, token.Pass{Player: "ada", Room: "1"}, must.Get(frozenKey.Verify(frozen.Token)))
		time.Sleep(time.Hour)
		_, err := frozenKey.Verify(frozen.Token)
		require.ErrorIs(t, err, token.ErrExpired)
	})
}

func TestKeyIsIndependentOfEncodingAndLineEndings(t *testing.T) {
	for _, text := range []string{secret + "\n", "ä" + secret + "\nsecond line\n"} {
		expected := readFingerprint(t, text)
		for name, fileEncoding := range map[string]encoding.Encoding{
			"UTF-8":          unicode.UTF8,
			"UTF-8 with BOM": unicode.UTF8BOM,
			"UTF-16LE":       unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
			"UTF-16BE":       unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
		} {
			for _, lineEnding := range []string{"\n", "\r\n"} {
				keyFile := must.Get(fileEncoding.NewEncoder().String(strings.ReplaceAll(text, "\n", lineEnding)))
				require.Equal(t, expected, readFingerprint(t, keyFile), "%s, %q", name, lineEnding)
			}
		}
	}
}

func TestBinaryKeyIsNotDecoded(t *testing.T) {
	require.NotEqual(t, readFingerprint(t, "\x80"+secret), readFingerprint(t, "\x81"+secret))
	require.NotEqual(t, readFingerprint(t, "\x80\r\n"+secret), readFingerprint(t, "\x80\n"+secret))
}

func TestNilKeyOrReaderIsAnError(t *testing.T) {
	var nilKey *token.Key
	_, readErr := token.ReadKey(nil)
	_, issueErr := nilKey.Issue(token.Pass{Player: "a", Room: "red"}, time.Minute)
	_, verifyErr := nilKey.Verify(must.Get(key.Issue(token.Pass{Player: "a", Room: "red"}, time.Minute)))
	_, fingerprintErr := nilKey.Fingerprint()
	for _, err := range []error{readErr, issueErr, fingerprintErr, nilKey.Save(t.TempDir() + "/key")} {
		require.ErrorContains(t, err, "nil")
	}
	require.ErrorIs(t, verifyErr, token.ErrInvalid)
}
