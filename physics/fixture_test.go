package physics_test

import (
	"testing"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/physics"
)

type vec = mgl64.Vec3

// fixture is a world whose helpers fail the test on any error.
type fixture struct {
	*physics.World
	t      testing.TB
	lastID physics.ID
}

func newFixture(t testing.TB, pieces ...physics.Piece) *fixture {
	return newFixtureWithSettings(t, physics.DefaultSettings(must.Get(physics.NewScenery(pieces...))))
}

func newFixtureWithSettings(t testing.TB, settings physics.Settings) *fixture {
	return &fixture{World: must.Get(physics.NewWorld(settings)), t: t}
}

func newZeroGravityFixture(t testing.TB, pieces ...physics.Piece) *fixture {
	settings := physics.DefaultSettings(must.Get(physics.NewScenery(pieces...)))
	settings.Gravity = vec{}
	return newFixtureWithSettings(t, settings)
}

// boxDef returns a 1 m cube of 50 kg.
func boxDef() physics.BodyDef { return physics.DefaultBodyDef(physics.Box(vec{1, 1, 1}), 50) }

// sphereDef returns a sphere of 1 m diameter and 10 kg.
func sphereDef() physics.BodyDef { return physics.DefaultBodyDef(physics.Sphere(0.5), 10) }

func (f *fixture) spawnBody(def physics.BodyDef, state physics.State) physics.Body {
	f.lastID++
	return must.Get(f.Spawn(f.lastID, def, state))
}

func (f *fixture) runTicks(tickCount int) {
	for range tickCount {
		require.NoError(f.t, f.Step())
	}
}

func readState(b physics.Body) physics.State { return must.Get(b.State()) }

func stateAt(x, y, z float64) physics.State { return physics.State{Position: vec{x, y, z}} }

func errorOf[T any](_ T, err error) error { return err }

func randomVec(random *exact.Random, halfExtent float64) vec {
	return vec{random.Between(-halfExtent, halfExtent), random.Between(-halfExtent, halfExtent), random.Between(-halfExtent, halfExtent)}
}

// newGridMesh returns a horizontal square mesh that is centred on the origin.
func newGridMesh(cellsPerSide int, cellSize float64) (mesh physics.Mesh) {
	for z := range cellsPerSide + 1 {
		for x := range cellsPerSide + 1 {
			mesh.Vertices = append(mesh.Vertices, vec{(float64(x) - float64(cellsPerSide)/2) * cellSize, 0, (float64(z) - float64(cellsPerSide)/2) * cellSize})
			if i, stride := int32(len(mesh.Vertices)-1), int32(cellsPerSide+1); x > 0 && z > 0 {
				mesh.Triangles = append(mesh.Triangles,
					physics.Triangle{Corners: [3]int32{i, i - stride, i - 1}}, physics.Triangle{Corners: [3]int32{i - 1, i - stride, i - stride - 1}})
			}
		}
	}
	return mesh
}

// groundPieces returns flat ground at height 0 as each type of piece.
func groundPieces() map[string]physics.Piece {
	return map[string]physics.Piece{
		"plane":       physics.Plane{},
		"heightfield": physics.Heightfield{Origin: vec{-100, 0, -100}, Spacing: 2, Width: 101, Heights: make([]float32, 101*101)},
		"block":       physics.Block{Centre: vec{0, -1, 0}, Size: vec{200, 2, 200}},
		"mesh":        newGridMesh(100, 2),
	}
}

func forEachGround(t *testing.T, test func(*testing.T, physics.Piece)) {
	for name, ground := range groundPieces() {
		t.Run(name, func(t *testing.T) { test(t, ground) })
	}
}
