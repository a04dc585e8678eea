// Package live runs the demo's race in real time, over QUIC. [NewRoomFactory] provides the rooms of
// a host, and [RunLoadTest] connects predicting bot clients to one.
package live

import (
	"context"
	"crypto/x509"
	"time"

	"github.com/slipstream/slipstream/internal/demo/game"
	"github.com/slipstream/slipstream/transport/host"
	"github.com/slipstream/slipstream/transport/join"
	"github.com/slipstream/slipstream/transport/token"
)

// tokenLifetime is how long a token from Server.NewJoinSettings is valid.
const tokenLifetime = time.Minute

// Server holds the address and the credentials with which a client joins a host.
type Server struct {
	Address string
	// Key signs the clients' tokens.
	Key *token.Key
	// Fingerprint and Roots verify the host's certificate, as in join.Settings.
	Fingerprint string
	Roots       *x509.CertPool
}

// NewJoinSettings issues a token for claims, and returns the settings that join claims.Room with it.
func (s Server) NewJoinSettings(claims token.Pass) (join.Settings, error) {
	issuedToken, err := s.Key.Issue(claims, tokenLifetime)
	return s.JoinSettingsWithToken(claims.Room, issuedToken), err
}

// JoinSettingsWithToken returns the settings that join a room with an existing token. It does not use s.Key.
func (s Server) JoinSettingsWithToken(roomName, issuedToken string) join.Settings {
	return join.Settings{Address: s.Address, Room: roomName, Token: issuedToken, Fingerprint: s.Fingerprint, Roots: s.Roots}
}

// StartOnLoopback starts a host with roomCount rooms on a free loopback port, with a new key. The
// host runs in the background until stop is called.
func StartOnLoopback(settings host.Settings, setup game.Setup, roomCount int) (server Server, stop func() error, err error) {
	course, err := game.NewCourse(setup)
	if err != nil {
		return Server{}, nil, err
	}
	openRoom, err := NewRoomFactory(course, roomCount)
	if err != nil {
		return Server{}, nil, err
	}
	settings.Address, settings.Key, settings.DrainTimeout = "127.0.0.1:0", token.NewKey(), time.Millisecond
	h, err := host.Listen(settings, openRoom)
	if err != nil {
		return Server{}, nil, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	runErr := make(chan error, 1)
	go func() { runErr <- h.Run(ctx) }()
	stop = func() error {
		cancel()
		return <-runErr
	}
	return Server{Address: h.Address(), Key: settings.Key, Fingerprint: h.Fingerprint()}, stop, nil
}
