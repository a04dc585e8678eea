package host

import (
	"fmt"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/transport"
	"github.com/slipstream/slipstream/transport/internal/session"
)

// MaxMessageBytes is the size limit of a message to a player, and of a world's description.
const MaxMessageBytes = session.MaxHostMessageBytes - session.WorldIDBytes

// Player is a member of a room. It outlives worlds and reconnects. Call its methods only on the room's goroutine.
type Player struct {
	room             *Room
	id               predict.ClientID
	messageLimiter   *rate.Limiter
	latestTokenTimes tokenTimes // over every token that the player has joined with
	loadedWorld      *world     // the last world for which OnLoaded ran

	connection           *connection // the latest, even if isConnected is false
	isConnected          bool
	connectedWorld       *world // the last world to whose server this connection was added
	malformedPacketCount int
	// timeoutStart is when Grace or LoadTimeout began to run, on the room's clock: at the last packet,
	// the announcement of a world, or the loss of the connection.
	timeoutStart time.Duration

	hasDeparted     bool
	departureReason transport.Reason
}

func newPlayer(room *Room, id predict.ClientID) *Player {
	messagesPerSecond := room.host.settings.MaxMessagesPerSecond
	return &Player{room: room, id: id, messageLimiter: rate.NewLimiter(rate.Limit(messagesPerSecond), messagesPerSecond)}
}

// ID returns the player's client id, which is the same in every world of the room.
func (p *Player) ID() predict.ClientID { return p.id }

// Name returns the player's name, from its token.
func (p *Player) Name() string { return p.connection.pass.Player }

// Connected reports whether the player has a connection. Without one, it stays in the room for the host's Grace.
func (p *Player) Connected() bool { return p.isConnected }

// Loaded reports whether the player's client has entered the room's current world.
func (p *Player) Loaded() bool { return p.loadedWorld != nil && p.loadedWorld == p.room.world }

// Send queues a copy of message for the player, reliably and in order for as long as its connection lasts.
// It does not block: a player whose queue exceeds 32 MiB is disconnected with [transport.TooSlow].
func (p *Player) Send(message []byte) error {
	gameMessage, err := newGameMessage("Player.Send", message)
	if err == nil {
		p.sendMessage(gameMessage)
	}
	return err
}

func newGameMessage(callName string, message []byte) (session.Message, error) {
	if err := checkMessageSize(callName, "message", message); err != nil {
		return session.Message{}, err
	}
	return session.Message{Type: session.Game, Body: slices.Clone(message)}, nil
}

func checkMessageSize(callName, parameterName string, body []byte) error {
	if len(body) > MaxMessageBytes {
		return fmt.Errorf("host: %s: %s has %d bytes; the limit is %d", callName, parameterName, len(body), MaxMessageBytes)
	}
	return nil
}

func (p *Player) sendMessage(message session.Message) {
	if p.isConnected && !p.connection.session.SendMessage(message) {
		p.connection.session.Abort(transport.TooSlow, "")
	}
}

// Kick removes the player from the room, and sends it detail. This host then refuses the player's tokens
// for this room that were issued before the kick. Kick does nothing if the player has already left.
func (p *Player) Kick(detail string) {
	if p.hasDeparted {
		return
	}
	reason := transport.Kicked
	if p.room.isClosing {
		reason = p.room.closeReason
	}
	p.markDeparted(reason, detail)
	p.room.host.registry.revokeTokens(p.connection.pass, p.latestTokenTimes, detail)
}

// markDeparted closes the player's connection. The room removes the player later, outside any callback.
func (p *Player) markDeparted(reason transport.Reason, detail string) {
	if p.hasDeparted {
		return
	}
	if reason == transport.BadBytes { // A client that violates the protocol may never read a Goodbye.
		p.connection.reject(reason)
	} else {
		p.connection.close(reason, detail)
	}
	p.isConnected, p.hasDeparted, p.departureReason = false, true, reason
}
