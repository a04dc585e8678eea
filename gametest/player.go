package gametest

import (
	"cmp"
	"errors"
	"time"

	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/transport"
)

// Player is a client of a [Match], with its simulated network links.
type Player struct {
	*predict.Client
	// Number is the player's ClientID on every server.
	Number predict.ClientID
	// Up and Down are the client-to-server and server-to-client links of its current connection. A test
	// may change their Conditions.
	Up, Down *transport.Link
	// Frozen suspends the client. Its incoming packets are queued until it is cleared.
	Frozen bool
	// FrameEvery is the interval between the client's render frames, in ticks. A value below 1 means 1.
	FrameEvery int
	// Drift is the fraction by which the client's clock runs faster than the match's.
	Drift float64

	match       *Match
	connections []connection // The last is current. Earlier ones still deliver their packets in flight.
}

// connection is the pair of links between a player and one server.
type connection struct {
	server           *predict.Server
	uplink, downlink *transport.Link
}

func (p *Player) connectTo(server *predict.Server, conditions transport.Conditions) error {
	var uplinkErr, downlinkErr error
	p.match.linkSeed += 2
	p.Up, uplinkErr = transport.NewLink(conditions, p.match.linkSeed)
	p.Down, downlinkErr = transport.NewLink(conditions, p.match.linkSeed+1)
	p.connections = append(p.connections, connection{server, p.Up, p.Down})
	return cmp.Or(uplinkErr, downlinkErr, server.Connect(p.Number))
}

// MoveTo reconnects the player to server, over new links with the conditions of p.Up.
func (p *Player) MoveTo(server *predict.Server) error {
	if server == nil {
		return errors.New("gametest: Player.MoveTo: server must not be nil")
	}
	p.Reconnect()
	return p.connectTo(server, p.Up.Conditions)
}

// SetLink sets the link conditions in both directions.
func (p *Player) SetLink(conditions transport.Conditions) {
	p.Up.Conditions, p.Down.Conditions = conditions, conditions
}

// Clock converts matchTime to the player's local time, which includes Drift.
func (p *Player) Clock(matchTime time.Duration) time.Duration {
	return matchTime + time.Duration(float64(matchTime)*p.Drift)
}

// runRenderFrame delivers the packets that have arrived by matchTime, advances the client and draws.
func (p *Player) runRenderFrame(matchTime time.Duration) (err error) {
	for _, conn := range p.connections {
		conn.downlink.Deliver(matchTime, func(arrivalTime time.Duration, packet []byte) {
			err = cmp.Or(err, p.Receive(p.Clock(arrivalTime), packet))
		})
	}
	err = cmp.Or(err, p.Advance(p.Clock(matchTime), func(packet []byte) {
		p.match.Up(packet)
		p.Up.Send(matchTime, packet)
	}))
	p.Draw(p.Clock(matchTime))
	return err
}
