package host

import (
	"cmp"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"github.com/slipstream/slipstream/transport"
)

// lobbyTickInterval is the time between the ticks of a room that has no world.
const lobbyTickInterval = time.Second / 60

// startRoom creates a room and starts its goroutine.
func (h *Host) startRoom(name string) *Room {
	r := &Room{host: h, name: name, log: h.settings.Log.With("room", name), openTime: time.Now()}
	r.extendLivenessDeadline()
	h.activeRooms.add(1)
	go r.run()
	return r
}

func (r *Room) run() {
	defer r.releaseResources()
	defer r.recoverPanic()
	game, err := r.host.openRoom(r)
	if err != nil {
		r.log.Warn("room refused", "error", err)
		r.beginClose(transport.NoSuchRoom)
		return
	}
	r.game = game
	r.log.Info("room opened")
	for r.runTick() {
		if r.world == nil {
			time.Sleep(lobbyTickInterval)
		} else {
			time.Sleep(r.world.nextTickTime - r.now())
		}
	}
	r.extendLivenessDeadline()
	r.disconnectAllPlayers()
	r.removeDepartedPlayers()
	r.flushRecordings() // OnClose may close their files.
	if r.game.OnClose != nil {
		r.game.OnClose()
	}
}

// recoverPanic closes the room with RoomFailed if its goroutine is panicking.
func (r *Room) recoverPanic() {
	if cause := recover(); cause != nil {
		r.log.Error("room failed", "panic", fmt.Sprint(cause), "stack", string(debug.Stack()))
		r.host.metrics.roomPanics.Inc()
		r.isClosing, r.closeReason = true, transport.RoomFailed
	}
}

// releaseResources unregisters the room and closes its connections. It runs no game code, so it is safe after a panic.
func (r *Room) releaseResources() {
	r.beginClose(transport.RoomFailed) // The game may have called runtime.Goexit.
	for _, c := range slices.Concat(r.pendingJoins, r.host.registry.removeRoom(r)) {
		c.close(r.closeReason, "")
	}
	r.disconnectAllPlayers()
	r.log.Info("room closed", "reason", r.closeReason.String())
	if r.hasRecorded {
		r.flushRecordings()
		r.host.recordingRooms.add(-1)
	}
	r.host.activeRooms.add(-1)
}

func (r *Room) disconnectAllPlayers() {
	for _, p := range r.players {
		p.markDeparted(r.closeReason, "")
	}
}

// runTick runs one tick, and returns false instead if the room is closing.
func (r *Room) runTick() bool {
	tickStart := r.now()
	r.resetLivenessDeadline(tickStart)
	if r.host.isStopping.Load() {
		r.beginClose(transport.ShuttingDown)
	}
	if r.isClosing {
		return false
	}
	var isRemoved bool
	if r.pendingJoins, isRemoved = r.host.registry.takeJoins(r, len(r.players) == 0); isRemoved {
		r.Close()
		return false
	}
	var traffic transport.Traffic
	for _, p := range r.players {
		p.processIncoming(tickStart, &traffic)
	}
	r.removeDepartedPlayers() // A player who has left must not count against MaxPlayers.
	r.admitPlayers()
	r.removeDepartedPlayers() // OnJoin may have kicked a player.
	if r.game.OnTick != nil {
		r.game.OnTick()
	}
	if r.world != nil {
		r.advanceWorld(tickStart, &traffic)
	}
	r.host.metrics.countTraffic(traffic)
	return true
}

// admitPlayers handles pendingJoins. It removes each only afterwards, so that a panic leaves the rest to releaseResources.
func (r *Room) admitPlayers() {
	for ; len(r.pendingJoins) > 0; r.pendingJoins = r.pendingJoins[1:] {
		c := r.pendingJoins[0]
		index := slices.IndexFunc(r.players, func(p *Player) bool { return p.Name() == c.pass.Player && !p.hasDeparted })
		switch closeError := c.session.Err(); {
		case closeError != nil && (closeError.Reason == transport.Kicked || index < 0):
			c.release()
		case index >= 0:
			r.players[index].attachConnection(c, "rejoined", r.game.OnRejoin)
		case r.Draining():
			c.reject(transport.ShuttingDown)
		case len(r.players) >= cmp.Or(r.game.MaxPlayers, r.host.settings.MaxConnections):
			c.reject(transport.RoomFull)
		default:
			r.lastPlayerID++
			p := newPlayer(r, r.lastPlayerID)
			r.players = append(r.players, p)
			r.host.hasHadPlayer.Store(true)
			p.attachConnection(c, "joined", r.game.OnJoin)
		}
	}
}

// removeDepartedPlayers runs OnLeave for each departed player, including those that OnLeave itself kicks.
func (r *Room) removeDepartedPlayers() {
	for {
		index := slices.IndexFunc(r.players, func(p *Player) bool { return p.hasDeparted })
		if index < 0 {
			return
		}
		p := r.players[index]
		r.players = slices.Concat(r.players[:index], r.players[index+1:]) // The game may still hold the old slice.
		if r.game.OnLeave != nil {
			r.game.OnLeave(p, p.departureReason)
		}
		if r.world != nil {
			delete(r.world.playersByID, p.id)
			_ = r.world.server.Leave(p.id) // It can fail only inside a tick.
		}
	}
}
