package physics

import (
	"errors"

	"github.com/slipstream/slipstream/internal/access"
	"github.com/slipstream/slipstream/internal/hashing"
	"github.com/slipstream/slipstream/simd"
)

// Snapshot holds all the state that affects a world's next tick. The zero Snapshot is ready to save
// into, and saving into one again reuses its memory.
type Snapshot struct {
	layoutHash        uint64
	groups            []simd.Snapshot
	structureVersions []uint64 // by group
	nonEmpty          []int    // indices of the groups that have bodies
}

// Save copies the world into a snapshot. It does nothing if into is nil.
func (w *World) Save(into *Snapshot) {
	if into == nil {
		return
	}
	if layoutHash := w.currentLayoutHash(); into.layoutHash != layoutHash {
		*into = Snapshot{layoutHash: layoutHash, groups: make([]simd.Snapshot, len(w.groups)), structureVersions: make([]uint64, len(w.groups))}
		for i, g := range w.groups {
			g.set.Store.Save(&into.groups[i])
		}
	}
	// An empty group changes only when its structure version does.
	for i, version := range w.structureVersions {
		if into.structureVersions[i] != version {
			into.structureVersions[i] = version
			if g := w.groups[i]; !g.isNonEmpty {
				g.set.Store.Save(&into.groups[i])
			}
		}
	}
	into.nonEmpty = into.nonEmpty[:0]
	for _, g := range w.nonEmptyGroups() {
		g.set.Store.Save(&into.groups[g.index])
		into.nonEmpty = append(into.nonEmpty, g.index)
	}
}

// Restore returns the world to its state at Save, with the bodies that it had then, under their old
// handles. The snapshot may come from another world with the same settings and groups; find its bodies
// in this world with [World.Body].
func (w *World) Restore(from *Snapshot) error {
	if err := w.checkStructuralChange("World.Restore"); err != nil {
		return err
	}
	return w.restore(from)
}

func (w *World) restore(from *Snapshot) error {
	if from == nil {
		return errors.New("physics: World.Restore: the snapshot is nil")
	}
	if from.layoutHash != w.currentLayoutHash() {
		return simd.ErrLayout
	}
	w.clearTickResults()
	for _, i := range from.nonEmpty {
		if from.structureVersions[i] == w.structureVersions[i] {
			w.groups[i].restore(from)
		}
	}
	structureChanged := false
	for i, version := range from.structureVersions {
		if version != w.structureVersions[i] {
			w.groups[i].restore(from)
			structureChanged = true
		}
	}
	if structureChanged {
		w.bodyIndex.rebuild(w.groups)
	}
	return nil
}

func (g *Group) restore(from *Snapshot) {
	_ = access.Internal(&g.set.Store).Restore(&from.groups[g.index]) // The caller has compared the layouts.
	g.refresh()
}

// currentLayoutHash returns a non-zero hash of the world's groups and their parts.
func (w *World) currentLayoutHash() uint64 {
	if w.layoutHash == 0 {
		for _, g := range w.groups {
			w.layoutHash = hashing.Mix(w.layoutHash, access.Internal(&g.set.Store.Data).LayoutHash())
		}
		w.layoutHash |= 1
	}
	return w.layoutHash
}

// Hash returns a checksum of the id and state of every body. It does not depend on their slots.
func (w *World) Hash() (sum uint64) {
	for _, g := range w.nonEmptyGroups() {
		sum += g.set.Store.Hash()
	}
	return sum
}

// Hash returns what [World.Hash] returned when the snapshot was saved.
func (s *Snapshot) Hash() (sum uint64) {
	for _, i := range s.nonEmpty {
		sum += s.groups[i].Hash()
	}
	return sum
}
