// Demo races two karts for 40 s of virtual time, over a simulated network with latency and loss.
package main

import (
	"fmt"
	"log"
	"time"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/examples/kart"
	"github.com/slipstream/slipstream/gametest"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/transport"
)

// spawnRace spawns a race that starts at tick 180, and a kart for each of players 1 and 2.
func spawnRace(game *kart.Game, server *predict.Server) (karts []predict.EntityID) {
	must(game.Races.SpawnWith(server, 0, physics.State{}, kart.Race{Start: 180}))
	for i := range 2 {
		karts = append(karts, must(game.Karts.Spawn(server, kart.OnRing(-0.2*float64(i+1)))))
		check(server.SetDriver(karts[i], predict.ClientID(i+1)))
	}
	return karts
}

// setBotInput holds the throttle, and steers to keep a point 8 m ahead on the centre line.
func setBotInput(game *kart.Game, client *predict.Client) {
	for _, id := range client.Driving(nil) {
		motion := must(client.Body(id).State())
		lateralError := exact.Len(exact.AddScaled(motion.Position, motion.Forward(), 8)) - kart.Radius
		check(game.Karts.SetInput(client, id, kart.Input{Throttle: true, Steer: float32(-0.4 * lateralError)}))
	}
}

func main() {
	game := must(kart.NewGame())
	match := must(gametest.NewMatch(game.Rules, game.Rules.ServerSettings()))
	karts := spawnRace(game, match.Server)
	conditions := transport.Conditions{RoundTrip: 100 * time.Millisecond, Jitter: 10 * time.Millisecond, Loss: 0.02}
	for range karts {
		must(match.Join(conditions, game.Rules.ClientSettings()))
	}
	local, boostCount := match.Players[0], 0
	for tick := range 40 * 60 {
		for _, player := range match.Players {
			setBotInput(game, player.Client)
		}
		check(match.Run(1))
		for _, effect := range game.Boosts.Poll(local, nil) {
			if effect.Stage == predict.Started && effect.Entity == karts[0] {
				boostCount++
			}
		}
		switch tick {
		case 60:
			race := must(game.Races.State(local, game.Races.Entities(local, nil)[0]))
			start, _ := local.TimeOf(race.Start)
			fmt.Printf("the race starts in %.0f s; speed: %.0f m/s\n", (start - match.Now).Seconds(), local.Body(karts[0]).Speed())
		case 1500:
			check(game.Stuns.PostServerEvent(match.Server, karts[0], kart.Stun{Ticks: 180}))
		case 1650:
			fmt.Printf("speed while stunned: %.0f m/s\n", local.Body(karts[0]).Speed())
		}
	}
	localKart, remoteKart := must(game.Karts.State(local, karts[0])), must(game.Karts.State(local, karts[1]))
	fmt.Printf("laps: %d and %d; boost effects: %d; the remote kart drafted: %t; divergences: %d\n",
		localKart.Laps, remoteKart.Laps, boostCount, remoteKart.Drafted > 0, local.Stats().Divergences)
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
