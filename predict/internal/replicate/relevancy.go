package replicate

import (
	"cmp"
	"math"
	"slices"

	"github.com/slipstream/slipstream/driver"
	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/internal/access"
	"github.com/slipstream/slipstream/predict/internal/callback"
	"github.com/slipstream/slipstream/predict/internal/entity"
	"github.com/slipstream/slipstream/predict/internal/spatial"
	"github.com/slipstream/slipstream/predict/internal/wire"
)

// relevancyIntervalTicks, at 60 Hz, pass between two updates of a client's relevant set. A spawn, a change
// of the client's seats or a change of reference frame causes one at once.
const relevancyIntervalTicks = 15

// Sighting has the fields of predict.Sighting, which documents them.
type Sighting struct {
	Client   driver.ClientID
	Entity   entity.ID
	Distance float64
	Held     bool
}

// Nearness is the default priority: 1 at a distance of 0, and 0.5 at 50 m.
func Nearness(distance float64) float64 {
	const halfPriorityDistance = 50 // m
	return halfPriorityDistance / (halfPriorityDistance + distance)
}

// relevancy is a worker's scratch memory for interest management.
type relevancy struct {
	shared       *Shared
	updateNumber uint32             // It counts the relevancy updates.
	states       [][]candidateState // by kind index and slot
	candidates   []candidate
	inMargin     []candidate // beyond the radius for entering, and within that for leaving
}

type candidate struct {
	entity             entity.Ref
	distance, priority float64
	isAlwaysRelevant   bool
}

// candidateState is what the current update knows of an entity.
type candidateState struct {
	updateNumber             uint32
	dirtySinceFrame          uint32 // if isEntering
	candidateNumber          int32  // its index among the candidates, plus 1; 0 if it is none
	isReplicated, isEntering bool
}

func (r *relevancy) stateOf(kindIndex, slot int) *candidateState {
	state := &r.states[kindIndex][slot]
	if state.updateNumber != r.updateNumber {
		*state = candidateState{updateNumber: r.updateNumber}
	}
	return state
}

func (r *relevancy) stateOfEntity(e entity.Ref) *candidateState {
	return r.stateOf(e.Kind().Index, e.Slot)
}

// findCandidates computes the set of entities that should be in a view.
func (r *relevancy) findCandidates(v *View, client driver.ClientID, dependencies *dependencyScratch) {
	r.begin(v)
	if v.includesEverything {
		for e := range r.shared.sim.Entities.All() {
			r.addCandidate(e, 0, true)
		}
		return
	}
	r.addAlwaysRelevant(v, client)
	if r.shared.config.ViewRadius == 0 {
		r.addEveryEntity(v)
	} else {
		r.addNearby(v, dependencies)
	}
	r.applyInterest(client)
	r.addCarriers()
}

func (r *relevancy) begin(v *View) {
	s := r.shared
	r.updateNumber++
	r.states = entity.Extend(r.states, len(s.tables))
	for _, t := range s.sim.Entities.Active() {
		r.states[t.Kind.Index] = entity.Extend(r.states[t.Kind.Index], t.Data.Extent())
	}
	r.candidates, r.inMargin = slices.Grow(r.candidates[:0], 2*typicalViewSize), slices.Grow(r.inMargin[:0], typicalViewSize)
	for _, entry := range v.replicated.entries {
		r.stateOf(int(entry.kind), int(entry.slot)).isReplicated = true
	}
	for i, entry := range v.entering.entries {
		if details := &v.entering.details[i]; access.Internal(s.tables[entry.kind].table.Data).Contains(details.handle) {
			state := r.stateOf(int(entry.kind), int(entry.slot))
			state.isEntering, state.dirtySinceFrame = true, details.dirtySinceFrame
		}
	}
}

// findMaxDelay returns the maxDelay of an entity in the view, or false if it is no longer relevant.
func (r *relevancy) findMaxDelay(entry viewEntry) (maxDelay uint8, isRelevant bool) {
	number := r.stateOf(int(entry.kind), int(entry.slot)).candidateNumber
	if number == 0 {
		return 0, false
	}
	return r.candidates[number-1].maxDelay(), true
}

// listEntering replaces the view's entering entities by the candidates that it does not have.
func (r *relevancy) listEntering(v *View) {
	v.entering.clear()
	for i := range r.candidates {
		c := &r.candidates[i]
		state := r.stateOfEntity(c.entity)
		if state.isReplicated || !v.includesEverything && len(v.replicated.entries)+len(v.entering.entries) >= wire.MaxInView {
			continue
		}
		if !state.isEntering {
			state.dirtySinceFrame = r.shared.frameNumber
		}
		v.entering.add(
			viewEntry{slot: int32(c.entity.Slot), kind: uint16(c.entity.Kind().Index), maxDelay: c.maxDelay(), isDirty: true},
			viewEntryDetails{id: c.entity.ID(), handle: c.entity.Handle(), variant: int32(c.entity.Variant()), dirtySinceFrame: state.dirtySinceFrame, reason: wire.Entered},
		)
	}
}

func (c *candidate) maxDelay() uint8 {
	if c.isAlwaysRelevant {
		return 0
	}
	return 1 + uint8(exact.Mul(1-c.priority, math.MaxUint8-1))
}

func (r *relevancy) addCandidate(e entity.Ref, distance float64, isAlwaysRelevant bool) {
	state := r.stateOfEntity(e)
	if state.candidateNumber == 0 {
		r.candidates = append(r.candidates, candidate{e, distance, 1, isAlwaysRelevant})
		state.candidateNumber = int32(len(r.candidates))
		return
	}
	c := &r.candidates[state.candidateNumber-1]
	c.distance, c.isAlwaysRelevant = min(c.distance, distance), c.isAlwaysRelevant || isAlwaysRelevant
}

func (r *relevancy) addAlwaysRelevantID(id entity.ID) {
	if e, err := r.shared.sim.Entities.Find(id); err == nil {
		r.addCandidate(e, 0, true)
	}
}

// addAlwaysRelevant adds the client's seats, what it watches and the bodiless entities, and updates the viewpoints.
func (r *relevancy) addAlwaysRelevant(v *View, client driver.ClientID) {
	sim := r.shared.sim
	for _, seat := range r.shared.seats.Of(client) {
		r.addAlwaysRelevantID(seat.Entity)
	}
	r.addAlwaysRelevantID(v.watched)
	viewpoints := v.viewpoints[:0]
	for _, c := range r.candidates {
		if !c.entity.Kind().Movement.IsBodiless {
			viewpoints = append(viewpoints, sim.Containers.WorldPosition(c.entity))
		}
	}
	if len(viewpoints) > 0 {
		v.viewpoints = viewpoints
	}
	for _, t := range sim.Entities.Active() {
		if t.Kind.Movement.IsBodiless {
			for slot := range t.Data.Slots() {
				r.addCandidate(t.At(slot), 0, true)
			}
		}
	}
}

func (r *relevancy) addEveryEntity(v *View) {
	sim := r.shared.sim
	for e := range sim.Entities.All() {
		minDistance, position := 0.0, sim.Containers.WorldPosition(e)
		for i, viewpoint := range v.viewpoints {
			if distance := exact.Len(position.Sub(viewpoint)); i == 0 || distance < minDistance {
				minDistance = distance
			}
		}
		r.addCandidate(e, minDistance, false)
	}
}

// addNearby adds the entities within the view radius, and keeps those in the margin beyond it.
func (r *relevancy) addNearby(v *View, dependencies *dependencyScratch) {
	s := r.shared
	grid, exitRadius := s.spatialGrid(), s.exitRadius()
	for _, viewpoint := range v.viewpoints {
		grid.VisitWithin(viewpoint, exitRadius, func(p *spatial.Point, distance float64) {
			e := s.tables[p.KindIndex].table.At(int(p.Slot))
			if distance > s.config.ViewRadius {
				r.inMargin = append(r.inMargin, candidate{entity: e, distance: distance})
				return
			}
			r.addCandidate(e, distance, false)
			if root := s.findIsland(e); root != noNode {
				dependencies.states[root].lastInsideUpdate = r.updateNumber
			}
		})
	}
	// In the margin, an island is in view whole or not at all. Part of one would need its states on every tick.
	for _, c := range r.inMargin {
		isRelevant := r.stateOfEntity(c.entity).isReplicated
		if root := s.findIsland(c.entity); root != noNode {
			island := &dependencies.states[root]
			isRelevant = island.lastInsideUpdate == r.updateNumber || isRelevant && island.inViewCount == s.dependencies.nodes[root].islandSize
		}
		if isRelevant {
			r.addCandidate(c.entity, c.distance, false)
		}
	}
}

// applyInterest gives each candidate its priority, and keeps those that have one, up to the limit of a view.
func (r *relevancy) applyInterest(client driver.ClientID) {
	for i := range r.candidates {
		c := &r.candidates[i]
		state := r.stateOfEntity(c.entity)
		if state.candidateNumber = 0; !c.isAlwaysRelevant {
			c.priority = r.computePriority(Sighting{client, c.entity.ID(), c.distance, state.isReplicated})
		}
	}
	r.candidates = slices.DeleteFunc(r.candidates, func(c candidate) bool { return !(c.priority > 0) })
	if len(r.candidates) > wire.MaxInView {
		slices.SortStableFunc(r.candidates, func(a, b candidate) int { return cmp.Compare(r.computeRank(b), r.computeRank(a)) })
		r.candidates = r.candidates[:wire.MaxInView]
	}
	for i, c := range r.candidates {
		r.stateOfEntity(c.entity).candidateNumber = int32(i + 1)
	}
}

// computePriority calls the game's Interest. That uses the simulation's callback stack, so views with an
// Interest must not be updated concurrently.
func (r *relevancy) computePriority(sighting Sighting) float64 {
	interest, callbacks := r.shared.config.Interest, &r.shared.sim.Callbacks
	if interest == nil {
		return Nearness(sighting.Distance)
	}
	defer callbacks.Exit(callbacks.Enter(callback.Interest))
	return min(interest(sighting), 1)
}

// computeRank orders the candidates of a full view. Those that it already has get the margin as hysteresis.
func (r *relevancy) computeRank(c candidate) float64 {
	switch {
	case c.isAlwaysRelevant || c.entity.Kind().IsCarrier():
		return math.Inf(1)
	case r.stateOfEntity(c.entity).isReplicated:
		return exact.Mul(c.priority, 1+r.shared.config.ViewMargin)
	}
	return c.priority
}

func (r *relevancy) addCarriers() {
	for i := 0; r.shared.sim.Containers.IsUsed() && i < len(r.candidates); i++ {
		if carrier := r.candidates[i].entity.Frame().Carrier; carrier != 0 {
			r.addAlwaysRelevantID(carrier)
		}
	}
}
