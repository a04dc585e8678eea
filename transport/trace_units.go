package transport

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/slipstream/slipstream/internal/textfile"
)

// resolveUnits assigns milliseconds to each numeric column that states no unit. It returns an
// error if the values of such a column are also plausible in another unit.
func (p *traceParser) resolveUnits(rows []textfile.Row) error {
	for index := range p.columns {
		column := &p.columns[index]
		if column.Unit.Scale != 0 || index == timeColumn && p.hasTimestamps {
			continue
		}
		keyword := traceFields[index].Keywords[0]
		remedy := fmt.Sprintf("name it %s_ms, %[1]s_s, %[1]s_us or %[1]s_ns", keyword)
		if index == timeColumn && strings.Contains(rows[0].Cells[timeColumn], ":") {
			return fmt.Errorf("column %.40q has no unit; %s, or write timestamps as 2026-03-01 09:44:20", column.Name, remedy)
		}
		column.Unit = textfile.LookupUnit("ms")
		switch {
		case p.isEvidentlyMilliseconds(rows, index):
		case p.table.Header == nil:
			return fmt.Errorf("the table has no header, and the values of %s could be seconds or another unit; add a header with units, such as time_s,rtt_ms",
				traceFields[index].Label)
		default:
			return fmt.Errorf("column %.40q has no unit, and its values could be seconds or another unit; %s", column.Name, remedy)
		}
	}
	return nil
}

// isEvidentlyMilliseconds reports whether a column is plausible only in milliseconds. It is also
// true if a value is invalid in every unit, so that parseRows reports that value.
func (p *traceParser) isEvidentlyMilliseconds(rows []textfile.Row, columnIndex int) bool {
	values := make([]float64, 0, len(rows))
	for _, row := range rows {
		if columnIndex == roundTripColumn && row.Cells[columnIndex] == "" {
			continue
		}
		value, err := p.table.ParseNumber(row, columnIndex, "")
		if err != nil {
			return true
		}
		values = append(values, value)
	}
	if columnIndex == roundTripColumn {
		return areRoundTripsInMilliseconds(values)
	}
	return !slices.IsSorted(values) || areTimesInMilliseconds(values, p.columns[timeColumn], p.table.Header != nil)
}

func areRoundTripsInMilliseconds(roundTrips []float64) bool {
	// Up to 2, a fraction could be seconds. Above 2,000, a value could be microseconds.
	const maxSeconds, maxMilliseconds = 2, 2000
	median := computePositiveMedian(roundTrips)
	return median <= maxMilliseconds && (median > maxSeconds || median == math.Trunc(median))
}

func areTimesInMilliseconds(times []float64, column textfile.Column, hasHeader bool) bool {
	const (
		minUnixSeconds, minUnixMilliseconds = 1e9, 1e12 // September 2001; ten times either is the year 2286.
		maxInterval                         = 100_000   // From here, the interval could be 0.1 s in microseconds.
		maxIntervalInSeconds                = 60
		// Shorter intervals are accepted from a trace that lasts 10 s, which in seconds would be hours.
		minDenseInterval, minDenseSpan = 10, 10_000
		// Milliseconds are the format of a table without a header, unless a row a second is likelier.
		minHeaderlessInterval = 2
	)
	intervals := make([]float64, len(times)-1)
	for i := range intervals {
		intervals[i] = times[i+1] - times[i]
	}
	first, span, interval := times[0], times[len(times)-1]-times[0], computePositiveMedian(intervals)
	switch {
	case span == 0, first >= minUnixMilliseconds && first < 10*minUnixMilliseconds:
		return true
	case first >= minUnixSeconds && first < 10*minUnixSeconds, first >= minUnixMilliseconds, interval >= maxInterval:
		return false
	case len(column.Qualifiers) > 0: // The word could be a unit, as in time_ticks.
		return false
	case !hasHeader:
		return interval >= minHeaderlessInterval
	}
	return interval > maxIntervalInSeconds || interval >= minDenseInterval && span >= minDenseSpan
}

// computePositiveMedian returns the median of the positive values, or 0 if there are none. It overwrites values.
func computePositiveMedian(values []float64) float64 {
	values = slices.DeleteFunc(values, func(value float64) bool { return value <= 0 })
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	return values[len(values)/2]
}
