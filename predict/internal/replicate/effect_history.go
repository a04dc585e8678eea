package replicate

import (
	"slices"
	"sort"

	"github.com/slipstream/slipstream/driver"
	"github.com/slipstream/slipstream/predict/internal/effect"
	"github.com/slipstream/slipstream/predict/internal/timing"
	"github.com/slipstream/slipstream/predict/internal/wire"
)

const (
	// maxGenerationEntries bounds the memory of an effectHistory.
	maxGenerationEntries = 1 << 17
	// maxMissedEffectBytes bounds what the missed effects add to a keyframe.
	maxMissedEffectBytes = 32 << 10
	// missedEffectOverheadBytes is about the size of one in a keyframe, without its value.
	missedEffectOverheadBytes = 11
)

// effectHistory holds the effects of the last timing.MaxRollbackSeconds, so that a keyframe can report those
// that the client missed between two streams.
type effectHistory struct {
	generations [2]effect.Log // the older and the newer, each in order of tick
}

// add copies the effects of one tick.
func (h *effectHistory) add(log *effect.Log, rate timing.Rate) {
	if len(log.Entries) == 0 {
		return
	}
	older, newer := &h.generations[0], &h.generations[1]
	if count := len(newer.Entries); count >= maxGenerationEntries || count > 0 && log.Entries[0].Tick-newer.Entries[0].Tick > timing.MaxRollbackTicks(rate) {
		*older, *newer = *newer, *older
		newer.Clear()
	}
	for i := range log.Entries {
		newer.Add(log.Entries[i], log.Value(&log.Entries[i]))
	}
}

// addToKeyframe adds the effects after reportedTick of the entities that are about to enter a view.
func (h *effectHistory) addToKeyframe(f *wire.Frame, v *View, reportedTick driver.Tick) {
	if len(h.generations[1].Entries) == 0 {
		return
	}
	relevantIDs := make([]uint64, len(v.entering.details))
	for i := range relevantIDs {
		relevantIDs[i] = uint64(v.entering.details[i].id)
	}
	slices.Sort(relevantIDs)
	byteCount := 0
	for generation := range h.generations {
		log := &h.generations[generation]
		first := sort.Search(len(log.Entries), func(i int) bool { return log.Entries[i].Tick > reportedTick })
		for i := first; i < len(log.Entries) && byteCount < maxMissedEffectBytes; i++ {
			entry := &log.Entries[i]
			if _, isRelevant := slices.BinarySearch(relevantIDs, entry.Entity); !isRelevant {
				continue
			}
			value := log.Value(entry)
			byteCount += missedEffectOverheadBytes + len(value)
			f.Effects = append(f.Effects, wire.Effect{
				ID: entry.Entity, Tick: entry.Tick, Type: int(entry.Type), HasValue: true, Bytes: f.CommitBytes(append(f.Bytes, value...)),
			})
		}
	}
}
