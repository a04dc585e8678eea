// Package wire is the codec of frames. A frame is one server tick as one client needs it; package
// stream carries the encoded frames. docs/protocol.md specifies the bits.
package wire

import (
	"errors"

	"github.com/slipstream/slipstream/driver"
)

// Version is the version of the frames and of the packets that carry them.
const Version = 2

// The limits of a frame.
const (
	MaxInView      = 4096
	MaxEventBytes  = 256
	MaxEffects     = 1 << 16
	MaxTargetDepth = 60
	maxEvents      = 1 << 16
	// MaxTick is low enough that no sum of ticks overflows.
	MaxTick = 1 << 60
)

// ErrMalformed reports bytes that do not decode.
var ErrMalformed = errors.New("malformed packet")

// Reason says why a state is sent. A higher reason overrides a lower one.
type Reason uint8

// The reasons.
const (
	Update  Reason = iota // The client may have been unable to reproduce the state.
	Edited                // It was changed from outside the step.
	Repair                // The client asked for every state after a desync.
	Entered               // The client does not have the entity yet.
)

// Frame is one tick. Its parts apply in this order. The effects belong to earlier ticks, the inputs and
// events to Tick, and the rest describes the start of Tick.
//
// Both ends keep the view, which is the list of entities that are replicated to the client. An entity that
// is removed is replaced by the last one, and one that enters is appended.
type Frame struct {
	Tick, PreviousTick driver.Tick
	// IsKeyframe is set for the first frame of a stream. The view is empty before it, and only it has Client,
	// Seed and TargetDepth.
	IsKeyframe  bool
	Client      driver.ClientID
	Seed        uint64
	TargetDepth int
	// IsPartial is set for a tick that the server skipped for all but some pure entities.
	IsPartial bool
	// IsRepair is set for the answer to a repair request. Checksums are valid again from this frame.
	IsRepair bool

	Effects  []Effect
	Removals []Removal
	States   []State

	HasChecksum bool
	// Checksum covers the exact entities in view, except for ChecksumExclusions, whose states are waiting for bandwidth.
	Checksum           uint32
	ChecksumExclusions []ViewEntry

	Inputs        []Input // by view index; the Encoder's caller writes them instead
	SourceChanges []SourceChange
	Events        []Event

	// Values and Bytes are the arenas that spans refer to.
	Values []uint64
	Bytes  []byte
}

// Span is a range of a frame's Values or Bytes.
type Span struct{ Start, End int32 }

// ViewEntry is an entity in view.
type ViewEntry struct {
	ViewIndex int
	ID        uint64
}

// Effect is an effect that the server emitted for one entity, in the previous frame's tick. A keyframe has
// those that the client missed since its last stream, by ID and Tick.
type Effect struct {
	ViewIndex int // before the frame's removals; in ascending order
	ID        uint64
	Tick      driver.Tick
	Type      int
	HasValue  bool
	Bytes     Span
}

// Removal takes an entity out of the view.
type Removal struct {
	ViewIndex  int
	ID         uint64
	IsHandover bool // The entity has migrated to another server.
}

// State is one entity's replicated state.
type State struct {
	ViewIndex     int
	ID            uint64
	Kind, Variant int
	Reason        Reason
	Values        Span
}

// Input is the quantized input that one entity was stepped with.
type Input struct {
	ID     uint64
	Source driver.Source
	// IsNewSource is set if the frame lists the source. For a repeated input, that restarts its age.
	IsNewSource bool
	Values      Span
}

// SourceChange gives the source of an entity's input from this frame on.
type SourceChange struct {
	ViewIndex int
	Source    driver.Source
}

// Event is a server event for one entity.
type Event struct {
	ViewIndex int
	ID        uint64
	Type      uint32
	Bytes     Span
}

// Reset empties the frame and keeps its memory.
func (f *Frame) Reset(tick driver.Tick) {
	f.Tick, f.IsKeyframe, f.Client, f.IsPartial, f.IsRepair, f.HasChecksum, f.Checksum = tick, false, driver.Nobody, false, false, false, 0
	f.Effects, f.Removals, f.States, f.ChecksumExclusions = f.Effects[:0], f.Removals[:0], f.States[:0], f.ChecksumExclusions[:0]
	f.Inputs, f.SourceChanges, f.Events, f.Values, f.Bytes = f.Inputs[:0], f.SourceChanges[:0], f.Events[:0], f.Values[:0], f.Bytes[:0]
}

// CommitValues takes Values with more appended, and returns the span of those.
func (f *Frame) CommitValues(extended []uint64) Span {
	span := Span{int32(len(f.Values)), int32(len(extended))}
	f.Values = extended
	return span
}

// CommitBytes takes Bytes with more appended, and returns the span of those.
func (f *Frame) CommitBytes(extended []byte) Span {
	span := Span{int32(len(f.Bytes)), int32(len(extended))}
	f.Bytes = extended
	return span
}

// ValuesAt returns a span of Values.
func (f *Frame) ValuesAt(s Span) []uint64 { return f.Values[s.Start:s.End] }

// BytesAt returns a span of Bytes.
func (f *Frame) BytesAt(s Span) []byte { return f.Bytes[s.Start:s.End] }

// swapRemove moves the last element of a view to index. The removed element stays in the slice's
// capacity, so that the next to enter reuses its memory.
func swapRemove[T any](view []T, index int) []T {
	last := len(view) - 1
	view[index], view[last] = view[last], view[index]
	return view[:last]
}
