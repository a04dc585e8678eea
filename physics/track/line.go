package track

import (
	"fmt"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/physics"
)

// Limits on a centre line. The longest real circuits are about 60 km.
const (
	MaxPoints    = 2_000_000
	MaxLength    = 300_000 // m
	minLength    = 30      // m
	minRoadWidth = 2       // m, from edge to edge
	maxSideWidth = 100     // m, from the centre line to one edge
	maxBankAngle = 1       // rad
)

var worldUp = mgl64.Vec3{0, 1, 0}

// Point is a control point of a centre line.
type Point struct {
	Position    mgl64.Vec3
	Left, Right float64 // Metres from the centre line to each edge of the road.
	Bank        float64 // Bank angle in radians, positive if the left side is higher.
}

func (p Point) validate() error {
	const maxCoordinate = physics.Reach - 1000 // The margin is for the road's width and run-off.
	switch {
	case !(max(math.Abs(p.Position[0]), math.Abs(p.Position[1]), math.Abs(p.Position[2])) <= maxCoordinate):
		return fmt.Errorf("position %g is more than %d m from the origin; move the circuit nearer", p.Position, maxCoordinate)
	case !(min(p.Left, p.Right) >= 0 && max(p.Left, p.Right) <= maxSideWidth && p.Left+p.Right >= minRoadWidth):
		return fmt.Errorf("the widths are %g m to the right and %g m to the left; each must be from 0 to %d m, and their sum at least %d m",
			p.Right, p.Left, maxSideWidth, minRoadWidth)
	case !(math.Abs(p.Bank) <= maxBankAngle):
		return fmt.Errorf("the banking is %g rad; the limit is %d rad", p.Bank, maxBankAngle)
	}
	return nil
}

// Station is the cross-section and local axes of the road at one distance along a [Line].
type Station struct {
	Point
	Forward   mgl64.Vec3 // Unit tangent.
	Side      mgl64.Vec3 // Unit vector to the left, in the banked road surface.
	Curvature float64    // 1/m in the horizontal plane, positive in a left turn.
}

// Up returns the unit normal of the road surface.
func (s Station) Up() mgl64.Vec3 { return exact.Cross(s.Forward, s.Side) }

// Beside returns the point on the road surface that is offset metres left of the centre line.
func (s Station) Beside(offset float64) mgl64.Vec3 {
	return exact.AddScaled(s.Position, s.Side, offset)
}

// Line is a closed centre line. It is immutable.
type Line struct {
	controlPoints  []Point // As passed to NewLine.
	stations       []Station
	stationSpacing float64 // m
	// clearances has the metres to the left and right of each station that the road and its
	// run-off can occupy without overlapping another cross-section.
	clearances [][2]float64
}

// NewLine fits a closed cubic spline through points; the last joins the first. Where the line
// crosses itself at one height, one branch is raised as a bridge. Where the radius of a corner
// is less than the road's inside width, that side is narrowed.
func NewLine(points []Point) (*Line, error) {
	if len(points) > MaxPoints {
		return nil, fmt.Errorf("the line has %d points; the limit is %d", len(points), MaxPoints)
	}
	for i, point := range points {
		if err := point.validate(); err != nil {
			return nil, fmt.Errorf("point %d: %w", i+1, err)
		}
	}
	decimated := decimatePoints(points)
	if len(decimated) < 3 {
		return nil, fmt.Errorf("a circuit needs 3 or more different points at least 1 m apart, and has %d; check that the points are in metres", len(decimated))
	}
	l, err := resamplePoints(decimated)
	if err != nil {
		return nil, err
	}
	l.controlPoints = slices.Clone(points)
	grid, err := newStationGrid(l.stations)
	if err != nil {
		return nil, err
	}
	if err := l.raiseBridges(grid); err != nil {
		return nil, err
	}
	l.computeStationAxes()
	l.computeClearances(grid)
	return l, l.clampWidths()
}

// Points returns a copy of the control points, from which [NewLine] builds an identical line.
func (l *Line) Points() []Point { return slices.Clone(l.controlPoints) }

// Length returns the length of one lap in metres.
func (l *Line) Length() float64 { return exact.Mul(l.stationSpacing, float64(len(l.stations))) }

// wrapIndex maps a station index that is at most one lap out of range to a valid one.
func (l *Line) wrapIndex(index int) int {
	switch {
	case index < 0:
		return index + len(l.stations)
	case index >= len(l.stations):
		return index - len(l.stations)
	}
	return index
}

func (l *Line) stationAt(index int) *Station { return &l.stations[l.wrapIndex(index)] }

// findSegment returns the index of the station before distance, and the fraction of the way
// from that station to the next.
func (l *Line) findSegment(distance float64) (index int, fraction float64) {
	stationCount := float64(len(l.stations))
	fractionalIndex := distance / l.stationSpacing
	fractionalIndex -= exact.Mul(math.Floor(fractionalIndex/stationCount), stationCount)
	if !(fractionalIndex >= 0 && fractionalIndex < stationCount) {
		return 0, 0
	}
	return int(fractionalIndex), fractionalIndex - math.Floor(fractionalIndex)
}

// At returns the interpolated station at distance metres from the start, on any lap.
func (l *Line) At(distance float64) Station {
	index, t := l.findSegment(distance)
	a, b := &l.stations[index], l.stationAt(index+1)
	lerpVector := func(from, to *mgl64.Vec3) mgl64.Vec3 {
		return mgl64.Vec3{exact.Lerp(from[0], to[0], t), exact.Lerp(from[1], to[1], t), exact.Lerp(from[2], to[2], t)}
	}
	return Station{
		Point{lerpVector(&a.Position, &b.Position), exact.Lerp(a.Left, b.Left, t), exact.Lerp(a.Right, b.Right, t), exact.Lerp(a.Bank, b.Bank, t)},
		lerpVector(&a.Forward, &b.Forward), lerpVector(&a.Side, &b.Side), exact.Lerp(a.Curvature, b.Curvature, t),
	}
}

// Place is a position in track coordinates (Frenet coordinates) along a [Line].
type Place struct {
	Distance float64 // Metres from the start. It keeps increasing on later laps.
	Offset   float64 // Metres to the left of the centre line.
	Height   float64 // Metres above the road surface.
}

// Follow returns the track coordinates of position, by a local search from previousDistance,
// its Distance on a recent tick. The result stays on the same branch at a bridge, and counts laps.
func (l *Line) Follow(position mgl64.Vec3, previousDistance float64) Place {
	index, previousFraction := l.findSegment(previousDistance)
	distanceAheadOf := func(index int) float64 {
		station := l.stationAt(index)
		return distanceAlong(&station.Position, &position, &station.Forward)
	}
	// The search ends on the segment whose start is behind position and whose end is ahead of it.
	stepCount, aheadOfStart, aheadOfEnd := 0, distanceAheadOf(index), distanceAheadOf(index+1)
	for ; aheadOfEnd >= 0 && stepCount < len(l.stations); stepCount++ {
		index = l.wrapIndex(index + 1)
		aheadOfStart, aheadOfEnd = aheadOfEnd, distanceAheadOf(index+1)
	}
	for ; aheadOfStart < 0 && -stepCount < len(l.stations); stepCount-- {
		index = l.wrapIndex(index - 1)
		aheadOfStart, aheadOfEnd = distanceAheadOf(index), aheadOfStart
	}
	station, fraction := &l.stations[index], exact.Clamp(aheadOfStart/max(aheadOfStart-aheadOfEnd, 1e-9), 0, 1)
	normal := station.Up()
	return Place{
		Distance: previousDistance + exact.Mul(float64(stepCount)+fraction-previousFraction, l.stationSpacing),
		Offset:   distanceAlong(&station.Position, &position, &station.Side),
		Height:   distanceAlong(&station.Position, &position, &normal),
	}
}

// distanceAlong returns the signed distance from origin to point along a unit direction.
func distanceAlong(origin, point, direction *mgl64.Vec3) float64 {
	return exact.Mul(point[0]-origin[0], direction[0]) + exact.Mul(point[1]-origin[1], direction[1]) + exact.Mul(point[2]-origin[2], direction[2])
}

// Find returns the track coordinates of position on the first lap, by a linear search of the line.
func (l *Line) Find(position mgl64.Vec3) Place {
	nearestIndex, minDistanceSquared := 0, math.Inf(1)
	for i := range l.stations {
		if offset := l.stations[i].Position.Sub(position); exact.Dot(offset, offset) < minDistanceSquared {
			nearestIndex, minDistanceSquared = i, exact.Dot(offset, offset)
		}
	}
	return l.Follow(position, exact.Mul(float64(nearestIndex), l.stationSpacing))
}
