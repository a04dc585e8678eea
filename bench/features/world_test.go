package features

import (
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/physics"
)

var worldSizes = []int{17, 1024, 100_000}

func runForEachWorldSize(b *testing.B, benchmark func(b *testing.B, world *worldFixture)) {
	runForEachSize(b, worldSizes, func(b *testing.B, carCount int) { benchmark(b, newWorldFixture(newHillsLayout(carCount))) })
}

func BenchmarkSpawnAndDespawn(b *testing.B) {
	runForEachWorldSize(b, func(b *testing.B, world *worldFixture) {
		timePerItem(b, 1, func(iteration int) {
			i := scatterIndex(iteration, len(world.cars))
			must.Do(world.cars[i].Despawn())
			world.spawnCar(i, world.Tuning)
		})
	})
}

func BenchmarkSetInput(b *testing.B) {
	runForEachWorldSize(b, func(b *testing.B, world *worldFixture) {
		timePerItem(b, len(world.cars), func(int) {
			for _, car := range world.cars {
				must.Do(car.SetInput(circleInput))
			}
		})
	})
}

func BenchmarkReadState(b *testing.B) {
	runForEachWorldSize(b, func(b *testing.B, world *worldFixture) {
		states := make([]physics.State, len(world.cars))
		timePerItem(b, len(world.cars), func(int) {
			for i, car := range world.cars {
				must.Do(car.ReadState(&states[i]))
			}
		})
	})
}

func BenchmarkSaveAndRestore(b *testing.B) {
	runForEachWorldSize(b, func(b *testing.B, world *worldFixture) {
		var snapshot physics.Snapshot
		world.Save(&snapshot)
		timePerItem(b, len(world.cars), func(int) {
			world.Save(&snapshot)
			must.Do(world.Restore(&snapshot))
		})
	})
}

// BenchmarkQueries runs one query per car per tick, so the time per car grows with the world only if
// the time per query does. The time includes the step.
func BenchmarkQueries(b *testing.B) {
	var overlappingIDs []physics.ID
	for _, query := range []struct {
		name    string
		execute func(world *worldFixture, id physics.ID, state physics.State)
	}{
		{"ray", func(world *worldFixture, id physics.ID, state physics.State) {
			must.Get(world.CastRay(physics.Ray{Origin: state.Position.Add(mgl64.Vec3{0, 0.3, 0}), Direction: state.Forward(), Length: 50, Ignore: id}))
		}},
		{"overlap", func(world *worldFixture, _ physics.ID, state physics.State) {
			overlappingIDs = must.Get(world.Overlap(overlappingIDs[:0], physics.Volume{Shape: physics.Sphere(25), Centre: state.Position}))
		}},
	} {
		b.Run(query.name, func(b *testing.B) {
			runForEachWorldSize(b, func(b *testing.B, world *worldFixture) {
				timePerItem(b, len(world.cars), func(int) {
					world.stepTicks(1)
					for _, car := range world.cars {
						query.execute(world, car.ID(), must.Get(car.State()))
					}
				})
			})
		})
	}
}

// BenchmarkMemory reports the heap bytes per car of a world after 120 ticks, excluding static geometry.
func BenchmarkMemory(b *testing.B) {
	runForEachSize(b, []int{1024, 10_000, 100_000}, func(b *testing.B, carCount int) {
		for b.Loop() {
			world := newEmptyWorldFixture(newHillsLayout(carCount))
			before := measureHeapBytes()
			world.spawnAndWarmUp()
			b.ReportMetric((measureHeapBytes()-before)/float64(world.Len()), "B/car")
		}
	})
}
