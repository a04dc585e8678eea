package replicate

import (
	"slices"

	"github.com/slipstream/slipstream/driver"
	"github.com/slipstream/slipstream/internal/access"
	"github.com/slipstream/slipstream/predict/internal/entity"
	"github.com/slipstream/slipstream/predict/internal/wire"
)

type frameOptions struct {
	client    driver.ClientID
	isPartial bool
	// A frame that has a checksum also has the states of the kinds that are not exact.
	hasChecksum bool
	// A repair has every state.
	isRepair bool
}

// updateOf returns the update of an entity in a view. It is valid until the next call.
func (w *Worker) updateOf(entry viewEntry) *update {
	if u := &w.shared.tables[entry.kind].updates[entry.slot]; u.viewCount > 0 {
		return u
	}
	return w.computeLocalUpdate(entry)
}

// computeLocalUpdate is for an entity that was in no view when the shared updates were computed.
func (w *Worker) computeLocalUpdate(entry viewEntry) *update {
	w.localUpdate = update{source: unknownSource}
	w.encoder.compute(&w.localUpdate, w.shared.entityOf(entry), &w.shared.sim.Events, w.frame.HasChecksum)
	return &w.localUpdate
}

// beginFrame starts the frame with its effects and removals, and queues the states that the client needs.
func (w *Worker) beginFrame(v *View, options frameOptions) {
	s, f := w.shared, &w.frame
	f.Reset(s.sim.Tick)
	f.Client, f.Seed, f.TargetDepth = options.client, s.sim.Seed, s.config.TargetDepth
	f.IsPartial, f.HasChecksum, f.IsRepair = options.isPartial, options.hasChecksum, options.isRepair
	w.encoder.hashes.Reset()

	w.dependencies.markUnpredictableDirty(s, v)
	if !v.includesEverything { // Playback derives the effects again.
		s.effects.addToFrame(s, v, f)
	}
	if version := s.sim.Entities.StructureVersion(); v.structureVersion != version {
		v.structureVersion, v.isRelevancyDue = version, true
		w.removeDespawned(v)
	}
	if !v.isStarted || v.isRelevancyDue || !v.includesEverything && (s.sim.Tick+v.relevancyPhase)%s.sim.Rate.Scale(relevancyIntervalTicks) == 0 {
		v.isStarted, v.isRelevancyDue = true, false // before the game's Interest, which may set it again
		w.updateRelevantSet(v, options.client)
	}
	w.queueDirtyStates(v)
}

func (w *Worker) removeFromView(v *View, viewIndex int, isHandover bool) {
	list, f := &v.replicated, &w.frame
	f.Removals = append(slices.Grow(f.Removals, len(list.entries)), wire.Removal{ViewIndex: viewIndex, ID: uint64(list.details[viewIndex].id), IsHandover: isHandover})
	w.viewChanges = append(w.viewChanges, viewChange{list.entries[viewIndex], -1})
	list.swapRemove(viewIndex)
}

func (w *Worker) removeDespawned(v *View) {
	s := w.shared
	for viewIndex := len(v.replicated.entries) - 1; viewIndex >= 0; viewIndex-- {
		entry, details := &v.replicated.entries[viewIndex], &v.replicated.details[viewIndex]
		if access.Internal(s.tables[entry.kind].table.Data).Contains(details.handle) {
			continue
		}
		e, err := s.sim.Entities.Find(details.id)
		if err != nil || e.Kind().Index != int(entry.kind) || e.Variant() != int(details.variant) {
			w.removeFromView(v, viewIndex, s.config.IsExported(details.id))
			continue
		}
		// The entity was exported and imported back between two ticks, so the client keeps it.
		w.viewChanges = append(w.viewChanges, viewChange{*entry, -1})
		entry.slot, details.handle = int32(e.Slot), e.Handle()
		w.viewChanges = append(w.viewChanges, viewChange{*entry, 1})
	}
}

// updateRelevantSet removes the entities that are no longer relevant, and lists the new ones as entering.
func (w *Worker) updateRelevantSet(v *View, client driver.ClientID) {
	w.relevancy.findCandidates(v, client, &w.dependencies)
	for viewIndex := len(v.replicated.entries) - 1; viewIndex >= 0; viewIndex-- {
		entry := &v.replicated.entries[viewIndex]
		if maxDelay, isRelevant := w.relevancy.findMaxDelay(*entry); isRelevant {
			entry.maxDelay = maxDelay
		} else if !w.updateOf(*entry).isSeatChanged { // A client that has just lost a seat is sent that first.
			w.removeFromView(v, viewIndex, false)
		}
	}
	w.relevancy.listEntering(v)
}

func (w *Worker) queueDirtyStates(v *View) {
	s, f, list := w.shared, &w.frame, &v.replicated
	w.existingCount, w.queue = len(list.entries), w.queue[:0]
	for viewIndex, entry := range list.entries {
		u := w.updateOf(entry)
		switch {
		case u.isEdited:
			list.markDirty(viewIndex, wire.Edited, s.frameNumber)
		case f.IsRepair:
			list.markDirty(viewIndex, wire.Repair, s.frameNumber)
		case f.HasChecksum && !s.tables[entry.kind].isExact:
			list.markDirty(viewIndex, wire.Update, s.frameNumber)
		case !entry.isDirty:
			continue
		}
		w.queue.add(s, entry, &list.details[viewIndex], viewIndex, u.isSeatChanged)
	}
	for i, entry := range v.entering.entries {
		w.queue.add(s, entry, &v.entering.details[i], w.existingCount+i, false)
	}
	w.queue.sort()
}

// addState adds a queued state to the frame and, if it is entering, its entity to the view.
func (w *Worker) addState(v *View, queued sendQueueEntry) *wire.State {
	f, list, viewIndex := &w.frame, &v.replicated, int(queued.index)
	if enteringIndex := viewIndex - w.existingCount; enteringIndex >= 0 {
		entry := &v.entering.entries[enteringIndex]
		viewIndex, entry.isDirty = len(list.entries), false
		list.add(*entry, v.entering.details[enteringIndex])
		w.viewChanges = append(w.viewChanges, viewChange{*entry, 1})
	}
	e := w.shared.entityOf(list.entries[viewIndex])
	f.States = append(f.States, wire.State{
		ViewIndex: viewIndex, ID: uint64(e.ID()), Kind: e.Kind().Index, Variant: e.Variant(),
		Reason: list.details[viewIndex].reason, Values: f.CommitValues(e.AppendState(f.Values)),
	})
	list.entries[viewIndex].isDirty = false
	w.stats.StatesSent++
	return &f.States[len(f.States)-1]
}

// endFrame adds the input sources, the checksum and the events.
func (w *Worker) endFrame(v *View) {
	for i := len(v.entering.entries) - 1; i >= 0 && len(v.replicated.entries) > w.existingCount; i-- {
		if !v.entering.entries[i].isDirty {
			v.entering.swapRemove(i)
		}
	}
	f := &w.frame
	for viewIndex, entry := range v.replicated.entries {
		u, isExact := w.updateOf(entry), w.shared.tables[entry.kind].isExact
		if isEntering := viewIndex >= w.existingCount; isEntering && u.source != driver.Gathered || !isEntering && u.isNewSource {
			f.SourceChanges = append(f.SourceChanges, wire.SourceChange{ViewIndex: viewIndex, Source: u.source})
		}
		if isExact && entry.isDirty {
			f.ChecksumExclusions = append(f.ChecksumExclusions, wire.ViewEntry{ViewIndex: viewIndex})
		} else if isExact && f.HasChecksum {
			f.Checksum += u.hash
		}
		if u.hasEvents {
			w.addEvents(viewIndex, v.replicated.details[viewIndex].id)
		}
	}
	v.hasDirtyEntities = len(f.ChecksumExclusions) > 0
}

func (w *Worker) addEvents(viewIndex int, id entity.ID) {
	f, events := &w.frame, &w.shared.sim.Events
	for _, e := range events.Of(id) {
		f.Events = append(f.Events, wire.Event{ViewIndex: viewIndex, ID: uint64(id), Type: e.TypeHash, Bytes: f.CommitBytes(append(f.Bytes, events.Value(e)...))})
	}
}
