package predict_test

import (
	"slices"
	"time"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/gametest"
	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/transport"
	"github.com/slipstream/slipstream/vehicles"
)

type vec3 = mgl64.Vec3

var (
	// stableLink has latency only. lossyLink adds jitter, loss and duplication. outageLink drops every packet.
	stableLink = transport.Conditions{RoundTrip: 100 * time.Millisecond}
	lossyLink  = transport.Conditions{RoundTrip: 150 * time.Millisecond, Jitter: 40 * time.Millisecond, Loss: 0.1, Duplicates: 0.05}
	outageLink = transport.Conditions{RoundTrip: 100 * time.Millisecond, Loss: 1}
)

// puckInput is the input of a puck, a minimal entity that moves along the X axis at Speed.
type puckInput struct {
	Speed int16 `slipstream:"min=-4000,max=4000"` // m/s
	Fire  bool  `slipstream:"oneshot"`
}

type puckState struct {
	Ticks      int32 `slipstream:"history"` // number of ticks simulated
	Shots      int32 // number of ticks with puckInput.Fire set
	Hits       int32 // sum of hitEvent.Damage over all applied events
	LocalTicks int32 `slipstream:"local"` // like Ticks, but not replicated
}

// hitEvent is a server event that a puck adds to puckState.Hits.
type hitEvent struct{ Damage int32 }

type (
	puckDefinition = predict.Definition[puckInput, puckState]
	carDefinition  = predict.Definition[vehicles.Input, predict.None]
)

// fixtureOptions customizes the rules and the server. Every field is optional.
type fixtureOptions struct {
	staticGeometry []physics.Piece
	tickRate       int
	movement       predict.Movement // of pucks; the default is predict.Pure
	rules          func(*predict.Rules)
	puck           func(*puckDefinition)
	car            func(*carDefinition)
	server         func(*predict.ServerSettings)
}

// fixture is a match in virtual time with two exact kinds, pucks and cars. Its methods fail the test on any error.
type fixture struct {
	*gametest.Match
	t         require.TestingT
	rules     *predict.Rules
	pucks     *predict.Kind[puckInput, puckState]
	cars      *predict.Kind[vehicles.Input, predict.None]
	hitEvents *predict.EventType[hitEvent]
}

func newFixture(t require.TestingT, options fixtureOptions) *fixture {
	physicsSettings := physics.DefaultSettings(must.Get(physics.NewScenery(append(options.staticGeometry, physics.Plane{})...)))
	if options.tickRate != 0 {
		physicsSettings.TickRate = options.tickRate
	}
	f := &fixture{t: t, rules: predict.NewRules(physicsSettings)}
	f.hitEvents = must.Get(predict.RegisterEvent[hitEvent](f.rules, "hit"))
	applyOption(options.rules, f.rules)
	if options.movement == nil {
		options.movement = predict.Pure{}
	}
	puckDef := predict.Define[puckInput, puckState](f.rules, "puck", options.movement)
	puckDef.Exact, puckDef.Simulate = true, f.simulatePuck
	applyOption(options.puck, puckDef)
	f.pucks = must.Get(puckDef.Register())

	selectControls := func(input *vehicles.Input) *vehicles.Input { return input }
	carDef := must.Get(vehicles.DefineCar[vehicles.Input, predict.None](f.rules, "car", selectControls, vehicles.Hatchback()))
	carDef.Exact, carDef.Passengers = true, 1
	applyOption(options.car, carDef)
	f.cars = must.Get(carDef.Register())

	serverSettings := f.rules.ServerSettings()
	applyOption(options.server, &serverSettings)
	f.Match = must.Get(gametest.NewMatch(f.rules, serverSettings))
	return f
}

func applyOption[T any](option func(*T), target *T) {
	if option != nil {
		option(target)
	}
}

func (f *fixture) simulatePuck(step *predict.Step, input puckInput, state *puckState) {
	motion := step.Motion()
	motion.Velocity[0] = float64(input.Speed)
	motion.Position = exact.AddScaled(motion.Position, motion.Velocity, step.Seconds())
	if err := step.Move(motion); err != nil {
		panic(err)
	}
	state.Ticks++
	state.LocalTicks++
	if input.Fire {
		state.Shots++
	}
	for index := 0; ; index++ {
		event, found := f.hitEvents.TryGetServerEvent(step, index)
		if !found {
			return
		}
		state.Hits += event.Damage
	}
}

// appendSimulate returns an option that calls simulate after the existing Simulate callback of the puck kind.
func appendSimulate(simulate func(*predict.Step, puckInput, *puckState)) func(*puckDefinition) {
	return func(def *puckDefinition) {
		simulatePuck := def.Simulate
		def.Simulate = func(step *predict.Step, input puckInput, state *puckState) {
			simulatePuck(step, input, state)
			simulate(step, input, state)
		}
	}
}

func (f *fixture) requireNoError(err error) { require.NoError(f.t, err) }

func (f *fixture) runTicks(tickCount int) { f.requireNoError(f.Run(tickCount)) }

// runUntil runs ticks until condition returns true. It fails the test after maxTicks ticks.
func (f *fixture) runUntil(maxTicks int, condition func() bool) {
	for elapsedTicks := 0; !condition(); elapsedTicks++ {
		require.Less(f.t, elapsedTicks, maxTicks, "timed out waiting for the condition")
		f.runTicks(1)
	}
}

// stallServer suspends the server for tickCount ticks while the clients keep running, and then runs one tick.
func (f *fixture) stallServer(tickCount int) {
	f.Stalled = true
	f.runTicks(tickCount)
	f.Stalled = false
	f.runTicks(1)
}

func (f *fixture) join(link transport.Conditions, options ...func(*predict.ClientSettings)) *gametest.Player {
	settings := f.rules.ClientSettings()
	for _, option := range options {
		option(&settings)
	}
	return must.Get(f.Join(link, settings))
}

// joinAsDriver joins a player as the driver of entity id, and runs for 3 s so that its input lead converges.
func (f *fixture) joinAsDriver(id predict.EntityID, link transport.Conditions, options ...func(*predict.ClientSettings)) *gametest.Player {
	player := f.join(link, options...)
	f.requireNoError(f.Server.SetDriver(id, player.Number))
	f.runTicks(3 * f.rules.TickRate())
	return player
}

func (f *fixture) spawnPuck() predict.EntityID {
	return must.Get(f.pucks.Spawn(f.Server, physics.State{}))
}

func (f *fixture) spawnPuckAt(x float64) predict.EntityID {
	return must.Get(f.pucks.Spawn(f.Server, physics.State{Position: vec3{x, 0, 0}}))
}

func (f *fixture) spawnCar(x, z float64) predict.EntityID {
	return must.Get(f.cars.Spawn(f.Server, physics.State{Position: vec3{x, 0.52, z}}))
}

// displaceEntity moves entity id by offset on the server. It is not a teleport, so clients smooth the correction.
func (f *fixture) displaceEntity(id predict.EntityID, offset vec3) {
	motion := readMotion(f.Server, id)
	motion.Position = motion.Position.Add(offset)
	f.requireNoError(f.Server.Body(id).Move(motion))
}

// varyInputEachTick returns an option that makes f.Players[playerIndex] send a different speed for puck id on each tick.
func (f *fixture) varyInputEachTick(id predict.EntityID, playerIndex int) func(*predict.ClientSettings) {
	return func(settings *predict.ClientSettings) {
		settings.BeforeTick = func(tick predict.Tick) {
			if client := f.Players[playerIndex].Client; slices.Contains(client.Driving(nil), id) {
				f.requireNoError(f.pucks.SetInput(client, id, puckInput{Speed: int16(tick%50 + 10)}))
			}
		}
	}
}
