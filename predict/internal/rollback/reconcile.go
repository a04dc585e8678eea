package rollback

import (
	"math"
	"slices"

	"github.com/slipstream/slipstream/driver"
	"github.com/slipstream/slipstream/internal/access"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict/internal/entity"
	"github.com/slipstream/slipstream/predict/internal/wire"
	"github.com/slipstream/slipstream/simd"
)

// Timeline is the client's timing in one render frame.
type Timeline struct {
	// DueTick is the tick that the client is to show. Later frames wait.
	DueTick driver.Tick
	// WindowTicks is how far the client can roll back.
	WindowTicks driver.Tick
	// TickFraction is how far the instant that is shown is from the previous tick to the present one.
	TickFraction float64
}

// Reconcile applies the frames up to the due tick, and returns how many that is. Frames that match the
// prediction are only confirmed. From the first that does not, there is one replay, however many follow.
// If the frames are too old to roll back to, it applies none, and the stream must be resynchronized.
func (p *Predictor) Reconcile(frames []wire.Frame, timeline Timeline) (appliedCount int, needsResync bool) {
	for appliedCount < len(frames) && frames[appliedCount].Tick <= timeline.DueTick {
		appliedCount++
	}
	if appliedCount == 0 {
		return 0, false
	}
	frames = frames[:appliedCount]
	lacksSnapshot := !frames[0].IsKeyframe && p.ConfirmedSnapshot() == nil
	if lacksSnapshot || max(p.sim.Tick, timeline.DueTick)-frames[appliedCount-1].Tick > timeline.WindowTicks {
		p.causes.hasSkippedTicks = p.hasSkippedTicks(frames) // for the corrections after the resync
		return 0, true
	}
	unmatched := frames
	for !p.isReplayForced && len(unmatched) > 0 && p.matchesPrediction(&unmatched[0]) {
		p.confirmFrame(&unmatched[0])
		unmatched = unmatched[1:]
	}
	for len(unmatched) > 0 {
		if unmatched = p.replay(unmatched, timeline); len(unmatched) > 0 {
			p.dispatchNotifications()
		}
	}
	p.confirmEffects(frames)
	p.snapshots.dropBefore(p.confirmedTick)
	for _, driven := range p.driven {
		driven.Queue.Confirm(p.confirmedTick)
	}
	p.dispatchNotifications()
	return appliedCount, false
}

// baseTick returns the tick whose result the first of some frames applies to.
func (p *Predictor) baseTick(frames []wire.Frame) driver.Tick {
	if frames[0].IsKeyframe {
		return frames[0].Tick - 1
	}
	return p.confirmedTick
}

// hasSkippedTicks reports whether the server skipped any tick up to the last of some frames.
func (p *Predictor) hasSkippedTicks(frames []wire.Frame) bool {
	for i := range frames {
		if frames[i].IsPartial {
			return true
		}
	}
	return frames[len(frames)-1].Tick-p.baseTick(frames) > driver.Tick(len(frames))
}

// matchesPrediction reports whether a frame has only what the client has already simulated.
func (p *Predictor) matchesPrediction(f *wire.Frame) bool {
	before, after := p.snapshots.at(f.Tick-1), p.snapshots.at(f.Tick)
	if f.IsKeyframe || f.IsPartial || f.Tick != p.confirmedTick+1 || f.Tick <= p.sim.GuessQueryTick || after == nil || len(f.Removals)+len(f.Events) > 0 {
		return false
	}
	if _, isExpired := p.findExpiredHandover(f.Tick); isExpired {
		return false
	}
	for _, input := range f.Inputs {
		if e, exists := p.find(input.ID); !exists || !p.wasPredictedWith(e, e.Table.DataIn(after), f.ValuesAt(input.Values)) {
			return false
		}
	}
	for _, state := range f.States {
		if e, exists := p.find(state.ID); !exists || state.Reason != wire.Update || !p.isWithinTolerance(e, e.Table.DataIn(before), f.ValuesAt(state.Values)) {
			return false
		}
	}
	return true
}

// wasPredictedWith reports whether the tick of a snapshot was simulated with a quantized input.
func (p *Predictor) wasPredictedWith(e entity.Ref, predicted *simd.Data, input []uint64) bool {
	p.scratch = e.Kind().Input.AppendQuantized(p.scratch[:0], e.Table.Code.AppliedInput(predicted, e.Slot))
	return slices.Equal(p.scratch, input)
}

// isWithinTolerance compares the server's state with the predicted one. An exact kind needs the same bits.
// In any other, only the motion and the game's state have tolerances.
func (p *Predictor) isWithinTolerance(e entity.Ref, predicted *simd.Data, authoritative []uint64) bool {
	p.scratch = predicted.ReadState(p.scratch[:0], e.Slot)
	if isEqual := slices.Equal(p.scratch, authoritative); isEqual || e.Kind().IsExact {
		return isEqual
	}
	if end := e.Table.FirstGameField; !slices.Equal(p.scratch[entity.MotionFieldCount:end], authoritative[entity.MotionFieldCount:end]) {
		return false
	}
	// The server's state is decoded by way of the present one, which is put back at once.
	p.backup = e.AppendState(p.backup[:0])
	e.WriteState(authoritative)
	predictionError := p.measureError(e, predicted)
	e.WriteState(p.backup)
	return predictionError.field == "" && predictionError.angularVelocity <= e.Kind().Settings.VelocityTolerance
}

// confirmFrame takes a frame that matches the prediction.
func (p *Predictor) confirmFrame(f *wire.Frame) {
	p.verifyChecksum(f, p.ConfirmedSnapshot())
	p.confirmedTick = f.Tick
	for _, input := range f.Inputs {
		if e, exists := p.find(input.ID); exists {
			p.confirmInputSource(e, input)
		}
	}
}

func (p *Predictor) confirmInputSource(e entity.Ref, input wire.Input) {
	age := &p.confirmationOf(e).Age
	switch e.InputSource().Source = input.Source; {
	case input.Source == driver.NotStepped:
	case input.Source != driver.Repeated:
		*age = 0
	case input.IsNewSource:
		*age = 1
	default:
		*age = min(*age, math.MaxUint16-1) + 1
	}
}

// verifyChecksum compares a frame's checksum with the world at the start of its tick, which is snapshot or,
// if that is nil, the present. After a desync it asks for a repair.
func (p *Predictor) verifyChecksum(f *wire.Frame, snapshot *physics.Snapshot) {
	repair := p.config.Repair
	if repair.IsPending = repair.IsPending && !f.IsRepair; !f.HasChecksum || repair.IsPending {
		return
	}
	var checksum uint64
	p.hashes.Reset()
	for _, t := range p.sim.Entities.Active() {
		if !t.Kind.IsExact {
			continue
		}
		data, confirmations := t.DataIn(snapshot), p.tables[t.Kind.Index].confirmations.In(t.Data)
		for slot := range data.Slots() {
			if confirmations[slot].IsReplicated {
				checksum += p.hashes.Hash(data, slot)
			}
		}
	}
	for _, excluded := range f.ChecksumExclusions {
		if e, exists := p.find(excluded.ID); exists && e.Kind().IsExact {
			checksum -= p.hashes.Hash(e.Table.DataIn(snapshot), e.Slot)
		}
	}
	if uint32(checksum) != f.Checksum {
		p.stats.Divergences++
		repair.Request()
	}
}

// replay rolls back to before the first frame, simulates the frames, and predicts again up to the present.
// It stops before a frame that removes an entity which the game's hooks have yet to see, so that they can read
// it in the present world. It returns the frames from there on.
func (p *Predictor) replay(frames []wire.Frame, timeline Timeline) (remaining []wire.Frame) {
	sim, smoother := p.sim, p.config.Smoother
	presentTick, baseTick := sim.Tick, p.baseTick(frames)
	p.causes.hasSkippedTicks = p.causes.hasSkippedTicks || p.hasSkippedTicks(frames)
	p.isReplayForced, sim.GuessQueryTick = false, math.MinInt64
	smoother.BeginReplay(timeline.TickFraction)
	sim.Effects.InvalidateAfter(baseTick)
	isRollback := baseTick < presentTick
	if snapshot := p.snapshots.at(baseTick); snapshot != nil && isRollback {
		_ = access.Internal(sim.Entities.World).Restore(snapshot) // The snapshot is this world's own.
	}

	for i := range frames {
		if i > 0 && p.removesUnnotifiedEntity(&frames[i]) {
			remaining = frames[i:]
			break
		}
		p.simulateFrame(&frames[i], presentTick, timeline.WindowTicks)
	}
	p.countCorrections()
	p.saveConfirmedSnapshot()
	for sim.IsResimulating = true; sim.Tick < presentTick; {
		p.predictTick(sim.Tick + 1)
	}
	sim.IsResimulating = false

	if isRollback {
		p.stats.Replays++
		p.stats.ReplayedTicks += int(presentTick - baseTick)
		if p.causes.hasEvent {
			p.stats.ServerEventReplays++
		}
	}
	p.causes = replayCauses{}
	if smoother.ConvertOffsets(); sim.Tick == presentTick {
		smoother.EndReplay(timeline.TickFraction)
	}
	return remaining
}

func (p *Predictor) simulateFrame(f *wire.Frame, presentTick, windowTicks driver.Tick) {
	p.sim.IsResimulating = f.Tick <= presentTick
	p.causes.hasEvent = p.causes.hasEvent || len(f.Events) > 0 && p.sim.IsResimulating
	p.applyFrame(f, windowTicks)
	p.step(0, f.IsPartial)
	if !p.sim.IsResimulating {
		if p.config.AfterTick != nil { // It may ask for the confirmed state.
			p.saveConfirmedSnapshot()
		}
		p.finishFirstPass()
	}
}

func (p *Predictor) saveConfirmedSnapshot() { p.snapshots.save(p.confirmedTick, p.sim.Entities.World) }
