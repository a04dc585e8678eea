package static

import (
	"testing"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/internal/fixed"
	"github.com/slipstream/slipstream/physics/body"
	"github.com/slipstream/slipstream/physics/internal/bvh"
	"github.com/slipstream/slipstream/physics/internal/compiled"
	"github.com/slipstream/slipstream/physics/internal/data"
)

func randomVec(random *exact.Random, maxX, maxY, maxZ float64) mgl64.Vec3 {
	return mgl64.Vec3{random.Between(-maxX, maxX), random.Between(-maxY, maxY), random.Between(-maxZ, maxZ)}
}

// randomMesh returns triangles of many sizes and slopes, in three clusters. The first two clusters collide
// in the tile table.
func randomMesh(random *exact.Random) Mesh {
	var triangles []Triangle
	for i := range 1500 {
		centre := randomVec(random, 90, 1, 90).Add([]mgl64.Vec3{{}, {8192 + 100, 0, 0}, {-99_000, 9000, 99_000}}[i%3])
		size, triangle := []float64{0.2, 2, 5, 12}[i%4], Triangle{Flags: int32(i%5) << data.MaterialShift}
		for v := range triangle.Vertices {
			triangle.Vertices[v] = fixed.FromVec(centre.Add(randomVec(random, size, []float64{0, 0.3, 0.3, 3, 0}[i%5], size)))
		}
		if i%11 == 0 { // Make it vertical.
			triangle.Vertices[2][0], triangle.Vertices[2][2] = triangle.Vertices[1][0], triangle.Vertices[1][2]
		}
		triangles = append(triangles, triangle)
	}
	return NewMesh(triangles)
}

// sampleSurface visits random points on every triangle, with a bias towards the edges.
func sampleSurface(mesh *Mesh, random *exact.Random, visit func(block int, point mgl64.Vec3)) {
	randomFraction := func() float64 { return exact.Clamp(random.Between(-0.3, 1.3), 0, 1) }
	for block := range mesh.Blocks {
		for triangle := range mesh.triangles(block) {
			a, b, c := fixed.ToVec(triangle.Vertices[0]), fixed.ToVec(triangle.Vertices[1]), fixed.ToVec(triangle.Vertices[2])
			for range 20 {
				onEdge := exact.AddScaled(a, b.Sub(a), randomFraction())
				visit(block, exact.AddScaled(onEdge, c.Sub(onEdge), randomFraction()))
			}
		}
	}
}

func TestMeshGridReturnsEveryBlockThatProbeHits(t *testing.T) {
	const lane = 3
	random, resolvedCount := exact.Random(1), 0
	mesh := randomMesh(&random)
	motion, probes, cells := make([]body.Motion, 1), make([]body.Probes, 1), make([]data.ProbeCells, 1)
	sampleSurface(&mesh, &random, func(block int, point mgl64.Vec3) {
		rotation, length := exact.AxisAngle(exact.Normalize(randomVec(&random, 1, 5, 1)), random.Between(0, 6)), random.Between(0.3, 2)
		var mounts [body.ProbeCount]mgl64.Vec3
		for i := range mounts {
			mounts[i] = randomVec(&random, 1, 0.5, 2.5)
			probes[0].Mounts[i].SetLane(lane, fixed.Narrow(mounts[i]))
		}
		onProbe := mounts[random.Uint64()%body.ProbeCount].Sub(mgl64.Vec3{0, random.Between(0, length), 0})
		motion[0].Position.SetLane(lane, fixed.FromVec(point.Sub(exact.Rotate(rotation, onProbe))))
		motion[0].Rotation.SetLane(lane, fixed.NarrowQuat(rotation))
		probes[0].Length[lane] = float32(length)
		compiled.LocateProbeCells(lane+1, motion, probes, cells, &mesh.Grid.TableSize, mesh.Grid.Tiles)
		if matches, unresolved := mesh.Grid.AppendCandidateBlocks(nil, &cells[0], 1<<lane); unresolved == 0 {
			require.Contains(t, matches, bvh.Match{Query: lane, Item: int32(block)})
			resolvedCount++
		}
	})
	require.Greater(t, resolvedCount, 10_000)
}

// mayTouchSphere runs the MayTouchMesh kernel for one sphere.
func mayTouchSphere(mesh *Mesh, centre mgl64.Vec3, radius float64) bool {
	motion, shape, flags := make([]body.Motion, 1), make([]body.Shape, 1), make([]data.StepFlags, 1)
	motion[0].Position.SetLane(0, fixed.FromVec(centre))
	motion[0].Rotation.W[0], shape[0].Radius[0], shape[0].Bound[0] = 1, float32(radius), float32(radius)
	grid := &mesh.Grid
	compiled.MayTouchMesh(1, motion, shape, flags, &grid.TableSize, grid.Tiles, grid.HeightBounds, grid.WallPlanes, &compiled.StepParams{Seconds: 0.01, Rate: 100})
	return flags[0].MayTouchStatic.Bits()&1 != 0
}

func TestMeshGridCullsNoTouchingBody(t *testing.T) {
	random, culledCount := exact.Random(2), 0
	mesh := randomMesh(&random)
	sampleSurface(&mesh, &random, func(_ int, point mgl64.Vec3) {
		radius := random.Between(0.05, 4.5)
		require.True(t, mayTouchSphere(&mesh, exact.AddScaled(point, exact.Normalize(randomVec(&random, 1, 1, 1)), radius), radius), "point %v", point)
		if !mayTouchSphere(&mesh, point.Add(mgl64.Vec3{0, 10, 0}), 1) {
			culledCount++
		}
	})
	require.Greater(t, culledCount, 10_000)
}

func TestMeshGridCullsBodyBesideWallAndAboveKerb(t *testing.T) {
	rotation := exact.Yaw(0.6)
	crossSection := []mgl64.Vec3{{-10, 2, 0}, {-10, 0, 0}, {0, 0, 0}, {0, 0.1, 0}, {10, 0.1, 0}, {10, -5, 0}} // wall, road, kerb, pavement, drop
	var triangles []Triangle
	for z := -30.0; z < 30; z += 2 {
		vertex := func(i int, offsetZ float64) fixed.Point {
			return fixed.FromVec(exact.Rotate(rotation, crossSection[i].Add(mgl64.Vec3{0, 0, z + offsetZ})))
		}
		for i := range len(crossSection) - 1 {
			triangles = append(triangles,
				Triangle{Vertices: [3]fixed.Point{vertex(i, 0), vertex(i+1, 0), vertex(i, 2)}},
				Triangle{Vertices: [3]fixed.Point{vertex(i, 2), vertex(i+1, 0), vertex(i+1, 2)}})
		}
	}
	mesh := NewMesh(triangles)
	for z := -15.0; z < 15; z++ {
		for x := -7.0; x < 10; x += 0.5 { // Closer to the wall, the centre of the coarse cell can be behind it.
			require.False(t, mayTouchSphere(&mesh, exact.Rotate(rotation, mgl64.Vec3{x, 1, z}), 0.5), "x %g, z %g", x, z)
		}
		require.True(t, mayTouchSphere(&mesh, exact.Rotate(rotation, mgl64.Vec3{-9.5, 1, z}), 0.5))
	}
}
