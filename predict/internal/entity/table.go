package entity

import (
	"errors"
	"unsafe"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/driver"
	"github.com/slipstream/slipstream/internal/access"
	"github.com/slipstream/slipstream/internal/fixed"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/physics/body"
	"github.com/slipstream/slipstream/simd"
)

// MotionFieldCount is the number of fields that every state starts with: position, rotation,
// velocity and angular velocity.
const MotionFieldCount = 13

// Header is the replicated state that every entity has besides its body's. The field names are
// part of the schema.
type Header struct {
	Epoch  uint32 // It counts handovers.
	Driver driver.ClientID
	Tenure uint32 // The ownership generation: it counts changes of driver.
}

// InputSource says where an entity's input for the current tick came from.
type InputSource struct {
	Source driver.Source
	// IsFirstRepeat is set if the repeated input was used or received just before this tick.
	IsFirstRepeat bool
}

// Code is the part of a table that depends on the kind's input and state types.
type Code interface {
	// InitializeSlot prepares a slot that has just been spawned.
	InitializeSlot(slot, variant int)
	// NextInput points at the input for the current tick.
	NextInput(slot int) unsafe.Pointer
	// AppliedInput points at the input of the last tick, in the store or in a snapshot.
	AppliedInput(data *simd.Data, slot int) unsafe.Pointer
	// GameState points at the game's state, in the store or in a snapshot.
	GameState(data *simd.Data, slot int) unsafe.Pointer
	// CorrectionSpeed returns the speed in m/s that scales thresholds and smoothing.
	CorrectionSpeed(data *simd.Data, slot int, motion physics.State) float64
	// Simulate applies the inputs, and runs the game's Simulate for each entity.
	Simulate()
	// AfterStep runs the game's AfterStep for each entity.
	AfterStep()
}

// Table holds the entities of one kind, in the store of one physics group.
type Table struct {
	Kind  *Kind
	Group *physics.Group
	Data  *simd.Data // the present state
	Code  Code

	// Fields lists the replicated state. The game's own fields come last, from FirstGameField.
	Fields         []simd.Field
	FirstGameField int

	headers    simd.Part[Header]
	passengers []simd.Part[driver.ClientID]
	variants   simd.Part[int32]
	sources    simd.Part[InputSource]
	isActive   bool
}

// addParts adds the arrays that every kind has.
func (t *Table) addParts() error {
	store := t.Group.Store()
	errs := make([]error, 3+t.Kind.Settings.Passengers)
	t.headers, errs[0] = simd.AddRecords[Header](store, simd.State)
	t.variants, errs[1] = simd.AddRecords[int32](store, simd.Fixed)
	t.sources, errs[2] = simd.AddRecords[InputSource](store, simd.Scratch)
	t.passengers = make([]simd.Part[driver.ClientID], t.Kind.Settings.Passengers)
	for i := range t.passengers {
		t.passengers[i], errs[3+i] = simd.AddRecords[driver.ClientID](store, simd.State)
	}
	return errors.Join(errs...)
}

// At returns the entity in a slot.
func (t *Table) At(slot int) Ref { return Ref{t, slot} }

// Headers returns the headers by slot.
func (t *Table) Headers() []Header { return t.headers.In(t.Data) }

// Sources returns the sources of the current tick's inputs, by slot.
func (t *Table) Sources() []InputSource { return t.sources.In(t.Data) }

// Motion returns the present motion by block.
func (t *Table) Motion() []body.Motion { return t.Group.Motion().In(t.Data) }

// DataIn returns the table as it is in snapshot or, if snapshot is nil, at present.
func (t *Table) DataIn(snapshot *physics.Snapshot) *simd.Data {
	if snapshot == nil {
		return t.Data
	}
	return access.Internal(t.Group).SavedData(snapshot)
}

// PositionOf reads the position of a slot from an array of motion blocks.
func PositionOf(motion []body.Motion, slot int) mgl64.Vec3 {
	block, lane := simd.Locate(slot)
	return fixed.LaneToVec(&motion[block].Position, lane)
}
