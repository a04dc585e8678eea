package rollback

import (
	"cmp"
	"slices"

	"github.com/slipstream/slipstream/driver"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict/internal/entity"
	"github.com/slipstream/slipstream/predict/internal/inputs"
	"github.com/slipstream/slipstream/predict/internal/timing"
	"github.com/slipstream/slipstream/predict/internal/wire"
)

// applyFrame makes the world what the server's was at the start of a frame's tick, and sets that tick's inputs
// and events. Entities are spawned and despawned only here, on confirmed ticks, so no replay has to undo that.
func (p *Predictor) applyFrame(f *wire.Frame, windowTicks driver.Tick) {
	p.sim.BeginTick(f.Tick)
	if f.IsKeyframe {
		p.applyKeyframeStates(f)
	} else {
		p.applyRemovals(f, windowTicks)
		for i := range f.States {
			p.applyState(f, &f.States[i])
		}
	}
	p.verifyChecksum(f, nil)
	p.applyInputs(f)
	p.applyEvents(f)
}

// applyKeyframeStates keeps the entities that the new stream has too, and despawns the rest.
func (p *Predictor) applyKeyframeStates(f *wire.Frame) {
	p.clientID, p.sim.Seed = f.Client, f.Seed
	for e := range p.sim.Entities.All() {
		p.confirmationOf(e).IsReplicated = false
	}
	for i := range f.States {
		p.applyState(f, &f.States[i])
	}
	for e := range p.sim.Entities.All() {
		if !p.confirmationOf(e).IsReplicated {
			p.despawn(e)
		}
	}
}

func (p *Predictor) applyRemovals(f *wire.Frame, windowTicks driver.Tick) {
	for _, removal := range f.Removals {
		e, exists := p.find(removal.ID)
		if !exists {
			continue
		}
		// The client goes on predicting an entity that it drives until the game has connected it to the new server.
		if index := p.findDriven(e.ID()); removal.IsHandover && index >= 0 {
			p.confirmationOf(e).IsReplicated, p.driven[index].HandoverDeadline = false, f.Tick+windowTicks
			p.handovers = append(p.handovers, pendingHandover{e.ID(), f.Tick - 1})
			p.queueNotification(e, Notification{Type: HandedOver})
		} else {
			p.despawn(e)
		}
	}
	for e, isExpired := p.findExpiredHandover(f.Tick); isExpired; e, isExpired = p.findExpiredHandover(f.Tick) {
		p.despawn(e)
	}
}

// findDriven returns an entity's index in p.driven, or -1.
func (p *Predictor) findDriven(id entity.ID) int {
	return slices.IndexFunc(p.driven, func(d inputs.DrivenEntity) bool { return d.ID == id })
}

// findExpiredHandover returns an entity whose new server has not been reached in time, if there is one.
func (p *Predictor) findExpiredHandover(tick driver.Tick) (e entity.Ref, exists bool) {
	for _, driven := range p.driven {
		if e, exists := p.find(uint64(driven.ID)); exists && !p.confirmationOf(e).IsReplicated && tick > driven.HandoverDeadline {
			return e, true
		}
	}
	return e, false
}

func (p *Predictor) despawn(e entity.Ref) {
	if index := p.findDriven(e.ID()); index >= 0 {
		p.driven = slices.Delete(p.driven, index, index+1)
	}
	p.notifications = append(p.notifications, Notification{Type: Left, Entity: e.ID()})
	_ = p.sim.Entities.Despawn(e) // The entity exists.
}

// findOrSpawn returns the entity that a state is for.
func (p *Predictor) findOrSpawn(state *wire.State) (entity.Ref, error) {
	if e, exists := p.find(state.ID); exists && e.Kind().Index == state.Kind && e.Variant() == state.Variant {
		return e, nil
	} else if exists { // A new server uses the id for another entity.
		p.despawn(e)
	}
	e, err := p.sim.Entities.Spawn(p.sim.Entities.Tables[state.Kind], entity.ID(state.ID), state.Variant, physics.State{})
	if err == nil {
		p.tables[state.Kind].inputs.OnSpawn(e.Slot)
		p.config.Smoother.ClearOffset(e)
		p.queueNotification(e, Notification{Type: Entered})
	}
	return e, err
}

func (p *Predictor) applyState(f *wire.Frame, state *wire.State) {
	e, err := p.findOrSpawn(state)
	if err != nil {
		return // This cannot happen: the decoder has validated the id and the variant.
	}
	p.confirmationOf(e).IsReplicated = true
	switch flags := p.flagsOf(e); state.Reason {
	case wire.Repair:
		p.recordDivergence(e, f.ValuesAt(state.Values))
	case wire.Edited:
		flags.wasEdited = true
	case wire.Entered: // After a resync, the client has missed inputs.
		flags.wasEdited, flags.wasMispredicted = !f.IsKeyframe, f.IsKeyframe
		p.causes.hasMisprediction = p.causes.hasMisprediction || f.IsKeyframe
	case wire.Update:
	}
	previous := *e.Header()
	e.WriteState(f.ValuesAt(state.Values))
	if current := e.Header(); current.Driver != previous.Driver || current.Tenure != previous.Tenure || f.IsKeyframe {
		p.updateOwnership(e, previous.Driver)
	}
}

// updateOwnership starts or stops taking the player's inputs for an entity, as its header now says.
func (p *Predictor) updateOwnership(e entity.Ref, previousDriver driver.ClientID) {
	currentDriver, table := e.Header().Driver, p.tables[e.Kind().Index].inputs
	if currentDriver != previousDriver {
		p.queueNotification(e, Notification{Type: DriverChanged, PreviousDriver: previousDriver, CurrentDriver: currentDriver})
	}
	isOwn := currentDriver == p.clientID && currentDriver != driver.Nobody
	if index := p.findDriven(e.ID()); index >= 0 {
		if isOwn && p.driven[index].InputToken == e.InputToken() {
			return
		}
		p.driven = slices.Delete(p.driven, index, index+1)
		table.CloseQueue(e.Slot)
	}
	if !isOwn {
		return
	}
	if queue, err := table.OpenQueue(e.Slot, timing.MaxRollbackSeconds*int(p.sim.Rate)); err == nil { // Register has validated the input type.
		p.driven = append(p.driven, inputs.DrivenEntity{ID: e.ID(), InputToken: e.InputToken(), Queue: queue})
		slices.SortFunc(p.driven, func(a, b inputs.DrivenEntity) int { return cmp.Compare(a.InputToken, b.InputToken) })
	}
}

func (p *Predictor) applyInputs(f *wire.Frame) {
	p.confirmedTick = f.Tick
	prediction := p.snapshots.at(f.Tick)
	for _, input := range f.Inputs {
		e, exists := p.find(input.ID)
		if !exists {
			continue
		}
		p.confirmInputSource(e, input)
		format, values, flags := e.Kind().Input, f.ValuesAt(input.Values), p.flagsOf(e)
		if len(values) != len(format.QuantizedZero()) { // A recording omits the input of an entity that is not stepped.
			continue
		}
		format.Dequantize(e.Table.Code.NextInput(e.Slot), values)
		if prediction != nil && !flags.wasMispredicted && input.Source != driver.NotStepped && e.IsIn(e.Table.DataIn(prediction)) {
			flags.wasMispredicted = !p.wasPredictedWith(e, e.Table.DataIn(prediction), values)
			p.causes.hasMisprediction = p.causes.hasMisprediction || flags.wasMispredicted
		}
		p.causes.hasEdit = p.causes.hasEdit || flags.wasEdited
	}
}

func (p *Predictor) applyEvents(f *wire.Frame) {
	events := &p.sim.Events
	events.Clear()
	for _, event := range f.Events {
		events.Add(entity.ID(event.ID), event.Type, f.BytesAt(event.Bytes))
		if e, exists := p.find(event.ID); exists {
			flags := p.flagsOf(e)
			if flags.wasEdited = true; p.sim.IsResimulating && !flags.hasReplayedEvent {
				flags.hasReplayedEvent = true
				*p.eventReplays.At(e)++
			}
		}
	}
	events.Sort()
}
