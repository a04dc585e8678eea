package wire

import (
	"slices"

	"github.com/slipstream/slipstream/driver"
	"github.com/slipstream/slipstream/internal/codec/bitio"
)

// Encoder writes the frames of one stream. For each frame, call BeginFrame, WriteState any number of
// times and EndStates; write each entity's input with its kind's format; and call EndFrame. The steps are
// separate so that a server can stop at its bandwidth limit, and can encode an input once for all clients.
type Encoder struct {
	Layout *Layout

	baselines [][]uint64 // by view index
	lastTick  driver.Tick
	isStarted bool
}

// Reset starts a new stream, and reserves memory for viewCapacity entities.
func (e *Encoder) Reset(viewCapacity int) {
	e.baselines, e.isStarted = slices.Grow(e.baselines[:0], viewCapacity), false
}

// BeginFrame writes a frame up to its removals. Its tick must be later than the last frame's.
func (e *Encoder) BeginFrame(w *bitio.Writer, f *Frame) {
	isKeyframe := !e.isStarted
	if !isKeyframe {
		w.WriteExpGolomb(int(f.Tick - e.lastTick - 1))
	} else {
		w.WriteBits(uint64(f.Tick), 64)
		w.WriteBits(uint64(f.Client), 32)
		w.WriteBits(f.Seed, 64)
		w.WriteExpGolomb(f.TargetDepth)
	}
	e.lastTick, e.isStarted = f.Tick, true
	w.WriteBool(f.IsPartial)
	w.WriteBool(f.IsRepair)
	if len(e.Layout.EffectSizes) > 0 {
		writeEffects(w, f, isKeyframe)
	}
	w.WriteExpGolomb(len(f.Removals))
	for _, removal := range f.Removals {
		w.WriteExpGolomb(removal.ViewIndex)
		w.WriteBool(removal.IsHandover)
		e.baselines = swapRemove(e.baselines, removal.ViewIndex)
	}
}

func writeEffects(w *bitio.Writer, f *Frame, isKeyframe bool) {
	w.WriteExpGolomb(len(f.Effects))
	previousIndex := 0
	for _, effect := range f.Effects {
		if isKeyframe {
			w.WriteBits(effect.ID, 64)
			w.WriteExpGolomb(int(f.Tick - 1 - effect.Tick))
		} else {
			w.WriteExpGolomb(effect.ViewIndex - previousIndex)
		}
		w.WriteExpGolomb(effect.Type)
		if previousIndex = effect.ViewIndex; w.WriteBool(effect.HasValue) {
			for _, b := range f.BytesAt(effect.Bytes) {
				w.WriteBits(uint64(b), 8)
			}
		}
	}
}

// WriteState writes one of the frame's states.
func (e *Encoder) WriteState(w *bitio.Writer, f *Frame, s *State) {
	w.WriteBool(true)
	w.WriteBits(uint64(s.Reason), 2)
	if s.Reason == Entered {
		w.WriteBits(s.ID, 64)
		w.WriteExpGolomb(s.Kind)
		w.WriteExpGolomb(s.Variant)
		e.baselines = slices.Grow(e.baselines, 1)[:s.ViewIndex+1]
		e.baselines[s.ViewIndex] = e.baselines[s.ViewIndex][:0]
	} else {
		w.WriteExpGolomb(s.ViewIndex)
	}
	kind, values := &e.Layout.Kinds[s.Kind], f.ValuesAt(s.Values)
	WriteFields(w, kind.State, e.baselines[s.ViewIndex], values)
	e.baselines[s.ViewIndex] = kind.nextBaseline(e.baselines[s.ViewIndex], values)
}

// EndStates writes the end of the states, which the inputs follow.
func (*Encoder) EndStates(w *bitio.Writer) { w.WriteBool(false) }

// EndFrame writes everything that follows the inputs.
func (*Encoder) EndFrame(w *bitio.Writer, f *Frame) {
	w.WriteExpGolomb(len(f.SourceChanges))
	for _, change := range f.SourceChanges {
		w.WriteExpGolomb(change.ViewIndex)
		w.WriteBits(uint64(change.Source), 2)
	}
	if w.WriteBool(f.HasChecksum) {
		w.WriteBits(uint64(f.Checksum), 32)
		w.WriteExpGolomb(len(f.ChecksumExclusions))
		nextIndex := 0
		for _, excluded := range f.ChecksumExclusions {
			w.WriteExpGolomb(excluded.ViewIndex - nextIndex)
			nextIndex = excluded.ViewIndex + 1
		}
	}
	w.WriteExpGolomb(len(f.Events))
	for _, event := range f.Events {
		w.WriteExpGolomb(event.ViewIndex)
		w.WriteBits(uint64(event.Type), 32)
		w.WriteBytes(f.BytesAt(event.Bytes))
	}
}
