package predict

import (
	"github.com/slipstream/slipstream/driver"
	"github.com/slipstream/slipstream/predict/internal/entity"
)

// ServerStats count what a server has done.
type ServerStats struct {
	Ticks               int // ticks that were simulated whole
	SkippedTicks        int // tick numbers that were skipped
	SkippedTicksStepped int // steps that pure entities took through those
	ServerEventsPosted  int
	ServerEventsDropped int
	MalformedPackets    int
	Repairs             int // times that a client was sent every state after a desync
	StatesSent          int
	StatesDeferred      int // ticks that states have waited for a client's bandwidth, summed
	// These count the ticks of entities that have a driver: those that had their own input, those that
	// repeated one, and those that had the server's.
	InputsUsed, InputsMissed, FallbackTicks int
}

// Stats returns the server's counters.
func (s *Server) Stats() ServerStats {
	stats, replication := s.stats, s.replication.Stats()
	stats.Repairs, stats.StatesSent, stats.StatesDeferred = replication.Repairs, replication.StatesSent, replication.StatesDeferred
	stats.InputsUsed, stats.InputsMissed, stats.FallbackTicks = s.inputCounts[driver.Real], s.inputCounts[driver.Repeated], s.inputCounts[driver.Gathered]
	stats.MalformedPackets = s.connections.MalformedPacketCount()
	return stats
}

// InputStatus returns how the inputs of an entity's drivers have been arriving.
func (s *Server) InputStatus(id EntityID) (driver.Status, error) {
	return queryEntity(&s.peer, id, s.inputStatus)
}

func (s *Server) inputStatus(e entity.Ref) driver.Status {
	if buffer := s.inputs[e.Kind().Index].Buffer(e.Slot); buffer != nil {
		return buffer.Status()
	}
	return driver.Status{}
}

// EntityStats are a server's counters for one entity, since it was spawned or imported.
type EntityStats struct {
	// Status describes the inputs of the entity's drivers.
	driver.Status
	// SkippedTicksStepped counts the skipped ticks that the entity was stepped through.
	SkippedTicksStepped int
	// ServerEventsPosted counts its events that were accepted, and ServerEventsDropped those that were
	// refused as too many.
	ServerEventsPosted, ServerEventsDropped int
}

type entityCounters struct{ skippedTicksStepped, eventsPosted, eventsDropped int }

// EntityStats returns the counters of one entity.
func (s *Server) EntityStats(id EntityID) (EntityStats, error) {
	return queryEntity(&s.peer, id, func(e entity.Ref) EntityStats {
		counters := s.entityCounters.At(e)
		return EntityStats{s.inputStatus(e), counters.skippedTicksStepped, counters.eventsPosted, counters.eventsDropped}
	})
}
