package simd

import (
	"errors"
	"math/bits"
	"sync/atomic"
)

// ErrStale reports a zero handle, or one whose entity has been despawned.
var ErrStale = errors.New("no such entity: the handle is zero or stale")

// Store holds entities as parallel arrays of blocks. Each array is a part (a component, in ECS terms). Add
// all the parts before the first spawn. The zero Store is ready to use.
type Store struct {
	storeMarker

	Data
	firstFreeBlock int // No earlier block has a free lane.
}

// versionCounter issues structure versions and generations. All stores share it and no restore rolls it back,
// so a handle from another store, or from a timeline that was rolled back, matches no entity.
var versionCounter atomic.Uint64

// Spawn adds a zeroed entity in the lowest free slot. id is the caller's identifier for it, and is included
// in its hash. On the store of a physics.Group it adds nothing and returns the zero Handle: spawn through
// the group.
func (s *Store) Spawn(id uint64) Handle {
	if s.checkStandalone("Store.Spawn") != nil {
		return Handle{}
	}
	return s.spawn(id)
}

func (s *Store) spawn(id uint64) Handle {
	for s.firstFreeBlock < len(s.liveLanes) && s.liveLanes[s.firstFreeBlock] == 1<<Lanes-1 {
		s.firstFreeBlock++
	}
	block := s.firstFreeBlock
	if block == len(s.liveLanes) {
		s.resize(block + 1)
		s.liveLanes[block] = 0
		clear(s.generations[block*Lanes:])
	}
	lane := bits.TrailingZeros16(^s.liveLanes[block])
	slot := block*Lanes + lane
	s.liveLanes[block] |= 1 << lane
	s.structureVersion = versionCounter.Add(1)
	s.ids[slot], s.generations[slot] = id, uint32(s.structureVersion)|1<<31
	s.count++
	s.extent = max(s.extent, slot+1)
	s.zeroSlot(slot)
	return s.Handle(slot)
}

func (s *Store) zeroSlot(slot int) {
	for i := range s.parts {
		if partFields := s.parts[i].fields; len(partFields) > 0 {
			base := s.laneAddress(i, slot)
			for j := range partFields {
				partFields[j].Store(base, 0)
			}
		}
	}
}

// Despawn removes an entity, which makes its handle stale. On the store of a physics.Group it returns an
// error: despawn through the body.
func (s *Store) Despawn(h Handle) error {
	if err := s.checkStandalone("Store.Despawn"); err != nil {
		return err
	}
	return s.despawn(h)
}

func (s *Store) despawn(h Handle) error {
	if !s.contains(h) {
		return ErrStale
	}
	block, lane := Locate(h.Slot())
	s.liveLanes[block] &^= 1 << lane
	s.generations[h.slot] = 0
	s.structureVersion = versionCounter.Add(1)
	s.count--
	s.firstFreeBlock = min(s.firstFreeBlock, block)
	for s.extent > 0 && s.generations[s.extent-1] == 0 {
		s.extent--
	}
	return nil
}
