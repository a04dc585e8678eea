package transport

import (
	"cmp"
	"slices"
	"sort"
	"time"
)

// Trace is a time series of round-trip times from a real link. It repeats after its last row.
type Trace struct {
	rows   []traceRow
	period time.Duration
}

type traceRow struct {
	startTime, roundTrip time.Duration
	arrives              bool
}

// At returns the round-trip time at time now, and false if packets sent then are lost.
func (t *Trace) At(now time.Duration) (roundTrip time.Duration, arrives bool) {
	if t.period > 0 {
		now %= t.period
	}
	row := t.rows[max(sort.Search(len(t.rows), func(i int) bool { return t.rows[i].startTime > now })-1, 0)]
	return row.roundTrip, row.arrives
}

// MedianRoundTrip returns the median round trip of the rows in which packets arrive, or 0
// if there are none.
func (t *Trace) MedianRoundTrip() time.Duration {
	rows := slices.DeleteFunc(slices.Clone(t.rows), func(row traceRow) bool { return !row.arrives })
	if len(rows) == 0 {
		return 0
	}
	slices.SortFunc(rows, func(a, b traceRow) int { return cmp.Compare(a.roundTrip, b.roundTrip) })
	return rows[(len(rows)-1)/2].roundTrip
}
