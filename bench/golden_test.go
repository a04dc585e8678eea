package bench_test

import (
	"slices"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/internal/benchscene"
	"github.com/slipstream/slipstream/internal/demo/race"
	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/internal/testkit"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/physics/track"
	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/vehicles"
)

// goldenVersion is the predict.SimulationVersion that produces the hashes in goldenCases.
// A release that changes a hash must increment both versions.
const goldenVersion = 2

var goldenCases = []struct {
	name, expectedHash string
	run                func() (stateHash string)
}{
	{"hills", "58df16c1ce6caccc", newSceneRunner("hills", 40, 300)},
	{"flat", "47977393e56269d1", newSceneRunner("flat", 17, 300)},
	{"pile-up", "6f1cd3a3c3bc73ea", newSceneRunner("pack", 32, 600)},
	{"mesh lap", "67b96bead0124282", runMeshLap},
	{"mesh walls", "60d5a31b23b70074", runMeshWalls},
	{"body pile", "71c6f7b0a9df6c99", runBodyPile},
	{"race", "df7548e234c1ed11", newRaceRunner(func(*race.Config) {})},
	{"craft race", "189448e9244aaf0e", newRaceRunner(func(c *race.Config) { c.Craft, c.Stall = true, time.Second/2 })},
}

func newSceneRunner(sceneName string, carCount, tickCount int) func() string {
	return func() string {
		return must.Get(benchscene.Measure(benchscene.Run{Scene: sceneName, CarCount: carCount, TickCount: tickCount})).StateHash
	}
}

func newRaceRunner(configure func(*race.Config)) func() string {
	return func() string {
		config := race.DefaultConfig()
		config.Cars, config.Players, config.Duration = 8, 2, 8*time.Second
		configure(&config)
		return must.Get(race.Run(config)).StateHash
	}
}

// runMeshLap drives three bots around the built-in circuit.
func runMeshLap() string {
	scene, line := must.Get(benchscene.New("track", 3, 1)), track.BuiltIn()
	bots := slices.Repeat([]vehicles.Bot{vehicles.NewBot(must.Get(vehicles.NewPlan(line, vehicles.GT())), 1)}, len(scene.Cars))
	for range 4320 {
		for i, car := range scene.Cars {
			must.Do(car.SetInput(bots[i].Drive(scene.World.TickSeconds(), must.Get(car.State()), nil)))
		}
		must.Do(scene.World.Step())
	}
	return benchscene.FormatHash(scene.World.Hash())
}

// runMeshWalls steers cars into the walls of the built-in circuit at racing speed.
func runMeshWalls() string {
	scene := must.Get(benchscene.New("track", 20, 1))
	for i, car := range scene.Cars {
		must.Do(car.SetInput(vehicles.Input{Steer: float32(i-10) / 20, Throttle: 1}))
	}
	for range 300 {
		must.Do(scene.World.Step())
	}
	return benchscene.FormatHash(scene.World.Hash())
}

// runBodyPile drops boxes and spheres into a pile, on a random heightfield next to an inclined plane.
func runBodyPile() string {
	random := exact.Random(1)
	heightfield := physics.Heightfield{Origin: mgl64.Vec3{-10, 0, -10}, Spacing: 2, Width: 11}
	for range 11 * 11 {
		heightfield.Heights = append(heightfield.Heights, float32(random.Between(0, 0.4)))
	}
	slope := physics.Plane{Point: mgl64.Vec3{2, 0, 0}, Normal: mgl64.Vec3{-1, 2, 0}}
	world := must.Get(physics.NewWorld(physics.DefaultSettings(must.Get(physics.NewScenery(heightfield, slope)))))
	for i := range 20 {
		shape := []physics.Shape{physics.Box(mgl64.Vec3{1, 0.6, 1.4}), physics.Sphere(0.5)}[i%2]
		state := physics.State{Position: mgl64.Vec3{random.Between(-1, 1), float64(2 + i), random.Between(-1, 1)}, Rotation: exact.Yaw(float64(i))}
		must.Get(world.Spawn(physics.ID(i+1), physics.DefaultBodyDef(shape, 30), state))
	}
	for range 200 {
		must.Do(world.Step())
	}
	return benchscene.FormatHash(world.Hash())
}

func TestGoldenHashes(t *testing.T) {
	require.Equal(t, goldenVersion, predict.SimulationVersion)
	testkit.ForEachInstructionSet(t, func(t *testing.T) {
		for _, testCase := range goldenCases {
			if actualHash := testCase.run(); actualHash != testCase.expectedHash {
				t.Errorf("%s: the state hash is %q, expected %q", testCase.name, actualHash, testCase.expectedHash)
			}
		}
	})
}
