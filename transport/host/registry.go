package host

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/slipstream/slipstream/transport"
	"github.com/slipstream/slipstream/transport/token"
)

// registry decides who may join, and owns the state that connection goroutines share with room
// goroutines: the open rooms, their join queues, the players' slots and the revoked tokens.
type registry struct {
	maxRooms, maxSlots int
	startRoom          func(name string) *Room

	isDraining atomic.Bool

	mutex               sync.Mutex
	rooms               map[string]*Room
	joinQueues          map[*Room][]*connection
	slots               map[token.Pass]*connection // the latest connection of each player
	revocations         revocationList
	lastRoomRemovalTime time.Time
}

func newRegistry(maxRooms, maxSlots int, startRoom func(name string) *Room) *registry {
	return &registry{
		maxRooms: maxRooms, maxSlots: maxSlots, startRoom: startRoom,
		rooms: map[string]*Room{}, joinQueues: map[*Room][]*connection{}, slots: map[token.Pass]*connection{},
	}
}

// enqueueJoin appends c to the join queue of room c.pass.Room, and starts that room if it is not open.
// It closes any earlier connection of the same player. It returns notRefused, or the reason for refusing c.
func (r *registry) enqueueJoin(c *connection) transport.Reason {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	room, previous := r.rooms[c.pass.Room], r.slots[c.pass]
	switch {
	case r.revocations.isRevoked(c.pass, c.tokenTimes):
		return transport.Kicked
	case previous == nil && len(r.slots) == r.maxSlots:
		return transport.HostFull
	case room != nil:
	case r.isDraining.Load():
		return transport.ShuttingDown
	case len(r.rooms) == r.maxRooms:
		return transport.HostFull
	default:
		room = r.startRoom(c.pass.Room)
		r.rooms[c.pass.Room] = room
	}
	queue := r.joinQueues[room]
	if previous != nil {
		previous.reject(transport.Replaced)
		queue = slices.DeleteFunc(queue, func(queued *connection) bool { return queued == previous })
	}
	r.slots[c.pass], r.joinQueues[room] = c, append(queue, c)
	return notRefused
}

// takeJoins empties and returns the join queue of room. If that is empty and removeIfNoJoins is set, it
// removes room in the same critical section, so that no join can be queued for a room that is closing.
func (r *registry) takeJoins(room *Room, removeIfNoJoins bool) (joins []*connection, isRemoved bool) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	joins = r.joinQueues[room]
	delete(r.joinQueues, room)
	if isRemoved = removeIfNoJoins && len(joins) == 0; isRemoved {
		r.removeRoomLocked(room)
	}
	return joins, isRemoved
}

// removeRoom removes room if it is still registered, and returns the joins that were queued for it.
func (r *registry) removeRoom(room *Room) []*connection {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	joins := r.joinQueues[room]
	r.removeRoomLocked(room)
	return joins
}

func (r *registry) removeRoomLocked(room *Room) {
	delete(r.joinQueues, room)
	if r.rooms[room.name] == room { // A newer room may have the same name.
		delete(r.rooms, room.name)
		r.lastRoomRemovalTime = time.Now()
	}
}

// freeSlot frees the slot of c, unless a reconnect has taken it over.
func (r *registry) freeSlot(c *connection) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.slots[c.pass] == c {
		delete(r.slots, c.pass)
	}
}

// revokeTokens invalidates a kicked player's tokens, and closes its latest connection, which may be
// a reconnect that is still in the join queue.
func (r *registry) revokeTokens(pass token.Pass, latestUsed tokenTimes, detail string) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if latest := r.slots[pass]; latest != nil {
		latestUsed = latestUsed.mergeLatest(latest.tokenTimes)
		latest.session.Close(transport.Kicked, detail)
	}
	r.revocations.revoke(pass, latestUsed, time.Now())
}

// startDraining makes the host refuse new rooms and new players.
func (r *registry) startDraining() { r.isDraining.Store(true) }

// startDrainingIfEmptyFor starts draining if no room has been open for duration, and reports whether that is so.
func (r *registry) startDrainingIfEmptyFor(duration time.Duration) bool {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	isEmpty := len(r.rooms) == 0 && time.Since(r.lastRoomRemovalTime) >= duration
	if isEmpty {
		r.startDraining()
	}
	return isEmpty
}

func (r *registry) roomCount() int {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return len(r.rooms)
}

func (r *registry) listRooms() []*Room {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return slices.Collect(maps.Values(r.rooms))
}

func (r *registry) listConnections() []*connection {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return slices.Collect(maps.Values(r.slots))
}
