// Package testnet is an in-memory UDP network, so that tests can run QUIC in the virtual time of
// testing/synctest. Timeouts of minutes then take no real time, and do not depend on the machine's speed.
package testnet

import (
	"context"
	"log/slog"
	"math/rand/v2"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/quic-go/quic-go/testutils/simnet"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/transport/host"
	"github.com/slipstream/slipstream/transport/join"
	"github.com/slipstream/slipstream/transport/token"
)

// Latency is the one-way delay of each packet.
const Latency = 20 * time.Millisecond

// Secret is the text of Network.Key, for tests that sign tokens themselves.
const Secret = "the key of every in-memory test network"

// Network connects in-memory sockets, and holds the key of its hosts.
type Network struct {
	Key *token.Key

	t        *testing.T
	router   simnet.PerfectRouter
	mutex    sync.Mutex
	lastPort int
	isDown   map[string]bool

	impairment Impairment
	random     *rand.Rand
}

// Impairment degrades every path of a Network.
type Impairment struct {
	// LossRate is the fraction of packets that are dropped.
	LossRate float64
	// MaxPayloadBytes is the largest UDP payload that is delivered. 0 means no limit.
	MaxPayloadBytes int
	// StallUntil delays packets until that time, as a link that buffers during an outage does.
	StallUntil time.Time
}

// New returns a network with no sockets.
func New(t *testing.T) *Network {
	return &Network{Key: must.Get(token.ReadKey(strings.NewReader(Secret))), t: t, isDown: map[string]bool{}, random: rand.New(rand.NewPCG(1, 2))}
}

// SetImpairment applies to the packets that are sent from now on.
func (n *Network) SetImpairment(impairment Impairment) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	n.impairment = impairment
}

// Socket returns a socket on a new port, which is closed when the test ends.
func (n *Network) Socket() net.PacketConn {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	n.lastPort++
	return n.SocketAt(&net.UDPAddr{IP: net.IPv4(127, 0, 0, 1), Port: n.lastPort})
}

// SocketAt returns a socket that receives the packets for address, in place of any earlier socket.
func (n *Network) SocketAt(address *net.UDPAddr) net.PacketConn {
	socket := simnet.NewBlockingSimConn(address, n)
	n.t.Cleanup(func() { _ = socket.Close() })
	return socket
}

// Cut sets whether every packet to or from socket is dropped.
func (n *Network) Cut(socket net.PacketConn, isDown bool) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	n.isDown[socket.LocalAddr().String()] = isDown
}

// AddNode implements simnet.Router.
func (n *Network) AddNode(address net.Addr, socket simnet.PacketReceiver) {
	n.router.AddNode(address, socket)
}

// SendPacket implements simnet.Router.
func (n *Network) SendPacket(packet simnet.Packet) error {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	isTooLarge := n.impairment.MaxPayloadBytes > 0 && len(packet.Data) > n.impairment.MaxPayloadBytes
	if !n.isDown[packet.From.String()] && !n.isDown[packet.To.String()] && !isTooLarge && n.random.Float64() >= n.impairment.LossRate {
		time.AfterFunc(max(Latency, time.Until(n.impairment.StallUntil)), func() { _ = n.router.SendPacket(packet) }) // It fails if no socket has that address.
	}
	return nil
}

// Host runs a host until the test ends or stop is called. stop waits for Run to return.
func (n *Network) Host(settings host.Settings, openRoom func(*host.Room) (host.Game, error)) (h *host.Host, stop func()) {
	settings.Key = n.Key
	if settings.Socket == nil {
		settings.Socket = n.Socket()
	}
	if settings.Log == nil {
		settings.Log = slog.New(slog.DiscardHandler)
	}
	h, err := host.Listen(settings, openRoom)
	require.NoError(n.t, err)
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { assert.NoError(n.t, h.Run(ctx)) })
	stop = func() { cancel(); running.Wait() }
	n.t.Cleanup(stop)
	return h, stop
}

// Settings returns the settings that join player to room on h, from a new socket.
func (n *Network) Settings(h *host.Host, player, room string) join.Settings {
	return join.Settings{
		Address: h.Address(), Room: room, Token: must.Get(n.Key.Issue(token.Pass{Player: player, Room: room}, time.Minute)),
		Fingerprint: h.Fingerprint(), Socket: n.Socket(),
	}
}

// Dial is join.Dial, for a connection that is closed when the test ends.
func (n *Network) Dial(settings join.Settings) (*join.Conn, error) {
	conn, err := join.Dial(context.Background(), settings)
	if err == nil {
		n.t.Cleanup(conn.Close)
	}
	return conn, err
}
