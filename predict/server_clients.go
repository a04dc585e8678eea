package predict

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/driver"
	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/predict/internal/callback"
)

// Connect lets a client join, or rejoin over a new connection with its seats kept.
func (s *Server) Connect(client ClientID) error {
	if err := s.sim.Callbacks.RequireBetweenTicks("Server.Connect"); err != nil {
		return err
	} else if client == driver.Nobody {
		return errors.New("predict: Server.Connect: client is 0, which stands for nobody")
	}
	s.connections.Connect(client)
	return nil
}

// Disconnect tells the server that a client's connection is lost. The client keeps its seats for SeatGrace.
func (s *Server) Disconnect(client ClientID) error {
	replica, err := s.connections.Find(client)
	if err = cmp.Or(s.sim.Callbacks.RequireBetweenTicks("Server.Disconnect"), err); err == nil {
		replica.Stream.Close()
	}
	return err
}

// Leave removes a client, and empties its seats.
func (s *Server) Leave(client ClientID) error {
	if err := s.sim.Callbacks.RequireBetweenTicks("Server.Leave"); err != nil {
		return err
	}
	s.connections.Remove(client)
	return s.clearSeats(client, Seat{})
}

func (s *Server) removeSilentClients() {
	graceTicks := s.sim.Rate.WholeTicks(s.settings.SeatGrace)
	for _, client := range s.connections.CountSilence(graceTicks) {
		// An earlier client's hooks may have removed or reconnected this one.
		if s.connections.IsSilent(client, graceTicks) && s.Leave(client) == nil && s.settings.OnTimedOut != nil {
			previous := s.sim.Callbacks.Enter(callback.OnTimedOut)
			s.settings.OnTimedOut(client)
			s.sim.Callbacks.Exit(previous)
		}
	}
}

// Receive takes a packet from a client. A late or duplicate packet is no error. A *[MismatchError] means that
// the client has other rules, and is sent a refusal.
func (s *Server) Receive(from ClientID, packet []byte) error {
	if err := s.sim.Callbacks.RequireBetweenTicks("Server.Receive"); err != nil {
		return err
	}
	err := s.connections.Receive(from, packet)
	s.dispatchLateInputs()
	return exportMismatch(err)
}

// Watch centres a client's interest on an entity, besides any seats that it has: for a spectator, or a camera
// on another car. Id 0 ends that.
func (s *Server) Watch(client ClientID, id EntityID) error {
	replica, err := s.connections.Find(client)
	if err == nil && id != 0 {
		_, err = s.sim.Entities.Find(id)
	}
	if err == nil {
		replica.View.Watch(id)
	}
	return err
}

// WatchFrom centres the interest of a client that has no seat on a point in world space. Without it, such a
// client keeps its last viewpoint.
func (s *Server) WatchFrom(client ClientID, point mgl64.Vec3) error {
	if !exact.Finite(exact.Len(point)) {
		return fmt.Errorf("predict: Server.WatchFrom: point is %v; it must be finite", point)
	}
	replica, err := s.connections.Find(client)
	if err == nil {
		replica.View.WatchFrom(point)
	}
	return err
}
