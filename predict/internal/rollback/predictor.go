// Package rollback is client-side prediction. A [Predictor] simulates ahead of the server and keeps a
// snapshot of each tick. When the server's frames arrive, it confirms those that match its prediction, and
// from the first that does not, it restores a snapshot and resimulates to the present.
package rollback

import (
	"errors"
	"math"

	"github.com/slipstream/slipstream/driver"
	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict/internal/callback"
	"github.com/slipstream/slipstream/predict/internal/entity"
	"github.com/slipstream/slipstream/predict/internal/inputs"
	"github.com/slipstream/slipstream/predict/internal/simulation"
	"github.com/slipstream/slipstream/predict/internal/smoothing"
	"github.com/slipstream/slipstream/predict/internal/stream"
	"github.com/slipstream/slipstream/predict/internal/wire"
	"github.com/slipstream/slipstream/simd"
)

// Config is what a predictor needs of its client.
type Config struct {
	Sim      *simulation.Simulation
	Inputs   []inputs.ClientTable // by kind index
	Smoother *smoothing.Smoother
	Repair   *stream.RepairState

	MaxTicksPerFrame int
	// BeforeTick and AfterTick are the game's hooks, and may be nil.
	BeforeTick, AfterTick func(driver.Tick)
	// Notify runs the game's hook for a notification.
	Notify func(*Notification)
	// HasEntityHooks is set if the game has a hook that may read an entity which a frame has just changed.
	HasEntityHooks bool
}

// Stats count what a predictor has done.
type Stats struct {
	Replays, ReplayedTicks, ServerEventReplays, Divergences int
	LastDivergence                                          Divergence
}

// Predictor owns a client's timeline, from the last confirmed tick to the present.
type Predictor struct {
	config Config
	sim    *simulation.Simulation
	tables []tableState // by kind index
	stats  Stats

	clientID      driver.ClientID
	confirmedTick driver.Tick
	inputTick     driver.Tick // The ticks up to this one have been given the player's inputs.
	reportedTick  driver.Tick // The server has reported its effects up to this tick.
	handovers     []pendingHandover
	snapshots     snapshotBuffer
	driven        []inputs.DrivenEntity // in ascending order of input token, as the wire needs them

	notifications  []Notification
	causes         replayCauses
	isReplayForced bool
	eventReplays   entity.SideTable[int]

	hashes          entity.HashCache
	scratch, backup []uint64
}

// tableState is the client's own state of one table.
type tableState struct {
	inputs        inputs.ClientTable
	confirmations simd.Part[inputs.Confirmation]
	flags         simd.Part[entityFlags]
	corrections   simd.Part[correctionRecord]
	// sinHalfHeadingTolerance is comparable with the vector part of a quaternion.
	sinHalfHeadingTolerance float64
}

// entityFlags are outside the snapshot.
type entityFlags struct {
	hasPendingNotification bool
	// These describe the current replay, and are cleared after it.
	wasMispredicted, wasEdited, hasDiverged, hasReplayedEvent bool
}

// New adds the predictor's state to each table's store.
func New(config Config) (*Predictor, error) {
	p := &Predictor{config: config, sim: config.Sim, tables: make([]tableState, len(config.Inputs))}
	for i, t := range p.sim.Entities.Tables {
		state, store := &p.tables[i], t.Group.Store()
		var errs [3]error
		state.confirmations, errs[0] = simd.AddRecords[inputs.Confirmation](store, simd.Scratch)
		state.flags, errs[1] = simd.AddRecords[entityFlags](store, simd.Scratch)
		state.corrections, errs[2] = simd.AddRecords[correctionRecord](store, simd.Scratch)
		if err := errors.Join(errs[:]...); err != nil {
			return nil, err
		}
		state.inputs = config.Inputs[i]
		state.sinHalfHeadingTolerance, _ = exact.SinCos(exact.Mul(t.Kind.Settings.HeadingTolerance, 0.5))
	}
	return p, nil
}

func (p *Predictor) confirmationOf(e entity.Ref) *inputs.Confirmation {
	return &p.tables[e.Kind().Index].confirmations.In(e.Table.Data)[e.Slot]
}

func (p *Predictor) flagsOf(e entity.Ref) *entityFlags {
	return &p.tables[e.Kind().Index].flags.In(e.Table.Data)[e.Slot]
}

// find returns the entity with an id from a frame, if the client has it.
func (p *Predictor) find(id uint64) (e entity.Ref, exists bool) {
	e, err := p.sim.Entities.Find(entity.ID(id))
	return e, err == nil
}

// Stats returns the counters.
func (p *Predictor) Stats() Stats { return p.stats }

// ClientID returns the id from the last keyframe.
func (p *Predictor) ClientID() driver.ClientID { return p.clientID }

// ConfirmedTick returns the tick of the last applied frame.
func (p *Predictor) ConfirmedTick() driver.Tick { return p.confirmedTick }

// ConfirmedSnapshot returns the world after ConfirmedTick, or nil if it is not kept.
func (p *Predictor) ConfirmedSnapshot() *physics.Snapshot { return p.snapshots.at(p.confirmedTick) }

// SnapshotCount returns the number of snapshots that are kept.
func (p *Predictor) SnapshotCount() int { return len(p.snapshots.snapshots) }

// InputTick returns the newest tick that has the player's inputs.
func (p *Predictor) InputTick() driver.Tick { return p.inputTick }

// Driven returns the entities that the client drives, in ascending order of input token.
func (p *Predictor) Driven() []inputs.DrivenEntity { return p.driven }

// EventReplayCount returns how many replays have brought an event for an entity.
func (p *Predictor) EventReplayCount(e entity.Ref) int { return *p.eventReplays.At(e) }

// ForceReplay has the next frames cause a replay, even if they match the prediction.
func (p *Predictor) ForceReplay() { p.isReplayForced = true }

// Restart discards the timeline for a new one, which starts with a keyframe. The player's inputs start at firstInputTick.
func (p *Predictor) Restart(keyframeTick, firstInputTick driver.Tick) {
	p.sim.Tick, p.sim.GuessQueryTick = keyframeTick-1, math.MinInt64
	p.confirmedTick, p.inputTick = keyframeTick-1, firstInputTick-1
	p.snapshots.clear()
	p.restartEffects(keyframeTick)
	for _, driven := range p.driven {
		driven.Queue.Clear()
	}
}

// Predict simulates up to dueTick, and returns how many ticks were given inputs. If that is more than
// windowTicks away, it skips there, and the stream must be resynchronized.
func (p *Predictor) Predict(dueTick, windowTicks driver.Tick) (newInputCount int, needsResync bool) {
	p.skipStalledInputs(dueTick)
	if needsResync = dueTick-p.sim.Tick > windowTicks; needsResync {
		p.sim.Tick, p.inputTick = dueTick-1, dueTick-1
	}
	for tick := p.sim.Tick + 1; tick <= dueTick; tick++ {
		if tick > p.inputTick {
			p.commitInputs(tick)
			newInputCount++
		}
		p.predictTick(tick)
		p.snapshots.dropBefore(tick - windowTicks)
		p.finishFirstPass()
	}
	return newInputCount, needsResync
}

// CommitInputsThrough is Predict for a client that shows only confirmed ticks: it simulates nothing.
func (p *Predictor) CommitInputsThrough(dueTick driver.Tick) (newInputCount int) {
	for p.skipStalledInputs(dueTick); p.inputTick < dueTick; newInputCount++ {
		p.commitInputs(p.inputTick + 1)
	}
	return newInputCount
}

func (p *Predictor) skipStalledInputs(dueTick driver.Tick) {
	p.inputTick = max(p.inputTick, dueTick-driver.Tick(p.config.MaxTicksPerFrame))
}

func (p *Predictor) commitInputs(tick driver.Tick) {
	p.inputTick = tick
	p.sim.Callbacks.RunTickHook(callback.BeforeTick, p.config.BeforeTick, tick)
	for _, driven := range p.driven {
		driven.Queue.CommitInput(tick)
	}
}

// finishFirstPass follows each tick that has been simulated for the first time.
func (p *Predictor) finishFirstPass() {
	p.config.Smoother.ConvertOffsets()
	p.sim.Callbacks.RunTickHook(callback.AfterTick, p.config.AfterTick, p.sim.Tick)
}

// predictTick simulates a tick that the server has not sent, and saves its snapshot.
func (p *Predictor) predictTick(tick driver.Tick) {
	const maxTicksAhead = 1 << 20
	p.sim.BeginTick(tick)
	p.sim.Events.Clear()
	p.step(int(min(max(tick-p.confirmedTick, 1), maxTicksAhead)), false)
	p.snapshots.save(tick, p.sim.Entities.World)
}

// step predicts the missing inputs, and steps the simulation. ticksAhead is 0 for the confirmed tick.
func (p *Predictor) step(ticksAhead int, isPartial bool) {
	for _, t := range p.sim.Entities.Active() {
		state := &p.tables[t.Kind.Index]
		state.inputs.PredictInputs(p.sim.Tick, ticksAhead, state.confirmations.In(t.Data))
		p.config.Smoother.SavePreviousMotion(t)
	}
	_ = p.sim.Step(isPartial) // The server reports the same faults.
}

// PlayFrame simulates a tick of a recording, with no prediction.
func (p *Predictor) PlayFrame(f *wire.Frame) {
	p.sim.Effects.ClearNotifications()
	p.applyFrame(f, 0)
	p.step(0, f.IsPartial)
	p.notifications = p.notifications[:0]
}
