// Package history keeps the recent past of a server's entities, for lag compensation.
package history

import (
	"errors"
	"math"
	"unsafe"

	"github.com/slipstream/slipstream/driver"
	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/internal/access"
	"github.com/slipstream/slipstream/internal/aligned"
	"github.com/slipstream/slipstream/internal/codec/fields"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/physics/body"
	"github.com/slipstream/slipstream/predict/internal/entity"
	"github.com/slipstream/slipstream/simd"
)

// The errors of a query, which package predict exports.
var (
	ErrTooOld      = errors.New("the tick is older than the history window")
	ErrTooNew      = errors.New("the tick has not been simulated")
	ErrNotRecorded = errors.New("nothing was recorded at or near the tick")
)

// anySlot asks whether a tick was recorded at all.
const anySlot = -1

// Buffer is a ring buffer of one table's recent ticks.
type Buffer struct {
	table         *entity.Table
	hasContainers bool
	historyFields []fields.Field // the game's fields with the history tag

	entries    []entry // by tick, modulo the window; nil until the first spawn
	newestTick driver.Tick
	firstTick  driver.Tick   // The table has had entities without a break since this tick.
	spawnTicks []driver.Tick // by slot
}

// entry is one tick. Motion has the layout of the store, so that recording it is one copy.
type entry struct {
	tick       driver.Tick
	isRecorded bool
	motion     []body.Motion
	frames     []physics.Frame // by slot; empty if the game has no containers
	gameValues []uint64        // by slot, and then by history field
}

func (e *entry) frame(slot int) physics.Frame {
	if slot >= len(e.frames) {
		return physics.Frame{}
	}
	return e.frames[slot]
}

// NewBuffer returns an empty buffer.
func NewBuffer(table *entity.Table, hasContainers bool) Buffer {
	b := Buffer{table: table, hasContainers: hasContainers}
	for _, field := range table.Kind.GameFields {
		if field.Tag.History {
			b.historyFields = append(b.historyFields, field)
		}
	}
	return b
}

// OnSpawn starts the history of the entity in a slot, from firstTick. It reserves all the memory that Record needs.
func (b *Buffer) OnSpawn(slot int, firstTick driver.Tick) {
	window := b.table.Kind.Settings.WindowTicks
	if window == 0 {
		return
	}
	if b.table.Data.Len() == 1 {
		b.firstTick = firstTick
	}
	b.entries, b.spawnTicks = entity.Extend(b.entries, window), entity.Extend(b.spawnTicks, slot+1)
	b.spawnTicks[slot] = firstTick
	if blockCount := simd.BlocksFor(slot + 1); blockCount > len(b.entries[0].motion) {
		for i := range b.entries {
			e := &b.entries[i]
			e.motion, e.gameValues = aligned.Resize(e.motion, blockCount), aligned.Resize(e.gameValues, blockCount*simd.Lanes*len(b.historyFields))
			if b.hasContainers {
				e.frames = aligned.Resize(e.frames, blockCount*simd.Lanes)
			}
		}
	}
}

func (b *Buffer) window() driver.Tick { return driver.Tick(len(b.entries)) }

func (b *Buffer) indexOf(tick driver.Tick) int {
	return int((tick%b.window() + b.window()) % b.window())
}

func (b *Buffer) entryOf(tick driver.Tick) *entry { return &b.entries[b.indexOf(tick)] }

// Record stores the table's present state as that after a tick.
func (b *Buffer) Record(tick driver.Tick) {
	if len(b.entries) == 0 {
		return
	}
	t, e := b.table, b.entryOf(tick)
	slotCount := t.Data.Extent()
	b.newestTick, e.tick, e.isRecorded = tick, tick, true
	copy(e.motion, t.Motion()[:simd.BlocksFor(slotCount)])
	access.Internal(t.Group).InvalidateHistory(b.indexOf(tick))
	for slot := range min(len(e.frames), slotCount) {
		e.frames[slot] = t.At(slot).Frame()
	}
	if len(b.historyFields) == 0 || slotCount == 0 {
		return
	}
	firstState := t.Code.GameState(t.Data, 0)
	for slot := range slotCount {
		state := unsafe.Add(firstState, uintptr(slot)*t.Kind.GameSize)
		for i := range b.historyFields {
			e.gameValues[slot*len(b.historyFields)+i] = b.historyFields[i].Load(state)
		}
	}
}

// contains reports whether a tick of the entity in a slot is recorded.
func (b *Buffer) contains(slot int, tick driver.Tick) bool {
	if len(b.entries) == 0 || slot != anySlot && tick < b.spawnTicks[slot] || tick <= b.newestTick-b.window() {
		return false
	}
	return b.entryOf(tick).isRecorded && b.entryOf(tick).tick == tick
}

// FindNearest returns the recorded tick that is nearest to tick, within the kind's gap tolerance. The
// later one wins a tie.
func (b *Buffer) FindNearest(slot int, tick driver.Tick) (driver.Tick, error) {
	if !b.contains(slot, b.newestTick) {
		return 0, ErrNotRecorded
	}
	for distance := range driver.Tick(b.table.Kind.Settings.GapToleranceTicks + 1) {
		for _, candidate := range [2]driver.Tick{tick + distance, tick - distance} {
			if b.contains(slot, candidate) {
				return candidate, nil
			}
		}
	}
	switch {
	case tick > b.newestTick:
		return 0, ErrTooNew
	case tick <= b.newestTick-b.window():
		return 0, ErrTooOld
	}
	return 0, ErrNotRecorded
}

// Read returns an entity after a tick that FindNearest gave, and stores its history fields in gameState.
func (b *Buffer) Read(slot int, tick driver.Tick, gameState unsafe.Pointer) (physics.State, physics.Frame) {
	e := b.entryOf(tick)
	for i := range b.historyFields {
		b.historyFields[i].Store(gameState, e.gameValues[slot*len(b.historyFields)+i])
	}
	block, lane := simd.Locate(slot)
	return physics.StateOf(&e.motion[block], lane), e.frame(slot)
}

// Interpolate returns an entity's motion offsetTicks after a recorded tick, from that tick and the next
// recorded one. It does not interpolate across a teleport.
func (b *Buffer) Interpolate(slot int, tick driver.Tick, offsetTicks float64) physics.State {
	block, lane := simd.Locate(slot)
	earlier := &b.entryOf(tick).motion[block]
	for next := tick + 1; offsetTicks > 0 && next <= tick+1+driver.Tick(b.table.Kind.Settings.GapToleranceTicks); next++ {
		if !b.contains(slot, next) {
			continue
		}
		if later := &b.entryOf(next).motion[block]; later.Teleports[lane] == earlier.Teleports[lane] {
			return interpolateMotion(physics.StateOf(earlier, lane), physics.StateOf(later, lane), min(offsetTicks/float64(next-tick), 1))
		}
		break
	}
	return physics.StateOf(earlier, lane)
}

// interpolateMotion is spherical for the rotation, and linear for the rest.
func interpolateMotion(from, to physics.State, fraction float64) physics.State {
	delta := exact.Compose(to.Rotation, exact.Inverse(from.Rotation))
	angle := exact.Mul(2*fraction, math.Copysign(exact.Atan2(exact.Len(delta.V), math.Abs(delta.W)), delta.W))
	return physics.State{
		Position: exact.AddScaled(from.Position, to.Position.Sub(from.Position), fraction),
		Rotation: exact.Compose(exact.AxisAngle(exact.Normalize(delta.V), angle), from.Rotation),
		Velocity: exact.AddScaled(from.Velocity, to.Velocity.Sub(from.Velocity), fraction),
		Spin:     exact.AddScaled(from.Spin, to.Spin.Sub(from.Spin), fraction),
	}
}

// Range returns the oldest and the newest recorded tick of the entity in a slot, if it has any.
func (b *Buffer) Range(slot int) (oldest, newest driver.Tick, hasEntries bool) {
	if !b.contains(slot, b.newestTick) {
		return 0, 0, false
	}
	oldest = b.newestTick - b.window() + 1
	for !b.contains(slot, oldest) {
		oldest++
	}
	return oldest, b.newestTick, true
}
