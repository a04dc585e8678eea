package race

import (
	"slices"

	"github.com/slipstream/slipstream/internal/benchscene"
	"github.com/slipstream/slipstream/internal/demo/game"
	"github.com/slipstream/slipstream/internal/demo/metrics"
	"github.com/slipstream/slipstream/simd"
)

// Result holds the outcome and the metrics of a race. docs/vehicle-demo.md defines its JSON keys.
type Result struct {
	SIMD      string `json:"simd"`
	StateHash string `json:"state_hash"`

	DistanceMin    float64         `json:"distance_min_m"`
	DistanceMedian float64         `json:"distance_median_m"`
	Resets         int             `json:"resets"`
	Contacts       int             `json:"contacts"`
	Standings      []game.Standing `json:"standings"`

	PlayersJoined       int      `json:"players_joined"`
	SkippedTicks        int      `json:"skipped_ticks"`
	SkippedTicksStepped int      `json:"skipped_ticks_stepped"`
	ServerAllocsPerTick *float64 `json:"server_allocs_per_tick"`
	metrics.Summary
	Timeline metrics.Timeline `json:"-"`
	Course   *game.Course     `json:"-"`
}

func (r *race) buildResult() Result {
	server := r.match.Server
	stats, distances := server.Stats(), r.match.Distances()
	slices.Sort(distances)
	result := Result{
		SIMD:                simd.Active().String(),
		StateHash:           benchscene.FormatHash(server.Hash()),
		DistanceMin:         distances[0],
		DistanceMedian:      distances[len(distances)/2],
		Resets:              r.match.ResetCount,
		Contacts:            r.contactCount,
		Standings:           r.match.ComputeStandings(server),
		SkippedTicks:        stats.SkippedTicks,
		SkippedTicksStepped: stats.SkippedTicksStepped,
		ServerAllocsPerTick: r.allocations.meanPerTick(),
		Summary:             r.collector.Summary(),
		Timeline:            r.collector.Timeline(r.config.Duration),
		Course:              r.match.Course,
	}
	for _, p := range r.players {
		if p.bot.Joined() {
			result.PlayersJoined++
		}
	}
	return result
}
