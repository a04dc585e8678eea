package game

import (
	"testing"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/physics/track"
)

// Recordings store this JSON, so every later release must read it. Never edit it.
const frozenSetupWithMesh = `{"cars":1,"tick_rate":60,"craft":true,"track":[[0,0,0,5,5,0],[90,0,0,5,5,0],[0,0,90,5,5,0]],
"mesh":{"materials":["road","ice"],"vertices":[[0,0,0],[9,0,0],[0,1,9]],"triangles":[[0,2,1,1]]}}`

func TestDecodeFrozenSetupWithMesh(t *testing.T) {
	setup := must.Get(decodeAttachments(func(string) []byte { return []byte(frozenSetupWithMesh) }, storedSetup{}))
	require.Equal(t, &physics.Mesh{
		Surfaces:  []physics.Surface{track.SurfaceNamed("road"), track.SurfaceNamed("ice")},
		Vertices:  []mgl64.Vec3{{0, 0, 0}, {9, 0, 0}, {0, 1, 9}},
		Triangles: []physics.Triangle{{Corners: [3]int32{0, 2, 1}, Surface: 1}},
	}, setup.Mesh)
}
