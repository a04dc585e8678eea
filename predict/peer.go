package predict

import (
	"fmt"

	"github.com/slipstream/slipstream/driver"
	"github.com/slipstream/slipstream/internal/codec/bitio"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict/internal/entity"
	"github.com/slipstream/slipstream/predict/internal/simulation"
)

// Peer is a *[Server] or a *[Client].
type Peer interface{ asPeer() *peer }

// peer has the methods that a Server and a Client have in common.
type peer struct {
	rules  *Rules
	sim    *simulation.Simulation
	tables []tableOperations // by kind index

	step        Step
	valueWriter bitio.Writer // It is scratch memory for the values of events and effects.
}

// initialize builds the simulation and its tables. The caller adds its own parts, and then starts the simulation.
func (p *peer) initialize(rules *Rules, role simulation.Role) (err error) {
	p.rules, p.step.peer = rules, p
	if p.sim, err = simulation.New(&rules.set, role); err != nil {
		return err
	}
	for _, kind := range rules.kinds {
		table, err := kind.addTable(p)
		if err != nil {
			return fmt.Errorf("kind %q: %w", kind.Name(), err)
		}
		p.tables = append(p.tables, table)
	}
	return nil
}

// peerOf returns nil for a nil interface and for a nil pointer.
func peerOf(p Peer) *peer {
	if p == nil {
		return nil
	}
	return p.asPeer()
}

// queryEntity returns the result of query for an entity, or ErrNoEntity.
func queryEntity[T any](p *peer, id EntityID, query func(entity.Ref) T) (result T, err error) {
	e, err := p.sim.Entities.Find(id)
	if err != nil {
		return result, err
	}
	return query(e), nil
}

// Tick returns the last tick that was simulated. On a client, that is a predicted tick.
func (p *peer) Tick() Tick { return p.sim.Tick }

// Body returns an entity's body or, for an unknown id, one whose methods all return [ErrNoEntity]. What a
// server changes through it between ticks is sent to the clients. Despawn and Enter return an error: use the
// server's own methods. So does any change to a client's body outside game code.
func (p *peer) Body(id EntityID) physics.Body { return p.sim.Entities.World.Body(id) }

// World returns the physics world, for its queries and the last tick's contacts and crossings. Calls that
// would step it, restore it or spawn in it return an error.
func (p *peer) World() *physics.World { return p.sim.Entities.World }

// Hash returns a hash of the id and the replicated state of every entity.
func (p *peer) Hash() uint64 { return p.sim.Entities.World.Hash() }

// KindOf returns the name of an entity's kind, and its variant.
func (p *peer) KindOf(id EntityID) (name string, variant int, err error) {
	e, err := p.sim.Entities.Find(id)
	if err != nil {
		return "", 0, err
	}
	return e.Kind().Name, e.Variant(), nil
}

// Epoch returns how many times an entity has been handed from one server to another.
func (p *peer) Epoch(id EntityID) (uint32, error) {
	return queryEntity(p, id, func(e entity.Ref) uint32 { return e.Header().Epoch })
}

// WorldState returns an entity's motion in world space, whichever reference frame it is in.
func (p *peer) WorldState(id EntityID) (physics.State, error) {
	return queryEntity(p, id, p.sim.Containers.WorldMotion)
}

// Seat is one seat of an entity: number 0 for its driver, who has input authority, and from 1 for its
// passengers, who give no input.
type Seat struct {
	Entity EntityID
	Number int
}

func (p *peer) findSeat(seat Seat) (entity.Ref, error) {
	e, err := p.sim.Entities.Find(seat.Entity)
	if err == nil && (seat.Number < 0 || seat.Number >= e.SeatCount()) {
		err = fmt.Errorf("predict: Seat.Number is %d, but kind %q has %d passenger seats", seat.Number, e.Kind().Name, e.SeatCount()-1)
	}
	return e, err
}

// Occupant returns the client in a seat, or 0 if it is empty.
func (p *peer) Occupant(seat Seat) (ClientID, error) {
	e, err := p.findSeat(seat)
	if err != nil {
		return driver.Nobody, err
	}
	return *e.Occupant(seat.Number), nil
}

// Driver returns the client that drives an entity, or 0 if there is none.
func (p *peer) Driver(id EntityID) (ClientID, error) { return p.Occupant(Seat{Entity: id}) }
