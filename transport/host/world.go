package host

import (
	"cmp"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"math"
	"time"

	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/transport"
	"github.com/slipstream/slipstream/transport/internal/session"
)

// world is a predict.Server that a room runs.
type world struct {
	id           uint64
	server       *predict.Server
	announcement session.Message // the World message, which every player is sent
	playersByID  map[predict.ClientID]*Player
	tickInterval time.Duration
	nextTickTime time.Duration       // on the room's clock; 0 before the first tick
	lastStats    predict.ServerStats // as of the previous advanceWorld
}

// tag returns the byte that prefixes the world's datagrams.
func (w *world) tag() byte { return byte(w.id) }

// Load starts a world, which replaces any other, and returns its server. Every player, including those who
// join later, is sent description, from which its client builds the same rules.
//
// The room connects players to the server and advances it. The host's Grace replaces settings.SeatGrace,
// so Game.OnLeave reports a timeout and settings.OnTimedOut does not. If they are unset, settings.Clock
// becomes the room's clock, Seed a random number, and RecordingWriter a writer that does not block.
func (r *Room) Load(description []byte, rules *predict.Rules, settings predict.ServerSettings) (*predict.Server, error) {
	if rules == nil {
		return nil, errors.New("host: Room.Load: rules is nil")
	}
	if err := checkMessageSize("Room.Load", "description", description); err != nil {
		return nil, err
	}
	r.extendLivenessDeadline()
	// Consecutive worlds have different tags, so that late datagrams are ignored. Tag 0 is reserved for probes.
	w := &world{id: randomUint64()<<8 | (r.worldCount%math.MaxUint8 + 1), playersByID: map[predict.ClientID]*Player{}}
	var err error
	if w.server, err = predict.NewServer(rules, r.adaptServerSettings(w, settings)); err != nil {
		return nil, err
	}
	if grace := r.host.settings.Grace; settings.SeatGrace != grace && settings.SeatGrace != rules.ServerSettings().SeatGrace {
		r.log.Warn("ServerSettings.SeatGrace is ignored in a room; set host.Settings.Grace", "seat_grace", settings.SeatGrace, "grace", grace)
	}
	w.tickInterval = time.Second / time.Duration(rules.TickRate())
	w.announcement = session.Message{Type: session.World, Body: append(binary.LittleEndian.AppendUint64(nil, w.id), description...)}
	r.world, r.worldCount = w, r.worldCount+1
	for _, p := range r.players {
		if p.isConnected {
			p.timeoutStart = r.now() // LoadTimeout starts now.
		}
	}
	r.sendToAll(w.announcement)
	return w.server, nil
}

// adaptServerSettings returns the settings with which the room runs w.
func (r *Room) adaptServerSettings(w *world, settings predict.ServerSettings) predict.ServerSettings {
	// The room owns the only grace timer, because a player outlives a world. It calls Server.Leave on expiry.
	settings.SeatGrace = maxTimeout
	settings.BeforeTick, settings.AfterTick = r.skipAfterWorldEnds(w, settings.BeforeTick), r.skipAfterWorldEnds(w, settings.AfterTick)
	if settings.Clock == nil {
		settings.Clock = r.now
	}
	for settings.Seed == 0 {
		settings.Seed = randomUint64()
	}
	if settings.RecordingWriter == nil {
		settings.RecordingWriter = r.newRecordingWriter
	}
	return settings
}

// randomUint64 returns a number that no client can predict.
func randomUint64() uint64 {
	var bytes [8]byte
	_, _ = rand.Read(bytes[:]) // It never returns an error.
	return binary.LittleEndian.Uint64(bytes[:])
}

// skipAfterWorldEnds wraps a tick hook so that it runs only while w is the room's world. When a hook
// calls Load or Unload, the old server may still have overdue ticks to run.
func (r *Room) skipAfterWorldEnds(w *world, hook func(predict.Tick)) func(predict.Tick) {
	if hook == nil {
		return nil
	}
	return func(tick predict.Tick) {
		if r.world == w {
			hook(tick)
		}
	}
}

// Unload ends the room's world. The players stay in the room, which is then a lobby.
func (r *Room) Unload() {
	r.world = nil
	r.extendLivenessDeadline()
	r.sendToAll(session.Message{Type: session.Lobby})
}

// Server returns the server of the room's world, or nil in a lobby.
func (r *Room) Server() *predict.Server {
	if r.world == nil {
		return nil
	}
	return r.world.server
}

// Loading returns the number of connected players that have not yet loaded the world.
func (r *Room) Loading() (count int) {
	for _, p := range r.players {
		if p.Connected() && !p.Loaded() {
			count++
		}
	}
	return count
}

// advanceWorld simulates the ticks that were due at tickStart, and sends their packets.
func (r *Room) advanceWorld(tickStart time.Duration, traffic *transport.Traffic) {
	w := r.world // A callback may replace r.world during Advance.
	err := w.server.Advance(tickStart, func(clientID predict.ClientID, packet []byte) {
		if p := w.playersByID[clientID]; p != nil && p.isConnected {
			traffic.Down(packet)
			p.connection.session.EnqueueDatagram(w.tag(), packet)
		}
	})
	if err != nil {
		r.log.Warn("a body was stopped", "error", err)
	}
	for _, p := range r.players {
		if !p.isConnected {
			continue
		}
		if droppedCount := p.connection.session.FlushDatagrams(); droppedCount > 0 {
			r.host.metrics.droppedPackets.Add(float64(droppedCount))
		}
	}
	r.recordTickStats(w, tickStart)
	w.nextTickTime = w.server.NextTickTime()
}

func (r *Room) recordTickStats(w *world, tickStart time.Duration) {
	tickEnd, stats := r.now(), w.server.Stats()
	skippedCount := stats.SkippedTicks - w.lastStats.SkippedTicks
	tickCount := stats.Ticks - w.lastStats.Ticks + skippedCount
	lateCount := min(int((tickEnd-cmp.Or(w.nextTickTime, tickEnd))/w.tickInterval), tickCount)
	r.stats.Ticks += tickCount
	r.stats.LateTicks += lateCount
	r.stats.SkippedTicks += skippedCount
	r.stats.LastTick = tickEnd - tickStart
	r.host.metrics.countTicks(w.lastStats, stats, lateCount, r.stats.LastTick)
	w.lastStats = stats
}
