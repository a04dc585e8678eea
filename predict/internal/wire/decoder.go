package wire

import (
	"math"
	"slices"

	"github.com/slipstream/slipstream/driver"
	"github.com/slipstream/slipstream/internal/codec/bitio"
)

// Decoder reads the frames of one stream, and keeps the baselines that they are encoded against.
type Decoder struct {
	Layout *Layout

	view      []decoderEntry
	lastTick  driver.Tick
	isStarted bool
}

type decoderEntry struct {
	id              uint64
	kind, variant   int
	source          driver.Source
	isNewSource     bool
	input, baseline []uint64
}

// Reset starts a new stream.
func (d *Decoder) Reset() { d.view, d.isStarted = d.view[:0], false }

// ReadFrame decodes the next frame. After an error, the decoder must be reset.
func (d *Decoder) ReadFrame(data []byte, f *Frame) error {
	r := bitio.NewReader(data)
	d.readHeader(&r, f)
	if len(d.Layout.EffectSizes) > 0 {
		d.readEffects(&r, f)
	}
	d.readRemovals(&r, f)
	for r.ReadBool() {
		d.readState(&r, f)
	}
	d.readInputs(&r, f)
	if f.HasChecksum = r.ReadBool(); f.HasChecksum {
		d.readChecksum(&r, f)
	}
	d.readEvents(&r, f)
	if !r.IsFullyRead() || f.Tick > MaxTick || f.Tick < -MaxTick {
		return ErrMalformed
	}
	return nil
}

func (d *Decoder) readHeader(r *bitio.Reader, f *Frame) {
	if d.isStarted {
		f.Reset(d.lastTick + 1 + driver.Tick(r.ReadExpGolomb(math.MaxInt32-1)))
	} else {
		f.Reset(driver.Tick(r.ReadBits(64)))
		f.IsKeyframe, f.Client, f.Seed, f.TargetDepth = true, driver.ClientID(r.ReadBits(32)), r.ReadBits(64), r.ReadExpGolomb(MaxTargetDepth)
		d.lastTick = f.Tick - 1
	}
	f.PreviousTick, d.lastTick, d.isStarted = d.lastTick, f.Tick, true
	f.IsPartial, f.IsRepair = r.ReadBool(), r.ReadBool()
}

func (d *Decoder) readViewIndex(r *bitio.Reader) int { return r.ReadExpGolomb(len(d.view) - 1) }

func (d *Decoder) readEffects(r *bitio.Reader, f *Frame) {
	viewIndex := 0
	for range r.ReadExpGolomb(MaxEffects) {
		effect := Effect{Tick: f.PreviousTick}
		if f.IsKeyframe {
			effect.ID = r.ReadBits(64)
			effect.Tick -= driver.Tick(r.ReadExpGolomb(math.MaxUint16))
		} else if viewIndex += r.ReadExpGolomb(len(d.view) - 1 - viewIndex); !r.Failed() {
			effect.ViewIndex, effect.ID = viewIndex, d.view[viewIndex].id
		}
		effect.Type, effect.HasValue = r.ReadExpGolomb(len(d.Layout.EffectSizes)-1), r.ReadBool()
		if r.Failed() {
			return
		}
		bytes := f.Bytes
		for i := 0; effect.HasValue && i < d.Layout.EffectSizes[effect.Type]; i++ {
			bytes = append(bytes, byte(r.ReadBits(8)))
		}
		effect.Bytes = f.CommitBytes(bytes)
		f.Effects = append(f.Effects, effect)
	}
}

func (d *Decoder) readRemovals(r *bitio.Reader, f *Frame) {
	for range r.ReadExpGolomb(len(d.view)) {
		removal := Removal{ViewIndex: d.readViewIndex(r), IsHandover: r.ReadBool()}
		if r.Failed() {
			return
		}
		removal.ID = d.view[removal.ViewIndex].id
		f.Removals, d.view = append(f.Removals, removal), swapRemove(d.view, removal.ViewIndex)
	}
}

func (d *Decoder) readState(r *bitio.Reader, f *Frame) {
	s := State{Reason: Reason(r.ReadBits(2)), ViewIndex: len(d.view)}
	if s.Reason == Entered {
		d.readNewEntity(r)
	} else {
		s.ViewIndex = d.readViewIndex(r)
	}
	if r.Failed() {
		return
	}
	entry := &d.view[s.ViewIndex]
	kind := &d.Layout.Kinds[entry.kind]
	s.ID, s.Kind, s.Variant = entry.id, entry.kind, entry.variant
	s.Values = f.CommitValues(ReadFields(r, kind.State, entry.baseline, f.Values))
	if !d.Layout.IsValidEntity(s.ID, s.Kind, s.Variant, f.ValuesAt(s.Values)) || len(f.States) == len(d.view) {
		r.Fail()
	}
	entry.baseline = kind.nextBaseline(entry.baseline, f.ValuesAt(s.Values))
	f.States = append(f.States, s)
}

func (d *Decoder) readNewEntity(r *bitio.Reader) {
	id, kindIndex := r.ReadBits(64), r.ReadExpGolomb(len(d.Layout.Kinds)-1)
	if r.Failed() || len(d.view) == MaxInView {
		r.Fail()
		return
	}
	kind := &d.Layout.Kinds[kindIndex]
	d.view = slices.Grow(d.view, 1)[:len(d.view)+1]
	entry := &d.view[len(d.view)-1]
	*entry = decoderEntry{
		id: id, kind: kindIndex, variant: r.ReadExpGolomb(kind.VariantCount - 1),
		input: append(entry.input[:0], kind.Input.QuantizedZero()...), baseline: entry.baseline[:0],
	}
}

func (d *Decoder) readInputs(r *bitio.Reader, f *Frame) {
	for i := range d.view {
		d.Layout.Kinds[d.view[i].kind].Input.ReadDelta(r, d.view[i].input)
	}
	for range r.ReadExpGolomb(len(d.view)) {
		entry := &d.view[d.readViewIndex(r)]
		entry.source, entry.isNewSource = driver.Source(r.ReadBits(2)), true
	}
	for i := range d.view {
		entry := &d.view[i]
		if entry.source == driver.NotStepped && !f.IsPartial {
			r.Fail()
		}
		f.Inputs = append(f.Inputs, Input{entry.id, entry.source, entry.isNewSource, f.CommitValues(append(f.Values, entry.input...))})
		entry.isNewSource = false
	}
}

func (d *Decoder) readChecksum(r *bitio.Reader, f *Frame) {
	f.Checksum = uint32(r.ReadBits(32))
	viewIndex := 0
	for range r.ReadExpGolomb(len(d.view)) {
		if viewIndex += r.ReadExpGolomb(len(d.view) - 1 - viewIndex); r.Failed() {
			return
		}
		f.ChecksumExclusions = append(f.ChecksumExclusions, ViewEntry{viewIndex, d.view[viewIndex].id})
		viewIndex++
	}
}

func (d *Decoder) readEvents(r *bitio.Reader, f *Frame) {
	for range r.ReadExpGolomb(maxEvents) {
		event := Event{ViewIndex: d.readViewIndex(r), Type: uint32(r.ReadBits(32)), Bytes: f.CommitBytes(r.ReadBytes(f.Bytes, MaxEventBytes))}
		if r.Failed() {
			return
		}
		event.ID = d.view[event.ViewIndex].id
		f.Events = append(f.Events, event)
	}
}
