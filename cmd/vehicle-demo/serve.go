package main

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/slipstream/slipstream/internal/demo/game"
	"github.com/slipstream/slipstream/internal/demo/live"
	"github.com/slipstream/slipstream/internal/validate"
	"github.com/slipstream/slipstream/transport/host"
)

type serveCommand struct {
	Listen string `default:"localhost:7777" placeholder:"ADDR" help:"The UDP address for QUIC. An address other than loopback requires --key."`
	HTTP   string `name:"http" placeholder:"ADDR" help:"The TCP address for /metrics, /healthz and /readyz. Default: the port of --listen, on loopback."`
	Rooms  int    `default:"8" help:"The number of rooms, named from 1. Each is created when its first player joins."`
	setupFlags
	Pranks bool `help:"Accept the debug commands of the play page: an impulse on the player's vehicle, and a room stall."`

	keyFlag
	Cert    string `placeholder:"FILE" and:"tls" help:"A PEM certificate chain, for clients that verify by CA. Default: a self-signed one derived from the key, which clients pin."`
	CertKey string `placeholder:"FILE" and:"tls" help:"The private key of --cert."`

	MaxConnections int           `default:"1024" help:"The maximum number of players in all rooms."`
	Duration       time.Duration `default:"0" help:"Stop after this long. Default: on SIGTERM or an interrupt."`
	Drain          time.Duration `default:"5s" help:"How long connected players may continue after shutdown begins."`
}

// serveResult is the output of serve, printed once it is listening.
type serveResult struct {
	Address     string `json:"address"`
	HTTP        string `json:"http"`
	Fingerprint string `json:"fingerprint"`
}

func (s *serveCommand) listen(logger *slog.Logger) (*host.Host, error) {
	setup, err := s.loadSetup()
	setup.DebugCommands = s.Pranks
	settings := host.Settings{Address: s.Listen, MaxRooms: s.Rooms, MaxConnections: s.MaxConnections, DrainTimeout: max(s.Drain, 1), Log: logger}
	err = cmp.Or(err, validate.Range("--rooms", s.Rooms, 1, 100_000), validate.Range("--max-connections", s.MaxConnections, 1, 100_000),
		validate.Range("--duration", s.Duration, 0, 1000*time.Hour), validate.Range("--drain", s.Drain, 0, 1000*time.Hour))
	if err == nil && s.Key != "" {
		settings.Key, err = s.loadKey()
	}
	if err == nil && s.Cert != "" {
		var certificate tls.Certificate
		certificate, err = tls.LoadX509KeyPair(s.Cert, s.CertKey)
		settings.Certificate = &certificate
	}
	if err != nil {
		return nil, err
	}
	course, err := game.NewCourse(setup)
	if err != nil {
		return nil, err
	}
	openRoom, err := live.NewRoomFactory(course, s.Rooms)
	if err != nil {
		return nil, err
	}
	server, err := host.Listen(settings, openRoom)
	if errors.Is(err, host.ErrNeedsKey) {
		err = fmt.Errorf("%w: generate one with \"vehicle-demo key FILE\", and pass it as --key", err)
	}
	return server, err
}

func (s *serveCommand) Run(ctx context.Context, out *output) error {
	server, err := s.listen(out.newLogger(slog.LevelInfo))
	if err != nil {
		return err
	}
	ctx, stop := withShutdownSignal(ctx)
	defer stop()
	if s.Duration > 0 {
		defer time.AfterFunc(s.Duration, stop).Stop()
	}
	_, port, _ := net.SplitHostPort(server.Address()) // The address of a bound socket is always valid.
	httpListener, err := net.Listen("tcp", cmp.Or(s.HTTP, net.JoinHostPort("127.0.0.1", port)))
	if err == nil {
		defer serveHTTP(httpListener, server.Handler())()
		result := serveResult{server.Address(), httpListener.Addr().String(), server.Fingerprint()}
		err = printResult(out, result, fmt.Sprintf("Serving %d rooms of %d vehicles on %s.\n  fingerprint  %s\n  metrics      http://%s/metrics\n", s.Rooms, s.Cars, result.Address, result.Fingerprint, result.HTTP))
	}
	if err != nil {
		stop()
	}
	return errors.Join(err, server.Run(ctx))
}

func serveHTTP(listener net.Listener, handler http.Handler) (stop func()) {
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 5 * time.Second, IdleTimeout: time.Minute}
	go func() { _ = server.Serve(listener) }() // Serve returns only after Close.
	return func() { _ = server.Close() }
}
