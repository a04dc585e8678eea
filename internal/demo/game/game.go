package game

import (
	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/vehicles"
)

// Game is a Course with its prediction rules. Any number of clients can share one.
type Game struct {
	*Course
	Rules    *predict.Rules
	Vehicles VehicleKind
	// SetInput sets a client's input for its vehicle. For a craft, it converts the input first.
	SetInput func(*predict.Client, predict.EntityID, vehicles.Input) error

	impulseEvents *predict.EventType[impulseEvent] // impulseEvents is nil unless DebugCommands is set.
}

// VehicleKind has the methods of predict.Kind that do not depend on the input type, which
// differs between cars and craft.
type VehicleKind interface {
	Entities(predict.Peer, []predict.EntityID) []predict.EntityID
	State(predict.Peer, predict.EntityID) (Racer, error)
	ConfirmedState(*predict.Client, predict.EntityID) (physics.State, Racer, error)
	SpawnWith(*predict.Server, int, physics.State, Racer) (predict.EntityID, error)
	Edit(*predict.Server, predict.EntityID, func(*Racer)) error
}

// impulseEvent is a server event that applies a lateral impulse to a vehicle. Its registered name
// and its field name are part of the rules' fingerprint.
type impulseEvent struct {
	Left float32 // Left is the change of velocity towards the vehicle's left, in m/s.
}

// serverInputFunc returns the input of a vehicle that a server-side bot drives.
type serverInputFunc func(*predict.Step) vehicles.Input

// New builds the course of setup, and its rules for clients. A server uses [Course.NewMatch].
func New(setup Setup) (*Game, error) {
	course, err := NewCourse(setup)
	if err != nil {
		return nil, err
	}
	return course.newGame(nil)
}

// Parse is like [New], for a world description from [Setup.EncodeDescription].
func Parse(description []byte) (*Game, error) {
	setup, err := decodeDescription(description)
	if err != nil {
		return nil, err
	}
	return New(setup)
}

// newGame registers the rules. computeBotInput is nil on a client.
func (c *Course) newGame(computeBotInput serverInputFunc) (g *Game, err error) {
	settings := physics.DefaultSettings(c.scenery)
	settings.TickRate = c.TickRate
	g = &Game{Course: c, Rules: predict.NewRules(settings)}
	if c.DebugCommands {
		if g.impulseEvents, err = predict.RegisterEvent[impulseEvent](g.Rules, "shove"); err != nil {
			return nil, err
		}
	}
	if c.Craft {
		definition, err := vehicles.DefineCraft[vehicles.CraftInput, Racer](g.Rules, "craft", identity[*vehicles.CraftInput], vehicles.Racer())
		if err != nil {
			return nil, err
		}
		return g, registerVehicleKind(g, definition, vehicles.Input.ForCraft, computeBotInput)
	}
	definition, err := vehicles.DefineCar[vehicles.Input, Racer](g.Rules, "car", identity[*vehicles.Input], c.Tuning)
	if err != nil {
		return nil, err
	}
	return g, registerVehicleKind(g, definition, identity[vehicles.Input], computeBotInput)
}

func identity[T any](value T) T { return value }

// registerVehicleKind adds the game's callbacks to definition, registers it, and sets g.Vehicles and g.SetInput.
func registerVehicleKind[I any](g *Game, definition *predict.Definition[I, Racer], convertInput func(vehicles.Input) I, computeBotInput serverInputFunc) error {
	definition.Exact = true
	definition.GatherServerInput = func(step *predict.Step, racer Racer) I {
		if racer.Robot {
			return convertInput(computeBotInput(step))
		}
		return definition.NeutralInput
	}
	if !g.OpenWorld {
		definition.AfterStep = g.updateLapTiming
	}
	if g.DebugCommands {
		definition.Simulate = func(step *predict.Step, _ I, _ *Racer) { g.applyImpulseEvent(step) }
	}
	if g.Ghosts {
		definition.Bodies[0].Mask = physics.SceneryLayer
	}
	kind, err := definition.Register()
	g.Vehicles = kind
	g.SetInput = func(client *predict.Client, id predict.EntityID, input vehicles.Input) error {
		return kind.SetInput(client, id, convertInput(input))
	}
	return err
}

func (g *Game) applyImpulseEvent(step *predict.Step) {
	event, ok := g.impulseEvents.TryGetServerEvent(step, 0)
	if !ok {
		return
	}
	motion := step.Motion()
	velocity := exact.AddScaled(motion.Velocity, motion.Left(), float64(event.Left))
	angularVelocity := motion.Spin.Add(mgl64.Vec3{0, float64(event.Left) / 8, 0})
	_ = step.Body().SetVelocity(velocity, angularVelocity) // It fails only above the engine's speed limit.
}
