package report

import (
	"fmt"
	"math"
	"strings"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/internal/demo/game"
	"github.com/slipstream/slipstream/internal/demo/metrics"
)

// The side of the square map and its inner margin, in SVG units.
const mapSize, mapMargin = 460.0, 26.0

// courseMap is a top-down view of the course and its corrections, with north (-Z) up.
type courseMap struct {
	// Outline is the points attribute of a polygon: a circuit's centre line, or an open world's boundary.
	Outline        string
	IsCircuit      bool
	StartX, StartY float64
	Markers        []marker
	ScaleBarLength float64
	ScaleBarLabel  string
}

// sampleOutline returns the vertices of courseMap.Outline in world coordinates. On a circuit, the first is on the start line.
func sampleOutline(course *game.Course) []mgl64.Vec3 {
	if course.OpenWorld {
		edge := course.Terrain.Origin[0]
		return []mgl64.Vec3{{edge, 0, edge}, {-edge, 0, edge}, {-edge, 0, -edge}, {edge, 0, -edge}}
	}
	const sampleCount = 800
	points := make([]mgl64.Vec3, sampleCount)
	for i := range points {
		points[i] = course.Circuit.At(course.Circuit.Length() * float64(i) / sampleCount).Position
	}
	return points
}

func newCourseMap(course *game.Course, timeline metrics.Timeline) courseMap {
	points := sampleOutline(course)
	boundsMin, boundsMax := points[0], points[0]
	for _, point := range points {
		for axis, value := range point {
			boundsMin[axis], boundsMax[axis] = min(boundsMin[axis], value), max(boundsMax[axis], value)
		}
	}
	centre, extent := exact.Scale(boundsMin.Add(boundsMax), 0.5), max(boundsMax[0]-boundsMin[0], boundsMax[2]-boundsMin[2])
	unitsPerMetre := (mapSize - 2*mapMargin) / extent
	worldToMap := func(worldX, worldZ float64) (x, y float64) {
		return mapSize/2 + exact.Mul(worldX-centre[0], unitsPerMetre), mapSize/2 + exact.Mul(worldZ-centre[2], unitsPerMetre)
	}

	var outline strings.Builder
	for _, point := range points {
		x, y := worldToMap(point[0], point[2])
		fmt.Fprintf(&outline, " %.1f,%.1f", x, y)
	}
	scaleBarMetres := chooseTickStep(extent, 10)
	m := courseMap{
		Outline: outline.String(), IsCircuit: !course.OpenWorld,
		ScaleBarLength: scaleBarMetres * unitsPerMetre, ScaleBarLabel: formatLabel(scaleBarMetres) + " m",
	}
	m.StartX, m.StartY = worldToMap(points[0][0], points[0][2])
	forEachCorrection(timeline, func(correction metrics.CorrectionSample, isOwn bool) {
		x, y := worldToMap(correction.X, correction.Z)
		radius := 2 + exact.Mul(3, math.Sqrt(min(correction.Magnitude, 9)))
		m.Markers = append(m.Markers, marker{X: x, Y: y, Radius: radius, Colour: causeColours[correction.Cause], IsOwn: isOwn})
	})
	return m
}
