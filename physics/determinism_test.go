package physics_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/physics"
)

// randomScenery returns a rough heightfield and 20 static boxes, inside a closed mesh cube of 40 m.
func randomScenery(random *exact.Random) []physics.Piece {
	heightfield := physics.Heightfield{Origin: vec{-24, 0, -24}, Spacing: 3, Width: 17}
	for range 17 * 17 {
		heightfield.Heights = append(heightfield.Heights, float32(random.Between(0, 1)))
	}
	var cube physics.Mesh
	for i := range 8 {
		cube.Vertices = append(cube.Vertices, vec{float64(i&1*40 - 20), float64(i>>1&1*40 - 1), float64(i>>2*40 - 20)})
	}
	for _, quad := range [][4]int32{{0, 1, 3, 2}, {4, 5, 7, 6}, {0, 1, 5, 4}, {2, 3, 7, 6}, {0, 2, 6, 4}, {1, 3, 7, 5}} {
		cube.Triangles = append(cube.Triangles, physics.Triangle{Corners: [3]int32{quad[0], quad[1], quad[2]}}, physics.Triangle{Corners: [3]int32{quad[0], quad[2], quad[3]}})
	}
	pieces := []physics.Piece{heightfield, cube}
	for range 20 {
		pieces = append(pieces, physics.Block{Centre: randomVec(random, 15).Add(vec{0, 10, 0}), Rotation: exact.Look(randomVec(random, 1), vec{0, 1, 0}), Size: vec{3, 1, 2}})
	}
	return pieces
}

const (
	randomSceneCount     = 8
	randomSceneBodyCount = 60
	randomSceneTickCount = 400
)

// randomScene is boxes and spheres inside randomScenery. Their speed grows with the seed.
type randomScene struct {
	settings physics.Settings
	defs     []physics.BodyDef
	states   []physics.State
}

func newRandomScene(seed uint64) (scene randomScene) {
	random := exact.Random(seed)
	scene.settings = physics.DefaultSettings(must.Get(physics.NewScenery(randomScenery(&random)...)))
	for i := range randomSceneBodyCount {
		shape := []physics.Shape{physics.Box(randomVec(&random, 1).Add(vec{1.4, 1.4, 1.4})), physics.Sphere(random.Between(0.2, 1))}[i%2]
		scene.defs = append(scene.defs, physics.DefaultBodyDef(shape, random.Between(20, 1000)))
		scene.states = append(scene.states, physics.State{
			Position: randomVec(&random, 16).Add(vec{0, 20, 0}), Velocity: randomVec(&random, float64(8*seed)), Spin: randomVec(&random, 8),
		})
	}
	return scene
}

// build spawns the scene's bodies in an order that depends on shuffleSeed. Their ids do not depend on it.
func (s randomScene) build(t *testing.T, shuffleSeed uint64) *fixture {
	f := newFixtureWithSettings(t, s.settings)
	for _, i := range rand.New(rand.NewPCG(shuffleSeed, 1)).Perm(len(s.defs)) {
		must.Get(f.Spawn(physics.ID(i+1), s.defs[i], s.states[i]))
	}
	return f
}

func TestStepIsIndependentOfSpawnOrderAndCaches(t *testing.T) {
	for seed := range uint64(randomSceneCount) {
		scene := newRandomScene(seed)
		reference, shuffled := scene.build(t, 2*seed), scene.build(t, 2*seed+1)
		var snapshot physics.Snapshot
		for tick := range randomSceneTickCount {
			shuffled.Save(&snapshot)
			shuffled = newFixtureWithSettings(t, scene.settings) // A new world has empty caches.
			require.NoError(t, shuffled.Restore(&snapshot))
			shuffled.runTicks(1)
			reference.runTicks(1)
			require.Equal(t, reference.Hash(), shuffled.Hash(), "seed %d, tick %d", seed, tick)
		}
	}
}

func TestRandomBodiesDoNotTunnel(t *testing.T) {
	for seed := range uint64(randomSceneCount) {
		f := newRandomScene(seed).build(t, seed)
		f.runTicks(randomSceneTickCount)
		require.Equal(t, randomSceneBodyCount, f.Len())
		for b := range f.Bodies() {
			p := readState(b).Position
			require.True(t, max(p[0], -p[0], p[2], -p[2]) < 20 && p[1] > 0 && p[1] < 39, "seed %d: body %d is at %v", seed, b.ID(), p)
		}
	}
}
