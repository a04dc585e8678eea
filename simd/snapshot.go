package simd

import (
	"errors"
	"slices"

	"github.com/slipstream/slipstream/internal/aligned"
)

// ErrLayout reports a snapshot that was never saved, or that is of a store with other parts.
var ErrLayout = errors.New("the snapshot is empty, or from a store with other parts")

// Snapshot is a copy of a store. The zero Snapshot is ready to save into, and saving into one again reuses
// its memory.
type Snapshot struct{ Data }

// Save copies the store into a snapshot. It does nothing if into is nil.
func (s *Store) Save(into *Snapshot) {
	if into == nil {
		return
	}
	if into.layoutHash != s.layoutHash {
		into.Data = Data{parts: s.parts, layoutHash: s.layoutHash, arrays: slices.Repeat([][]byte{emptyArray()}, len(s.parts))}
	}
	into.copyFrom(&s.Data)
}

// Restore returns the store to its state at Save. It removes the entities that were spawned since, and
// restores those that were despawned, under their old handles. The snapshot may come from another store
// with the same parts. On the store of a physics.Group it returns an error: restore the world.
func (s *Store) Restore(from *Snapshot) error {
	if from == nil {
		return errors.New("simd: Store.Restore: the snapshot is nil")
	}
	if err := s.checkStandalone("Store.Restore"); err != nil {
		return err
	}
	return s.restore(from)
}

func (s *Store) restore(from *Snapshot) error {
	if from.layoutHash != s.layoutHash {
		return ErrLayout
	}
	if s.structureVersion != from.structureVersion {
		s.resize(len(from.liveLanes))
		s.firstFreeBlock = 0
	}
	s.copyFrom(&from.Data)
	return nil
}

func (d *Data) copyFrom(source *Data) {
	d.writeVersion++
	sameStructure := d.structureVersion == source.structureVersion
	if !sameStructure {
		d.resizeSlotTables(len(source.liveLanes))
		copy(d.liveLanes, source.liveLanes)
		copy(d.ids, source.ids)
		copy(d.generations, source.generations)
		d.structureVersion, d.count, d.extent = source.structureVersion, source.count, source.extent
	}
	for i := range d.parts {
		if role := d.parts[i].role; role == State || role == Fixed && !sameStructure {
			d.arrays[i] = aligned.Resize(d.arrays[i], len(source.arrays[i]))
			copy(d.arrays[i], source.arrays[i])
		}
	}
}

func (d *Data) copySlotFrom(source *Data, slot int) {
	d.writeVersion++
	for i := range d.parts {
		if p := &d.parts[i]; p.role == State {
			for j := range p.fields {
				p.fields[j].Store(d.laneAddress(i, slot), p.fields[j].Load(source.laneAddress(i, slot)))
			}
		}
	}
}
