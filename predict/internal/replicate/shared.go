// Package replicate decides what a server sends to each client, and encodes it.
//
// Its state has three lifetimes. [Shared] is computed once a tick for all clients, and is read-only while
// frames are encoded. A [Client] is one client's view, bandwidth limit and stream. A [Worker] is the
// scratch memory with which one goroutine encodes frames.
//
// For each tick, call Shared.Prepare, Worker.EncodeFrame for each client, Shared.Merge for each worker,
// then step the simulation, and call Shared.FinishTick.
package replicate

import (
	"sync"

	"github.com/slipstream/slipstream/driver"
	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/internal/access"
	"github.com/slipstream/slipstream/internal/aligned"
	"github.com/slipstream/slipstream/predict/internal/entity"
	"github.com/slipstream/slipstream/predict/internal/seat"
	"github.com/slipstream/slipstream/predict/internal/simulation"
	"github.com/slipstream/slipstream/predict/internal/spatial"
	"github.com/slipstream/slipstream/predict/internal/wire"
)

// Config has the fields of predict.ServerSettings that concern replication.
type Config struct {
	ViewRadius, ViewMargin float64
	// Interest may be nil.
	Interest       func(Sighting) float64
	BytesPerSecond int
	TargetDepth    int
	// IsExported reports whether an entity that is gone has migrated to another server.
	IsExported func(entity.ID) bool
}

// Stats count what replication has done.
type Stats struct{ Repairs, StatesSent, StatesDeferred int }

// Shared is the replication state that all clients have in common.
type Shared struct {
	sim    *simulation.Simulation
	seats  *seat.Index
	config Config
	layout *wire.Layout
	stats  Stats

	// frameNumber counts the ticks that have been prepared. Unlike the tick, it has no gaps.
	frameNumber  uint32
	tables       []tableState // by kind index
	encoder      updateEncoder
	dependencies dependencyGraph
	effects      effectIndex

	// The grid is built by the first worker that needs it, since most ticks of a small match do not.
	gridMutex sync.Mutex
	grid      spatial.Grid // in world space
	hasGrid   bool
}

// tableState is the replication state of one table, by slot.
type tableState struct {
	table   *entity.Table
	isExact bool // It repeats the kind's, for the loops over views.
	updates []update
	nodes   []int32       // in the dependency graph, or noNode
	effects []effectRange // allocated on first use
}

// NewShared returns the shared state of a server's simulation.
func NewShared(sim *simulation.Simulation, layout *wire.Layout, seats *seat.Index, config Config) *Shared {
	s := &Shared{sim: sim, seats: seats, config: config, layout: layout, tables: make([]tableState, len(sim.Entities.Tables))}
	for i, t := range sim.Entities.Tables {
		s.tables[i] = tableState{table: t, isExact: t.Kind.IsExact}
	}
	return s
}

// Stats returns the counters of the workers that have been merged.
func (s *Shared) Stats() Stats { return s.stats }

func (s *Shared) entityOf(entry viewEntry) entity.Ref {
	return s.tables[entry.kind].table.At(int(entry.slot))
}

// findViewedUpdate returns the entity's update if some view contains its slot, and otherwise nil.
func (s *Shared) findViewedUpdate(e entity.Ref) *update {
	if updates := s.tables[e.Kind().Index].updates; e.Slot < len(updates) && updates[e.Slot].viewCount > 0 {
		return &updates[e.Slot]
	}
	return nil
}

// OnSpawn must follow each spawn. The slot may still be in views under its previous entity.
func (s *Shared) OnSpawn(e entity.Ref) {
	if u := s.findViewedUpdate(e); u != nil {
		u.source = unknownSource
	}
}

// OnSeatChange must follow each change of an entity's occupants. Its state is then sent at once.
func (s *Shared) OnSeatChange(e entity.Ref) {
	if u := s.findViewedUpdate(e); u != nil {
		u.isSeatChangePending = true
	}
}

// Prepare computes the updates of the current tick, whose inputs and events are set. hasViews is false if
// there is no client or recording, and needsHashes if no frame of this tick has a checksum.
func (s *Shared) Prepare(hasViews, needsHashes bool) {
	s.frameNumber++
	s.hasGrid = false
	if !hasViews {
		return
	}
	s.encoder.hashes.Reset()
	for _, t := range s.sim.Entities.Active() {
		state := &s.tables[t.Kind.Index]
		slotCount := max(t.Data.Extent(), len(state.updates))
		state.updates, state.nodes = aligned.Resize(state.updates, slotCount), aligned.Resize(state.nodes, slotCount)
		// In the order of the store, this is several times as fast as in the order of the views.
		for slot := range t.Data.Slots() {
			if u := &state.updates[slot]; u.viewCount > 0 {
				s.encoder.compute(u, t.At(slot), &s.sim.Events, needsHashes)
			}
		}
	}
}

// Merge applies a worker's changes to the views' reference counts, and adds its counters.
func (s *Shared) Merge(w *Worker) {
	for _, change := range w.viewChanges {
		s.addViewReference(change.entry, change.delta)
	}
	s.stats = Stats{s.stats.Repairs + w.stats.Repairs, s.stats.StatesSent + w.stats.StatesSent, s.stats.StatesDeferred + w.stats.StatesDeferred}
	w.viewChanges, w.stats = w.viewChanges[:0], Stats{}
}

func (s *Shared) addViewReference(entry viewEntry, delta int32) {
	u := &s.tables[entry.kind].updates[entry.slot]
	if u.viewCount == 0 {
		*u = update{source: s.entityOf(entry).InputSource().Source}
	}
	u.viewCount += delta
}

// ResetView empties a view, between ticks. Call it for a new stream, and before discarding a view.
func (s *Shared) ResetView(v *View) {
	for _, entry := range v.replicated.entries {
		s.addViewReference(entry, -1)
	}
	v.reset()
}

// isReproducingEverything reports whether a view has all that it needs to reproduce the last tick, so
// that it needs no dependency graph.
func (s *Shared) isReproducingEverything(v *View, isEveryEntityExact bool) bool {
	return !v.isStarted || isEveryEntityExact && !v.hasDirtyEntities && len(v.replicated.entries) == s.sim.Entities.World.Len()
}

// FinishTick follows the simulation's step. views are those of every client and recording.
func (s *Shared) FinishTick(views []*View) {
	isEveryEntityExact := true
	for _, t := range s.sim.Entities.Active() {
		access.Internal(t.Group).ClearEdited()
		isEveryEntityExact = isEveryEntityExact && (t.Kind.IsExact || t.Data.Len() == 0)
	}
	s.effects.build(s, len(views) > 0)
	s.dependencies.clear(s)
	for _, v := range views {
		if !s.isReproducingEverything(v, isEveryEntityExact) {
			s.dependencies.build(s)
			return
		}
	}
}

// exitRadius is the distance in metres beyond which an entity leaves a view.
func (s *Shared) exitRadius() float64 { return exact.Mul(s.config.ViewRadius, 1+s.config.ViewMargin) }

// spatialGrid returns the entities' positions in world space.
func (s *Shared) spatialGrid() *spatial.Grid {
	s.gridMutex.Lock()
	defer s.gridMutex.Unlock()
	if s.hasGrid {
		return &s.grid
	}
	s.hasGrid = true
	if cellSize := max(exact.Mul(s.exitRadius(), 0.5), 1); s.sim.Containers.IsUsed() {
		s.grid.Build(s.sim.Entities.Active(), nil, cellSize, s.sim.Containers.WorldPosition)
	} else {
		s.grid.Build(s.sim.Entities.Active(), nil, cellSize, nil)
	}
	return &s.grid
}

// unknownSource differs from every source, so that the next one is sent.
const unknownSource = driver.NotStepped + 1
