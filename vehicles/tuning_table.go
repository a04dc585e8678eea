package vehicles

import (
	"errors"
	"slices"

	"github.com/slipstream/slipstream/internal/access"
	"github.com/slipstream/slipstream/internal/aligned"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/simd"
	"github.com/slipstream/slipstream/vehicles/internal/compiled"
	"github.com/slipstream/slipstream/vehicles/internal/kernels"
)

// tuningTable interns the tunings of a group. A tuning would be half of a car's memory, and most
// cars share theirs with many others.
type tuningTable struct {
	store   *simd.Store
	rows    simd.List[compiled.TuningRow]
	indices simd.Part[kernels.TuningIndex] // into rows, by slot
	// indexByRow is only a hint, because restoring a snapshot replaces rows.
	indexByRow   map[compiled.TuningRow]int32
	gatherCaches []gatherCache // by worker
}

// gatherCache holds the tunings of a worker's last batch in SIMD layout. The next batch usually has the same ones.
type gatherCache struct {
	structureVersion uint64
	indices          []kernels.TuningIndex
	tunings          []kernels.Tuning
}

func newTuningTable(group *physics.Group) (tuningTable, error) {
	t := tuningTable{
		store: group.Store(), indexByRow: map[compiled.TuningRow]int32{},
		gatherCaches: make([]gatherCache, max(group.World().Settings().Workers, 1)),
	}
	var errs [2]error
	t.rows, errs[0] = simd.AddList[compiled.TuningRow](t.store)
	t.indices, errs[1] = simd.AddColumns[kernels.TuningIndex](t.store, simd.Fixed)
	return t, errors.Join(errs[:]...)
}

func (t *tuningTable) rowIndex(slot int) *int32 {
	block, lane := simd.Locate(slot)
	return &t.indices.In(&t.store.Data)[block].Index[lane]
}

func (t *tuningTable) row(slot int) *compiled.TuningRow {
	return &t.rows.In(&t.store.Data)[*t.rowIndex(slot)]
}

// assign sets the tuning of the car that has just been spawned in slot. It compacts the table
// once most of its rows belong to despawned cars.
func (t *tuningTable) assign(slot int, row *compiled.TuningRow) {
	t.intern(slot, row)
	const minRowsToCompact = 64
	if rows := t.rows.In(&t.store.Data); max(len(rows), len(t.indexByRow)) > 2*t.store.Len()+minRowsToCompact {
		oldRows := slices.Clone(rows)
		t.rows.Resize(t.store, 0)
		clear(t.indexByRow)
		for slot := range t.store.Slots() {
			t.intern(slot, &oldRows[*t.rowIndex(slot)])
		}
	}
}

// intern points slot at a row equal to row, and appends one if the table has none.
func (t *tuningTable) intern(slot int, row *compiled.TuningRow) {
	rows := t.rows.In(&t.store.Data)
	// Comparing with the previous slot's row is faster than the map lookup.
	if slot > 0 && int(*t.rowIndex(slot - 1)) < len(rows) && rows[*t.rowIndex(slot - 1)] == *row {
		*t.rowIndex(slot) = *t.rowIndex(slot - 1)
		return
	}
	index, found := t.indexByRow[*row]
	if !found || int(index) >= len(rows) || rows[index] != *row {
		index = int32(len(rows))
		t.rows.Resize(t.store, len(rows)+1)[index], t.indexByRow[*row] = *row, index
	}
	*t.rowIndex(slot) = index
}

// gather returns the tunings of batch in the layout that the car kernel takes.
func (t *tuningTable) gather(batch *physics.Batch) []kernels.Tuning {
	cache, data := &t.gatherCaches[batch.Worker], &t.store.Data
	if version := access.Internal(data).StructureVersion(); cache.structureVersion != version {
		cache.structureVersion, cache.indices = version, cache.indices[:0]
	}
	indices := t.indices.In(data)[batch.FirstBlock:][:simd.BlocksFor(batch.Lanes)]
	cachedCount := len(cache.indices)
	blockCount := max(cachedCount, len(indices))
	cache.indices, cache.tunings = aligned.Resize(cache.indices, blockCount), aligned.Resize(cache.tunings, blockCount)
	for i := range indices {
		if i >= cachedCount || cache.indices[i] != indices[i] {
			cache.indices[i] = indices[i]
			compiled.GatherTunings(simd.Lanes, indices[i:], cache.tunings[i:], t.rows.In(data))
		}
	}
	return cache.tunings
}
