package track_test

import (
	"fmt"
	"math"
	"strings"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/physics/track"
)

type vec3 = mgl64.Vec3

// formatCurve returns pointCount rows along a closed curve. rowFormat takes x and y.
func formatCurve(rowFormat string, pointCount int, curve func(angle float64) (x, y float64)) string {
	var file strings.Builder
	for i := range pointCount {
		x, y := curve(2 * math.Pi * float64(i) / float64(pointCount))
		fmt.Fprintf(&file, rowFormat, math.Round(x*100)/100, math.Round(y*100)/100)
	}
	return file.String()
}

func ellipse(angle float64) (x, y float64) { return 200 * math.Cos(angle), 100 * math.Sin(angle) }

func figureOfEight(angle float64) (x, y float64) {
	return 400 * math.Cos(angle), 150 * math.Sin(2*angle)
}

func readLine(file string) (*track.Line, error) { return track.ReadLine(strings.NewReader(file)) }

func buildScenery(line *track.Line) *physics.Scenery {
	return must.Get(physics.NewScenery(must.Get(track.NewCircuit(line, track.DefaultLayout())).Pieces()...))
}

func castRayDown(piece physics.Piece, x, z float64) physics.Hit {
	ray := physics.Ray{Origin: vec3{x, 100, z}, Direction: vec3{0, -1, 0}, Length: 200}
	return must.Get(must.Get(physics.NewScenery(piece)).CastRay(ray))
}
