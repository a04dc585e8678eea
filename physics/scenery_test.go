package physics_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/internal/fingerprint/fingerprinttest"
	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/physics"
)

// samplePieces has one piece of each type, with no field at its default.
type samplePieces struct {
	Plane       physics.Plane
	Heightfield physics.Heightfield
	Block       physics.Block
	Mesh        physics.Mesh
	Gate        physics.Gate
	Room        int
}

func newSamplePieces() samplePieces {
	surface := physics.Surface{Name: "sample", Grip: 0.5, RollingResistance: 0.25, Friction: 0.75, Restitution: 0.125}
	rotation := mgl64.Quat{W: 0.5, V: vec{0.5, -0.5, 0.5}}
	return samplePieces{
		Plane:       physics.Plane{Point: vec{1, 2, 3}, Normal: vec{0.25, 1, 0.5}, Surface: surface, Layers: 4},
		Heightfield: physics.Heightfield{Origin: vec{4, 5, 6}, Spacing: 2, Width: 2, Heights: []float32{1, 2, 3, 4}, Surface: surface, Layers: 8},
		Block:       physics.Block{Centre: vec{7, 8, 9}, Rotation: rotation, Size: vec{1, 2, 3}, Surface: surface, Layers: 16},
		Mesh: physics.Mesh{
			Origin: vec{3, 2, 1}, Vertices: []vec{{0, 0, 0}, {1, 0, 0}, {0, 0, 1}, {1, 1, 1}},
			Triangles: []physics.Triangle{{Corners: [3]int32{0, 1, 2}, Surface: 1}}, Surfaces: []physics.Surface{surface, surface}, Layers: 32,
		},
		Gate: physics.Gate{Number: 3, Centre: vec{6, 5, 4}, Rotation: rotation, Width: 4, Height: 2, Layers: 64},
		Room: 2,
	}
}

// computeHash returns 0 if a piece is invalid.
func (s *samplePieces) computeHash() uint64 {
	scenery, _ := physics.NewScenery(s.Plane, s.Heightfield, s.Mesh, s.Gate, physics.Interior{Room: s.Room, Pieces: []physics.Piece{s.Block}})
	return scenery.Hash()
}

// Recordings store the hash, so this value from the first release must never change.
func TestSceneryHashIsStable(t *testing.T) {
	pieces := newSamplePieces()
	require.Equal(t, uint64(0x8618057b4d6effaa), pieces.computeHash())
}

func TestSceneryHashCoversEveryField(t *testing.T) {
	pieces := newSamplePieces()
	require.Equal(t, []string{"Gate.room"}, fingerprinttest.UnhashedFields(&pieces, pieces.computeHash), "NewScenery overwrites Gate.room")
}

func TestPieceOrderDoesNotAffectResults(t *testing.T) {
	pieces := slices.Collect(maps.Values(groundPieces()))
	simulate := func() (sceneryHash, worldHash uint64) {
		f := newFixture(t, pieces...)
		f.spawnBody(boxDef(), physics.State{Position: vec{0, 1, 0}, Spin: vec{3, 1, 2}})
		f.runTicks(60)
		return f.Settings().Scenery.Hash(), f.Hash()
	}
	expectedSceneryHash, expectedWorldHash := simulate()
	slices.Reverse(pieces)
	sceneryHash, worldHash := simulate()
	require.Equal(t, expectedSceneryHash, sceneryHash)
	require.Equal(t, expectedWorldHash, worldHash)
	require.NotEqual(t, expectedSceneryHash, must.Get(physics.NewScenery(pieces[1:]...)).Hash())
}
