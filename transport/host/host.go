// Package host runs many rooms in real time, for clients that connect over QUIC with package join.
// Each room has its own goroutine, which runs all the callbacks of its [Game].
//
//   - Start a host: [Listen], then [Host.Run].
//   - In a room: [Room.Load] a world, [Room.Broadcast], [Player.Send], [Player.Kick].
//   - Monitor it: [Host.Handler] serves metrics and health checks.
package host

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"sync/atomic"
	"time"

	"github.com/quic-go/quic-go"

	"github.com/slipstream/slipstream/transport"
	"github.com/slipstream/slipstream/transport/internal/session"
)

const (
	// shutdownTimeout is how long rooms have, after the drain, to close and deliver their last messages.
	shutdownTimeout = 2 * time.Second
	// abortTimeout is how long QUIC then has to send a close to each remaining connection.
	abortTimeout = 250 * time.Millisecond
	// streamWindowBytes is the flow-control window for a client's messages.
	streamWindowBytes = 4 * session.MaxClientMessageBytes
)

// Host is a server that accepts connections and assigns them to rooms.
type Host struct {
	settings    Settings
	openRoom    func(*Room) (Game, error)
	fingerprint string
	ownedSocket net.PacketConn // nil if Settings.Socket is set
	transport   *quic.Transport
	listener    *quic.Listener
	metrics     *metrics
	registry    *registry

	hasStarted       atomic.Bool
	isStopping       atomic.Bool // The drain has ended, and rooms must close.
	hasHadPlayer     atomic.Bool
	pendingJoinCount atomic.Int64
	connections      waitCounter // open, authenticated connections
	activeRooms      waitCounter // room goroutines, which outlast their entries in registry
	recordingRooms   waitCounter // active rooms that have started a recording
}

// Listen opens the host's socket. When a player presents a token for a room that is not open, the host
// calls openRoom on the new room's goroutine. If openRoom returns an error, the player is refused.
func Listen(settings Settings, openRoom func(*Room) (Game, error)) (*Host, error) {
	if openRoom == nil {
		return nil, errors.New("host: Listen: openRoom is nil")
	}
	if err := settings.applyDefaultsAndValidate(); err != nil {
		return nil, err
	}
	h := &Host{settings: settings, openRoom: openRoom}
	socket, err := h.openSocket()
	if err != nil {
		return nil, err
	}
	h.registry = newRegistry(settings.MaxRooms, settings.MaxConnections, h.startRoom)
	h.metrics = newMetrics(h)
	h.transport = &quic.Transport{
		Conn:        socket,
		ConnContext: h.beginPendingJoin,
		// Under a flood of handshakes, address validation keeps spoofed sources from filling MaxPending.
		VerifySourceAddress: func(net.Addr) bool { return h.pendingJoinCount.Load() > int64(h.settings.MaxPending/2) },
	}
	quicConfig := session.NewQUICConfig()
	quicConfig.MaxIncomingStreams, quicConfig.HandshakeIdleTimeout = 1, h.settings.JoinTimeout
	quicConfig.InitialStreamReceiveWindow, quicConfig.MaxStreamReceiveWindow = streamWindowBytes, streamWindowBytes
	tlsConfig := &tls.Config{Certificates: []tls.Certificate{*h.settings.Certificate}, NextProtos: []string{session.Protocol}, MinVersion: tls.VersionTLS13}
	h.transport.StatelessResetKey, err = deriveStatelessResetKey(h.settings.Key, socket.LocalAddr())
	if err == nil {
		h.listener, err = h.transport.Listen(tlsConfig, quicConfig)
	}
	if err != nil {
		return nil, errors.Join(err, h.closeSocket())
	}
	return h, nil
}

// openSocket checks the credentials first, so that a host without a key never binds a public address.
func (h *Host) openSocket() (socket net.PacketConn, err error) {
	if socket = h.settings.Socket; socket != nil {
		h.fingerprint, err = h.settings.resolveCredentials(socket.LocalAddr())
		return socket, err
	}
	address, err := net.ResolveUDPAddr("udp", h.settings.Address)
	if err == nil {
		h.fingerprint, err = h.settings.resolveCredentials(address)
	}
	if err != nil {
		return nil, err
	}
	h.ownedSocket, err = net.ListenUDP("udp", address)
	return h.ownedSocket, err
}

func (h *Host) closeSocket() error {
	err := h.transport.Close()
	if h.ownedSocket != nil {
		err = errors.Join(err, h.ownedSocket.Close())
	}
	return err
}

// Address returns the address on which the host listens.
func (h *Host) Address() string { return h.listener.Addr().String() }

// Fingerprint returns the fingerprint of the host's certificate, for clients to pin.
func (h *Host) Fingerprint() string { return h.fingerprint }

// Run serves until ctx ends, and then drains: it refuses new players, lets rooms continue for up to
// DrainTimeout, disconnects the remaining players with [transport.ShuttingDown], and closes the socket.
// It may be called once.
//
// If AGONES_SDK_HTTP_PORT is set, Run follows the Agones lifecycle.
func (h *Host) Run(ctx context.Context) error {
	if ctx == nil {
		return errors.New("host: Host.Run: ctx is nil")
	}
	if h.hasStarted.Swap(true) {
		return errors.New("host: Host.Run called a second time, or from a room's callback; a Host runs once")
	}
	log := h.settings.Log
	log.Info("listening", "address", h.Address(), "fingerprint", h.fingerprint)
	// The host accepts reconnects and reports to Agones during the drain, so serveCtx outlives ctx.
	serveCtx, stopServing := context.WithCancel(context.WithoutCancel(ctx))
	defer stopServing()
	acceptResult, agonesDone := make(chan error, 1), make(chan struct{})
	go func() { acceptResult <- h.acceptConnections(serveCtx) }()
	go func() { defer close(agonesDone); h.runAgonesLifecycle(serveCtx) }()

	var err error
	select {
	case <-ctx.Done():
	case err = <-acceptResult:
	}
	h.registry.startDraining()
	log.Info("draining", "rooms", h.registry.roomCount())
	if err == nil {
		h.waitUntilIdle(h.settings.DrainTimeout)
	}
	err = errors.Join(err, h.stopRooms())
	stopServing()
	<-agonesDone
	log.Info("stopped")
	return errors.Join(err, h.closeSocket())
}

// waitUntilIdle waits for every room to end, and for their last messages to be delivered.
func (h *Host) waitUntilIdle(timeout time.Duration) {
	deadline := time.Now().Add(timeout)
	h.activeRooms.waitForZero(deadline)
	h.connections.waitForZero(deadline)
}

// stopRooms closes the remaining rooms and connections. It returns an error if a recording may be incomplete.
func (h *Host) stopRooms() error {
	h.isStopping.Store(true)
	h.waitUntilIdle(shutdownTimeout)
	for _, c := range h.registry.listConnections() {
		c.session.Abort(transport.ShuttingDown, "")
	}
	h.connections.waitForZero(time.Now().Add(abortTimeout))
	if !h.recordingRooms.waitForZero(time.Now().Add(recordingFlushTimeout)) {
		return errRecordingTimeout
	}
	return nil
}
