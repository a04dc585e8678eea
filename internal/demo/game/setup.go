// Package game implements the racing game of vehicle-demo: its [Setup], its prediction rules, its
// bots, and the server's [Match]. Virtual-time races, real servers and the browser client share it.
package game

import (
	"fmt"

	"github.com/slipstream/slipstream/internal/benchscene"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/physics/track"
	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/vehicles"
)

// The range of Setup.TickRate, in Hz.
const minTickRate, maxTickRate = 10, 240

// Setup selects the vehicles, the track and the options of a race. Start from [DefaultSetup].
type Setup struct {
	Cars      int           // Cars is the number of vehicles.
	Line      *track.Line   // Line is the centre line of the circuit.
	Mesh      *physics.Mesh // Mesh, if set, replaces the road and walls that are generated from Line.
	OpenWorld bool          // OpenWorld replaces the circuit with heightfield terrain.
	Tuning    vehicles.Tuning
	Craft     bool // Craft selects hovercraft instead of cars, so Tuning is ignored.
	Ghosts    bool // Ghosts disables collision between vehicles. Craft implies it.
	TickRate  int  // TickRate is in Hz.
	// DebugCommands lets a player apply an impulse to its vehicle and stall the server.
	DebugCommands bool
}

// DefaultSetup returns 32 GT cars on the built-in circuit, at 60 Hz.
func DefaultSetup() Setup {
	return Setup{Cars: 32, Line: track.BuiltIn(), Tuning: vehicles.GT(), TickRate: 60}
}

// Validate returns an error for the first field that is out of range.
func (s Setup) Validate() error {
	switch {
	case s.OpenWorld && (s.Cars < 1 || s.Cars > benchscene.MaxCars):
		return fmt.Errorf("the number of cars in an open world must be from 1 to %d, not %d", benchscene.MaxCars, s.Cars)
	case s.TickRate < minTickRate || s.TickRate > maxTickRate:
		return fmt.Errorf("the tick rate is %d; it must be from %d to %d", s.TickRate, minTickRate, maxTickRate)
	case s.OpenWorld:
	case s.Cars < 1 || s.Cars > predict.MaxInView:
		return fmt.Errorf("the number of cars on a circuit must be from 1 to %d, not %d", predict.MaxInView, s.Cars)
	case s.Cars > s.Line.GridSize() && !s.Ghosts && !s.Craft:
		return fmt.Errorf("only %d cars fit on this circuit's grid, not %d, unless they are ghosts", s.Line.GridSize(), s.Cars)
	}
	return nil
}
