package rollback

import (
	"cmp"
	"math"

	"github.com/slipstream/slipstream/driver"
	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/internal/codec/fields"
	"github.com/slipstream/slipstream/predict/internal/entity"
	"github.com/slipstream/slipstream/simd"
)

// Cause says why a prediction was wrong. predict.Cause documents the values.
type Cause uint8

// The causes.
const (
	OwnInputMissed Cause = iota
	GuessedWrong
	ServerChange
	SkippedTicks
	Diverged
)

// Correction is a prediction error above its kind's thresholds.
type Correction struct {
	Tick      driver.Tick
	Magnitude float64 // m
	Speed     float64 // m/s
	Cause     Cause
	Field     string // the first that was beyond its tolerance
}

// Divergence has the fields of predict.Divergence.
type Divergence struct {
	Entity entity.ID
	Tick   driver.Tick
	Field  string
}

// CorrectionStats are the corrections of one entity.
type CorrectionStats struct {
	Count                       int
	LastMagnitude, MaxMagnitude float64 // m
	Speed                       float64 // m/s, at the last confirmed tick
	LastCause                   Cause
}

type correctionRecord struct {
	stats     CorrectionStats
	wasReset  bool
	resetTick driver.Tick // the confirmed tick at the reset
}

func (p *Predictor) correctionsOf(e entity.Ref) *correctionRecord {
	return &p.tables[e.Kind().Index].corrections.In(e.Table.Data)[e.Slot]
}

// CorrectionStats returns an entity's counters.
func (p *Predictor) CorrectionStats(e entity.Ref) CorrectionStats {
	record := *p.correctionsOf(e)
	if snapshot := p.ConfirmedSnapshot(); snapshot != nil && (!record.wasReset || record.resetTick != p.confirmedTick) {
		if data := e.Table.DataIn(snapshot); e.IsIn(data) {
			record.stats.Speed = e.Table.Code.CorrectionSpeed(data, e.Slot, e.MotionIn(data))
		}
	}
	return record.stats
}

// ResetCorrectionStats zeroes an entity's counters.
func (p *Predictor) ResetCorrectionStats(e entity.Ref) {
	*p.correctionsOf(e) = correctionRecord{wasReset: true, resetTick: p.confirmedTick}
}

// replayCauses is what the current replay has found anywhere in the world.
type replayCauses struct{ hasSkippedTicks, hasEvent, hasEdit, hasMisprediction bool }

// predictionError compares a predicted state with the actual one.
type predictionError struct {
	position        float64 // m
	angularVelocity float64 // rad/s
	speed           float64 // m/s: the actual correction speed
	field           string  // the first that is beyond its tolerance; empty if none is
}

// measureError compares an entity in a snapshot with its present state.
func (p *Predictor) measureError(e entity.Ref, predictedData *simd.Data) predictionError {
	settings, predicted, actual := &e.Kind().Settings, e.MotionIn(predictedData), e.Motion()
	result := predictionError{
		position: exact.Len(actual.Position.Sub(predicted.Position)), angularVelocity: exact.Len(actual.Spin.Sub(predicted.Spin)),
		speed: e.Table.Code.CorrectionSpeed(e.Table.Data, e.Slot, actual),
	}
	sinHalfAngle := exact.Len(exact.Compose(actual.Rotation, exact.Inverse(predicted.Rotation)).V)
	switch {
	case e.FrameIn(predictedData) != e.Frame():
		result.field, result.position = "Frame", 0
	case result.position > max(settings.CorrectionThreshold, settings.CorrectionThresholdTickFraction*result.speed*p.sim.Entities.World.TickSeconds()):
		result.field = "Position"
	case sinHalfAngle > p.tables[e.Kind().Index].sinHalfHeadingTolerance:
		result.field = "Rotation"
	case exact.Len(actual.Velocity.Sub(predicted.Velocity)) > settings.VelocityTolerance:
		result.field = "Velocity"
	default:
		result.field = findGameStateError(e, predictedData)
	}
	return result
}

// findGameStateError returns the first of the game's fields that is beyond its tolerance, or "".
func findGameStateError(e entity.Ref, predictedData *simd.Data) string {
	t := e.Table
	for i := t.FirstGameField; i < len(t.Fields); i++ {
		f := &t.Fields[i]
		predicted, actual := f.Load(t.Code.GameState(predictedData, e.Slot)), f.Load(t.Code.GameState(t.Data, e.Slot))
		tolerance := cmp.Or(f.Tag.Tolerance, t.Kind.Settings.StateTolerance)
		if predicted != actual && (f.Class != fields.Float || !(math.Abs(f.ToFloat64(predicted)-f.ToFloat64(actual)) <= tolerance)) {
			return fieldName(f)
		}
	}
	return ""
}

// fieldName names a field, which has no name of its own if the state is a scalar.
func fieldName(f *fields.Field) string { return cmp.Or(f.Name, "State") }

// recordDivergence compares an exact entity with its state in a repair.
func (p *Predictor) recordDivergence(e entity.Ref, authoritative []uint64) {
	p.scratch = e.AppendState(p.scratch[:0])
	for i := 0; e.Kind().IsExact && i < len(p.scratch); i++ {
		if p.scratch[i] == authoritative[i] {
			continue
		}
		p.flagsOf(e).hasDiverged = true
		if last := &p.stats.LastDivergence; last.Tick != p.sim.Tick || last.Entity == 0 {
			*last = Divergence{e.ID(), p.sim.Tick, fieldName(&e.Table.Fields[i])}
		}
		return
	}
}

// countCorrections compares the confirmed tick, which has just been simulated, with its prediction.
func (p *Predictor) countCorrections() {
	prediction := p.ConfirmedSnapshot()
	for e := range p.sim.Entities.All() {
		if prediction != nil && e.IsIn(e.Table.DataIn(prediction)) {
			measured := p.measureError(e, e.Table.DataIn(prediction))
			if p.config.Smoother.SetSpeed(e, measured.speed); measured.field != "" {
				p.recordCorrection(e, Correction{p.confirmedTick, measured.position, measured.speed, p.findCause(e), measured.field})
			}
		}
		flags := p.flagsOf(e)
		*flags = entityFlags{hasPendingNotification: flags.hasPendingNotification}
	}
}

// findCause prefers what happened to the entity itself to what happened elsewhere in the world.
func (p *Predictor) findCause(e entity.Ref) Cause {
	switch flags := p.flagsOf(e); {
	case flags.hasDiverged:
		return Diverged
	case p.causes.hasSkippedTicks:
		return SkippedTicks
	case flags.wasEdited:
		return ServerChange
	case flags.wasMispredicted && e.Header().Driver == p.clientID:
		return OwnInputMissed
	case p.causes.hasMisprediction:
		return GuessedWrong
	case p.causes.hasEdit || p.causes.hasEvent:
		return ServerChange
	}
	return Diverged
}

func (p *Predictor) recordCorrection(e entity.Ref, c Correction) {
	stats := &p.correctionsOf(e).stats
	*stats = CorrectionStats{stats.Count + 1, c.Magnitude, max(stats.MaxMagnitude, c.Magnitude), c.Speed, c.Cause}
	p.queueNotification(e, Notification{Type: Corrected, Correction: c})
}
