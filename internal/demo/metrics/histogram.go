package metrics

import (
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"
)

// A histogram stores integers, so distances are recorded in micrometres and times in nanoseconds.
const (
	micrometresPerMetre = 1e6
	nsPerMicrosecond    = float64(time.Microsecond)
	nsPerMillisecond    = float64(time.Millisecond)
)

// histogram stores values from 0 to 1e12, with three significant digits.
type histogram struct{ *hdrhistogram.Histogram }

func newHistogram() histogram { return histogram{hdrhistogram.New(1, 1e12, 3)} }

// record adds value, clamped to the range of h.
func (h histogram) record(value float64) {
	_ = h.RecordValue(min(int64(max(value, 0)), h.HighestTrackableValue())) // It fails only for a value that is out of range.
}

// computePercentile returns a percentile of h divided by unit, or nil if h has no samples.
func (h histogram) computePercentile(percentile, unit float64) *float64 {
	if h.TotalCount() == 0 {
		return nil
	}
	return new(float64(h.ValueAtPercentile(percentile)) / unit)
}
