//go:build chipmunk

// Demo drives a predicted car into a parked one, with Chipmunk2D as the physics engine.
package main

import (
	"fmt"
	"log"
	"time"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/examples/chipmunk"
	"github.com/slipstream/slipstream/gametest"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/transport"
)

func main() {
	rules, cars, err := chipmunk.NewRules()
	check(err)
	match := must(gametest.NewMatch(rules, rules.ServerSettings()))
	driven := must(cars.Spawn(match.Server, physics.State{}))
	parked := must(cars.Spawn(match.Server, physics.State{Position: mgl64.Vec3{0, 0, 15}}))
	player := must(match.Join(transport.Conditions{RoundTrip: 100 * time.Millisecond}, rules.ClientSettings()))
	check(match.Server.SetDriver(driven, player.Number))
	check(match.Run(30))

	check(cars.SetInput(player.Client, driven, chipmunk.Input{Throttle: 1}))
	check(match.Run(3 * 60))
	check(cars.SetInput(player.Client, driven, chipmunk.Input{}))
	check(match.Run(15 * 60))

	fmt.Printf("the parked car was pushed from 15 m to %.0f m on the server, and to %.0f m on the client\n",
		must(match.Server.Body(parked).State()).Position.Z(), must(player.DrawnPosition(parked)).Z())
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
