package rollback

import (
	"slices"

	"github.com/slipstream/slipstream/driver"
	"github.com/slipstream/slipstream/physics"
)

// snapshotBuffer holds the world after each of a run of consecutive ticks. Dropped snapshots are reused
// last in, first out, so a short run stays in the CPU cache.
type snapshotBuffer struct {
	firstTick       driver.Tick
	snapshots, free []*physics.Snapshot
}

// at returns the snapshot of a tick, or nil.
func (b *snapshotBuffer) at(tick driver.Tick) *physics.Snapshot {
	if tick < b.firstTick || tick >= b.endTick() {
		return nil
	}
	return b.snapshots[tick-b.firstTick]
}

func (b *snapshotBuffer) endTick() driver.Tick { return b.firstTick + driver.Tick(len(b.snapshots)) }

// save stores the world as the snapshot of a tick. A tick that is not adjacent to the run starts a new run.
func (b *snapshotBuffer) save(tick driver.Tick, world *physics.World) {
	if b.at(tick) == nil {
		if tick != b.endTick() {
			b.clear()
			b.firstTick = tick
		}
		if len(b.free) == 0 {
			b.free = append(b.free, &physics.Snapshot{})
		}
		b.snapshots, b.free = append(b.snapshots, b.free[len(b.free)-1]), b.free[:len(b.free)-1]
	}
	world.Save(b.at(tick))
}

func (b *snapshotBuffer) dropBefore(tick driver.Tick) {
	count := int(min(max(tick-b.firstTick, 0), driver.Tick(len(b.snapshots))))
	b.free = append(b.free, b.snapshots[:count]...)
	b.snapshots, b.firstTick = slices.Delete(b.snapshots, 0, count), b.firstTick+driver.Tick(count)
}

func (b *snapshotBuffer) clear() { b.dropBefore(b.endTick()) }
