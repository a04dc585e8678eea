package report

import (
	"slices"

	"github.com/slipstream/slipstream/internal/demo/metrics"
)

// maxSeriesLength limits the number of values in a series. In a longer run, each value covers several seconds.
const maxSeriesLength = 600

// series is one metric of a run, averaged over intervals of equal length.
type series struct {
	legendEntry
	durationSeconds float64
	values          []float64 // The value of an interval with no samples is NaN.
}

// metricSelector returns one metric of a point, or nil if it has no samples.
type metricSelector func(metrics.TimelinePoint) *float64

func newSeries(timeline metrics.Timeline, name, colour string, selectMetric metricSelector) series {
	s := series{legendEntry: legendEntry{name, colour}, durationSeconds: float64(len(timeline.Seconds))}
	for interval := range slices.Chunk(timeline.Seconds, len(timeline.Seconds)/maxSeriesLength+1) {
		sum, sampleCount := 0.0, 0.0
		for _, point := range interval {
			if sample := selectMetric(point); sample != nil {
				sum, sampleCount = sum+*sample, sampleCount+1
			}
		}
		s.values = append(s.values, sum/sampleCount)
	}
	return s
}

// firstPlottedIndex is where a line chart starts. With four or more values it skips the first,
// because the spike from joining would dominate the scale.
func (s series) firstPlottedIndex() int { return min(len(s.values)/4, 1) }

// forEachCorrection visits the corrections in drawing order: rivals first, so that players' own vehicles are on top.
func forEachCorrection(timeline metrics.Timeline, visit func(correction metrics.CorrectionSample, isOwn bool)) {
	for _, correction := range timeline.RivalCorrections {
		visit(correction, false)
	}
	for _, correction := range timeline.OwnCorrections {
		visit(correction, true)
	}
}
