package simd_test

import (
	"maps"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/slipstream/slipstream/internal/access"
	"github.com/slipstream/slipstream/internal/testkit"
	"github.com/slipstream/slipstream/simd"
)

type speedBlock struct{ Speed [simd.Lanes]float32 }

type scoreRecord struct {
	Laps     int
	Finished bool
	Cosmetic float32 `slipstream:"local"`
}

// fixture is a store with a column part, a record part and a fixed part.
type fixture struct {
	simd.Store
	speeds simd.Part[speedBlock]
	scores simd.Part[scoreRecord]
	masses simd.Part[float32]
}

func newFixture(t require.TestingT) *fixture {
	f := &fixture{}
	var err error
	f.speeds, err = simd.AddColumns[speedBlock](&f.Store, simd.State)
	require.NoError(t, err)
	f.scores, err = simd.AddRecords[scoreRecord](&f.Store, simd.State)
	require.NoError(t, err)
	f.masses, err = simd.AddRecords[float32](&f.Store, simd.Fixed)
	require.NoError(t, err)
	return f
}

// spawnEntity adds to the new entity's values instead of assigning them, so a slot that was not zeroed is detected.
func (f *fixture) spawnEntity(id uint64) simd.Handle {
	h := f.Spawn(id)
	block, lane := simd.Locate(h.Slot())
	f.speeds.In(&f.Data)[block].Speed[lane] += float32(id)
	f.scores.In(&f.Data)[h.Slot()].Laps -= int(id)
	f.masses.In(&f.Data)[h.Slot()] += float32(id)
	return h
}

func TestStoreMatchesMapAcrossSpawnsAndRestores(t *testing.T) {
	testkit.CheckProperty(t, func(t *rapid.T) {
		f, lastID := newFixture(t), uint64(0)
		var allHandles []simd.Handle
		liveIDs, savedIDs := map[simd.Handle]uint64{}, map[simd.Handle]uint64{}
		var snapshot simd.Snapshot
		f.Save(&snapshot)
		t.Repeat(map[string]func(*rapid.T){
			"spawn": func(t *rapid.T) {
				for range rapid.IntRange(1, 20).Draw(t, "count") {
					lastID++
					h := f.spawnEntity(lastID)
					liveIDs[h], allHandles = lastID, append(allHandles, h)
				}
			},
			"despawn": func(t *rapid.T) {
				h := rapid.SampledFrom(append(allHandles, simd.Handle{})).Draw(t, "handle")
				require.Equal(t, liveIDs[h] != 0, f.Despawn(h) == nil)
				delete(liveIDs, h)
			},
			"save": func(*rapid.T) {
				f.Save(&snapshot)
				savedIDs = maps.Clone(liveIDs)
			},
			"restore": func(t *rapid.T) {
				require.NoError(t, f.Restore(&snapshot))
				liveIDs = maps.Clone(savedIDs)
			},
			"": func(t *rapid.T) {
				require.Equal(t, len(liveIDs), f.Len())
				inOtherSlots := newFixture(t)
				for h, id := range liveIDs {
					inOtherSlots.spawnEntity(id)
					require.InDelta(t, id, f.masses.In(&f.Data)[h.Slot()], 0)
				}
				require.Equal(t, inOtherSlots.Hash(), f.Hash())
				for _, h := range allHandles {
					require.Equal(t, liveIDs[h] != 0, access.Internal(&f.Data).Contains(h))
				}
			},
		})
	})
}

func TestHashCoversReplicatedBitsOnly(t *testing.T) {
	f := newFixture(t)
	slot := f.spawnEntity(7).Slot()
	originalHash, state := f.Hash(), f.ReadState(nil, slot)
	require.Len(t, state, 3)
	for i, field := range f.StateFields() {
		for bit := range field.BitWidth {
			state[i] ^= 1 << bit
			f.WriteState(state, slot)
			require.NotEqual(t, originalHash, f.Hash(), "%s, bit %d", field.Name, bit)
			state[i] ^= 1 << bit
		}
	}
	f.WriteState(state, slot)
	f.scores.In(&f.Data)[slot].Cosmetic = 1
	require.Equal(t, originalHash, f.Hash())
}

func TestRestoreSlotRestoresOneEntity(t *testing.T) {
	f := newFixture(t)
	f.spawnEntity(1)
	f.spawnEntity(2)
	var snapshot simd.Snapshot
	f.Save(&snapshot)
	scores := f.scores.In(&f.Data)
	scores[0], scores[1] = scoreRecord{Laps: 5, Cosmetic: 1}, scoreRecord{Laps: 6}
	access.Internal(&f.Store).RestoreSlot(&snapshot.Data, 0)
	require.Equal(t, []scoreRecord{{Laps: -1}, {Laps: 6}}, scores[:2])
}

func TestBlocksAreAlignedAndSnapshotsDoNotAllocate(t *testing.T) {
	f := newFixture(t)
	for id := range uint64(500) {
		f.spawnEntity(id)
		require.Zero(t, uintptr(unsafe.Pointer(&f.speeds.In(&f.Data)[0]))%64)
	}
	var snapshot simd.Snapshot
	require.Zero(t, testing.AllocsPerRun(10, func() {
		f.Save(&snapshot)
		require.NoError(t, f.Restore(&snapshot))
	}))
}

func TestInvalidCallsReturnErrors(t *testing.T) {
	var store simd.Store
	_, err := simd.AddRecords[struct{ Driver struct{ Name string } }](&store, simd.State)
	require.ErrorContains(t, err, "Driver.Name is a string")
	_, err = simd.AddColumns[struct{ Speed float32 }](&store, simd.State)
	require.ErrorContains(t, err, "Speed is a float32, not a column")

	f := newFixture(t)
	require.ErrorIs(t, f.Restore(&simd.Snapshot{}), simd.ErrLayout)
	f.spawnEntity(1)
	require.ErrorIs(t, f.Despawn(newFixture(t).spawnEntity(1)), simd.ErrStale, "the handle is from another store")
	_, err = simd.AddRecords[int32](&f.Store, simd.State)
	require.ErrorContains(t, err, "after the store's first Spawn")
}

func TestParsePath(t *testing.T) {
	for _, path := range simd.Supported() {
		parsed, err := simd.ParsePath(path.String())
		require.NoError(t, err)
		require.Equal(t, path, parsed)
	}
	require.Equal(t, simd.Supported()[0], simd.Active(), "the fastest path is the default")
	_, err := simd.ParsePath("sse")
	require.ErrorContains(t, err, `"sse"`)
	require.Error(t, simd.Use(simd.Path(9)))
}
