// Package serverconn holds a server's connections. It routes each client's packets to its stream and to the
// input buffers of the entities that it drives, and has a frame encoded for each client on each tick.
package serverconn

import (
	"errors"
	"slices"

	"github.com/slipstream/slipstream/driver"
	"github.com/slipstream/slipstream/predict/internal/callback"
	"github.com/slipstream/slipstream/predict/internal/handover"
	"github.com/slipstream/slipstream/predict/internal/inputs"
	"github.com/slipstream/slipstream/predict/internal/replicate"
	"github.com/slipstream/slipstream/predict/internal/seat"
	"github.com/slipstream/slipstream/predict/internal/simulation"
	"github.com/slipstream/slipstream/predict/internal/stream"
	"github.com/slipstream/slipstream/predict/internal/wire"
)

// ErrNotConnected is predict.ErrNotConnected.
var ErrNotConnected = errors.New("the client is not connected")

// Config is what the connections need of their server.
type Config struct {
	Sim         *simulation.Simulation
	Replication *replicate.Shared
	Seats       *seat.Index
	Inputs      []inputs.ServerTable // by kind index
	Epochs      *handover.EpochTable
	Fingerprint wire.Fingerprint
	Stream      stream.ServerConfig
}

// Set is the connections of one server.
type Set struct {
	config Config
	worker *replicate.Worker

	connections []*connection // in the order of connecting
	byClient    map[driver.ClientID]*connection
	views       []*replicate.View // of the connections, in the same order
	// simulatedTicks measures silence. It leaves out skipped ticks, so that a server's stall is not a client's.
	simulatedTicks driver.Tick

	router  router
	sending []*connection // scratch
	packets stream.PacketBuffer
}

type connection struct {
	replica       replicate.Client
	driven        []drivenSeat
	lastReceiveAt driver.Tick // a value of simulatedTicks
	isRemoved     bool
}

// drivenSeat is the input buffer of an entity that a client drives.
type drivenSeat struct {
	inputToken uint32
	buffer     inputs.Buffer
}

// NewSet returns a set with no connections.
func NewSet(config Config) *Set {
	return &Set{config: config, worker: config.Replication.NewWorker(), byClient: map[driver.ClientID]*connection{}}
}

// Connect adds a client or, if it is connected, closes its stream so that it can open a new one.
func (s *Set) Connect(client driver.ClientID) {
	c := s.byClient[client]
	if c == nil {
		c = &connection{replica: s.config.Replication.NewClient(client, &s.config.Stream, len(s.connections))}
		s.byClient[client], s.connections, s.views = c, append(s.connections, c), append(s.views, &c.replica.View)
		s.OnSeatsChanged(client)
	}
	c.lastReceiveAt = s.simulatedTicks
	c.replica.Stream.Close()
}

// Find returns a connected client's replication state, or ErrNotConnected.
func (s *Set) Find(client driver.ClientID) (*replicate.Client, error) {
	if c := s.byClient[client]; c != nil {
		return &c.replica, nil
	}
	return nil, ErrNotConnected
}

// Remove discards a client's connection, if it has one.
func (s *Set) Remove(client driver.ClientID) {
	if index := slices.Index(s.connections, s.byClient[client]); index >= 0 {
		s.connections[index].isRemoved = true
		s.config.Replication.ResetView(s.views[index])
		s.connections, s.views = slices.Delete(s.connections, index, index+1), slices.Delete(s.views, index, index+1)
		delete(s.byClient, client)
	}
}

// OnSeatsChanged updates a client's connection, if it has one, after a change of its seats.
func (s *Set) OnSeatsChanged(client driver.ClientID) {
	if c := s.byClient[client]; c != nil {
		c.driven = s.appendDrivenSeats(c.driven[:0], client)
		c.replica.View.InvalidateRelevancy()
	}
}

func (s *Set) appendDrivenSeats(driven []drivenSeat, client driver.ClientID) []drivenSeat {
	for _, occupied := range s.config.Seats.Of(client) {
		if e, err := s.config.Sim.Entities.Find(occupied.Entity); err == nil && occupied.Number == 0 {
			driven = append(driven, drivenSeat{e.InputToken(), s.config.Inputs[e.Kind().Index].Buffer(e.Slot)})
		}
	}
	return driven
}

// CountSilence follows each whole tick. It returns the clients that have sent nothing for more than graceTicks.
func (s *Set) CountSilence(graceTicks driver.Tick) (silent []driver.ClientID) {
	s.simulatedTicks++
	for _, c := range s.connections {
		if s.simulatedTicks-c.lastReceiveAt > graceTicks {
			silent = append(silent, c.replica.ID)
		}
	}
	return silent
}

// IsSilent reports whether a client is connected, and has sent nothing for more than graceTicks.
func (s *Set) IsSilent(client driver.ClientID, graceTicks driver.Tick) bool {
	c := s.byClient[client]
	return c != nil && s.simulatedTicks-c.lastReceiveAt > graceTicks
}

// EncodeFrames adds the current tick to each client's stream, before the tick is stepped. If recordingView
// is not nil, it returns that view's frame, which is valid until the next call.
func (s *Set) EncodeFrames(isPartial bool, recordingView *replicate.View) (recordingFrame *wire.Frame) {
	replication, tick := s.config.Replication, s.config.Sim.Tick
	isRecording := recordingView != nil
	needsHashes := isRecording || slices.ContainsFunc(s.connections, func(c *connection) bool { return c.replica.Stream.IsSendDue(tick) })
	replication.Prepare(isRecording || len(s.connections) > 0, needsHashes)
	for _, c := range s.connections {
		s.worker.EncodeFrame(&c.replica, isPartial)
	}
	if isRecording {
		recordingFrame = s.worker.BuildFullFrame(recordingView, isPartial)
	}
	replication.Merge(s.worker)
	return recordingFrame
}

// FinishTick follows the step of a tick that EncodeFrames was called for.
func (s *Set) FinishTick(recordingView *replicate.View) {
	count := len(s.views)
	if recordingView != nil {
		s.views = append(s.views, recordingView)
	}
	s.config.Replication.FinishTick(s.views)
	s.views = s.views[:count]
}

// Flush passes the packets that are due to send, which may be nil, and may call the server.
func (s *Set) Flush(send func(driver.ClientID, []byte)) {
	sim := s.config.Sim
	s.sending = s.sending[:0]
	for _, c := range s.connections {
		if c.replica.Stream.EndAdvance(sim.Tick); c.replica.Stream.IsSendDue(sim.Tick) {
			s.sending = append(s.sending, c)
		}
	}
	defer sim.Callbacks.Exit(sim.Callbacks.Enter(callback.Send))
	for _, c := range s.sending {
		s.packets.Clear()
		if c.replica.Stream.BeginSend(sim.Tick, &s.packets); c.replica.Stream.IsOpen() {
			c.replica.ChargeOverhead(c.replica.Stream.SendData(sim.Tick, c.takeBufferHealth(), &s.packets))
		}
		for i := 0; i < s.packets.Len() && send != nil && !c.isRemoved; i++ {
			send(c.replica.ID, s.packets.Packet(i))
		}
	}
}

// takeBufferHealth returns how a client's inputs have arrived since its last packet.
func (c *connection) takeBufferHealth() (worst driver.Health) {
	for _, driven := range c.driven {
		// An input whose first packet was lost arrives a tick later. The target depth is there to absorb
		// that, so it does not count against the lead.
		health := driven.buffer.TakeHealth()
		health.Lead++
		worst = worst.Worse(health)
	}
	return worst
}
