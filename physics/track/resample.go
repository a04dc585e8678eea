package track

import (
	"fmt"
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/exact"
)

const (
	// targetStationSpacing, in metres, is small enough that corners do not look or feel faceted.
	targetStationSpacing = 2.5
	// maxOverrun is how many metres the last points may continue past the first.
	maxOverrun = 10
)

// decimatePoints removes each point within 1 m of the previous retained point, since its
// direction is mostly noise, and the final points that reach or overrun the first.
func decimatePoints(points []Point) (retained []Point) {
	const minSpacing = 1 // m
	for _, point := range points {
		if len(retained) == 0 || exact.Len(point.Position.Sub(retained[len(retained)-1].Position)) >= minSpacing {
			retained = append(retained, point)
		}
	}
	for len(retained) > 2 {
		lastOffset := retained[len(retained)-1].Position.Sub(retained[0].Position)
		startDirection := exact.Normalize(retained[1].Position.Sub(retained[0].Position))
		distance := exact.Len(lastOffset)
		if distance >= minSpacing && (distance > maxOverrun || exact.Dot(lastOffset, startDirection) < distance*0.9) {
			break
		}
		retained = retained[:len(retained)-1]
	}
	return retained
}

// resamplePoints returns a line with evenly spaced stations on a closed cubic Hermite spline
// through points.
func resamplePoints(points []Point) (*Line, error) {
	pointAt := func(i int) Point { return points[(i+len(points))%len(points)] }
	chordAt := func(i int) mgl64.Vec3 { return pointAt(i + 1).Position.Sub(pointAt(i).Position) }
	chordLength := func(i int) float64 { return exact.Len(chordAt(i)) }
	// The tangent is weighted towards the shorter chord, so that a long straight between two
	// densely sampled corners stays straight.
	tangentAt := func(i int) mgl64.Vec3 {
		return exact.Normalize(exact.AddScaled(exact.Scale(chordAt(i-1), chordLength(i)/chordLength(i-1)), chordAt(i), chordLength(i-1)/chordLength(i)))
	}
	var lapLength float64
	for i := range points {
		lapLength += chordLength(i)
		const minTurnCosine = -0.87 // A turn of 150 degrees.
		if exact.Dot(chordAt(i-1), chordAt(i)) < minTurnCosine*chordLength(i-1)*chordLength(i) {
			return nil, newReversalError(points[i].Position)
		}
	}
	if lapLength < minLength || lapLength > MaxLength {
		return nil, fmt.Errorf("the lap is %.4g m long; it must be from %d to %d m, so check that the points are in metres", lapLength, minLength, MaxLength)
	}

	l := &Line{stations: make([]Station, int(math.Round(lapLength/targetStationSpacing)))}
	l.stationSpacing = lapLength / float64(len(l.stations))
	segment, segmentStart := 0, 0.0
	for stationIndex := range l.stations {
		distance := exact.Mul(float64(stationIndex), l.stationSpacing)
		for ; segmentStart+chordLength(segment) < distance; segment++ {
			segmentStart += chordLength(segment)
		}
		a, b, length := pointAt(segment), pointAt(segment+1), chordLength(segment)
		t := (distance - segmentStart) / length
		oneMinusT := 1 - t
		position := exact.AddScaled(a.Position, chordAt(segment), exact.Mul(exact.Mul(t, t), 3-exact.Mul(2, t)))
		position = exact.AddScaled(position, tangentAt(segment), exact.Mul(length*t, oneMinusT*oneMinusT))
		position = exact.AddScaled(position, tangentAt(segment+1), -exact.Mul(length*oneMinusT, t*t))
		l.stations[stationIndex].Point = Point{position, exact.Lerp(a.Left, b.Left, t), exact.Lerp(a.Right, b.Right, t), exact.Lerp(a.Bank, b.Bank, t)}
	}
	l.smoothHeights()
	return l, nil
}

func newReversalError(position mgl64.Vec3) error {
	return fmt.Errorf("the line reverses direction at %s; it must be one lap, with its points in order", formatMapPosition(position))
}

// smoothHeights applies a box filter that removes wavelengths of a few metres. In surveyed
// heights those are noise, which would make a car airborne at racing speed.
func (l *Line) smoothHeights() {
	const passCount = 4
	heights := make([]float64, len(l.stations))
	for range passCount {
		for i := range heights {
			heights[i] = (l.stationAt(i - 1).Position[1] + l.stations[i].Position[1] + l.stationAt(i + 1).Position[1]) / 3
		}
		for i, height := range heights {
			l.stations[i].Position[1] = height
		}
	}
}

func projectHorizontal(v mgl64.Vec3) mgl64.Vec3 { return mgl64.Vec3{v[0], 0, v[2]} }

// computeStationAxes sets Forward, Side and Curvature of each station by central differences.
func (l *Line) computeStationAxes() {
	for i := range l.stations {
		station := &l.stations[i]
		incoming, outgoing := station.Position.Sub(l.stationAt(i-1).Position), l.stationAt(i+1).Position.Sub(station.Position)
		station.Forward = exact.Normalize(incoming.Add(outgoing))
		unbankedSide := exact.Normalize(exact.Cross(worldUp, station.Forward))
		sin, cos := exact.SinCos(station.Bank)
		station.Side = exact.AddScaled(exact.Scale(unbankedSide, cos), exact.Cross(station.Forward, unbankedSide), sin)
		turnAngle := exact.Atan2(exact.Cross(incoming, outgoing)[1], exact.Dot(projectHorizontal(incoming), projectHorizontal(outgoing)))
		station.Curvature = turnAngle / l.stationSpacing
	}
}
