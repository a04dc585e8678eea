package simulation

import (
	"cmp"
	"slices"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict/internal/entity"
	"github.com/slipstream/slipstream/predict/internal/spatial"
)

// Game code reads other entities as they were at the start of the tick, so the order in which
// entities run makes no difference. A server records each read as a dependency: a client that
// lacks the entity that was read is sent the reader's state.

// queryState is what game code's queries share during one tick.
type queryState struct {
	tickStart physics.Snapshot
	reads     [][2]entity.ID

	nearbyGrid    spatial.Grid // Each entity is in its own frame.
	hasNearbyGrid bool
	contacts      []physics.Contact // Each is listed once for each of its bodies, as A.
	hasContacts   bool
}

func (q *queryState) reset() { q.reads, q.hasNearbyGrid, q.hasContacts = q.reads[:0], false, false }

// Reads returns, on a server, each entity that read another in the last tick, with the one that it read.
func (s *Simulation) Reads() [][2]entity.ID { return s.queries.reads }

// TickStart returns the world at the start of the tick, or nil if that is still the present.
func (s *Simulation) TickStart() *physics.Snapshot {
	if s.Callbacks.Current().IsChoosingInput() {
		return nil
	}
	return &s.queries.tickStart
}

// RecordRead records that the current entity depends on the entity with an id.
func (s *Simulation) RecordRead(id entity.ID) {
	if s.Role == Server && !s.Callbacks.Current().IsChoosingInput() {
		s.queries.reads = append(s.queries.reads, [2]entity.ID{s.context.Entity.ID(), id})
	}
}

// ReadMotion returns another entity's motion at the start of the tick, in the current entity's frame.
func (s *Simulation) ReadMotion(other entity.Ref) physics.State {
	frame := s.context.Entity.Frame()
	if otherFrame := other.Frame(); otherFrame != frame && !other.Kind().Movement.IsBodiless {
		s.RecordRead(frame.Carrier)
		s.RecordRead(otherFrame.Carrier)
	}
	return s.Containers.MotionInFrame(other, frame, s.TickStart())
}

// VisitNearby visits the other entities in the current entity's frame that were within radius
// metres of it at the start of the tick, in no defined order.
func (s *Simulation) VisitNearby(radius float64, visit func(entity.ID, physics.State)) {
	q, snapshot, self := &s.queries, s.TickStart(), s.context.Entity
	if !q.hasNearbyGrid {
		const cellSize = 32 // m, which suits a radius of a few car lengths
		q.nearbyGrid.Build(s.Entities.Active(), snapshot, cellSize, nil)
		q.hasNearbyGrid = true
	}
	ownData := self.Table.DataIn(snapshot)
	centre, frame := entity.PositionOf(self.Table.Group.Motion().In(ownData), self.Slot), self.FrameIn(ownData)
	q.nearbyGrid.VisitWithin(centre, radius, func(p *spatial.Point, _ float64) {
		e := s.Entities.Tables[p.KindIndex].At(int(p.Slot))
		if data := e.Table.DataIn(snapshot); e != self && e.FrameIn(data) == frame {
			visit(e.ID(), e.MotionIn(data))
			s.RecordRead(e.ID())
		}
	})
}

// Contacts returns the current entity's contacts of this tick, with that entity as A.
func (s *Simulation) Contacts() []physics.Contact {
	q := &s.queries
	if !q.hasContacts {
		all := s.Entities.World.Contacts()
		q.hasContacts, q.contacts = true, append(q.contacts[:0], all...)
		for _, contact := range all {
			if contact.B != 0 {
				contact.A, contact.B, contact.Normal = contact.B, contact.A, exact.Scale(contact.Normal, -1)
				q.contacts = append(q.contacts, contact)
			}
		}
		slices.SortStableFunc(q.contacts, func(a, b physics.Contact) int { return cmp.Or(cmp.Compare(a.A, b.A), cmp.Compare(a.B, b.B)) })
	}
	return entity.EqualRange(q.contacts, s.context.Entity.ID(), func(c physics.Contact) entity.ID { return c.A })
}

// Crossings returns the gates that the current entity crossed in this tick.
func (s *Simulation) Crossings() []physics.Crossing {
	return entity.EqualRange(s.Entities.World.Crossings(), s.context.Entity.ID(), func(c physics.Crossing) entity.ID { return c.Body })
}
