package host

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"log/slog"
	"net"
	"time"

	"github.com/slipstream/slipstream/internal/validate"
	"github.com/slipstream/slipstream/transport"
	"github.com/slipstream/slipstream/transport/token"
)

// Upper bounds of the counts and the durations in Settings.
const (
	maxCount   = 1 << 20
	maxTimeout = 1000 * time.Hour
)

// Settings configure a host. A field that is left at zero takes its default.
type Settings struct {
	// Address is the UDP address to listen on. Default localhost:7777.
	Address string
	// Key verifies players' tokens. It may be nil only on loopback, where it defaults to [token.LoopbackKey].
	Key *token.Key
	// Certificate is the host's TLS identity. The default is derived from Key, and clients pin its fingerprint.
	Certificate *tls.Certificate

	// MaxConnections limits the players in all rooms, including disconnected players within their Grace.
	// A reconnect reuses the player's slot. Default 1,024.
	MaxConnections int
	// MaxPending limits the connections that have not yet sent a token, which each must do within
	// JoinTimeout. Defaults 128 and 5 s.
	MaxPending  int
	JoinTimeout time.Duration
	// MaxRooms limits the open rooms. Default 256.
	MaxRooms int
	// MaxPacketsPerSecond and MaxMessagesPerSecond limit each client's rates. Messages above the rate wait,
	// and a client is disconnected only when it is a minute's worth ahead. Defaults 600 and 100.
	MaxPacketsPerSecond, MaxMessagesPerSecond int
	// Grace is how long a player who has lost its connection, or sends no packets, keeps its id and its
	// seats. In a room it replaces predict.ServerSettings.SeatGrace. Default 60 s.
	Grace time.Duration
	// LoadTimeout is how long a connected client may take to download and load a world before it
	// is disconnected with [transport.Silent]. Default: Grace.
	LoadTimeout time.Duration
	// AgonesIdleTimeout is how long a host that Agones has allocated waits, with no room open, for a
	// player before it requests shutdown. Default 60 s.
	AgonesIdleTimeout time.Duration
	// DrainTimeout is how long rooms may continue after the context of [Host.Run] ends. Default 25 s,
	// which fits the default termination grace period of Kubernetes.
	DrainTimeout time.Duration

	// Log receives the host's events. Default slog.Default().
	Log *slog.Logger
	// Socket, if set, is used instead of Address, and is not closed.
	Socket net.PacketConn
}

func (s *Settings) applyDefaultsAndValidate() error {
	s.Address, s.Log = cmp.Or(s.Address, transport.DefaultAddress), cmp.Or(s.Log, slog.Default())
	resolveCount := func(name string, value *int, defaultValue int) error {
		*value = cmp.Or(*value, defaultValue)
		return validate.Range(name, *value, 1, maxCount)
	}
	resolveTimeout := func(name string, value *time.Duration, defaultValue time.Duration) error {
		*value = cmp.Or(*value, defaultValue)
		return validate.Range(name, *value, time.Nanosecond, maxTimeout)
	}
	graceErr := resolveTimeout("Grace", &s.Grace, time.Minute) // It is the default of LoadTimeout.
	return cmp.Or(
		resolveCount("MaxConnections", &s.MaxConnections, 1024),
		resolveCount("MaxPending", &s.MaxPending, 128),
		resolveCount("MaxRooms", &s.MaxRooms, 256),
		resolveCount("MaxPacketsPerSecond", &s.MaxPacketsPerSecond, 600),
		resolveCount("MaxMessagesPerSecond", &s.MaxMessagesPerSecond, 100),
		resolveTimeout("JoinTimeout", &s.JoinTimeout, 5*time.Second),
		graceErr,
		resolveTimeout("LoadTimeout", &s.LoadTimeout, s.Grace),
		resolveTimeout("AgonesIdleTimeout", &s.AgonesIdleTimeout, time.Minute),
		resolveTimeout("DrainTimeout", &s.DrainTimeout, 25*time.Second),
	)
}

// ErrNeedsKey is returned by [Listen] if Settings.Key is nil and the address is not a loopback address.
var ErrNeedsKey = errors.New("listening on an address other than loopback needs a key")

// resolveCredentials applies the defaults of s.Key and s.Certificate for a host that listens on
// address, and returns the certificate's fingerprint.
func (s *Settings) resolveCredentials(address net.Addr) (fingerprint string, err error) {
	if s.Key == nil {
		if udpAddress, ok := address.(*net.UDPAddr); !ok || !udpAddress.IP.IsLoopback() {
			return "", ErrNeedsKey
		}
		if s.Key, err = token.LoopbackKey(); err != nil {
			return "", err
		}
	}
	derived, err := s.Key.Certificate()
	if err != nil {
		return "", err
	}
	if s.Certificate = cmp.Or(s.Certificate, &derived); len(s.Certificate.Certificate) == 0 {
		return "", errors.New("host: Listen: Settings.Certificate is empty")
	}
	leaf, err := x509.ParseCertificate(s.Certificate.Certificate[0])
	return token.Fingerprint(leaf), err
}
