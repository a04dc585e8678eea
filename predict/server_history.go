package predict

import (
	"cmp"
	"errors"
	"unsafe"

	"github.com/slipstream/slipstream/internal/validate"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict/internal/entity"
	"github.com/slipstream/slipstream/predict/internal/history"
)

// Past is an entity as it was after a tick.
type Past[S any] struct {
	Tick Tick
	physics.State
	Frame Frame
	Epoch uint32
	Game  S // Only the fields that have the history tag are set.
}

// StateAt returns an entity as it was after a tick or, if that was not recorded, after the nearest tick
// within GapToleranceTicks; the later one wins a tie. It never interpolates. Its errors include [ErrTooOld],
// [ErrTooNew] and [ErrNotRecorded].
func (k *Kind[I, S]) StateAt(server *Server, id EntityID, tick Tick) (past Past[S], err error) {
	t, slot, err := k.find(server.asPeer(), id)
	if err != nil {
		return past, err
	}
	buffer := &server.history[k.descriptor.Index]
	if past.Tick, err = buffer.FindNearest(slot, tick); err == nil {
		past.State, past.Frame = buffer.Read(slot, past.Tick, unsafe.Pointer(&past.Game))
		past.Epoch = t.Table.Headers()[slot].Epoch // History starts again with each epoch.
	}
	return past, err
}

// StateBetween is StateAt for an instant that is a fraction, from 0 to 1, of the way from a tick to the next.
// It interpolates the motion, but never across a teleport or a change of reference frame. The other fields
// are those of the earlier tick.
func (k *Kind[I, S]) StateBetween(server *Server, id EntityID, tick Tick, fraction float64) (Past[S], error) {
	past, err := k.StateAt(server, id, tick)
	if err := cmp.Or(validate.Range("fraction", fraction, 0, 1), err); err != nil {
		return Past[S]{}, err
	}
	past.State = server.history[k.descriptor.Index].Interpolate(server.Body(id).Slot(), past.Tick, float64(tick-past.Tick)+fraction)
	return past, nil
}

// CastRayAt casts a ray at the static geometry, and at the entities where StateAt puts them. It passes through
// entities that have since been despawned, and through kinds whose history does not have the tick. It fails
// with the errors of StateAt only if no kind's history has the tick.
func (s *Server) CastRayAt(tick Tick, ray physics.Ray) (physics.Hit, error) {
	if s.rules.set.NewEngine != nil {
		return physics.Hit{}, errors.New("predict: Server.CastRayAt: a game that has its own engine has no history rays")
	}
	hit, err := s.World().Settings().Scenery.CastRay(ray)
	if err == nil {
		err = history.CastRay(s.history, s.sim.Entities.Active(), history.Span{First: s.settings.FirstTick, Last: s.sim.Tick}, tick, ray, &hit)
	}
	if err != nil {
		return physics.Hit{}, err
	}
	return hit, nil
}

// HistoryRange describes the history of one entity.
type HistoryRange struct {
	Capacity   int // ticks
	HasEntries bool
	// These are the oldest and the newest recorded tick inside the window, if HasEntries is set.
	OldestAvailableTick, NewestAvailableTick Tick
}

// History returns which ticks of an entity are recorded.
func (s *Server) History(id EntityID) (HistoryRange, error) {
	return queryEntity(&s.peer, id, func(e entity.Ref) HistoryRange {
		oldest, newest, hasEntries := s.history[e.Kind().Index].Range(e.Slot)
		return HistoryRange{e.Kind().Settings.WindowTicks, hasEntries, oldest, newest}
	})
}
