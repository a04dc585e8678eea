package race

import (
	"cmp"
	"errors"
	"time"

	"github.com/slipstream/slipstream/internal/demo/metrics"
	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/transport"
)

// player is a bot client with its two simulated links.
type player struct {
	bot              *metrics.Bot
	vehicle          predict.EntityID
	uplink, downlink *transport.Link
	framePhase       time.Duration       // framePhase is the delay of each client frame after the server's tick.
	clockOffset      time.Duration       // clockOffset is the client's clock minus the server's.
	lastInputCounts  metrics.InputCounts // lastInputCounts is the value at the last report to the collector.
}

func (r *race) newPlayer(vehicle predict.EntityID, botSeed uint64) (*player, error) {
	p := &player{vehicle: vehicle}
	p.framePhase = time.Duration(r.random.Float64() * float64(r.frameTime(1)))
	p.clockOffset = time.Duration(r.random.Float64() * float64(time.Hour))
	var botErr, uplinkErr, downlinkErr error
	p.bot, botErr = r.collector.NewBot(r.match.Game, botSeed)
	p.uplink, uplinkErr = transport.NewLink(r.config.Link, r.random.Uint64())
	p.downlink, downlinkErr = transport.NewLink(r.config.Link, r.random.Uint64())
	return p, errors.Join(botErr, uplinkErr, downlinkErr)
}

// clientID returns the id of the player's client, which equals the id of its vehicle.
func (p *player) clientID() predict.ClientID { return predict.ClientID(p.vehicle) }

// runFrame runs the client frame that follows the server's frame at serverTime. It returns the first error.
func (p *player) runFrame(serverTime time.Duration) error {
	now := serverTime + p.framePhase
	clientTime := p.clockOffset + now
	return p.bot.RunFrame(serverTime, clientTime, func() error {
		var receiveErr error
		p.downlink.Deliver(now, func(arrivalTime time.Duration, packet []byte) {
			receiveErr = cmp.Or(receiveErr, p.bot.Receive(p.clockOffset+arrivalTime, packet))
		})
		return cmp.Or(receiveErr, p.bot.Advance(clientTime, func(packet []byte) {
			p.bot.Traffic.Up(packet)
			p.uplink.Send(now, packet)
		}))
	})
}

// sendToClient puts a packet from the server on the downlink.
func (p *player) sendToClient(now time.Duration, packet []byte) {
	p.bot.Traffic.Down(packet)
	p.downlink.Send(now, packet)
}

// takeInputCounts returns the increase of the vehicle's input counters since the last call.
func (p *player) takeInputCounts(server *predict.Server) metrics.InputCounts {
	previous := p.lastInputCounts
	p.lastInputCounts = metrics.ReadInputCounts(server, p.vehicle)
	return p.lastInputCounts.Since(previous)
}
