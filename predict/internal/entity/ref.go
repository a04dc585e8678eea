package entity

import (
	"github.com/slipstream/slipstream/driver"
	"github.com/slipstream/slipstream/internal/access"
	"github.com/slipstream/slipstream/internal/hashing"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/simd"
)

// Ref locates an entity. It is valid until that entity is despawned.
type Ref struct {
	Table *Table
	Slot  int
}

// Kind returns the entity's kind.
func (e Ref) Kind() *Kind { return e.Table.Kind }

// ID returns the entity's id.
func (e Ref) ID() ID { return ID(e.Table.Data.ID(e.Slot)) }

// Handle returns a handle that tells this entity from later ones in its slot.
func (e Ref) Handle() simd.Handle { return e.Table.Data.Handle(e.Slot) }

// Body returns the entity's body.
func (e Ref) Body() physics.Body { return e.Table.Group.Body(e.Slot) }

// Variant returns the entity's index into its kind's Bodies.
func (e Ref) Variant() int { return int(e.Table.variants.In(e.Table.Data)[e.Slot]) }

// Header returns the entity's present header.
func (e Ref) Header() *Header { return &e.Table.Headers()[e.Slot] }

// InputSource returns the source of the entity's input for the current tick.
func (e Ref) InputSource() *InputSource { return &e.Table.Sources()[e.Slot] }

// Motion returns the entity's present motion, in its own reference frame.
func (e Ref) Motion() physics.State { return e.MotionIn(e.Table.Data) }

// MotionIn returns the entity's motion in the store or in a snapshot.
func (e Ref) MotionIn(data *simd.Data) physics.State {
	block, lane := simd.Locate(e.Slot)
	return physics.StateOf(&e.Table.Group.Motion().In(data)[block], lane)
}

// Frame returns the entity's present reference frame.
func (e Ref) Frame() physics.Frame { return e.FrameIn(e.Table.Data) }

// FrameIn returns the entity's reference frame in the store or in a snapshot.
func (e Ref) FrameIn(data *simd.Data) physics.Frame {
	return access.Internal(e.Table.Group).FrameIn(data, e.Slot)
}

// TeleportCount returns how often the entity has been teleported.
func (e Ref) TeleportCount() int32 {
	block, lane := simd.Locate(e.Slot)
	return e.Table.Motion()[block].Teleports[lane]
}

// IsIn reports whether a snapshot's data has this entity, and not an earlier one in its slot.
func (e Ref) IsIn(data *simd.Data) bool { return access.Internal(data).Contains(e.Handle()) }

// AppendState appends the bits of each replicated field to values.
func (e Ref) AppendState(values []uint64) []uint64 { return e.Table.Data.ReadState(values, e.Slot) }

// WriteState is the inverse of AppendState.
func (e Ref) WriteState(values []uint64) { access.Internal(e.Table.Data).WriteState(values, e.Slot) }

// InputToken identifies the entity and its ownership generation on the wire, so that inputs
// from an earlier driver are ignored.
func (e Ref) InputToken() uint32 {
	return uint32(hashing.Mix(hashing.Mix(0, uint64(e.ID())), uint64(e.Header().Tenure)))
}

// SeatCount returns the number of seats, the driver's included.
func (e Ref) SeatCount() int { return 1 + len(e.Table.passengers) }

// Occupant returns the client in a seat. Seat 0 is the driver's.
func (e Ref) Occupant(seatNumber int) *driver.ClientID {
	if seatNumber == 0 {
		return &e.Header().Driver
	}
	return &e.Table.passengers[seatNumber-1].In(e.Table.Data)[e.Slot]
}
