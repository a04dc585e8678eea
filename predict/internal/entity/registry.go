package entity

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"github.com/slipstream/slipstream/internal/access"
	"github.com/slipstream/slipstream/physics"
)

// Registry holds a world and the table of each kind in it.
type Registry struct {
	World  *physics.World
	Tables []*Table // by Kind.Index

	active           []*Table
	structureVersion uint64
}

// AddTable adds an empty table for the next kind. The caller then calls [NewRecords] and sets its Code.
func (r *Registry) AddTable(kind *Kind, movement physics.Movement) *Table {
	group := r.World.NewGroup(movement)
	t := &Table{Kind: kind, Group: group, Data: &group.Store().Data}
	r.Tables = append(r.Tables, t)
	return t
}

// Active returns the tables that have entities, or had at the last DeactivateEmptyTables, in the
// order of their kinds. Work is done only for these, so that an empty kind costs nothing.
func (r *Registry) Active() []*Table { return r.active }

// DeactivateEmptyTables takes the empty tables out of Active.
func (r *Registry) DeactivateEmptyTables() {
	r.active = slices.DeleteFunc(r.active, func(t *Table) bool {
		t.isActive = t.Data.Len() > 0
		return !t.isActive
	})
}

// StructureVersion returns a number that rises with each spawn, despawn and change of reference frame.
func (r *Registry) StructureVersion() uint64 { return r.structureVersion }

// Find returns the entity with an id, or physics.ErrNoBody.
func (r *Registry) Find(id ID) (Ref, error) {
	body := r.World.Body(id)
	if body.Group() == nil {
		return Ref{}, physics.ErrNoBody
	}
	return Ref{r.Tables[access.Internal(body.Group()).Index()-1], body.Slot()}, nil // Group 0 is that of World.Spawn.
}

// All yields every entity. The caller may despawn the one that it is given, but must spawn none.
func (r *Registry) All() iter.Seq[Ref] {
	return func(yield func(Ref) bool) {
		for _, t := range r.active {
			for slot := range t.Data.Slots() {
				if !yield(Ref{t, slot}) {
					return
				}
			}
		}
	}
}

// Spawn adds an entity to a table.
func (r *Registry) Spawn(t *Table, id ID, variant int, motion physics.State) (Ref, error) {
	if variant < 0 || variant >= len(t.Kind.Bodies) {
		return Ref{}, fmt.Errorf("predict: variant is %d, but kind %q has %d variants", variant, t.Kind.Name, len(t.Kind.Bodies))
	}
	body, err := access.Internal(t.Group).Spawn(id, t.Kind.Bodies[variant], motion)
	if err != nil {
		return Ref{}, err
	}
	if !t.isActive {
		index, _ := slices.BinarySearchFunc(r.active, t.Kind.Index, func(other *Table, index int) int { return cmp.Compare(other.Kind.Index, index) })
		t.isActive, r.active = true, slices.Insert(r.active, index, t)
	}
	r.structureVersion++
	t.variants.In(t.Data)[body.Slot()] = int32(variant)
	t.Code.InitializeSlot(body.Slot(), variant)
	return Ref{t, body.Slot()}, nil
}

// Despawn removes an entity.
func (r *Registry) Despawn(e Ref) error {
	r.structureVersion++
	return access.Internal(r.World).Despawn(e.Body())
}

// SetFrame teleports an entity into a reference frame, in which motion is given.
func (r *Registry) SetFrame(e Ref, frame physics.Frame, motion physics.State) error {
	if err := access.Internal(r.World).Enter(e.Body(), frame, motion); err != nil {
		return err
	}
	r.structureVersion++
	return nil
}
