package replicate

import (
	"cmp"
	"slices"

	"github.com/slipstream/slipstream/predict/internal/effect"
	"github.com/slipstream/slipstream/predict/internal/entity"
	"github.com/slipstream/slipstream/predict/internal/wire"
)

// effectIndex holds the effects of the last tick, which the next frames report.
//
// An effect's value is left out if the client computes the same one, and the entity emitted that type in
// the previous tick too. So a continuous effect costs a few bits, and an isolated one can be delivered
// even to a client that has diverged.
type effectIndex struct {
	log     effect.Log // sorted by entity
	history effectHistory
}

// effectRange locates one entity's effects in the index.
type effectRange struct {
	frameNumber uint32 // that reports them
	start, end  int32
	typeMask    uint32 // a bit for each type among them, modulo 32
}

// build takes the simulation's effects of the tick that has just been stepped.
func (x *effectIndex) build(s *Shared, hasViews bool) {
	x.log, s.sim.EffectLog = s.sim.EffectLog, x.log
	s.sim.EffectLog.Clear()
	x.history.add(&x.log, s.sim.Rate)
	if !hasViews {
		x.log.Clear()
	}
	entries := x.log.Entries
	slices.SortStableFunc(entries, func(a, b effect.LogEntry) int {
		return cmp.Or(cmp.Compare(a.KindIndex, b.KindIndex), cmp.Compare(a.Slot, b.Slot))
	})
	var previousTypeMask uint32
	for i := range entries {
		entry := &entries[i]
		state := &s.tables[entry.KindIndex]
		state.effects = entity.Extend(state.effects, state.table.Data.Extent())
		r := &state.effects[entry.Slot]
		if r.frameNumber != s.frameNumber+1 {
			if previousTypeMask = 0; r.frameNumber == s.frameNumber {
				previousTypeMask = r.typeMask
			}
			*r = effectRange{frameNumber: s.frameNumber + 1, start: int32(i)}
		}
		typeBit := uint32(1) << (entry.Type % 32)
		r.end, r.typeMask = int32(i+1), r.typeMask|typeBit
		entry.IsReproducible = entry.IsReproducible && previousTypeMask&typeBit != 0
	}
}

// addToFrame adds the effects of the entities in a view, before any has been removed from it.
func (x *effectIndex) addToFrame(s *Shared, v *View, f *wire.Frame) {
	if len(x.log.Entries) == 0 {
		return
	}
	for viewIndex, entry := range v.replicated.entries {
		ranges := s.tables[entry.kind].effects
		if int(entry.slot) >= len(ranges) || ranges[entry.slot].frameNumber != s.frameNumber {
			continue
		}
		for i := ranges[entry.slot].start; i < ranges[entry.slot].end && len(f.Effects) < wire.MaxEffects; i++ {
			logged := &x.log.Entries[i]
			report := wire.Effect{ViewIndex: viewIndex, Type: int(logged.Type), HasValue: !logged.IsReproducible || entry.isDirty}
			if report.HasValue {
				report.Bytes = f.CommitBytes(append(f.Bytes, x.log.Value(logged)...))
			}
			f.Effects = append(f.Effects, report)
		}
	}
}
