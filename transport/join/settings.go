package join

import (
	"cmp"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"strings"
	"time"

	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/transport/internal/session"
	"github.com/slipstream/slipstream/transport/token"
)

// Settings name the host, the room and the player. For a host on loopback, every field is optional.
type Settings struct {
	// Address is the host's name or IP address, with its port. Default localhost:7777. If the name has
	// several IPv4 or IPv6 addresses, Dial uses the first that responds.
	Address string
	// Room must be the room that Token names. Default "1".
	Room string
	// Token is signed by the host's key. On loopback it may be empty: Dial then issues one with
	// [token.LoopbackKey], for Player or else for a random name.
	Token  string
	Player string

	// The host's certificate must have this Fingerprint. If that is empty, the certificate must be valid
	// for the host's name and chain to Roots, which default to the system's. Verification cannot be disabled.
	Fingerprint string
	Roots       *x509.CertPool

	// Load is called from Advance when the room starts a world, and returns a client that has that
	// world's rules. To load in the background, return nil, and call [Conn.Enter] later.
	Load func(World) (*predict.Client, error)
	// OnUnload is called from Advance when the room ends its world without starting another.
	OnUnload func()
	// OnMessage is called from Advance with each message from the room.
	OnMessage func([]byte)

	// Socket, if set, is used instead of a new UDP socket, and is not closed.
	Socket net.PacketConn
}

// World identifies and describes a world that a room has started.
type World struct {
	// ID is unique to the world. If it is unchanged after a reconnect, Load can return its existing client.
	ID uint64
	// Description is the data that the game passed to Room.Load on the host.
	Description []byte
}

// issueLoopbackToken sets s.Token from the loopback key, and pins that key's certificate unless s has its own trust settings.
func (s *Settings) issueLoopbackToken() error {
	key, err := token.LoopbackKey()
	if err == nil && s.Fingerprint == "" && s.Roots == nil {
		s.Fingerprint, err = key.Fingerprint()
	}
	if err == nil {
		s.Token, err = key.Issue(token.Pass{Player: cmp.Or(s.Player, "guest-"+rand.Text()[:8]), Room: s.Room}, time.Minute)
	}
	return err
}

func (s *Settings) newTLSConfig() *tls.Config {
	hostName, _, _ := net.SplitHostPort(s.Address) // resolveAddresses has validated it.
	config := &tls.Config{ServerName: hostName, RootCAs: s.Roots, NextProtos: []string{session.Protocol}, MinVersion: tls.VersionTLS13}
	if s.Fingerprint != "" {
		config.InsecureSkipVerify = true // The pinned fingerprint replaces verification of the chain.
		config.VerifyConnection = func(state tls.ConnectionState) error {
			actual := token.Fingerprint(state.PeerCertificates[0])
			if !strings.EqualFold(actual, strings.ReplaceAll(s.Fingerprint, ":", "")) {
				return fmt.Errorf("the host's certificate does not have the expected fingerprint %s", s.Fingerprint)
			}
			return nil
		}
	}
	return config
}
