// Demo drives the boat at full throttle for 30 s, on a server and a predicting client.
package main

import (
	"fmt"
	"log"
	"math"
	"time"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/examples/boat"
	"github.com/slipstream/slipstream/gametest"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/transport"
)

func main() {
	rules := predict.NewRules(physics.DefaultSettings(nil))
	boats := must(boat.Register(rules))
	match := must(gametest.NewMatch(rules, rules.ServerSettings()))
	id := must(boats.Spawn(match.Server, physics.State{Position: mgl64.Vec3{0, 2, 0}}))
	player := must(match.Join(transport.Conditions{RoundTrip: 100 * time.Millisecond}, rules.ClientSettings()))
	check(match.Server.SetDriver(id, player.Number))
	check(match.Run(30))
	check(boats.SetInput(player.Client, id, boat.Input{Throttle: 1}))
	check(match.Run(30 * 60))

	state := must(player.Body(id).State())
	fmt.Printf("%.0f m/s, %.2f m from the waterline, %d divergences\n", state.Speed(), math.Abs(state.Position[1]), player.Stats().Divergences)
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
