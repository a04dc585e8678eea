package vehicles_test

import (
	"testing"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/vehicles"
)

type vec = mgl64.Vec3

// fixture is a world with a fleet. Its methods fail the test on any error.
type fixture struct {
	*physics.World
	t     testing.TB
	fleet *vehicles.Fleet
}

func newFixture(t testing.TB, pieces ...physics.Piece) *fixture {
	return newFixtureAtRate(t, 60, pieces...)
}

func newFixtureAtRate(t testing.TB, tickRate int, pieces ...physics.Piece) *fixture {
	settings := physics.DefaultSettings(must.Get(physics.NewScenery(pieces...)))
	settings.TickRate = tickRate
	world := must.Get(physics.NewWorld(settings))
	return &fixture{world, t, must.Get(vehicles.NewFleet(world))}
}

// spawnCar spawns a car at its ride height above groundPoint, moving at speed m/s along heading.
func (f *fixture) spawnCar(tuning vehicles.Tuning, groundPoint vec, heading, speed float64) vehicles.Car {
	return must.Get(f.fleet.Spawn(physics.ID(f.Len()+1), tuning, poseOnGround(tuning, groundPoint, heading, speed)))
}

func poseOnGround(tuning vehicles.Tuning, groundPoint vec, heading, speed float64) physics.State {
	state := physics.State{Position: groundPoint.Add(vec{0, tuning.Chassis.CentreHeight, 0}), Rotation: exact.Yaw(heading)}
	state.Velocity = exact.Scale(state.Forward(), speed)
	return state
}

func (f *fixture) stepTicks(ticks int) {
	for range ticks {
		require.NoError(f.t, f.Step())
	}
}

func (f *fixture) drive(car vehicles.Car, in vehicles.Input, ticks int) {
	require.NoError(f.t, car.SetInput(in))
	f.stepTicks(ticks)
}

// driveUntil applies in until condition is true, and returns the simulated seconds. It times out after 120 s.
func (f *fixture) driveUntil(car vehicles.Car, in vehicles.Input, condition func(physics.State) bool) (seconds float64) {
	for ; !condition(stateOf(car)); seconds += f.TickSeconds() {
		require.Less(f.t, seconds, 120.0, "%+v", stateOf(car))
		f.drive(car, in, 1)
	}
	return seconds
}

func stateOf(car vehicles.Car) physics.State { return must.Get(car.State()) }

func telemetryOf(car vehicles.Car) vehicles.Telemetry { return must.Get(car.Telemetry()) }

func isFasterThan(speed float64) func(physics.State) bool {
	return func(state physics.State) bool { return state.Speed() > speed }
}

func isStopped(state physics.State) bool { return state.Velocity.Dot(state.Forward()) < 0.05 }

func forEachPreset(t *testing.T, test func(*testing.T, vehicles.Tuning)) {
	for _, tuning := range []vehicles.Tuning{vehicles.Hatchback(), vehicles.GT(), vehicles.Van()} {
		t.Run(tuning.Name, func(t *testing.T) { test(t, tuning) })
	}
}

// newQuadStrip returns a mesh of quadCount quads. edge returns the two vertices of each cross edge.
func newQuadStrip(surface physics.Surface, quadCount int, edge func(i int) (vec, vec)) physics.Mesh {
	mesh := physics.Mesh{Surfaces: []physics.Surface{surface}}
	for i := range quadCount + 1 {
		a, b := edge(i)
		mesh.Vertices = append(mesh.Vertices, a, b)
		if index := int32(2 * i); i > 0 {
			mesh.Triangles = append(mesh.Triangles, physics.Triangle{Corners: [3]int32{index - 2, index - 1, index}}, physics.Triangle{Corners: [3]int32{index - 1, index + 1, index}})
		}
	}
	return mesh
}
