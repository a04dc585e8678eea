package features

import (
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/internal/benchscene"
	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/physics"
)

func (f *worldFixture) timeSteps(b *testing.B) {
	f.stepTicks(60)
	timePerItem(b, f.Len(), func(int) { f.stepTicks(1) })
}

// BenchmarkStep is the baseline for the other benchmarks in this file.
func BenchmarkStep(b *testing.B) {
	runForEachWorldSize(b, func(b *testing.B, world *worldFixture) { world.timeSteps(b) })
}

func BenchmarkTwentyTunings(b *testing.B) {
	runForEachSize(b, worldSizes, func(b *testing.B, carCount int) {
		world, random := newEmptyWorldFixture(newHillsLayout(carCount)), exact.Random(1)
		for i := range carCount {
			tuning, tuningIndex := world.Tuning, float64(int(random.Between(0, 20)))
			tuning.Chassis.Mass += exact.Mul(tuningIndex, 10)
			tuning.Gearbox.FinalDrive += tuningIndex / 50
			world.spawnCar(i, tuning)
		}
		world.timeSteps(b)
	})
}

func BenchmarkHalfDespawned(b *testing.B) {
	runForEachWorldSize(b, func(b *testing.B, world *worldFixture) {
		random := exact.Random(1)
		for _, car := range world.cars {
			if random.Between(0, 1) < 0.5 {
				must.Do(car.Despawn())
			}
		}
		world.timeSteps(b)
	})
}

// BenchmarkCarPile drops cars at half throttle into a pile, ten deep, between four walls.
func BenchmarkCarPile(b *testing.B) {
	runForEachSize(b, []int{90, 1000, 4000}, func(b *testing.B, carCount int) {
		layout, random, gridWidth := benchscene.Layout{Pieces: []physics.Piece{physics.Plane{}}, Tuning: newHillsLayout(1).Tuning}, exact.Random(1), 1
		for 10*gridWidth*gridWidth < carCount {
			gridWidth++
		}
		for _, wallNormal := range []mgl64.Vec3{{1, 0, 0}, {0, 0, 1}} {
			layout.Pieces = append(layout.Pieces, physics.Plane{Point: exact.Scale(wallNormal, -3), Normal: wallNormal}, physics.Plane{Point: exact.Scale(wallNormal, float64(5*gridWidth-2)), Normal: exact.Scale(wallNormal, -1)})
		}
		for i := range carCount {
			position := mgl64.Vec3{float64(i % gridWidth * 5), float64(1 + 2*(i/(gridWidth*gridWidth))), float64(i / gridWidth % gridWidth * 5)}
			layout.InitialStates = append(layout.InitialStates, physics.State{Position: position, Rotation: exact.Yaw(random.Between(0, 6))})
		}
		world := newWorldFixture(layout)
		world.timeSteps(b)
		b.ReportMetric(float64(benchscene.CountTouchingPairs(world.Contacts()))/float64(carCount), "pairs/car")
	})
}

const meshWidth = 708 // Grid cells per side of the mesh. Each cell has two triangles.

// newMillionTriangleLayout returns the scene hills for 1,024 cars, with the heightfield resampled as a triangle mesh.
func newMillionTriangleLayout() benchscene.Layout {
	layout := newHillsLayout(1024)
	scenery := must.Get(physics.NewScenery(layout.Pieces...))
	var mesh physics.Mesh
	for i := range int32((meshWidth + 1) * (meshWidth + 1)) {
		x, z := i%(meshWidth+1), i/(meshWidth+1)
		rayOrigin := mgl64.Vec3{exact.Mul(float64(x-meshWidth/2), 1.38), 5, exact.Mul(float64(z-meshWidth/2), 1.38)}
		mesh.Vertices = append(mesh.Vertices, must.Get(scenery.CastRay(physics.Ray{Origin: rayOrigin, Direction: mgl64.Vec3{0, -1, 0}, Length: 10})).Point)
		if previousRowIndex := i - meshWidth - 1; x > 0 && z > 0 {
			mesh.Triangles = append(mesh.Triangles, physics.Triangle{Corners: [3]int32{i, previousRowIndex, i - 1}}, physics.Triangle{Corners: [3]int32{i - 1, previousRowIndex, previousRowIndex - 1}})
		}
	}
	layout.Pieces = []physics.Piece{mesh}
	return layout
}

func BenchmarkMillionTriangles(b *testing.B) {
	layout := newMillionTriangleLayout()
	b.Run("load", func(b *testing.B) {
		timePerItem(b, 2*meshWidth*meshWidth, func(int) { must.Get(physics.NewScenery(layout.Pieces...)) })
	})
	b.Run("step", newWorldFixture(layout).timeSteps)
}
