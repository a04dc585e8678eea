package vehicles_test

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/gametest"
	"github.com/slipstream/slipstream/internal/access"
	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/physics/track"
	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/transport"
	"github.com/slipstream/slipstream/vehicles"
)

var testLink = transport.Conditions{RoundTrip: 100 * time.Millisecond}

func identity[T any](value *T) *T { return value }

func newFlatRules() *predict.Rules {
	return predict.NewRules(physics.DefaultSettings(must.Get(physics.NewScenery(physics.Plane{}))))
}

func defineGT[S any](rules *predict.Rules) *predict.Definition[vehicles.Input, S] {
	def := must.Get(vehicles.DefineCar[vehicles.Input, S](rules, "car", identity, vehicles.GT()))
	def.Exact = true
	return def
}

// readEverything formats every value that a Car gives to game code. Equal strings mean equal bits.
func readEverything(body physics.Body) string {
	car := must.Get(vehicles.CarOf(body))
	return fmt.Sprintf("%+v %+v %+v", must.Get(car.Telemetry()), must.Get(car.Factors()), must.Get(car.State()))
}

// telemetryMatch has one car, driven by the server, whose game code logs what it reads on every peer.
type telemetryMatch struct {
	*gametest.Match
	kind *predict.Kind[vehicles.Input, predict.None]
	id   predict.EntityID
	// serverReads and clientReads hold the latest read for each tick.
	serverReads, clientReads map[predict.Tick]string
}

func newTelemetryMatch(inSimulate bool) *telemetryMatch {
	m := &telemetryMatch{serverReads: map[predict.Tick]string{}, clientReads: map[predict.Tick]string{}}
	logRead := func(step *predict.Step, _ *predict.None) {
		reads := m.clientReads
		if step.IsServer() {
			reads = m.serverReads
		}
		reads[step.Tick()] = readEverything(step.Body())
	}
	rules := newFlatRules()
	def := defineGT[predict.None](rules)
	def.GatherServerInput = func(*predict.Step, predict.None) vehicles.Input { return vehicles.Input{Throttle: 1, Steer: 0.3} }
	if inSimulate {
		def.Simulate = func(step *predict.Step, _ vehicles.Input, state *predict.None) { logRead(step, state) }
	} else {
		def.AfterStep = logRead
	}
	m.kind = must.Get(def.Register())
	m.Match = must.Get(gametest.NewMatch(rules, rules.ServerSettings()))
	return m
}

func (m *telemetryMatch) spawn() {
	m.id = must.Get(m.kind.Spawn(m.Server, poseOnGround(vehicles.GT(), vec{}, 0, 10)))
}

func (m *telemetryMatch) join() { must.Get(m.Join(testLink, newFlatRules().ClientSettings())) }

func forEachCallback(t *testing.T, test func(t *testing.T, inSimulate bool)) {
	t.Run("Simulate", func(t *testing.T) { test(t, true) })
	t.Run("AfterStep", func(t *testing.T) { test(t, false) })
}

func TestClientReadsTheSameTelemetryAsServer(t *testing.T) {
	joinThenSpawn := func(m *telemetryMatch) {
		m.join()
		must.Do(m.Run(40))
		m.spawn()
		must.Do(m.Run(40))
	}
	for name, scenario := range map[string]func(*telemetryMatch){
		"spawn": joinThenSpawn,
		"late join": func(m *telemetryMatch) {
			m.spawn()
			must.Do(m.Run(90))
			m.join()
		},
		"edit": func(m *telemetryMatch) {
			joinThenSpawn(m)
			must.Do(must.Get(vehicles.CarOf(m.Server.Body(m.id))).SetFactors(vehicles.Factors{Grip: 0.3, Drag: 2, Power: 3}))
		},
		"respawn": func(m *telemetryMatch) {
			joinThenSpawn(m)
			must.Do(m.Server.Body(m.id).Respawn(poseOnGround(vehicles.GT(), vec{50, 1, 0}, 2, 30)))
		},
		"resync": func(m *telemetryMatch) {
			joinThenSpawn(m)
			m.Players[0].Frozen = true
			must.Do(m.Run(200))
			m.Players[0].Frozen = false
			// Discard the stale predictions that the client makes until the full state arrives.
			for resumeTick := m.Server.Tick(); m.Players[0].ConfirmedTick() < resumeTick; {
				clear(m.clientReads)
				must.Do(m.Run(1))
			}
			require.Positive(t, m.Players[0].Stats().Resyncs)
		},
	} {
		t.Run(name, func(t *testing.T) {
			forEachCallback(t, func(t *testing.T, inSimulate bool) {
				m := newTelemetryMatch(inSimulate)
				scenario(m)
				require.NoError(t, m.Run(90))
				comparedCount := 0
				for tick, actual := range m.clientReads {
					if tick <= m.Players[0].ConfirmedTick() {
						require.Equal(t, m.serverReads[tick], actual, "tick %d", tick)
						comparedCount++
					}
				}
				require.Greater(t, comparedCount, 60)
				require.Zero(t, m.Players[0].Stats().Divergences)
			})
		})
	}
}

func TestImportPreservesTelemetry(t *testing.T) {
	forEachCallback(t, func(t *testing.T, inSimulate bool) {
		reference, m := newTelemetryMatch(inSimulate), newTelemetryMatch(inSimulate)
		destination := must.Get(m.AddServer(newFlatRules().ServerSettings()))
		reference.spawn()
		m.spawn()
		require.NoError(t, m.Run(60))
		must.Get(destination.Import(must.Get(m.Server.Export(m.id))))
		require.NoError(t, m.Run(30))
		require.NoError(t, reference.Run(90))
		require.Greater(t, len(reference.serverReads), 80)
		require.Equal(t, reference.serverReads, m.serverReads)
	})
}

func TestOnlyReadableTelemetryIsReplicated(t *testing.T) {
	countFields := func(register func(*predict.Rules)) int {
		rules := newFlatRules()
		register(rules)
		return len(must.Get(rules.Schema()).Kinds[0].State)
	}
	countWith := func(configure func(*predict.Definition[vehicles.Input, predict.None])) int {
		return countFields(func(rules *predict.Rules) {
			def := defineGT[predict.None](rules)
			configure(def)
			must.Get(def.Register())
		})
	}
	baseCount := countFields(func(rules *predict.Rules) { must.Get(vehicles.RegisterCar(rules, vehicles.GT())) })
	require.Equal(t, baseCount, countWith(func(*predict.Definition[vehicles.Input, predict.None]) {}))
	require.Equal(t, baseCount+4, countWith(func(def *predict.Definition[vehicles.Input, predict.None]) {
		def.AfterStep = func(*predict.Step, *predict.None) {}
	}))
	require.Equal(t, baseCount+17, countWith(func(def *predict.Definition[vehicles.Input, predict.None]) {
		def.Simulate = func(*predict.Step, vehicles.Input, *predict.None) {}
	}))
}

func TestSetInputOverridesEntityInputOnlyInSimulate(t *testing.T) {
	rules := newFlatRules()
	def := defineGT[predict.None](rules)
	def.Simulate = func(step *predict.Step, _ vehicles.Input, _ *predict.None) {
		require.NoError(t, must.Get(vehicles.CarOf(step.Body())).SetInput(fullThrottle))
	}
	def.AfterStep = func(step *predict.Step, _ *predict.None) {
		require.ErrorContains(t, must.Get(vehicles.CarOf(step.Body())).SetInput(fullBrake), "Car.SetInput")
	}
	kind := must.Get(def.Register())
	match := must.Get(gametest.NewMatch(rules, rules.ServerSettings()))
	player := must.Get(match.Join(testLink, rules.ClientSettings()))
	require.NoError(t, match.Run(30))
	id := must.Get(kind.Spawn(match.Server, poseOnGround(vehicles.GT(), vec{}, 0, 0)))
	for range 120 {
		for _, peer := range []interface {
			Body(predict.EntityID) physics.Body
			Hash() uint64
		}{match.Server, player} {
			if car, err := vehicles.CarOf(peer.Body(id)); err == nil {
				hashBefore := peer.Hash()
				require.ErrorContains(t, car.SetInput(fullBrake), "Car.SetInput")
				require.Equal(t, hashBefore, peer.Hash())
			}
		}
		require.NoError(t, match.Run(1))
	}
	require.Greater(t, match.Server.Body(id).Speed(), 10.0, "the neutral input brakes, so only the override can accelerate")
	require.Greater(t, player.Body(id).Speed(), 10.0)
	require.Zero(t, player.Stats().Divergences)
}

func TestEntityStateHasInputOnce(t *testing.T) {
	rules := newFlatRules()
	must.Get(vehicles.RegisterCar(rules, vehicles.GT()))
	must.Get(vehicles.RegisterCraft(rules, vehicles.Racer()))
	for _, kind := range must.Get(rules.Schema()).Kinds {
		throttleCount := 0
		for _, field := range kind.State {
			if strings.HasSuffix(field.Name, "Throttle") {
				throttleCount++
			}
		}
		require.Equal(t, 1, throttleCount, kind.Name)
	}
}

func TestInputOverrideIsDeterministic(t *testing.T) {
	rules := newFlatRules()
	def := defineGT[predict.None](rules)
	def.Simulate = func(step *predict.Step, _ vehicles.Input, _ *predict.None) {
		if step.Tick()%3 == 0 {
			must.Do(must.Get(vehicles.CarOf(step.Body())).SetInput(vehicles.Input{Steer: 1, Handbrake: true}))
		}
	}
	kind := must.Get(def.Register())
	spawnCar := func(server *predict.Server) error {
		return server.SetDriver(must.Get(kind.Spawn(server, poseOnGround(vehicles.GT(), vec{}, 0, 10))), 1)
	}
	require.NoError(t, gametest.CheckExact(rules, 120, spawnCar, func(client *predict.Client) {
		for _, id := range client.Driving(nil) {
			must.Do(kind.SetInput(client, id, fullThrottle))
		}
	}))
}

var errEditRefused = errors.New("edit refused")

type readOnlyGuard struct{}

func (readOnlyGuard) CheckStructuralChange(string) error          { return errEditRefused }
func (readOnlyGuard) CheckEdit(string, *physics.Group, int) error { return errEditRefused }

func TestRefusedEditChangesNothing(t *testing.T) {
	f := newFixture(t, physics.Plane{})
	car := f.spawnCar(vehicles.GT(), vec{}, 0, 10)
	f.stepTicks(10)
	before := readEverything(car.Body)
	access.Internal(f.World).SetGuard(readOnlyGuard{})
	require.ErrorIs(t, car.SetFactors(vehicles.Factors{Grip: 2}), errEditRefused)
	require.ErrorIs(t, car.Respawn(physics.State{}), errEditRefused)
	require.Equal(t, before, readEverything(car.Body))
}

func TestNilAndZeroArgumentsAreErrors(t *testing.T) {
	_, err := vehicles.RegisterCar(nil, vehicles.GT())
	require.ErrorContains(t, err, "rules is nil")
	_, err = vehicles.RegisterCraft(nil, vehicles.Racer())
	require.ErrorContains(t, err, "rules is nil")
	_, err = vehicles.RegisterCar(newFlatRules())
	require.ErrorContains(t, err, "tunings is empty")
	_, err = vehicles.DefineCar[vehicles.Input, predict.None](newFlatRules(), "car", nil, vehicles.GT())
	require.ErrorContains(t, err, "controls is nil")
	_, err = vehicles.DefineCraft[predict.None, predict.None](newFlatRules(), "craft", func(*predict.None) *vehicles.CraftInput { return nil }, vehicles.Racer())
	require.ErrorContains(t, err, "controls returned nil")
	_, err = vehicles.ReadTuning(nil)
	require.ErrorContains(t, err, "r is nil")
	require.ErrorContains(t, vehicles.GT().Write(nil), "w is nil")
	_, err = vehicles.NewFleet(nil)
	require.ErrorContains(t, err, "world is nil")
	for _, fleet := range []*vehicles.Fleet{nil, {}} {
		_, err = fleet.Spawn(1, vehicles.GT(), physics.State{})
		require.ErrorContains(t, err, "NewFleet")
	}
	for _, line := range []*track.Line{nil, {}} {
		_, err = vehicles.NewPlan(line, vehicles.GT())
		require.ErrorContains(t, err, "line is nil")
		_, err = vehicles.NewCraftPlan(line, vehicles.Racer())
		require.ErrorContains(t, err, "line is nil")
	}
	for _, plan := range []*vehicles.Plan{nil, {}} {
		bot := vehicles.NewBot(plan, 1)
		require.Equal(t, fullBrake, bot.Drive(1.0/60, physics.State{}, nil))
		require.Zero(t, plan.Speed(math.Pi))
	}

	handBuilt := vehicles.Car{Body: newFixture(t).spawnCar(vehicles.GT(), vec{}, 0, 0).Body}
	require.ErrorIs(t, handBuilt.SetInput(fullBrake), vehicles.ErrNotACar)
	require.ErrorIs(t, handBuilt.SetFactors(vehicles.Factors{}), vehicles.ErrNotACar)
	_, err = handBuilt.Factors()
	require.ErrorIs(t, err, vehicles.ErrNotACar)
	_, err = handBuilt.Telemetry()
	require.ErrorIs(t, err, vehicles.ErrNotACar)
}
