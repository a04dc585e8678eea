package rollback

import (
	"slices"

	"github.com/slipstream/slipstream/driver"
	"github.com/slipstream/slipstream/predict/internal/effect"
	"github.com/slipstream/slipstream/predict/internal/entity"
	"github.com/slipstream/slipstream/predict/internal/timing"
	"github.com/slipstream/slipstream/predict/internal/wire"
)

// pendingHandover is a driven entity whose effects after reportedTick only its new server can report.
type pendingHandover struct {
	id           entity.ID
	reportedTick driver.Tick
}

// ResumeTick returns the tick up to which every entity's effects have been reported.
func (p *Predictor) ResumeTick() driver.Tick {
	if len(p.handovers) > 0 {
		return p.handovers[0].reportedTick
	}
	return p.reportedTick
}

// isReported reports whether an earlier stream has already reported an effect of a keyframe.
func (p *Predictor) isReported(report wire.Effect) bool {
	for _, handover := range p.handovers {
		if handover.id == entity.ID(report.ID) {
			return report.Tick <= handover.reportedTick
		}
	}
	return report.Tick <= p.reportedTick
}

func (p *Predictor) confirmEffects(frames []wire.Frame) {
	for i := range frames {
		f := &frames[i]
		for _, report := range f.Effects {
			key, value := effect.Key{Entity: report.ID, Type: report.Type}, f.BytesAt(report.Bytes)
			if !f.IsKeyframe {
				p.sim.Effects.Confirm(key, report.Tick, value, report.HasValue)
			} else if !p.isReported(report) {
				p.sim.Effects.ConfirmMissed(key, report.Tick, f.Tick, value, report.HasValue)
			}
		}
		p.reportedTick = f.Tick - 1
	}
	p.handovers = slices.DeleteFunc(p.handovers, func(handover pendingHandover) bool {
		e, exists := p.find(uint64(handover.id))
		return !exists || p.confirmationOf(e).IsReplicated
	})
}

// restartEffects cancels the pending effects, unless the keyframe of a new timeline can still report them.
func (p *Predictor) restartEffects(keyframeTick driver.Tick) {
	if gap := keyframeTick - p.ResumeTick(); gap <= 0 || gap > timing.MaxRollbackTicks(p.sim.Rate) {
		p.reportedTick, p.handovers = keyframeTick-1, p.handovers[:0]
		p.sim.Effects.CancelAll()
	}
}

// PublishEffects ends a render frame. An effect is cancelled once it is too old for any keyframe to report.
func (p *Predictor) PublishEffects() {
	p.sim.Effects.Publish(max(p.ResumeTick(), p.sim.Tick-timing.MaxRollbackTicks(p.sim.Rate)), p.sim.Tick)
}
