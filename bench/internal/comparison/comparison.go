// Package comparison defines the results that bench/peers prints as JSON and bench/report reads.
package comparison

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/slipstream/slipstream/internal/benchscene"
)

// Result is the median result of one engine on one run.
type Result struct {
	benchscene.Result
	Engine  string `json:"engine"`            // A peer's name, or one of Slipstream's instruction sets.
	Version string `json:"version,omitempty"` // Set only for a peer.
}

// Row holds the results of every engine on one run.
type Row struct {
	Scene      string   `json:"scene"`
	CarCount   int      `json:"cars"`
	Slipstream []Result `json:"slipstream"` // One for each instruction set.
	Peers      []Result `json:"peers"`
}

// CompareTimes orders results from fastest to slowest.
func CompareTimes(a, b Result) int { return cmp.Compare(a.DisplayTime(), b.DisplayTime()) }

// Speedup returns the time of the fastest peer divided by the time of result.
func (r Row) Speedup(result Result) float64 {
	return slices.MinFunc(r.Peers, CompareTimes).DisplayTime() / result.DisplayTime()
}

// FormatWorkload formats the statistics that show whether the engines did comparable work: the mean speed in m/s,
// the upright fraction, the touching pairs per car and, for a rollback scene, the count of identical rollbacks.
func (r Result) FormatWorkload() string {
	text := fmt.Sprintf("%.1f, %.2f, %.2f", r.MeanSpeed, r.UprightFraction, r.TouchingPairsPerCar)
	if r.RollbackStats != nil {
		text += fmt.Sprintf(", %d of %d", r.IdenticalCount, r.RollbackCount)
	}
	return text
}
