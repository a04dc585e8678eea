package track_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/physics/track"
)

// twoFaceOBJ has a concave L-shaped hexagon of tarmac and a square of ice.
const twoFaceOBJ = `mtllib yard.mtl
o Yard
v 4 0.5 2
v 2 0.5 2
v 2 0.5 4
v 0 0.5 4
v 0 0.5 0
v 4 0.5 0 1
vn 0 1 0
usemtl Service_Road
f 6//1 1//1 2//1 3//1 4//1 5//1
v 5 0 0
v 6 0 0
v 6 0 1 # a comment
v 5 0 1
usemtl BlackIce.001
f -4/1 -3/1 \
  -2/1 -1/1
`

func TestReadOBJTriangulatesFacesAndMapsMaterials(t *testing.T) {
	mesh := must.Get(track.ReadOBJ(strings.NewReader(twoFaceOBJ)))
	require.Len(t, mesh.Triangles, 6)
	roadHit, iceHit := castRayDown(mesh, 1, 3), castRayDown(mesh, 5.5, 0.2)
	require.InDelta(t, 0.5, roadHit.Point[1], 1e-4)
	require.Equal(t, "Service_Road", roadHit.Surface.Name)
	require.Equal(t, []float64{1, physics.Ice().Grip}, []float64{roadHit.Surface.Grip, iceHit.Surface.Grip})
	require.False(t, castRayDown(mesh, 2.4, 2.2).Found, "no triangle covers the concave corner")

	variant := "\ufeff" + strings.NewReplacer("\n", "\r\n\r\n", "\\\n", "", "0.5", "0,5", "v ", "v\t").Replace(twoFaceOBJ)
	require.Equal(t, mesh, must.Get(track.ReadOBJ(strings.NewReader(variant))))
	for name, expected := range map[string]physics.Surface{"GRASS": physics.Grass(), "red curbs": physics.Kerb(), "tyreBarrier2": physics.Wall()} {
		expected.Name = name
		require.Equal(t, expected, track.SurfaceNamed(name))
	}
}

func TestReadOBJErrorNamesCause(t *testing.T) {
	const threeVertices = "v 0 0 0\nv 1 0 0\nv 0 0 1\n"
	for expected, file := range map[string]string{
		"line 1: a vertex needs 3":               "v 1 2\n",
		`line 1: coordinate "1e9" is more than`:  "v 1e9 0 0\n",
		`line 4: vertex index "4" is not one of`: threeVertices + "f 1 2 4\n",
		`line 4: vertex index "0" is not one of`: threeVertices + "f 0 1 2\n",
		`coordinate "nan" is not`:                "v nan 0 0\n",
		"line 1: the file has CR-only":           strings.ReplaceAll(threeVertices+"f 1 2 3\n", "\n", "\r"),
		"CR-only line endings":                   strings.Repeat("v 0 0 0\r", 1<<18),
		`unknown unit "cubits"`:                  "# File units = cubits\n" + threeVertices,
		"no faces":                               threeVertices,
		"the limit is 5000000":                   threeVertices + strings.Repeat("f 1 2 3\n", physics.MaxTriangles+1),
		"line 1: the line is longer":             strings.Repeat("x", 2<<20),
	} {
		_, err := track.ReadOBJ(strings.NewReader(file))
		require.ErrorContains(t, err, expected)
	}
}

func TestOBJUnitsAndUpAxis(t *testing.T) {
	const triangle = "v 0 0 0\nv 100 200 300\nv 0 0 1\nf 1 2 3\n"
	for _, c := range []struct {
		comment  string
		options  track.ReadOptions
		expected vec3
	}{
		{"# units are not stated", track.ReadOptions{}, vec3{100, 200, 300}},
		{"# File\u00a0units =  Feet", track.ReadOptions{}, vec3{30.48, 60.96, 91.44}},
		{"# This file uses centimeters as units for non-parametric coordinates.", track.ReadOptions{}, vec3{1, 2, 3}},
		{"#Units: mm", track.ReadOptions{}, vec3{0.1, 0.2, 0.3}},
		{"# Scene units: millimeters (mm), Y up", track.ReadOptions{}, vec3{0.1, 0.2, 0.3}},
		{"# 1 unit = 1 cm", track.ReadOptions{}, vec3{1, 2, 3}},
		{"# All coordinates are in inches.", track.ReadOptions{}, vec3{2.54, 5.08, 7.62}},
		{"# Units: none\n# Original units: inches\n# 1 unit = 1 block", track.ReadOptions{}, vec3{100, 200, 300}},
		{"# File units = cubits", track.ReadOptions{Unit: 0.5}, vec3{50, 100, 150}},
		{"", track.ReadOptions{Unit: track.Centimetres, Up: track.ZUp}, vec3{1, 3, -2}},
	} {
		mesh := must.Get(track.ReadOBJWith(strings.NewReader(c.comment+"\n"+triangle), c.options))
		require.InDeltaSlice(t, c.expected[:], mesh.Vertices[1][:], 1e-9, c.comment)
	}
	for _, file := range []string{triangle + "# Units: mm\n", "# Units: 10 cm\n" + triangle, "# Units: feet or metres\n" + triangle} {
		_, err := track.ReadOBJ(strings.NewReader(file))
		require.ErrorIs(t, err, track.ErrUnitRequired, file)
	}
	_, err := track.ReadOBJWith(strings.NewReader(triangle), track.ReadOptions{Unit: -1})
	require.ErrorContains(t, err, "ReadOptions.Unit is -1")
}

func TestOBJSkipsDegenerateFacesAndKeepsLastStatement(t *testing.T) {
	mesh := must.Get(track.ReadOBJ(strings.NewReader("v 0 0 0\nv 1 0 0\nv 0 0 1\nf 1 2\nf 3\nf 1 2 3 \\")))
	require.Equal(t, []physics.Triangle{{Corners: [3]int32{0, 1, 2}}}, mesh.Triangles)
}

func BenchmarkLoadOBJ(b *testing.B) {
	for _, cellsPerSide := range []int{158, 500, 1581} { // 50,000, 500,000 and 5 million triangles.
		var file bytes.Buffer
		for i := range (cellsPerSide + 1) * (cellsPerSide + 1) {
			fmt.Fprintf(&file, "v %d.5 0.%d %d.5\n", i%(cellsPerSide+1), i%7, i/(cellsPerSide+1))
			if i > cellsPerSide && i%(cellsPerSide+1) > 0 {
				fmt.Fprintf(&file, "f %d %d %d %d\n", i+1, i, i-cellsPerSide-1, i-cellsPerSide)
			}
		}
		b.Run(fmt.Sprint(2*cellsPerSide*cellsPerSide), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				must.Get(physics.NewScenery(must.Get(track.ReadOBJ(bytes.NewReader(file.Bytes())))))
			}
		})
	}
}
