// Package seat lists the seats that each client occupies. The occupants themselves are part of
// each entity's replicated state.
package seat

import (
	"slices"

	"github.com/slipstream/slipstream/driver"
	"github.com/slipstream/slipstream/predict/internal/entity"
)

// Seat has the fields of predict.Seat. Number 0 is the driver's seat.
type Seat struct {
	Entity entity.ID
	Number int
}

// Index is a server's list of seats by client.
type Index struct {
	// OnChange is called after a client's seats have changed.
	OnChange func(driver.ClientID)

	byClient map[driver.ClientID][]Seat
}

// Of returns a client's seats, in the order of taking them. The slice must not be changed or kept.
func (x *Index) Of(client driver.ClientID) []Seat { return x.byClient[client] }

// SetOccupant puts a client, or driver.Nobody, in one of an entity's seats.
func (x *Index) SetOccupant(e entity.Ref, number int, client driver.ClientID) {
	x.remove(e, number)
	*e.Occupant(number) = client
	if number == 0 {
		e.Header().Tenure++
	}
	x.add(e, number)
}

// AddEntity lists the occupants that an imported entity already has.
func (x *Index) AddEntity(e entity.Ref) {
	for number := range e.SeatCount() {
		x.add(e, number)
	}
}

// RemoveEntity unlists the occupants of an entity that is about to be despawned or exported.
func (x *Index) RemoveEntity(e entity.Ref) {
	for number := range e.SeatCount() {
		x.remove(e, number)
	}
}

func (x *Index) add(e entity.Ref, number int) {
	client := *e.Occupant(number)
	if client == driver.Nobody {
		return
	}
	if x.byClient == nil {
		x.byClient = map[driver.ClientID][]Seat{}
	}
	x.byClient[client] = append(x.byClient[client], Seat{e.ID(), number})
	x.OnChange(client)
}

func (x *Index) remove(e entity.Ref, number int) {
	client := *e.Occupant(number)
	if client == driver.Nobody {
		return
	}
	if remaining := slices.DeleteFunc(x.byClient[client], func(seat Seat) bool { return seat == Seat{e.ID(), number} }); len(remaining) > 0 {
		x.byClient[client] = remaining
	} else {
		delete(x.byClient, client)
	}
	x.OnChange(client)
}
