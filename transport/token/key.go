// Package token authenticates players. A [Key] is the secret that hosts share with the matchmaker.
// It signs short-lived join tokens, and also gives a host a TLS identity that clients can pin.
package token

import (
	"bytes"
	"crypto/ed25519"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/big"
	"os"
	"path/filepath"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Bounds on the length of a key's text.
const minKeyBytes, maxKeyBytes = 32, 4096

// Key is a signing secret. Formatting a Key does not reveal the secret.
type Key struct{ secret []byte }

// NewKey returns a random key.
func NewKey() *Key { return &Key{[]byte(rand.Text() + rand.Text())} }

// ReadKey reads 32 or more bytes of text, in UTF-8 or, after a byte-order mark, UTF-16. The secret is
// that text in UTF-8 with LF line endings, without the mark and without surrounding white space. So
// a key stays the same key whichever editor saves it.
func ReadKey(reader io.Reader) (*Key, error) {
	if reader == nil {
		return nil, errors.New("token: ReadKey: reader is nil")
	}
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(reader, unicode.BOMOverride(transform.Nop)), maxKeyBytes+1))
	if err != nil {
		return nil, err
	}
	if secret := bytes.TrimSpace(text); len(secret) >= minKeyBytes && len(text) <= maxKeyBytes {
		if utf8.Valid(secret) { // In a binary secret, CR LF is not a line ending.
			secret = bytes.ReplaceAll(secret, []byte("\r\n"), []byte("\n"))
		}
		return &Key{secret}, nil
	}
	return nil, fmt.Errorf("a key must be %d to %d bytes of random text", minKeyBytes, maxKeyBytes)
}

func (k *Key) validate() error {
	if k == nil || len(k.secret) < minKeyBytes {
		return errors.New("token: the Key is nil or empty; use NewKey or ReadKey")
	}
	return nil
}

// Format hides the secret from fmt and log.
func (Key) Format(state fmt.State, _ rune) { _, _ = io.WriteString(state, "[key]") }

// Save writes the key to a new file that only its owner can read. If path exists, it returns fs.ErrExist.
func (k *Key) Save(path string) error {
	if err := k.validate(); err != nil {
		return err
	}
	temporaryFile, err := os.CreateTemp(filepath.Dir(path), ".key") // Linking a complete file means that no reader sees a partial key.
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(temporaryFile, "%s\n", k.secret)
	if err = errors.Join(err, temporaryFile.Close()); err == nil {
		if err = os.Link(temporaryFile.Name(), path); errors.Is(err, fs.ErrExist) {
			err = fmt.Errorf("%s: %w", path, fs.ErrExist)
		}
	}
	return errors.Join(err, os.Remove(temporaryFile.Name()))
}

// LoopbackKey returns the key that this user's hosts and clients share on loopback when
// they have no other. The first call creates it, as slipstream/loopback.key in the user's
// configuration directory.
func LoopbackKey() (*Key, error) {
	directory, err := os.UserConfigDir()
	if err != nil {
		return nil, fmt.Errorf("token: LoopbackKey: locating the configuration directory: %w", err)
	}
	path := filepath.Join(directory, "slipstream", "loopback.key")
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err = os.MkdirAll(filepath.Dir(path), 0o700); err == nil {
			err = NewKey().Save(path)
		}
		if err == nil || errors.Is(err, fs.ErrExist) { // Another process may have created it first.
			text, err = os.ReadFile(path)
		}
	}
	if err != nil {
		return nil, err
	}
	key, err := ReadKey(bytes.NewReader(text))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return key, nil
}

// Certificate returns the self-signed TLS certificate of every host that has this key.
func (k *Key) Certificate() (tls.Certificate, error) {
	if err := k.validate(); err != nil {
		return tls.Certificate{}, err
	}
	seed, err := hkdf.Key(sha256.New, k.secret, nil, "slipstream tls identity", ed25519.SeedSize)
	if err != nil {
		return tls.Certificate{}, err
	}
	privateKey := ed25519.NewKeyFromSeed(seed)
	template := &x509.Certificate{SerialNumber: big.NewInt(1), NotBefore: time.Unix(0, 0), NotAfter: time.Date(9999, 12, 31, 23, 59, 59, 0, time.UTC)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, privateKey.Public(), privateKey)
	if err != nil {
		return tls.Certificate{}, err
	}
	leaf, err := x509.ParseCertificate(der)
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: privateKey, Leaf: leaf}, err
}

// Fingerprint returns the fingerprint of [Key.Certificate], for clients to pin.
func (k *Key) Fingerprint() (string, error) {
	certificate, err := k.Certificate()
	if err != nil {
		return "", err
	}
	return Fingerprint(certificate.Leaf), nil
}

// Fingerprint returns the SHA-256 of a certificate's public key, in hex, or "" if certificate is nil.
func Fingerprint(certificate *x509.Certificate) string {
	if certificate == nil {
		return ""
	}
	sum := sha256.Sum256(certificate.RawSubjectPublicKeyInfo)
	return hex.EncodeToString(sum[:])
}
