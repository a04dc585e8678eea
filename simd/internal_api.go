package simd

import (
	"github.com/slipstream/slipstream/internal/access"
	"github.com/slipstream/slipstream/internal/prefetch"
)

// This file is the API that the other packages of this module reach with access.Internal. None of its
// methods consults the store's owner.

type (
	dataMarker  = access.Marker[Data, dataInternal]
	storeMarker = access.Marker[Store, storeInternal]

	dataInternal  Data
	storeInternal Store
)

// Only type inference uses the markers, which a check for unused code cannot see.
var _, _ = Data{}.dataMarker, Store{}.storeMarker

// Contains reports whether h refers to a live entity.
func (d *dataInternal) Contains(h Handle) bool { return (*Data)(d).contains(h) }

// StructureVersion changes with each spawn and despawn. It is equal in two stores or snapshots only if
// they hold the same entities in the same slots.
func (d *dataInternal) StructureVersion() uint64 { return d.structureVersion }

// WriteVersion changes with each WriteState, Restore and RestoreSlot. It invalidates caches of the state.
func (d *dataInternal) WriteVersion() uint64 { return d.writeVersion }

// LayoutHash is equal in two stores or snapshots that have the same parts.
func (d *dataInternal) LayoutHash() uint64 { return d.layoutHash }

// Prefetch loads a range of blocks into the CPU cache, if the store is too large to stay there. A
// kernel's access pattern defeats the hardware prefetcher.
func (d *dataInternal) Prefetch(firstBlock, blockCount int) {
	const maxCachedEntities = 20_000
	for i := 0; d.extent > maxCachedEntities && i < len(d.parts); i++ {
		blockSize := d.parts[i].blockSize
		prefetch.Slice(d.arrays[i][firstBlock*blockSize:][:blockCount*blockSize])
	}
}

// HashBlock computes the hash of the id and state of each lane of block. Those of free lanes are undefined.
func (d *dataInternal) HashBlock(block int, hashes *[Lanes]uint64) {
	(*Data)(d).hashBlock(block, hashes)
}

// WriteState is [Data.WriteState].
func (d *dataInternal) WriteState(values []uint64, slot int) { (*Data)(d).writeState(values, slot) }

// SetOwner makes the store's public methods consult o.
func (s *storeInternal) SetOwner(o owner) { s.owner = o }

// Spawn is [Store.Spawn].
func (s *storeInternal) Spawn(id uint64) Handle { return (*Store)(s).spawn(id) }

// Despawn is [Store.Despawn].
func (s *storeInternal) Despawn(h Handle) error { return (*Store)(s).despawn(h) }

// Restore is [Store.Restore].
func (s *storeInternal) Restore(from *Snapshot) error { return (*Store)(s).restore(from) }

// RestoreSlot copies the state of one entity from a snapshot that has the same StructureVersion.
func (s *storeInternal) RestoreSlot(from *Data, slot int) { s.copySlotFrom(from, slot) }
