// Quickstart is a server, with "go run . serve", and a client that joins it, with "go run .".
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/signal"
	"time"

	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/transport"
	"github.com/slipstream/slipstream/transport/host"
	"github.com/slipstream/slipstream/transport/join"
	"github.com/slipstream/slipstream/vehicles"
)

// newRules builds the rules, which must be the same on the server and the client.
func newRules() (*predict.Rules, *predict.Kind[vehicles.Input, predict.None]) {
	rules := predict.NewRules(physics.DefaultSettings(must(physics.NewScenery(physics.Plane{}))))
	return rules, must(vehicles.RegisterCar(rules, vehicles.GT()))
}

// serve spawns a car for each player, and despawns it when the player leaves.
func serve(ctx context.Context, settings host.Settings) error {
	rules, cars := newRules()
	return must(host.Listen(settings, func(room *host.Room) (host.Game, error) {
		server, err := room.Load(nil, rules, rules.ServerSettings())
		return host.Game{
			OnLoaded: func(p *host.Player) {
				id, err := cars.Spawn(server, physics.State{Position: [3]float64{4 * float64(p.ID()), 0.5, 0}})
				if err := errors.Join(err, server.SetDriver(id, p.ID())); err != nil {
					p.Kick(err.Error())
				}
			},
			OnLeave: func(p *host.Player, _ transport.Reason) {
				for _, seat := range server.SeatsOf(p.ID(), nil) {
					_ = server.Despawn(seat.Entity)
				}
			},
		}, err
	})).Run(ctx)
}

// play holds full throttle, and calls draw 60 times per second.
func play(ctx context.Context, settings join.Settings, draw func([]predict.Pose)) error {
	rules, cars := newRules()
	client := must(predict.NewClient(rules, rules.ClientSettings()))
	settings.Load = func(join.World) (*predict.Client, error) { return client, nil }
	conn, err := join.Dial(ctx, settings)
	if err != nil {
		return err
	}
	defer conn.Close()
	for start, frames := time.Now(), time.Tick(time.Second/60); err == nil && ctx.Err() == nil; <-frames {
		for _, id := range client.Driving(nil) {
			_ = cars.SetInput(client, id, vehicles.Input{Throttle: 1})
		}
		now := time.Since(start)
		err = conn.Advance(now)
		client.Draw(now)
		draw(client.DrawnPoses(nil))
	}
	return err
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if len(os.Args) > 1 {
		log.Println("stopped:", serve(ctx, host.Settings{}))
		return
	}
	log.Println("stopped:", play(ctx, join.Settings{}, func(poses []predict.Pose) {
		for _, pose := range poses {
			fmt.Printf("car %d at %6.1f m  ", pose.ID, pose.Position.Z())
		}
		fmt.Print("\r")
	}))
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
