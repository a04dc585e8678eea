package predict

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict/internal/callback"
	"github.com/slipstream/slipstream/predict/internal/entity"
	"github.com/slipstream/slipstream/predict/internal/simulation"
)

// Step is one entity on one tick, as game code sees it. It is valid only during the call that it is passed to.
type Step struct {
	peer       *peer
	neighbours []Neighbour
}

func (s *Step) entity() entity.Ref { return s.peer.sim.Context().Entity }

// isActive reports whether game code is running, so that the step is valid.
func (s *Step) isActive() bool {
	return s != nil && s.peer != nil && s.peer.sim.Callbacks.Current().IsGameCode()
}

func (s *Step) isIn(id callback.ID) bool { return s.isActive() && s.peer.sim.Callbacks.Current() == id }

func (s *Step) requireActive(call string) error {
	if s == nil {
		return newNilError(call, "step")
	} else if !s.isActive() {
		return fmt.Errorf("predict: %s: the callback that was given step has returned", call)
	}
	return nil
}

// Tick returns the tick that is being simulated.
func (s *Step) Tick() Tick { return s.peer.sim.Tick }

// Seconds returns the length of a tick.
func (s *Step) Seconds() float64 { return s.peer.World().TickSeconds() }

// ID returns the entity's id.
func (s *Step) ID() EntityID { return s.entity().ID() }

// Variant returns the entity's index into its kind's Bodies.
func (s *Step) Variant() int { return s.entity().Variant() }

// Driver returns the client in the driver's seat, or 0 if it is empty.
func (s *Step) Driver() ClientID { return s.entity().Header().Driver }

// Body returns the entity's body, to apply forces to. Once the callback has returned, it is the zero Body.
func (s *Step) Body() physics.Body {
	if !s.isActive() {
		return physics.Body{}
	}
	return s.entity().Body()
}

// Motion returns the entity's pose and velocity.
func (s *Step) Motion() physics.State { return s.entity().Motion() }

// Move sets the entity's pose and velocity. That is how a [Pure] entity advances.
func (s *Step) Move(to physics.State) error { return s.Body().Move(to) }

// Frame returns the reference frame that the entity is in, and that Motion is measured in.
func (s *Step) Frame() Frame { return s.entity().Frame() }

// CastRay finds the nearest static geometry on a ray, in the entity's reference frame.
func (s *Step) CastRay(ray physics.Ray) (physics.Hit, error) {
	ray.Frame = s.Frame()
	return s.peer.World().Settings().Scenery.CastRay(ray)
}

// Random returns numbers that are the same whenever and wherever this entity's tick is simulated. They
// differ between matches by ServerSettings.Seed, which clients know.
func (s *Step) Random() *exact.Random { return s.peer.sim.Random() }

// IsServer reports whether this is the server. In an exact kind, it may affect only effects and local state.
func (s *Step) IsServer() bool {
	s.peer.sim.Context().IsPeerDependent = true
	return s.peer.sim.Role == simulation.Server
}

// IsReplay reports whether this client has simulated the tick before. In an exact kind, it may affect only
// effects and local state.
func (s *Step) IsReplay() bool {
	s.peer.sim.Context().IsPeerDependent = true
	return s.peer.sim.IsResimulating
}

// IsCreated reports whether the driver or the server made the input for this tick. It is the opposite of IsFuture.
func (s *Step) IsCreated() bool { return !s.IsFuture() }

// IsFuture reports whether the input is a prediction of one that has not arrived. If it is, the tick is
// resimulated once the server's input is known, even if the prediction was right. In an exact kind, it may
// affect only effects and local state.
func (s *Step) IsFuture() bool { return s.peer.sim.IsInputPredicted() }

// Contacts returns, in AfterStep, the entity's contacts of this tick. The entity is A in each.
func (s *Step) Contacts() []physics.Contact {
	if !s.isIn(callback.AfterStep) {
		return nil
	}
	return s.peer.sim.Contacts()
}

// Crossings returns, in AfterStep, the gates that the entity crossed in this tick.
func (s *Step) Crossings() []physics.Crossing {
	if !s.isIn(callback.AfterStep) {
		return nil
	}
	return s.peer.sim.Crossings()
}

// Neighbour is another entity, as it was at the start of the tick.
type Neighbour struct {
	ID EntityID
	physics.State
}

// Nearby returns the other entities in this one's reference frame whose centres were within radius metres
// of its own at the start of the tick, in order of id. The next call reuses the slice.
func (s *Step) Nearby(radius float64) []Neighbour {
	if !s.isActive() {
		return nil
	}
	s.neighbours = s.neighbours[:0]
	s.peer.sim.VisitNearby(radius, func(id EntityID, motion physics.State) { s.neighbours = append(s.neighbours, Neighbour{id, motion}) })
	slices.SortFunc(s.neighbours, func(a, b Neighbour) int { return cmp.Compare(a.ID, b.ID) })
	return s.neighbours
}

// Peek returns, to game code, an entity of this kind as it was at the start of the tick. Its motion is in
// the reference frame of the step's own entity, so the two can be compared.
func (k *Kind[I, S]) Peek(step *Step, id EntityID) (motion physics.State, state S, err error) {
	if err := step.requireActive("Kind.Peek"); err != nil {
		return motion, state, err
	}
	sim := step.peer.sim
	sim.RecordRead(id)
	t, slot, err := k.find(step.peer, id)
	if err != nil {
		return motion, state, err
	}
	return sim.ReadMotion(t.Table.At(slot)), t.Game.In(t.Table.DataIn(sim.TickStart()))[slot], nil
}

// First is Peek for the entity of this kind that has the lowest id, such as the one that holds a match's
// phase. It is slow for a kind that has many entities.
func (k *Kind[I, S]) First(step *Step) (state S, err error) {
	if err := step.requireActive("Kind.First"); err != nil {
		return state, err
	}
	t, err := k.findTable(step.peer)
	if err != nil {
		return state, err
	}
	var lowestID EntityID
	for slot := range t.Table.Data.Slots() {
		if id := t.Table.At(slot).ID(); lowestID == 0 || id < lowestID {
			lowestID = id
		}
	}
	_, state, err = k.Peek(step, lowestID)
	return state, err
}
