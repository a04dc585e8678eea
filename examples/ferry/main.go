// Ferry shows a moving reference frame: a car drives onto a ferry, which then carries it away.
// The client predicts the change of frame, so it needs no correction.
package main

import (
	"fmt"
	"log"
	"time"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/gametest"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/transport"
	"github.com/slipstream/slipstream/vehicles"
)

// deckInterior is the number that links the deck's static geometry to the ferry's container.
const deckInterior = 1

type ferryState struct{ DepartureTick predict.Tick }

// simulateFerry moves the ferry along +X at 10 m/s from its departure tick.
func simulateFerry(step *predict.Step, _ predict.None, state *ferryState) {
	if motion := step.Motion(); step.Tick() >= state.DepartureTick {
		motion.Velocity = mgl64.Vec3{10, 0, 0}
		motion.Position = exact.AddScaled(motion.Position, motion.Velocity, step.Seconds())
		check(step.Move(motion))
	}
}

func main() {
	deck := physics.Interior{Room: deckInterior, Pieces: []physics.Piece{
		physics.Plane{}, physics.Block{Centre: mgl64.Vec3{0, 0.5, 15}, Size: mgl64.Vec3{10, 1, 1}}, // The floor, and a barrier at the bow.
	}}
	rules := predict.NewRules(physics.DefaultSettings(must(physics.NewScenery(physics.Plane{}, deck))))
	cars := must(vehicles.RegisterCar(rules, vehicles.Hatchback()))
	def := predict.Define[predict.None, ferryState](rules, "ferry", predict.Pure{})
	def.Exact, def.Simulate, def.RenderBetweenTicks = true, simulateFerry, true
	def.Carries = predict.Container{Room: deckInterior, Centre: mgl64.Vec3{0, 2, 0}, Size: mgl64.Vec3{10, 4, 32}}
	ferries := must(def.Register())

	match := must(gametest.NewMatch(rules, rules.ServerSettings()))
	ferry := must(ferries.SpawnWith(match.Server, 0, physics.State{Position: mgl64.Vec3{0, 0, 30}}, ferryState{DepartureTick: 900}))
	car := must(cars.Spawn(match.Server, physics.State{Position: mgl64.Vec3{0, 0.52, 0}}))
	player := must(match.Join(transport.Conditions{RoundTrip: 100 * time.Millisecond}, rules.ClientSettings()))
	check(match.Server.SetDriver(car, player.Number))
	check(match.Run(30))
	check(cars.SetInput(player.Client, car, vehicles.Input{Throttle: 0.15}))
	check(match.Run(25 * 60))

	localPosition, worldPosition := must(player.Body(car).State()).Position, must(player.DrawnPosition(car))
	fmt.Println("on the ferry:", player.Body(car).Frame().Carrier == ferry)
	fmt.Printf("%.0f m along the deck, rendered %.0f m from the dock\n", localPosition.Z(), worldPosition.X())
	fmt.Println("corrections:", must(player.CorrectionStats(car)).Corrections)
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
