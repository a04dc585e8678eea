package host

import (
	"encoding/json"
	"errors"
	"time"

	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/transport"
	"github.com/slipstream/slipstream/transport/internal/session"
)

const (
	// These bound the work that one client can add to a tick. The rest waits for the next tick.
	maxMessagesPerTick = 16
	maxPacketsPerTick  = 256

	// maxMalformedPackets is how many undecodable packets end a connection. QUIC discards corrupted
	// packets, so the allowance is only for a client with a transient bug.
	maxMalformedPackets = 16
)

// attachConnection makes c the player's connection; the registry has closed any previous one. It sends
// the Welcome and the room's current world, and then runs callback.
func (p *Player) attachConnection(c *connection, logMessage string, callback func(*Player)) {
	p.connection, p.connectedWorld, p.malformedPacketCount = c, nil, 0
	p.detachConnection(p.room.now()) // This ends the previous stream, and restarts the timeout.
	p.isConnected = true
	p.latestTokenTimes = p.latestTokenTimes.mergeLatest(c.tokenTimes)
	welcome, _ := json.Marshal(session.WelcomeMessage{PlayerID: uint32(p.id), Name: p.Name()}) // Encoding these types cannot fail.
	p.sendMessage(session.Message{Type: session.Welcome, Body: welcome})
	if w := p.room.world; w != nil {
		p.sendMessage(w.announcement)
	} else if p.loadedWorld != nil { // The client may have missed the end of that world.
		p.sendMessage(session.Message{Type: session.Lobby})
	}
	p.room.log.Info(logMessage, "player", p.Name(), "id", p.id)
	if callback != nil {
		callback(p)
	}
}

// detachConnection starts the player's grace period. The player keeps its seats.
func (p *Player) detachConnection(now time.Duration) {
	p.isConnected, p.timeoutStart = false, now
	if w := p.room.world; w != nil {
		_ = w.server.Disconnect(p.id) // It fails only if the client has not entered this world.
	}
}

// processIncoming handles the player's received messages and packets, and then any timeout or disconnect.
func (p *Player) processIncoming(now time.Duration, traffic *transport.Traffic) {
	if !p.isConnected {
		if now-p.timeoutStart > p.room.host.settings.Grace {
			p.markDeparted(transport.LinkLost, "")
		}
		return
	}
	closeError := p.connection.session.Err() // Reading it first ensures that every earlier message is already queued.
	p.processMessages()
	if closeError == nil {
		p.processPackets(now, traffic)
		p.checkSilence(now)
	} else if !p.hasDeparted {
		p.handleDisconnect(closeError.Reason, now)
	}
}

// processMessages leaves the messages above the rate limit queued. When the queue is full, flow control blocks the client.
func (p *Player) processMessages() {
	s, onMessage := p.connection.session, p.room.game.OnMessage
	for remaining := min(s.ReceivedMessageCount(), maxMessagesPerTick); remaining > 0 && !p.hasDeparted && p.messageLimiter.Allow(); remaining-- {
		if message, _ := s.TakeMessage(); message.Type != session.Game {
			p.markDeparted(transport.BadBytes, "")
		} else if onMessage != nil {
			onMessage(p, message.Body)
		}
	}
}

func (p *Player) processPackets(now time.Duration, traffic *transport.Traffic) {
	s := p.connection.session
	for remaining := min(s.ReceivedDatagramCount(), maxPacketsPerTick); remaining > 0 && !p.hasDeparted; remaining-- {
		datagram, ok := s.TakeDatagram()
		if w := p.room.world; ok && w != nil && datagram.WorldTag == w.tag() { // OnLoaded may change the world.
			traffic.Up(datagram.Packet)
			p.timeoutStart = now
			p.receivePacket(w, datagram.Packet)
		}
	}
}

// receivePacket passes packet to the server of w. The first valid packet shows that the client has loaded w.
func (p *Player) receivePacket(w *world, packet []byte) {
	if p.connectedWorld != w {
		p.connectedWorld, w.playersByID[p.id] = w, p
		_ = w.server.Connect(p.id) // It fails only for id 0.
	}
	err := w.server.Receive(p.id, packet)
	switch mismatch, isMismatch := errors.AsType[*predict.MismatchError](err); {
	case isMismatch:
		p.markDeparted(transport.RulesDiffer, mismatch.Part)
	case errors.Is(err, predict.ErrNotConnected): // The game called Server.Leave; the client is not at fault.
		p.connectedWorld = nil
	case err != nil:
		if p.malformedPacketCount++; p.malformedPacketCount == maxMalformedPackets {
			p.markDeparted(transport.BadBytes, "")
		}
	case p.loadedWorld != w:
		p.loadedWorld = w
		if onLoaded := p.room.game.OnLoaded; onLoaded != nil {
			onLoaded(p)
		}
	}
}

// checkSilence removes a connected player who sends no packets for the current world.
func (p *Player) checkSilence(now time.Duration) {
	timeout := p.room.host.settings.Grace
	if p.connectedWorld != p.room.world {
		timeout = p.room.host.settings.LoadTimeout
	}
	if p.room.world != nil && now-p.timeoutStart > timeout {
		p.markDeparted(transport.Silent, "")
	}
}

func (p *Player) handleDisconnect(reason transport.Reason, now time.Duration) {
	switch {
	case (reason == transport.Left || reason == transport.LinkLost) && p.connection.session.ReceivedMessageCount() > 0:
		// The game receives the remaining messages first.
	case reason == transport.LinkLost || reason == transport.Replaced:
		p.detachConnection(now)
	default:
		p.markDeparted(reason, "")
	}
}
