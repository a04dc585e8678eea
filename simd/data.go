package simd

import (
	"iter"
	"unsafe"

	"github.com/slipstream/slipstream/internal/aligned"
)

// Handle is a generational index. It refers to an entity of one store until that entity is despawned. The
// zero Handle refers to no entity.
type Handle struct {
	slot       int32
	generation uint32
}

// Slot returns the entity's index in the store's arrays.
func (h Handle) Slot() int { return int(h.slot) }

// Data holds the entities of a [Store] or of a [Snapshot].
type Data struct {
	dataMarker

	owner owner // nil in a snapshot and in a standalone store

	parts      []partLayout
	layoutHash uint64   // of parts, to detect a snapshot of a different store
	arrays     [][]byte // by part

	liveLanes   []uint16 // a bit mask for each block
	ids         []uint64 // by slot
	generations []uint32 // by slot; 0 if the slot is free
	count       int
	extent      int

	structureVersion uint64 // changes with each spawn and despawn
	writeVersion     uint64 // changes with each WriteState and restore
}

func (d *Data) contains(h Handle) bool {
	return uint(h.slot) < uint(len(d.generations)) && d.generations[h.slot] == h.generation && h.generation != 0
}

// Handle returns the handle of the entity in slot, which must be less than Extent. For a free slot the
// handle is stale.
func (d *Data) Handle(slot int) Handle { return Handle{int32(slot), d.generations[slot]} }

// ID returns the id of the entity in a live slot.
func (d *Data) ID(slot int) uint64 { return d.ids[slot] }

// Len returns the number of entities.
func (d *Data) Len() int { return d.count }

// Extent returns the highest live slot plus 1, which is the number of lanes that a kernel must process. Free
// lanes below it hold undefined values.
func (d *Data) Extent() int { return d.extent }

// Live returns the bit mask of the lanes of block that hold an entity.
func (d *Data) Live(block int) uint16 { return d.liveLanes[block] }

// Slots yields the live slots in ascending order.
func (d *Data) Slots() iter.Seq[int] {
	return func(yield func(int) bool) {
		for slot, generation := range d.generations[:d.extent] {
			if generation != 0 && !yield(slot) {
				return
			}
		}
	}
}

// laneAddress returns the address to which the field offsets of slot in a part are relative.
func (d *Data) laneAddress(partIndex, slot int) unsafe.Pointer {
	block, lane := Locate(slot)
	p := &d.parts[partIndex]
	return unsafe.Pointer(&d.arrays[partIndex][block*p.blockSize+lane*p.laneStride])
}

func (d *Data) resize(blockCount int) {
	for i := range d.parts {
		if d.parts[i].blockSize > 0 { // A List has its own length.
			d.arrays[i] = aligned.Resize(d.arrays[i], blockCount*d.parts[i].blockSize)
		}
	}
	d.resizeSlotTables(blockCount)
}

func (d *Data) resizeSlotTables(blockCount int) {
	d.liveLanes = aligned.Resize(d.liveLanes, blockCount)
	d.ids = aligned.Resize(d.ids, blockCount*Lanes)
	d.generations = aligned.Resize(d.generations, blockCount*Lanes)
}
