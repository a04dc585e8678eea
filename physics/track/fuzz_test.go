package track_test

import (
	"image"
	"io"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/internal/testkit"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/physics/track"
)

func FuzzReadLine(f *testing.F) {
	testkit.FuzzReader(f, track.ReadLine, func(t *testing.T, line *track.Line) {
		pose := line.Pose(line.GridSlot(0))
		require.True(t, exact.Finite(line.Length(), exact.Len(pose.Position), pose.Rotation.W))
		if line.Length() < 2000 {
			_, err := physics.NewScenery(must.Get(track.NewCircuit(line, track.DefaultLayout())).Pieces()...)
			require.NoError(t, err)
		}
	}, "0,0,5,5\n90,0,5,5\n90,90,5,5\n0,90,5,5\n", "Title\n\nX;Y;Z;Width;Bank\n0;0;0;8,5;0\n80;80;1;8;0,1\n80;0;0;8;0\n0;80;0;\"8\";0\n")
}

func FuzzReadOBJ(f *testing.F) {
	testkit.FuzzReader(f, track.ReadOBJ, func(_ *testing.T, mesh physics.Mesh) { _, _ = physics.NewScenery(mesh) },
		"v 0 0 0\nv 9 0 0\nv 9 0 9\nv 4 1 2\nv 0 0 9\nusemtl kerb\nf 1/1/1 2//2 3 4 -1\n# end\n")
}

func FuzzReadHeightmap(f *testing.F) {
	pixels := image.NewGray16(image.Rect(0, 0, 3, 2))
	readHeightmap := func(r io.Reader) (physics.Heightfield, error) {
		return track.ReadHeightmap(r, track.Relief{Spacing: 2, White: 9})
	}
	testkit.FuzzReader(f, readHeightmap, func(t *testing.T, heightfield physics.Heightfield) {
		require.Zero(t, len(heightfield.Heights)%heightfield.Width)
	}, string(encodePNG(pixels)), string(resizePNGHeader(encodePNG(pixels), 8000)))
}
