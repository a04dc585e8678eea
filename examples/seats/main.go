// Seats shows a transfer of input authority: two players swap seats in a moving van. It also
// extends the built-in car with an input and state of the game's own.
package main

import (
	"fmt"
	"log"
	"time"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/gametest"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/transport"
	"github.com/slipstream/slipstream/vehicles"
)

// vanInput adds a boost button to the input of the built-in car.
type vanInput struct {
	vehicles.Input
	Boost bool `slipstream:"oneshot"`
}

type vanState struct{ BoostTicks int }

// applyBoost triples the engine power for 120 ticks after a press.
func applyBoost(step *predict.Step, in vanInput, state *vanState) {
	if state.BoostTicks = max(state.BoostTicks-1, 0); in.Boost {
		state.BoostTicks = 120
	}
	factors := vehicles.Factors{Grip: 1, Drag: 1, Power: 1}
	if state.BoostTicks > 0 {
		factors.Power = 3
	}
	check(must(vehicles.CarOf(step.Body())).SetFactors(factors))
}

func main() {
	rules := predict.NewRules(physics.DefaultSettings(must(physics.NewScenery(physics.Plane{}))))
	def := must(vehicles.DefineCar[vanInput, vanState](rules, "van", func(in *vanInput) *vehicles.Input { return &in.Input }, vehicles.Van()))
	def.Exact, def.Passengers, def.Simulate = true, 1, applyBoost
	vans := must(def.Register())

	match := must(gametest.NewMatch(rules, rules.ServerSettings()))
	van := must(vans.Spawn(match.Server, physics.State{Position: mgl64.Vec3{0, 0.74, 0}}))
	settings := rules.ClientSettings()
	for i := range 2 {
		settings.OnDriverChanged = func(id predict.EntityID, previous, current predict.ClientID) {
			if local := match.Players[i]; current == local.ID() {
				fmt.Printf("the driver changes from client %d to client %d\n", previous, current)
				check(vans.SetInput(local.Client, id, vanInput{Input: vehicles.Input{Throttle: 1}, Boost: current == 2}))
			}
		}
		must(match.Join(transport.Conditions{RoundTrip: 100 * time.Millisecond}, settings))
	}

	for _, seats := range [][2]predict.ClientID{{1, 2}, {2, 1}} {
		for number, player := range seats { // Both changes take effect on the next tick.
			check(match.Server.SetSeat(predict.Seat{Entity: van, Number: number}, player))
		}
		check(match.Run(120))
		local := match.Players[0]
		fmt.Printf("player 1 is in seat %d; boosting: %t\n", local.SeatsOf(1, nil)[0].Number, must(vans.State(local, van)).BoostTicks > 0)
	}
}

// must returns value, or exits if err is not nil.
func must[T any](value T, err error) T {
	check(err)
	return value
}

// check exits if err is not nil.
func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
