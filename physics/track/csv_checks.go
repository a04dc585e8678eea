package track

import (
	"fmt"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/internal/textfile"
)

// recordedLap is the open polyline through the points of a file. Its checks reject files that
// [NewLine] would turn into a different circuit from the one intended. They are not part of
// NewLine, so that the points in a stored recording always load.
type recordedLap struct {
	points     []Point
	rows       []textfile.Row
	arcLengths []float64 // Metres from the first point to each point.
	length     float64   // Metres from the first point to the last.
}

func newRecordedLap(points []Point, rows []textfile.Row) *recordedLap {
	l := &recordedLap{points: points, rows: rows, arcLengths: make([]float64, len(points))}
	for i := 1; i < len(points); i++ {
		l.length += l.segmentLength(i - 1)
		l.arcLengths[i] = l.length
	}
	return l
}

// segmentLength returns the distance from point index to the next. The last is followed by the first.
func (l *recordedLap) segmentLength(index int) float64 {
	return exact.Len(l.points[(index+1)%len(l.points)].Position.Sub(l.points[index].Position))
}

// positionAt returns the position at arcLength, which is clamped to the polyline.
func (l *recordedLap) positionAt(arcLength float64) mgl64.Vec3 {
	index, _ := slices.BinarySearch(l.arcLengths, arcLength)
	if index == 0 || index == len(l.points) {
		return l.points[max(index-1, 0)].Position
	}
	start, end := l.points[index-1].Position, l.points[index].Position
	return exact.AddScaled(start, end.Sub(start), (arcLength-l.arcLengths[index-1])/(l.arcLengths[index]-l.arcLengths[index-1]))
}

// directionAt returns the unit direction of the 5 m from arcLength, which averages out noise.
func (l *recordedLap) directionAt(arcLength float64) mgl64.Vec3 {
	return exact.Normalize(l.positionAt(arcLength + directionSpan).Sub(l.positionAt(arcLength)))
}

const directionSpan = 5 // m

// checkUpAxis rejects a lap that was read with Z up but lies in a vertical plane: its z extent
// exceeds its y extent, and it is steeper than 45 degrees somewhere.
func (l *recordedLap) checkUpAxis() error {
	boundsMin, boundsMax, steepIndex := l.points[0].Position, l.points[0].Position, -1
	for _, point := range l.points {
		for axis, value := range point.Position {
			boundsMin[axis], boundsMax[axis] = min(boundsMin[axis], value), max(boundsMax[axis], value)
		}
	}
	if extent := boundsMax.Sub(boundsMin); extent[1] > extent[2] {
		steepIndex = slices.IndexFunc(l.arcLengths, func(arcLength float64) bool { return math.Abs(l.directionAt(arcLength)[1]) > math.Sqrt2/2 })
	}
	if steepIndex < 0 {
		return nil
	}
	return fmt.Errorf("line %d: with z up the road is steeper than 45 degrees, and z spans %.0f m where y spans %.0f m; if y is up, %w",
		l.rows[steepIndex].Line, boundsMax[1]-boundsMin[1], boundsMax[2]-boundsMin[2], ErrUpAxisRequired)
}

// checkSingleLoop rejects points that are more or less than one lap.
func (l *recordedLap) checkSingleLoop() error {
	// A log can start in the pit lane, which no later lap passes, so several points are tried.
	const anchorCount = 8
	for anchor := range anchorCount {
		firstIndex := anchor * len(l.points) / anchorCount
		if repeatIndex := l.findRepeat(firstIndex); repeatIndex >= 0 {
			return fmt.Errorf("line %d: the line repeats the road from line %d; keep only one lap", l.rows[repeatIndex].Line, l.rows[firstIndex].Line)
		}
	}
	if err := l.checkClosed(); err != nil {
		return err
	}
	return l.checkGaps()
}

// findRepeat returns the index of a later point from which the polyline retraces the road that
// starts at point firstIndex, for more than maxOverrun. It returns -1 if there is none.
func (l *recordedLap) findRepeat(firstIndex int) int {
	const maxTolerance, comparedLength = 10, 100 // m
	origin, start := l.points[firstIndex], l.arcLengths[firstIndex]
	direction, tolerance := l.directionAt(start), min(origin.Left+origin.Right, maxTolerance)
	positionsCoincide := func(a, b float64) bool {
		offset := l.positionAt(a).Sub(l.positionAt(b))
		return exact.Len(offset) < tolerance && math.Abs(offset[1]) < minVerticalClearance
	}
	for i := firstIndex + 1; i < len(l.points); i++ {
		// The segment that ends at point i must cross the plane through origin, forwards.
		startDistance, endDistance := distanceAlong(&origin.Position, &l.points[i-1].Position, &direction), distanceAlong(&origin.Position, &l.points[i].Position, &direction)
		if startDistance >= 0 || endDistance < 0 {
			continue
		}
		crossing := exact.Lerp(l.arcLengths[i-1], l.arcLengths[i], startDistance/(startDistance-endDistance))
		overlap := min(l.length-crossing, comparedLength)
		if crossing-start >= minLength && overlap > maxOverrun && positionsCoincide(start, crossing) && positionsCoincide(start+overlap, crossing+overlap) {
			return i
		}
	}
	return -1
}

// checkClosed rejects an open road, such as a rally stage: the closing segment is far longer
// than the others, and is not a straight that continues the road at both ends.
func (l *recordedLap) checkClosed() error {
	const (
		minGap         = 30   // m
		minGapRatio    = 4    // Times the mean segment length.
		minStraightCos = 0.94 // The cosine of 20 degrees.
	)
	lastIndex := len(l.points) - 1
	gap := l.segmentLength(lastIndex)
	if gap < minGap || gap*float64(lastIndex) < minGapRatio*l.length {
		return nil
	}
	for i := range lastIndex {
		if l.segmentLength(i) >= exact.Mul(gap, 0.9) {
			return nil
		}
	}
	closingDirection := exact.Normalize(l.points[0].Position.Sub(l.points[lastIndex].Position))
	if min(exact.Dot(closingDirection, l.directionAt(0)), exact.Dot(closingDirection, l.directionAt(l.length-directionSpan))) >= minStraightCos {
		return nil
	}
	return fmt.Errorf("line %d: the line is not a loop: it ends %.0f m from its start on line %d; add points along the rest of the lap",
		l.rows[lastIndex].Line, gap, l.rows[0].Line)
}

// checkGaps rejects a very long segment among closely spaced points, as from a mistyped number
// or a truncated file. The previous longest segment is discounted, since one outlier makes two.
func (l *recordedLap) checkGaps() error {
	const maxMeanSpacing, minGap = 10, 100 // m
	var longest, previousLongest, totalLength float64
	longestIndex := 0
	for i := range l.points {
		gap := l.segmentLength(i)
		if totalLength += gap; gap > longest {
			longest, previousLongest, longestIndex = gap, longest, i
		}
	}
	if longest < minGap || totalLength-longest-previousLongest > exact.Mul(maxMeanSpacing, float64(len(l.points))) {
		return nil
	}
	return fmt.Errorf("line %d: the next point, on line %d, is %.0f m away, where other points are metres apart; check that the lap is complete and in order",
		l.rows[longestIndex].Line, l.rows[(longestIndex+1)%len(l.rows)].Line, longest)
}
