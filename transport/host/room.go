package host

import (
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/transport"
	"github.com/slipstream/slipstream/transport/internal/session"
)

// Game holds the callbacks of one room. Each is optional, runs on the room's goroutine, and may call any
// method of the Room and its Players. A panic in one, or in the code of the room's world, closes only that room.
type Game struct {
	// MaxPlayers includes disconnected players within their Grace. Default: the host's MaxConnections.
	MaxPlayers int

	// OnJoin runs once for each player, and OnRejoin each time that it reconnects within the
	// host's Grace. Messages that were sent while it was disconnected are lost.
	OnJoin, OnRejoin func(*Player)
	// OnLoaded runs once for each player and world, when its client has entered that world.
	OnLoaded func(*Player)
	// OnMessage runs for each message from a player, and may keep the slice.
	OnMessage func(*Player, []byte)
	// OnLeave runs when a player has left permanently. Its seats are released afterwards.
	OnLeave func(*Player, transport.Reason)
	// OnTick runs before the world advances, or 60 times a second while there is no world. A late
	// room simulates several ticks after one call; predict.ServerSettings has hooks for each tick.
	OnTick func()
	// OnClose runs last: when the room is empty or closed, or the host stops.
	OnClose func()
}

// Room is one match: its players, and at most one world. Call its methods only on the room's goroutine.
type Room struct {
	host     *Host
	name     string
	log      *slog.Logger
	openTime time.Time

	// Other goroutines access these two fields.
	livenessDeadline   atomic.Int64 // the value of now() after which the room counts as stuck
	flushingRecordings waitCounter

	game         Game
	players      []*Player
	pendingJoins []*connection // taken from the join queue on this tick, and not yet admitted
	lastPlayerID predict.ClientID
	world        *world // nil in a lobby
	worldCount   uint64
	hasRecorded  bool
	stats        RoomStats
	isClosing    bool
	closeReason  transport.Reason
}

// RoomStats count a room's ticks, over all its worlds.
type RoomStats struct {
	// Ticks includes SkippedTicks. A tick is late if it was skipped, or ended after the next was due.
	Ticks, LateTicks, SkippedTicks int
	// LastTick is the duration of the last tick, including packet handling and the game's callbacks.
	LastTick time.Duration
}

// Name returns the room's name, as it appears in tokens.
func (r *Room) Name() string { return r.name }

// Log returns the host's logger, with the room's name as an attribute.
func (r *Room) Log() *slog.Logger { return r.log }

// Players returns the room's players, in the order of joining. The caller must not modify the slice.
func (r *Room) Players() []*Player { return r.players }

// Stats returns the room's tick counters.
func (r *Room) Stats() RoomStats { return r.stats }

// Draining reports whether the host is shutting down. The game should then finish and call Close.
func (r *Room) Draining() bool { return r.host.registry.isDraining.Load() }

// Close ends the room after this tick. Each player stays connected until it has received its queued messages.
func (r *Room) Close() { r.beginClose(transport.RoomClosed) }

// beginClose marks the room as closing. The first reason is the one that players receive.
func (r *Room) beginClose(reason transport.Reason) {
	if !r.isClosing {
		r.isClosing, r.closeReason = true, reason
	}
}

// Broadcast is [Player.Send] to every player.
func (r *Room) Broadcast(message []byte) error {
	gameMessage, err := newGameMessage("Room.Broadcast", message)
	if err == nil {
		r.sendToAll(gameMessage)
	}
	return err
}

func (r *Room) sendToAll(message session.Message) {
	for _, p := range r.players {
		p.sendMessage(message)
	}
}

// now returns the time since the room opened, which is the clock of its worlds.
func (r *Room) now() time.Duration { return time.Since(r.openTime) }
