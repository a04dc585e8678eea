package replicate

import (
	"github.com/slipstream/slipstream/driver"
	"github.com/slipstream/slipstream/internal/access"
	"github.com/slipstream/slipstream/internal/codec/bitio"
	"github.com/slipstream/slipstream/predict/internal/entity"
	"github.com/slipstream/slipstream/predict/internal/event"
)

// update is what every client that has an entity is sent about it in one tick. It is computed once.
type update struct {
	inputCode uint64 // the input, encoded as a delta from the last tick's
	hash      uint32 // of the state, if the kind is exact and some frame has a checksum
	viewCount int32  // The other fields are valid only while this is above 0.
	inputBits uint8  // the length of inputCode; 0 if the code does not fit in it
	source    driver.Source

	isNewSource, isEdited, isSeatChanged, isSeatChangePending, hasEvents bool
}

// updateEncoder is the scratch memory for computing updates.
type updateEncoder struct {
	writer            bitio.Writer
	hashes            entity.HashCache
	previous, current []uint64 // quantized inputs
}

// compute fills in an entity's update for the current tick. u has the update of the previous tick.
func (c *updateEncoder) compute(u *update, e entity.Ref, events *event.List, needsHash bool) {
	source := e.InputSource()
	u.isNewSource = source.Source != u.source || source.Source == driver.Repeated && source.IsFirstRepeat
	u.source, u.isEdited = source.Source, access.Internal(e.Table.Group).IsEdited(e.Slot)
	u.isSeatChanged, u.isSeatChangePending = u.isSeatChangePending, false
	u.hasEvents = events.Len() > 0 && len(events.Of(e.ID())) > 0
	if needsHash && e.Kind().IsExact {
		u.hash = uint32(c.hashes.Hash(e.Table.Data, e.Slot))
	}
	c.writer.Reset()
	c.writeInput(&c.writer, e, false)
	code, bitCount, fits := c.writer.AsUint64()
	if u.inputCode, u.inputBits = code, uint8(bitCount); !fits {
		u.inputBits = 0
	}
}

// writeInput encodes an entity's input for the current tick, as a delta from the last tick's or, for an
// entity that enters the view, from the zero input. An entity that is not stepped keeps its last input.
func (c *updateEncoder) writeInput(w *bitio.Writer, e entity.Ref, isEntering bool) {
	format, code := e.Kind().Input, e.Table.Code
	applied, next := code.AppliedInput(e.Table.Data, e.Slot), code.NextInput(e.Slot)
	if e.InputSource().Source == driver.NotStepped {
		next = applied
	}
	baseline := format.QuantizedZero()
	if !isEntering {
		c.previous = format.AppendQuantized(c.previous[:0], applied)
		baseline = c.previous
	}
	c.current = format.AppendQuantized(c.current[:0], next)
	format.WriteDelta(w, baseline, c.current)
}
