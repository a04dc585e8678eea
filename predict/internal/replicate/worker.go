package replicate

import (
	"github.com/slipstream/slipstream/driver"
	"github.com/slipstream/slipstream/internal/codec/bitio"
	"github.com/slipstream/slipstream/predict/internal/timing"
	"github.com/slipstream/slipstream/predict/internal/wire"
)

// Worker is the scratch memory with which one goroutine builds and encodes frames.
type Worker struct {
	shared       *Shared
	relevancy    relevancy
	dependencies dependencyScratch
	encoder      updateEncoder
	writer       bitio.Writer

	// These describe the frame that is being built.
	frame         wire.Frame
	queue         sendQueue
	existingCount int // The view had this many entities before any entered.
	localUpdate   update

	// These are collected until Shared.Merge.
	viewChanges []viewChange
	stats       Stats
}

// viewChange adds a reference to a slot, or removes one.
type viewChange struct {
	entry viewEntry
	delta int32
}

// NewWorker returns a worker for the shared state.
func (s *Shared) NewWorker() *Worker {
	return &Worker{shared: s, relevancy: relevancy{shared: s}, viewChanges: make([]viewChange, 0, 8*typicalViewSize)}
}

// EncodeFrame adds the current tick to a client's stream, before the tick is stepped.
func (w *Worker) EncodeFrame(c *Client, isPartial bool) {
	tick, v := w.shared.sim.Tick, &c.View
	c.bandwidth.refill(c.Stream.IsCongested())
	c.Stream.CloseIfBehind()
	canSyncFully := tick >= c.nextFullSyncTick
	if !c.Stream.IsOpen() || !v.isStarted && (!canSyncFully || isPartial) {
		return
	}
	isRepair := canSyncFully && c.Stream.TakeRepairRequest()
	if isRepair || !v.isStarted {
		c.nextFullSyncTick = tick + w.shared.sim.Rate.Scale(fullSyncCooldownTicks)
	}
	if isRepair {
		w.stats.Repairs++
	}
	isKeyframe := !v.isStarted
	w.beginFrame(v, frameOptions{client: c.ID, isPartial: isPartial, hasChecksum: c.Stream.IsSendDue(tick), isRepair: isRepair})
	if isKeyframe {
		if reportedTick, isResumed := c.Stream.ResumeTick(); isResumed && tick-reportedTick <= timing.MaxRollbackTicks(w.shared.sim.Rate) {
			w.shared.effects.history.addToKeyframe(&w.frame, v, reportedTick)
		}
	}
	w.writer.Reset()
	c.encoder.BeginFrame(&w.writer, &w.frame)
	optionalBytes := w.writeStates(c)
	w.endFrame(v)
	w.writeInputs(v)
	c.encoder.EndFrame(&w.writer, &w.frame)
	c.bandwidth.mandatoryBytes += c.Stream.Redundancy()*(w.writer.Len()+1) - optionalBytes
	c.Stream.AddFrame(tick, w.writer.Finish())
}

// writeStates writes the queued states while the client has bandwidth, and returns the bytes of those that
// were not urgent. It never splits an island, since each part would only make the other dirty again.
func (w *Worker) writeStates(c *Client) (optionalBytes int) {
	for i, queued := range w.queue {
		isUrgent := queued.deadline == urgentDeadline
		if !isUrgent && !w.queue.continuesIsland(i) && optionalBytes >= c.bandwidth.availableBytes {
			w.stats.StatesDeferred += len(w.queue) - i
			break
		}
		lengthBefore := w.writer.Len()
		if c.encoder.WriteState(&w.writer, &w.frame, w.addState(&c.View, queued)); !isUrgent {
			optionalBytes += c.Stream.Redundancy() * (w.writer.Len() - lengthBefore)
		}
	}
	c.encoder.EndStates(&w.writer)
	c.bandwidth.availableBytes -= optionalBytes
	return optionalBytes
}

func (w *Worker) writeInputs(v *View) {
	for viewIndex, entry := range v.replicated.entries {
		if u := &w.shared.tables[entry.kind].updates[entry.slot]; u.inputBits > 0 && u.viewCount > 0 && viewIndex < w.existingCount {
			w.writer.WriteBits(u.inputCode, int(u.inputBits))
		} else {
			w.encoder.writeInput(&w.writer, w.shared.entityOf(entry), viewIndex >= w.existingCount)
		}
	}
}

// BuildFullFrame returns the current tick for a recording, with no bandwidth limit and with its inputs. The
// frame is valid until the worker's next call.
func (w *Worker) BuildFullFrame(v *View, isPartial bool) *wire.Frame {
	f := &w.frame
	w.beginFrame(v, frameOptions{isPartial: isPartial, hasChecksum: true})
	for _, queued := range w.queue {
		w.addState(v, queued)
	}
	w.endFrame(v)
	for _, entry := range v.replicated.entries {
		e := w.shared.entityOf(entry)
		input := wire.Input{ID: uint64(e.ID()), Source: e.InputSource().Source}
		if input.Source != driver.NotStepped {
			input.Values = f.CommitValues(e.Kind().Input.AppendQuantized(f.Values, e.Table.Code.NextInput(e.Slot)))
		}
		f.Inputs = append(f.Inputs, input)
	}
	return f
}
