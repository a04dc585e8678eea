// Lagcomp shows lag compensation (server rewind): the server tests a shot against the tick that
// the shooter was rendering, not against the present.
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

type turretInput struct {
	Fire bool `slipstream:"oneshot"`
	// TargetZ is the Z coordinate of the shot, in metres.
	TargetZ float32 `slipstream:"min=0,max=1000,bits=16"`
	// RewindTicks is the age of the rendered tick. Its range limits what a cheating client can claim.
	RewindTicks uint8 `slipstream:"min=0,max=28"`
}

func main() {
	rules := predict.NewRules(physics.DefaultSettings(must(physics.NewScenery(physics.Plane{}))))
	cars := must(vehicles.RegisterCar(rules, vehicles.GT()))
	turrets := must(predict.Define[turretInput, predict.None](rules, "turret", predict.Bodiless{}).Register())

	var match *gametest.Match
	var turret, target predict.EntityID
	serverSettings := rules.ServerSettings()
	serverSettings.AfterTick = func(tick predict.Tick) {
		if shot := must(turrets.Input(match.Server, turret)); shot.Fire {
			ray := physics.Ray{Origin: mgl64.Vec3{-30, 0.6, float64(shot.TargetZ)}, Direction: mgl64.Vec3{1, 0, 0}, Length: 100}
			fmt.Println("hit without rewind:", must(match.Server.World().CastRay(ray)).Body == target)
			fmt.Println("hit with rewind:", must(match.Server.CastRayAt(tick-predict.Tick(shot.RewindTicks), ray)).Body == target)
		}
	}
	match = must(gametest.NewMatch(rules, serverSettings))
	turret = must(turrets.Spawn(match.Server, physics.State{}))
	target = must(cars.Spawn(match.Server, physics.State{Position: mgl64.Vec3{0, 0.42, 0}, Velocity: mgl64.Vec3{0, 0, 70}}))

	// The shooter renders only confirmed ticks, so its view matches the server's history.
	clientSettings, shouldFire := rules.ClientSettings(), false
	clientSettings.ShowConfirmed = true
	clientSettings.BeforeTick = func(tick predict.Tick) {
		if shooter := match.Players[0]; shouldFire {
			rendered := must(shooter.Body(target).State())
			check(turrets.SetInput(shooter.Client, turret, turretInput{Fire: true, TargetZ: float32(rendered.Position.Z()), RewindTicks: uint8(tick - shooter.Tick())}))
			shouldFire = false
		}
	}
	shooter := must(match.Join(transport.Conditions{RoundTrip: 120 * time.Millisecond}, clientSettings))
	check(match.Server.SetDriver(turret, shooter.Number))
	check(match.Run(60))
	shouldFire = true
	check(match.Run(30))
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
