package predict

import (
	"cmp"
	"time"

	"github.com/slipstream/slipstream/driver"
	"github.com/slipstream/slipstream/predict/internal/callback"
	"github.com/slipstream/slipstream/predict/internal/replicate"
)

// Advance runs the ticks that are due at now, and passes packets to send, whose memory is reused. Give the
// server the packets that have arrived first. The first call sets the time of FirstTick.
//
// An error other than [ErrInCallback] names a body that had to be stopped. The ticks were still completed.
func (s *Server) Advance(now time.Duration, send func(to ClientID, packet []byte)) error {
	if err := s.sim.Callbacks.RequireNone("Server.Advance"); err != nil {
		return err
	}
	s.sim.Effects.ClearNotifications()
	dueTick := s.schedule.Advance(now)
	if dueTick <= s.sim.Tick {
		return nil
	}
	deadline := s.readClock() + s.settings.TickBudget
	faults := s.skipThrough(dueTick-Tick(s.settings.MaxBacklogTicks), deadline)
	for isFirst := true; s.sim.Tick < dueTick && (isFirst || s.readClock() <= deadline); isFirst = false {
		faults = cmp.Or(s.runWholeTick(), faults)
	}
	s.connections.Flush(send)
	return faults
}

// NextTickTime returns when the next tick is due. Call Advance once first.
func (s *Server) NextTickTime() time.Duration { return s.schedule.TimeOf(s.sim.Tick + 1) }

func (s *Server) readClock() time.Duration {
	if s.settings.Clock == nil {
		return 0
	}
	defer s.sim.Callbacks.Exit(s.sim.Callbacks.Enter(callback.Clock))
	return s.settings.Clock()
}

// skipThrough skips the ticks up to lastTick, and steps the pure entities that can be through the first of them.
func (s *Server) skipThrough(lastTick Tick, deadline time.Duration) (faults error) {
	sim := s.sim
	if lastTick <= sim.Tick {
		return nil
	}
	s.stats.SkippedTicks += int(lastTick - sim.Tick)
	isOverloaded := s.schedule.RecordSkip(sim.Tick, lastTick)
	for end := min(lastTick, sim.Tick+Tick(s.settings.MaxCatchUpTicks)); !isOverloaded && sim.Tick < end && s.readClock() <= deadline; {
		if sim.BeginTick(sim.Tick + 1); s.chooseInputs(true) == 0 {
			continue
		}
		for e := range sim.Entities.All() {
			if e.InputSource().Source != driver.NotStepped {
				s.stats.SkippedTicksStepped++
				s.entityCounters.At(e).skippedTicksStepped++
			}
		}
		sim.Events.Clear()
		faults = cmp.Or(s.replicateAndStep(true), faults)
	}
	sim.Tick = lastTick
	return faults
}

func (s *Server) runWholeTick() error {
	sim := s.sim
	sim.Callbacks.RunTickHook(callback.BeforeTick, s.settings.BeforeTick, sim.Tick+1)
	sim.BeginTick(sim.Tick + 1)
	s.stats.Ticks++
	s.events.MoveTo(&sim.Events)
	s.chooseInputs(false)
	faults := s.replicateAndStep(false)
	s.removeSilentClients()
	sim.Callbacks.RunTickHook(callback.AfterTick, s.settings.AfterTick, sim.Tick)
	return faults
}

func (s *Server) chooseInputs(isPartial bool) (steppedCount int) {
	for _, t := range s.sim.Entities.Active() {
		steppedCount += s.inputs[t.Kind.Index].ChooseInputs(s.sim.Tick, isPartial, &s.inputCounts)
	}
	return steppedCount
}

// replicateAndStep sends the current tick, whose inputs and events are set, and then simulates it.
func (s *Server) replicateAndStep(isPartial bool) error {
	var recordingView *replicate.View
	if s.recorder != nil {
		recordingView = &s.recorder.view
	}
	if frame := s.connections.EncodeFrames(isPartial, recordingView); frame != nil {
		s.recorder.writer.BeginTick(frame)
	}
	faults := s.sim.Step(isPartial)
	if s.recorder != nil {
		s.recorder.endTick()
	}
	for _, t := range s.sim.Entities.Active() {
		if s.sim.IsStepped(t) {
			s.history[t.Kind.Index].Record(s.sim.Tick)
		}
	}
	s.connections.FinishTick(recordingView)
	return faults
}
