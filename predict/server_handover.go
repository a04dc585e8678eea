package predict

import (
	"cmp"
	"fmt"

	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict/internal/callback"
	"github.com/slipstream/slipstream/predict/internal/handover"
)

// Export removes an entity from this server, and returns it as bytes for another server's Import: its state
// and seats, its queued and repeated inputs, and its pending events. Its driver's client goes on predicting
// it. Export the entities that it carries first.
func (s *Server) Export(id EntityID) ([]byte, error) {
	e, err := s.sim.Entities.Find(id)
	if err := cmp.Or(s.sim.Callbacks.RequireBetweenTicks("Server.Export"), err); err != nil {
		return nil, err
	}
	if err := s.sim.Containers.DetachRiders(e); err != nil {
		return nil, err
	}
	e.Header().Epoch++
	record := handover.Record{
		ID: id, Tick: s.sim.Tick, Epoch: e.Header().Epoch, Frame: e.Frame(), KindIndex: e.Kind().Index, Variant: e.Variant(),
		State: e.AppendState(nil), Inputs: s.inputs[e.Kind().Index].Export(e.Slot, s.sim.Tick), Events: s.events.Extract(id),
	}
	sender := handover.Driver{Client: e.Header().Driver, InputToken: e.InputToken()}
	s.epochs.Add(handover.Entry{ID: id, Epoch: record.Epoch, Tick: record.Tick, IsExport: true, Driver: sender})
	s.seats.RemoveEntity(e)
	return s.handovers.Encode(&record), s.sim.Entities.Despawn(e)
}

// Import adds an entity that a server with the same rules and tick numbers has exported. To avoid a correction,
// import it after the tick at which it was exported. Before that, the error is [ErrTooNew]. Any later, the entity
// has lost the ticks in between.
//
// The server that exported the entity can import it back, if the destination has refused it. Doing that after
// the destination has accepted it leaves the entity on both.
func (s *Server) Import(data []byte) (EntityID, error) {
	if err := s.sim.Callbacks.RequireBetweenTicks("Server.Import"); err != nil {
		return 0, err
	}
	record, err := s.handovers.Decode(data)
	if err != nil {
		return 0, exportMismatch(err)
	}
	if err := s.checkImport(&record); err != nil {
		return 0, err
	}
	e, err := s.spawn(s.sim.Entities.Tables[record.KindIndex], record.ID, record.Variant, physics.State{})
	if err != nil {
		return 0, err
	}
	e.WriteState(record.State)
	s.epochs.Add(handover.Entry{ID: record.ID, Epoch: record.Epoch, Tick: s.sim.Tick})
	for _, pending := range record.Events.All() {
		s.events.Add(record.ID, pending.TypeHash, record.Events.Value(pending))
	}
	buffers := s.inputs[record.KindIndex]
	if err = buffers.ResetBuffer(e.Slot, s.sim.Tick); err == nil {
		buffers.Import(e.Slot, &record.Inputs)
		s.seats.AddEntity(e)
	}
	return record.ID, err
}

func (s *Server) checkImport(record *handover.Record) error {
	switch _, hasFrame := s.sim.Containers.FrameMotion(record.Frame, nil); {
	case s.epochs.IsSuperseded(record):
		return ErrOldEpoch
	case s.Body(record.ID).Exists():
		return fmt.Errorf("predict: Server.Import: id %d is in use here; servers that exchange entities need different values of ServerSettings.Number: %w", record.ID, ErrOldEpoch)
	case record.Tick > s.sim.Tick:
		return ErrTooNew
	case s.epochs.IsExpired(record.Tick, s.sim.Tick):
		return ErrTooOld
	case !hasFrame:
		return fmt.Errorf("predict: Server.Import: entity %d is in frame %+v; import the entity's carrier first", record.ID, record.Frame)
	}
	return nil
}

// ForwardInput takes a message that another server gave to its OnLateInput.
func (s *Server) ForwardInput(message []byte) error {
	late, err := handover.DecodeLateInput(message)
	switch err := cmp.Or(s.sim.Callbacks.RequireBetweenTicks("Server.ForwardInput"), err); {
	case err != nil:
		return err
	case late.Epoch < s.epochs.Latest(late.ID).Epoch:
		return ErrOldEpoch
	case !s.Body(late.ID).Exists():
		return ErrNoEntity
	}
	defer s.dispatchLateInputs()
	return s.connections.ReceiveForwarded(late)
}

// dispatchLateInputs runs OnLateInput once a packet has been handled, so that it can call the server.
func (s *Server) dispatchLateInputs() {
	if late := s.connections.TakeLateInputs(); late != nil && s.settings.OnLateInput != nil {
		defer s.sim.Callbacks.Exit(s.sim.Callbacks.Enter(callback.OnLateInput))
		for _, input := range late {
			s.settings.OnLateInput(input.ID, input.Message)
		}
	}
}
