package track

import (
	"fmt"
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/exact"
)

const (
	bridgeHeight = minVerticalClearance + 1 // m
	// rampLength, in metres, keeps a car on the road over the crest at 70 m/s.
	rampLength = 200
	// maxRampGradient is the limit on a ramp's height divided by its length.
	maxRampGradient = 0.25
)

// intersection is two segments that cross in the horizontal plane. A segment has the index of
// its first station.
type intersection struct{ firstSegment, secondSegment int }

func (l *Line) findIntersections(grid stationGrid) (intersections []intersection) {
	isLeftOf := func(segment, stationIndex int) bool {
		start := l.stations[segment].Position
		return exact.Cross(l.stationAt(segment+1).Position.Sub(start), l.stationAt(stationIndex).Position.Sub(start))[1] > 0
	}
	for i := range l.stations {
		grid.forEachNear(l.stations[i].Position, exact.Mul(4, l.stationSpacing), func(j int) {
			if j > i+1 && l.wrapIndex(j+1) != i && isLeftOf(i, j) != isLeftOf(i, j+1) && isLeftOf(j, i) != isLeftOf(j, i+1) {
				intersections = append(intersections, intersection{i, j})
			}
		})
	}
	return intersections
}

// raiseBridges raises the higher branch of each intersection that lacks minVerticalClearance.
func (l *Line) raiseBridges(grid stationGrid) error {
	intersections := l.findIntersections(grid)
	heightDifference := func(crossing intersection) float64 {
		return l.stations[crossing.secondSegment].Position[1] - l.stations[crossing.firstSegment].Position[1]
	}
	for _, crossing := range intersections {
		switch difference := heightDifference(crossing); {
		case math.Abs(difference) >= minVerticalClearance:
		case difference >= 0:
			l.raiseBranch(crossing.secondSegment, crossing.firstSegment, bridgeHeight-difference)
		default:
			l.raiseBranch(crossing.firstSegment, crossing.secondSegment, bridgeHeight+difference)
		}
	}
	for _, crossing := range intersections {
		if math.Abs(heightDifference(crossing)) < minVerticalClearance {
			return fmt.Errorf("the line crosses itself at %s with too little distance for a bridge; check the order of its points, or give heights at least %g m apart",
				formatMapPosition(l.stations[crossing.firstSegment].Position), minVerticalClearance)
		}
	}
	return nil
}

// raiseBranch adds height to the stations around upperIndex, as a level deck between two cosine
// ramps. It does nothing if the ramps would be steeper than maxRampGradient.
func (l *Line) raiseBranch(upperIndex, lowerIndex int, height float64) {
	stationCount := len(l.stations)
	stationsAhead := (lowerIndex - upperIndex + stationCount) % stationCount
	stationsBetween := min(stationsAhead, stationCount-stationsAhead)

	// The deck extends until the branches no longer overlap, which is further at a shallower angle.
	upper, lower := &l.stations[upperIndex], &l.stations[lowerIndex]
	directionAt := func(i int) mgl64.Vec3 {
		return exact.Normalize(projectHorizontal(l.stationAt(i + 1).Position.Sub(l.stations[i].Position)))
	}
	crossingSine := max(exact.Len(exact.Cross(directionAt(upperIndex), directionAt(lowerIndex))), 0.1)
	deckHalfLength := (max(upper.Left, upper.Right) + max(lower.Left, lower.Right) + MaxRunOff) / crossingSine
	deckStations := min(int(deckHalfLength/l.stationSpacing), stationsBetween/4)
	rampStations := min(int(rampLength/l.stationSpacing), stationsBetween-2*deckStations)
	if exact.Mul(float64(rampStations), l.stationSpacing) < height/maxRampGradient {
		return
	}
	for offset := -deckStations - rampStations + 1; offset < deckStations+rampStations; offset++ {
		_, cos := exact.SinCos(math.Pi * float64(max(offset-deckStations, -offset-deckStations, 0)) / float64(rampStations))
		l.stationAt(upperIndex + offset).Position[1] += exact.Mul(exact.Mul(height, 0.5), 1+cos)
	}
}
