package track

import (
	"math"

	"github.com/slipstream/slipstream/exact"
)

const (
	// MaxRunOff is the maximum distance in metres between the edge of a road and its wall.
	MaxRunOff = 20
	// minVerticalClearance is the height in metres at which one road passes over another.
	minVerticalClearance = 4.5
	// maxTaper is the maximum change in lateral clearance per metre along the road.
	maxTaper = 0.25
	// clearanceScale is below 1, so that the sides of two adjacent roads do not touch.
	clearanceScale = 0.95
)

// Indices into an element of Line.clearances.
const (
	leftSide = iota
	rightSide
)

// computeClearances finds the lateral clearance on each side of each station: the distance to
// the medial axis, which is the radius of the largest tangent circle that contains no other
// station. Cross-sections within that distance cannot intersect, however tight the corner or
// close the adjacent road.
func (l *Line) computeClearances(grid stationGrid) {
	l.clearances = make([][2]float64, len(l.stations))
	for i := range l.stations {
		station, clearance := &l.stations[i], &l.clearances[i]
		*clearance = [2]float64{leftSide: station.Left + MaxRunOff, rightSide: station.Right + MaxRunOff}
		leftDirection := exact.Normalize(projectHorizontal(station.Side))
		searchRadius := exact.Mul(2/clearanceScale, max(clearance[leftSide], clearance[rightSide]))
		grid.forEachNear(station.Position, searchRadius, func(otherIndex int) {
			offset := l.stations[otherIndex].Position.Sub(station.Position)
			lateralDistance, side := exact.Dot(offset, leftDirection), leftSide
			if lateralDistance < 0 {
				lateralDistance, side = -lateralDistance, rightSide
			}
			if lateralDistance > 1e-6 && math.Abs(offset[1]) < minVerticalClearance {
				horizontalOffset := projectHorizontal(offset)
				clearance[side] = min(clearance[side], exact.Dot(horizontalOffset, horizontalOffset)*(clearanceScale/2)/lateralDistance)
			}
		})
	}
	l.taperClearances()
}

// taperClearances limits the slope of the clearances to maxTaper, so that no wall has a step.
// Each pass covers two laps, because the line is closed.
func (l *Line) taperClearances() {
	stationCount, maxChange := len(l.clearances), exact.Mul(maxTaper, l.stationSpacing)
	for side := range 2 {
		for i := range 2 * stationCount {
			next := &l.clearances[(i+1)%stationCount][side]
			*next = min(*next, l.clearances[i%stationCount][side]+maxChange)
		}
		for i := 2 * stationCount; i > 0; i-- {
			previous := &l.clearances[(i-1)%stationCount][side]
			*previous = min(*previous, l.clearances[i%stationCount][side]+maxChange)
		}
	}
}

// clampWidths narrows the road to its clearances. It returns an error if a station becomes too
// narrow, or has degenerate axes.
func (l *Line) clampWidths() error {
	for i := range l.stations {
		station := &l.stations[i]
		station.Left, station.Right = min(station.Left, l.clearances[i][leftSide]), min(station.Right, l.clearances[i][rightSide])
		if !(station.Left+station.Right >= minRoadWidth*clearanceScale) || exact.Len(station.Side) < 0.5 {
			return newReversalError(station.Position)
		}
	}
	return nil
}
