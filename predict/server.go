package predict

import (
	"cmp"
	"fmt"

	"github.com/slipstream/slipstream/driver"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict/internal/entity"
	"github.com/slipstream/slipstream/predict/internal/event"
	"github.com/slipstream/slipstream/predict/internal/handover"
	"github.com/slipstream/slipstream/predict/internal/history"
	"github.com/slipstream/slipstream/predict/internal/inputs"
	"github.com/slipstream/slipstream/predict/internal/replicate"
	"github.com/slipstream/slipstream/predict/internal/seat"
	"github.com/slipstream/slipstream/predict/internal/serverconn"
	"github.com/slipstream/slipstream/predict/internal/simulation"
	"github.com/slipstream/slipstream/predict/internal/stream"
	"github.com/slipstream/slipstream/predict/internal/timing"
)

// MaxServerNumber is the highest ServerSettings.Number.
const MaxServerNumber = entity.MaxServerNumber

// Server is the authority over a world.
type Server struct {
	peer
	settings ServerSettings
	schedule timing.Schedule
	ids      entity.IDAllocator

	inputs      []inputs.ServerTable // by kind index
	history     []history.Buffer     // by kind index
	seats       seat.Index
	events      event.Queue
	epochs      handover.EpochTable
	handovers   handover.Codec
	replication *replicate.Shared
	connections *serverconn.Set
	recorder    *Recorder // It is nil unless the server is recording.

	stats          ServerStats
	inputCounts    inputs.SourceCounts
	entityCounters entity.SideTable[entityCounters]
}

// NewServer returns a server with no entities and no clients.
func NewServer(rules *Rules, settings ServerSettings) (*Server, error) {
	if err := rules.seal("NewServer"); err != nil {
		return nil, err
	}
	s := &Server{
		settings: settings, schedule: timing.Schedule{Rate: rules.set.Rate(), FirstTick: settings.FirstTick},
		ids: entity.NewIDAllocator(settings.Number), epochs: handover.NewEpochTable(rules.TickRate()),
	}
	if err := cmp.Or(settings.validate(rules), s.initialize(rules, simulation.Server)); err != nil {
		return nil, err
	}
	s.sim.Tick, s.sim.Seed = settings.FirstTick-1, settings.Seed
	for i, t := range s.sim.Entities.Tables {
		s.inputs, s.history = append(s.inputs, s.tables[i].newServerInputs()), append(s.history, history.NewBuffer(t, s.sim.Containers.IsUsed()))
	}
	config := replicate.Config{
		ViewRadius: settings.ViewRadius, ViewMargin: settings.ViewMargin, BytesPerSecond: settings.BytesPerSecond, TargetDepth: settings.TargetDepth,
		IsExported: s.epochs.IsExported,
	}
	if settings.Interest != nil {
		config.Interest = func(sighting replicate.Sighting) float64 { return s.settings.Interest(Sighting(sighting)) }
	}
	s.handovers = handover.Codec{Fingerprint: rules.fingerprint, Layout: s.sim.WireLayout(), Kinds: rules.set.Kinds}
	s.replication = replicate.NewShared(s.sim, s.handovers.Layout, &s.seats, config)
	s.connections = serverconn.NewSet(serverconn.Config{
		Sim: s.sim, Replication: s.replication, Seats: &s.seats, Inputs: s.inputs, Epochs: &s.epochs, Fingerprint: rules.fingerprint,
		Stream: stream.ServerConfig{Rate: s.sim.Rate, SendInterval: Tick(settings.SnapshotInterval), MaxResendAge: Tick(settings.ServerEventRepeatTicks)},
	})
	s.seats.OnChange = s.connections.OnSeatsChanged
	if err := s.sim.Start(); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Server) asPeer() *peer {
	if s == nil {
		return nil
	}
	return &s.peer
}

func (s *Server) spawnWithNewID(t *entity.Table, variant int, motion physics.State) (entity.Ref, error) {
	if err := s.sim.Callbacks.RequireBetweenTicks("Kind.Spawn"); err != nil {
		return entity.Ref{}, err
	}
	id, isAvailable := s.ids.Next()
	if !isAvailable {
		return entity.Ref{}, fmt.Errorf("predict: Kind.Spawn: the server with Number %d has used all its ids", s.settings.Number)
	}
	return s.spawn(t, id, variant, motion)
}

func (s *Server) spawn(t *entity.Table, id EntityID, variant int, motion physics.State) (entity.Ref, error) {
	e, err := s.sim.Entities.Spawn(t, id, variant, motion)
	if err == nil {
		s.ids.MarkUsed(id)
		s.inputs[t.Kind.Index].OnSpawn(e.Slot)
		s.history[t.Kind.Index].OnSpawn(e.Slot, s.sim.Tick+1)
		s.replication.OnSpawn(e)
	}
	return e, err
}

// Despawn empties an entity's seats, and removes it. The entities that it carries keep their motion in world space.
func (s *Server) Despawn(id EntityID) error {
	if err := s.setSeat("Server.Despawn", Seat{Entity: id}, driver.Nobody); err != nil {
		return err
	}
	e, err := s.sim.Entities.Find(id)
	if err != nil {
		return nil //nolint:nilerr // OnDriverChanged has despawned it.
	}
	if err := s.sim.Containers.DetachRiders(e); err != nil {
		return err
	}
	s.seats.RemoveEntity(e)
	return s.sim.Entities.Despawn(e)
}
