package history

import (
	"github.com/slipstream/slipstream/driver"
	"github.com/slipstream/slipstream/internal/access"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict/internal/entity"
)

// Span is the ticks that a server has simulated or skipped.
type Span struct{ First, Last driver.Tick }

// CastRay casts a valid ray at the entities as they were after a tick, and replaces nearest with any
// nearer hit. buffers is by kind index. It returns an error only if no table with history has the tick.
func CastRay(buffers []Buffer, tables []*entity.Table, simulated Span, tick driver.Tick, ray physics.Ray, nearest *physics.Hit) (err error) {
	isAnswered := false
	for _, t := range tables {
		b := &buffers[t.Kind.Index]
		if len(b.entries) == 0 || t.Data.Len() == 0 || t.Kind.Movement.IsBodiless {
			continue
		}
		recorded, findErr := b.FindNearest(anySlot, tick)
		switch {
		case findErr == nil:
			e := b.entryOf(recorded)
			isIncluded := func(slot int) bool { return b.contains(slot, recorded) && e.frame(slot) == ray.Frame }
			access.Internal(t.Group).CastRayInHistory(ray, b.indexOf(recorded), e.motion, isIncluded, nearest)
			isAnswered = true
		case tick < b.firstTick && tick >= simulated.First && tick > simulated.Last-b.window(): // None of its entities existed yet.
			isAnswered = true
		default:
			err = findErr
		}
	}
	if isAnswered {
		return nil
	}
	return err
}
