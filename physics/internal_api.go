package physics

import (
	"github.com/slipstream/slipstream/internal/access"
	"github.com/slipstream/slipstream/physics/body"
	"github.com/slipstream/slipstream/physics/internal/query"
	"github.com/slipstream/slipstream/simd"
)

// This file is the API that the other packages of this module reach with access.Internal. Its methods
// validate their arguments as the public ones do, but only CheckEdit consults the guard.

type (
	worldMarker = access.Marker[World, worldInternal]
	groupMarker = access.Marker[Group, groupInternal]

	worldInternal World
	groupInternal Group
)

// Only type inference uses the markers, which a check for unused code cannot see.
var _, _ = World{}.worldMarker, Group{}.groupMarker

// SetGuard makes the public API of the world, its groups, their stores and its bodies consult g.
func (w *worldInternal) SetGuard(g guard) { w.guard = g }

// Step is [World.Step], but first calls simulate, unless it is nil, as part of the tick: a body that
// simulate moves crosses gates like any other.
func (w *worldInternal) Step(simulate func()) error {
	return (*World)(w).stepTick(simulate, w.partitions[:])
}

// StepSolitary is Step, but does not advance [Colliding] bodies. The other bodies get the same result as from Step.
func (w *worldInternal) StepSolitary(simulate func()) error {
	return (*World)(w).stepTick(simulate, w.partitions[Solitary:])
}

// Restore is [World.Restore].
func (w *worldInternal) Restore(from *Snapshot) error { return (*World)(w).restore(from) }

// ContactPairs returns each pair of bodies that had a contact in the last tick, speculative and sleeping
// contacts included. Bodies that no chain of pairs connects did not affect each other. The next step
// reuses the slice.
func (w *worldInternal) ContactPairs() [][2]ID {
	(*World)(w).collectContacts()
	return w.contactPairs
}

// Despawn is [Body.Despawn].
func (*worldInternal) Despawn(b Body) error {
	if !b.Exists() {
		return ErrNoBody
	}
	return b.despawn()
}

// Enter is [Body.Enter].
func (*worldInternal) Enter(b Body, frame Frame, at State) error {
	if !b.Exists() {
		return ErrNoBody
	}
	return b.enter(frame, &at)
}

// CheckEdit returns ErrNoBody, or the guard's error if it refuses call. It is for a public method of
// another package, such as "Car.SetInput", that edits the state of b.
func (*worldInternal) CheckEdit(call string, b Body) error { return b.checkEdit(call) }

// Spawn is [Group.Spawn].
func (g *groupInternal) Spawn(id ID, def BodyDef, at State) (Body, error) {
	return (*Group)(g).spawn(id, def, at)
}

// Index returns the group's position in order of creation. The group of [World.Spawn] has index 0.
func (g *groupInternal) Index() int { return g.index }

// SavedData returns the group's entities as they are in snapshot, which the group's world must have saved.
func (g *groupInternal) SavedData(snapshot *Snapshot) *simd.Data {
	return &snapshot.groups[g.index].Data
}

// FrameIn returns the frame of the body in slot, in the group's store or in its SavedData.
func (g *groupInternal) FrameIn(store *simd.Data, slot int) Frame {
	room, carrier := g.set.FrameIn(store, slot)
	return Frame{int(room), ID(carrier)}
}

// IsEdited reports whether the body in slot has been spawned or edited since ClearEdited.
func (g *groupInternal) IsEdited(slot int) bool {
	block, lane := simd.Locate(slot)
	return g.editedLanes[block]>>lane&1 != 0
}

// ClearEdited resets IsEdited for every body of the group.
func (g *groupInternal) ClearEdited() { clear(g.editedLanes) }

// CastRayInHistory casts a valid ray at the group's bodies, with the poses in motion instead of their
// current ones. It replaces closest if a body that include accepts is closer; the lower id wins a tie.
// historyIndex is the caller's small, non-negative index of motion, under which the group caches a BVH.
func (g *groupInternal) CastRayInHistory(ray Ray, historyIndex int, motion []body.Motion, include func(slot int) bool, closest *Hit) {
	for len(g.queries.history) <= historyIndex {
		g.queries.history = append(g.queries.history, query.Index{})
	}
	(*Group)(g).castRay(ray, &g.queries.history[historyIndex], motion, include, closest)
}

// InvalidateHistory discards the BVH that is cached under historyIndex. Call it when that motion changes.
func (g *groupInternal) InvalidateHistory(historyIndex int) {
	if historyIndex < len(g.queries.history) {
		g.queries.history[historyIndex].Invalidate()
	}
}
