// Handover shows entity migration: a car drives from one server's region into another's, with no
// missed input and no correction. Both servers are in this process; a game would send the exported
// bytes and the late inputs over its own connection between them.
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

// boundaryZ is the Z coordinate, in metres, at which the destination server's region starts.
const boundaryZ = 100

func main() {
	rules := predict.NewRules(physics.DefaultSettings(must(physics.NewScenery(physics.Plane{}))))
	cars := must(vehicles.RegisterCar(rules, vehicles.GT()))

	var destination *predict.Server
	settings := rules.ServerSettings()
	settings.OnLateInput = func(_ predict.EntityID, message []byte) { check(destination.ForwardInput(message)) }
	match := must(gametest.NewMatch(rules, settings))
	source := match.Server
	settings.Number, settings.OnLateInput = 1, nil
	destination = must(match.AddServer(settings))

	clientSettings := rules.ClientSettings()
	clientSettings.OnHandover = func(predict.EntityID) {
		fmt.Println("the client reconnects to the destination server")
		check(match.Players[0].MoveTo(destination)) // MoveTo calls Server.Connect and Client.Reconnect.
	}
	player := must(match.Join(transport.Conditions{RoundTrip: 100 * time.Millisecond}, clientSettings))
	car := must(cars.Spawn(source, physics.State{Position: mgl64.Vec3{0, 0.42, 0}}))
	check(source.SetDriver(car, player.Number))
	check(match.Run(30))
	check(cars.SetInput(player.Client, car, vehicles.Input{Throttle: 1}))

	for range 10 * 60 {
		check(match.Run(1))
		if state, err := source.Body(car).State(); err == nil && state.Position.Z() > boundaryZ {
			must(destination.Import(must(source.Export(car))))
			fmt.Println("the car migrates to the destination server")
		}
	}
	fmt.Printf("epoch %d, inputs missed %d, corrections %d\n", must(player.Epoch(car)),
		must(destination.InputStatus(car)).InputsMissed, must(player.CorrectionStats(car)).Corrections)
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
