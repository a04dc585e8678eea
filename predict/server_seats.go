package predict

import (
	"cmp"

	"github.com/slipstream/slipstream/driver"
	"github.com/slipstream/slipstream/predict/internal/callback"
)

// SeatsOf appends every seat that a client occupies.
func (s *Server) SeatsOf(client ClientID, seats []Seat) []Seat {
	for _, occupied := range s.seats.Of(client) {
		seats = append(seats, Seat(occupied))
	}
	return seats
}

// SetDriver gives a client input authority over an entity from the next tick, and takes it from any other. A
// client may drive several entities, and need not be connected yet.
func (s *Server) SetDriver(id EntityID, client ClientID) error {
	return s.setSeat("Server.SetDriver", Seat{Entity: id}, client)
}

// ClearDriver empties an entity's driver's seat from the next tick.
func (s *Server) ClearDriver(id EntityID) error {
	return s.setSeat("Server.ClearDriver", Seat{Entity: id}, driver.Nobody)
}

// SetSeat is SetDriver for any seat.
func (s *Server) SetSeat(seat Seat, client ClientID) error {
	return s.setSeat("Server.SetSeat", seat, client)
}

func (s *Server) setSeat(call string, seat Seat, client ClientID) error {
	e, err := s.findSeat(seat)
	if err := cmp.Or(s.sim.Callbacks.RequireBetweenTicks(call), err); err != nil {
		return err
	}
	previous, isDriverSeat := *e.Occupant(seat.Number), seat.Number == 0
	if previous == client {
		return nil
	}
	if isDriverSeat {
		if err := s.inputs[e.Kind().Index].ResetBuffer(e.Slot, s.sim.Tick); err != nil {
			return err
		}
	}
	s.seats.SetOccupant(e, seat.Number, client)
	s.replication.OnSeatChange(e)
	err = e.Body().Wake() // This also marks the entity as edited.
	if isDriverSeat && s.settings.OnDriverChanged != nil {
		defer s.sim.Callbacks.Exit(s.sim.Callbacks.Enter(callback.OnDriverChanged))
		s.settings.OnDriverChanged(seat.Entity, previous, client)
	}
	return err
}

// TakeSeat moves a client out of all its seats and into one, on one tick.
func (s *Server) TakeSeat(client ClientID, seat Seat) error {
	_, err := s.findSeat(seat)
	if err := cmp.Or(s.sim.Callbacks.RequireBetweenTicks("Server.TakeSeat"), err); err != nil {
		return err
	}
	if err := s.clearSeats(client, seat); err != nil {
		return err
	}
	return s.SetSeat(seat, client)
}

// clearSeats empties all of a client's seats but one.
func (s *Server) clearSeats(client ClientID, except Seat) error {
	var stackBuffer [4]Seat
	for _, seat := range s.SeatsOf(client, stackBuffer[:0]) {
		if occupant, _ := s.Occupant(seat); seat != except && occupant == client { // A hook may have changed the seat.
			if err := s.SetSeat(seat, driver.Nobody); err != nil {
				return err
			}
		}
	}
	return nil
}
