// Package gametest helps a game test its own entity kinds. [Match] runs servers and clients over simulated
// network links in virtual time. [CheckExact] tests that exact kinds are deterministic under rollback,
// and [CheckArithmetic] that their floating-point arithmetic is the same on every CPU.
package gametest

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/slipstream/slipstream/internal/tickrate"
	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/transport"
)

// Match is a set of servers and clients that share one virtual clock.
type Match struct {
	// Server is the first server, to which Join connects players.
	Server *predict.Server
	// Players is in the order of joining, so the player with Number n has index n-1.
	Players []*Player
	// Now is the virtual time of the last tick that Run advanced.
	Now time.Duration
	// Stalled suspends all servers. Their incoming packets are queued until it is cleared.
	Stalled bool
	// Traffic counts the packets and bytes that all servers and clients have sent.
	transport.Traffic

	rules        *predict.Rules
	servers      []*predict.Server
	elapsedTicks int64
	linkSeed     uint64
}

// NewMatch returns a match with one server and no players.
func NewMatch(rules *predict.Rules, settings predict.ServerSettings) (match *Match, err error) {
	match = &Match{rules: rules}
	match.Server, err = match.AddServer(settings)
	return match, err
}

// AddServer starts another server, which Run advances together with the first.
func (m *Match) AddServer(settings predict.ServerSettings) (*predict.Server, error) {
	server, err := predict.NewServer(m.rules, settings)
	if err == nil {
		m.servers = append(m.servers, server)
	}
	return server, err
}

// Join connects a new player to the first server, over links with conditions in both directions.
// Players are numbered from 1.
func (m *Match) Join(conditions transport.Conditions, settings predict.ClientSettings) (*Player, error) {
	client, err := predict.NewClient(m.rules, settings)
	if err != nil {
		return nil, err
	}
	player := &Player{Client: client, Number: predict.ClientID(len(m.Players) + 1), match: m}
	m.Players = append(m.Players, player)
	return player, player.connectTo(m.Server, conditions)
}

// Run advances virtual time by tickCount ticks. In each tick, the servers advance, and then each
// player advances and draws. Run stops after the first tick that has an error, and returns that error.
func (m *Match) Run(tickCount int) (err error) {
	for ; tickCount > 0 && err == nil; tickCount-- {
		m.Now = tickrate.Rate[int64](m.rules.TickRate()).Duration(m.elapsedTicks)
		for i := 0; i < len(m.servers) && !m.Stalled; i++ {
			err = cmp.Or(err, m.deliverToServer(m.servers[i]), m.advanceServer(m.servers[i]))
		}
		for _, player := range m.Players {
			if !player.Frozen && m.elapsedTicks%int64(max(player.FrameEvery, 1)) == 0 {
				err = cmp.Or(err, player.runRenderFrame(m.Now))
			}
		}
		m.elapsedTicks++
	}
	return err
}

// deliverToServer passes server the packets that have arrived for it. A packet from a client that server
// has disconnected is not an error.
func (m *Match) deliverToServer(server *predict.Server) (err error) {
	for _, player := range m.Players {
		for _, conn := range player.connections {
			if conn.server != server {
				continue
			}
			conn.uplink.Deliver(m.Now, func(_ time.Duration, packet []byte) {
				if receiveErr := server.Receive(player.Number, packet); !errors.Is(receiveErr, predict.ErrNotConnected) {
					err = cmp.Or(err, receiveErr)
				}
			})
		}
	}
	return err
}

// advanceServer advances server to m.Now, and sends its packets.
func (m *Match) advanceServer(server *predict.Server) error {
	return server.Advance(m.Now, func(recipient predict.ClientID, packet []byte) { m.sendToPlayer(server, recipient, packet) })
}

// sendToPlayer sends packet over the newest connection between server and recipient.
func (m *Match) sendToPlayer(server *predict.Server, recipient predict.ClientID, packet []byte) {
	if int(recipient) > len(m.Players) { // The test connected this client itself.
		return
	}
	for _, conn := range slices.Backward(m.Players[recipient-1].connections) {
		if conn.server == server {
			m.Down(packet)
			conn.downlink.Send(m.Now, packet)
			return
		}
	}
}
