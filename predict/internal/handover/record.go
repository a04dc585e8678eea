// Package handover migrates an entity from one server to another. docs/protocol.md has the formats.
package handover

import (
	"encoding/binary"
	"hash/crc32"
	"slices"

	"github.com/slipstream/slipstream/driver"
	"github.com/slipstream/slipstream/internal/codec/bitio"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict/internal/entity"
	"github.com/slipstream/slipstream/predict/internal/event"
	"github.com/slipstream/slipstream/predict/internal/inputs"
	"github.com/slipstream/slipstream/predict/internal/wire"
)

// Record is an exported entity.
type Record struct {
	ID                 entity.ID
	Tick               driver.Tick // It was exported after this tick.
	Epoch              uint32
	Frame              physics.Frame
	KindIndex, Variant int
	State              []uint64
	Inputs             inputs.ExportedBuffer
	Events             event.List
}

// Codec encodes the records of one game.
type Codec struct {
	Fingerprint wire.Fingerprint
	Layout      *wire.Layout
	Kinds       []*entity.Kind
}

// Encode returns the bytes of a record.
func (c Codec) Encode(record *Record) []byte {
	var w bitio.Writer
	kind := &c.Layout.Kinds[record.KindIndex]
	c.Fingerprint.Write(&w)
	w.WriteBits(uint64(record.ID), 64)
	w.WriteBits(uint64(record.Tick), 64)
	w.WriteBits(uint64(record.Epoch), 32)
	w.WriteExpGolomb(record.Frame.Room)
	w.WriteBits(uint64(record.Frame.Carrier), 64)
	w.WriteExpGolomb(record.KindIndex)
	w.WriteExpGolomb(record.Variant)
	wire.WriteFields(&w, kind.State, nil, record.State)

	w.WriteBool(record.Inputs.IsInControl)
	w.WriteExpGolomb(record.Inputs.Age)
	kind.Input.WriteDelta(&w, kind.Input.QuantizedZero(), record.Inputs.Repeated)
	w.WriteExpGolomb(len(record.Inputs.Waiting))
	for _, waiting := range record.Inputs.Waiting {
		w.WriteExpGolomb(int(waiting.Tick - record.Tick))
		kind.Input.WriteDelta(&w, kind.Input.QuantizedZero(), waiting.Values)
	}

	for _, pending := range record.Events.All() {
		w.WriteBool(true)
		w.WriteBits(uint64(pending.TypeHash), 32)
		w.WriteBytes(record.Events.Value(pending))
	}
	w.WriteBool(false)
	data := w.Finish()
	return binary.LittleEndian.AppendUint32(data, crc32.ChecksumIEEE(data))
}

// Decode is the inverse of Encode. Its error is wire.ErrMalformed or a wire.Mismatch.
func (c Codec) Decode(data []byte) (record Record, err error) {
	end := len(data) - crc32.Size
	if end < 0 || crc32.ChecksumIEEE(data[:end]) != binary.LittleEndian.Uint32(data[end:]) {
		return record, wire.ErrMalformed
	}
	r := bitio.NewReader(data[:end])
	if mismatch, differs := wire.ReadFingerprint(&r).Compare(c.Fingerprint); differs {
		return record, mismatch
	}
	record.ID, record.Tick, record.Epoch = entity.ID(r.ReadBits(64)), driver.Tick(r.ReadBits(64)), uint32(r.ReadBits(32))
	record.Frame = physics.Frame{Room: r.ReadExpGolomb(physics.MaxRoom), Carrier: entity.ID(r.ReadBits(64))}
	if record.KindIndex = r.ReadExpGolomb(len(c.Kinds) - 1); r.Failed() {
		return record, wire.ErrMalformed
	}
	kind, settings := &c.Layout.Kinds[record.KindIndex], &c.Kinds[record.KindIndex].Settings
	record.Variant, record.State = r.ReadExpGolomb(kind.VariantCount-1), wire.ReadFields(&r, kind.State, nil, nil)

	readInput := func() []uint64 {
		values := slices.Clone(kind.Input.QuantizedZero())
		kind.Input.ReadDelta(&r, values)
		return values
	}
	record.Inputs = inputs.ExportedBuffer{IsInControl: r.ReadBool(), Age: r.ReadExpGolomb(settings.DriverInputTimeoutTicks), Repeated: readInput()}
	for range r.ReadExpGolomb(settings.InputCapacity) {
		tick := record.Tick + driver.Tick(r.ReadExpGolomb(settings.InputCapacity))
		record.Inputs.Waiting = append(record.Inputs.Waiting, inputs.WaitingInput{Tick: tick, Values: readInput()})
	}

	for record.Events.Len() <= settings.MaxServerEventsPerTick && r.ReadBool() {
		record.Events.Add(record.ID, uint32(r.ReadBits(32)), r.ReadBytes(nil, wire.MaxEventBytes))
	}
	if !r.IsFullyRead() || !c.Layout.IsValidEntity(uint64(record.ID), record.KindIndex, record.Variant, record.State) {
		return record, wire.ErrMalformed
	}
	return record, nil
}
