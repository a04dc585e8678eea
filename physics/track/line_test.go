package track_test

import (
	"bytes"
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/internal/testkit"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/physics/track"
)

func TestLineAxesAndTrackCoordinates(t *testing.T) {
	circle := func(angle float64) (x, y float64) { return 100 * math.Cos(angle), 100 * math.Sin(angle) }
	for _, pointCount := range []int{126, 6000} { // The points are 5 m and 0.1 m apart.
		line := must.Get(readLine(formatCurve("%g,%g,3,7\n", pointCount, circle)))
		require.InEpsilon(t, 200*math.Pi, line.Length(), 0.002)
		start := line.At(0)
		require.InDelta(t, -1, start.Forward[2], 1e-3, "north is -Z")
		require.InDelta(t, 0.01, start.Curvature, 0.003)
		require.InDelta(t, 93, start.Beside(start.Left)[0], 0.01)

		actual := track.Place{}
		for distance := 0.0; distance < 2*line.Length(); distance += 7 {
			expected := track.Place{Distance: distance, Offset: 2, Height: 1}
			actual = line.Follow(line.Pose(expected).Position, actual.Distance)
			require.InDeltaSlice(t, []float64{distance, 2, 1}, []float64{actual.Distance, actual.Offset, actual.Height}, 0.05)
		}
	}
}

// requireDrivable checks that the circuit along line has no inverted triangle, that its road is
// unobstructed for the whole lap, and that it has a wall on both sides.
func requireDrivable(t *testing.T, line *track.Line) {
	circuit := must.Get(track.NewCircuit(line, track.DefaultLayout()))
	for i, triangle := range circuit.Mesh.Triangles {
		a, b, c := circuit.Mesh.Vertices[triangle.Corners[0]], circuit.Mesh.Vertices[triangle.Corners[1]], circuit.Mesh.Vertices[triangle.Corners[2]]
		require.Greater(t, b.Sub(a).Cross(c.Sub(a))[1], -1e-9, "triangle %d faces down", i)
	}
	scenery := buildScenery(line)
	for distance := 0.0; distance < line.Length(); distance += 3.1 {
		station := line.At(distance)
		castRay := func(from, direction vec3, length float64) physics.Hit {
			return must.Get(scenery.CastRay(physics.Ray{Origin: from, Direction: direction, Length: length}))
		}
		roadHit := castRay(station.Position.Add(vec3{0, 2.4, 0}), vec3{0, -1, 0}, 5)
		require.Equal(t, "tarmac", roadHit.Surface.Name)
		require.InDelta(t, 2.4, roadHit.Distance, 0.05, "at %g m", distance)
		for sign, width := range map[float64]float64{1: station.Left, -1: station.Right} {
			wallHit := castRay(station.Position.Add(vec3{0, 1, 0}), station.Side.Mul(sign), 40)
			require.True(t, wallHit.Found, "at %g m", distance)
			require.Equal(t, "wall", wallHit.Surface.Name)
			require.Greater(t, wallHit.Distance, width-0.4, "at %g m", distance)
		}
	}
}

func measureProfile(line *track.Line) (minHeight, maxHeight, maxBank float64) {
	minHeight = math.Inf(1)
	for distance := 0.0; distance < line.Length(); distance++ {
		station := line.At(distance)
		minHeight, maxHeight, maxBank = min(minHeight, station.Position[1]), max(maxHeight, station.Position[1]), max(maxBank, station.Bank)
	}
	return minHeight, maxHeight, maxBank
}

func TestSelfIntersectionBecomesBridge(t *testing.T) {
	line := must.Get(readLine(formatCurve("%g,%g,6,6\n", 500, figureOfEight)))
	minHeight, maxHeight, _ := measureProfile(line)
	require.InDeltaSlice(t, []float64{0, 5.5}, []float64{minHeight, maxHeight}, 0.01)
	requireDrivable(t, line)
}

func TestTightCornerNarrowsInsideOfRoad(t *testing.T) {
	line := must.Get(readLine(formatCurve("%g,%g,9,9\n", 400, func(a float64) (float64, float64) { return 150 * math.Cos(a), 25 * math.Sin(a) })))
	require.Less(t, line.At(0).Left, 5.0)
	require.InDelta(t, 9, line.At(0).Right, 0)
	requireDrivable(t, line)
}

func TestBuiltInHasHillsBankingAndBridge(t *testing.T) {
	line := track.BuiltIn()
	requireDrivable(t, line)
	minHeight, maxHeight, maxBank := measureProfile(line)
	require.Greater(t, maxHeight-minHeight, 12.0)
	require.Greater(t, maxBank, 0.15)
	coveredMetres, scenery := 0, buildScenery(line)
	for distance := 0.0; distance < line.Length(); distance++ {
		if must.Get(scenery.CastRay(physics.Ray{Origin: line.At(distance).Position.Add(vec3{0, 1, 0}), Direction: vec3{0, 1, 0}, Length: 20})).Found {
			coveredMetres++
		}
	}
	require.InDelta(t, 27, coveredMetres, 5)
}

func TestRealCircuits(t *testing.T) {
	for name, length := range map[string]float64{"Monza": 5790, "Norisring": 2296, "Spa": 7000, "Suzuka": 5803, "handling_track": 623} {
		t.Run(name, func(t *testing.T) {
			line := must.Get(track.ReadLine(bytes.NewReader(testkit.ReadThirdPartyData(t, "tracks/"+name+".csv"))))
			require.InDelta(t, length, line.Length(), 1)
			requireDrivable(t, line)
		})
	}
}

func BenchmarkLoadCircuit(b *testing.B) {
	for _, kilometres := range []float64{2, 20, 200} {
		file := formatCurve("%g,%g,6,6\n", int(kilometres*200), func(a float64) (float64, float64) { x, y := ellipse(a); return x * kilometres, y * kilometres })
		b.Run(fmt.Sprintf("%gkm", kilometres), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				buildScenery(must.Get(readLine(file)))
			}
		})
	}
}
