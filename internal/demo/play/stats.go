package play

import (
	"time"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/predict"
)

// statsPeriod is the time between two samples of the page's plots.
const statsPeriod = 200 * time.Millisecond

// sessionStats holds the network metrics of one interval, and the standings at its end.
type sessionStats struct {
	MaxOwnCorrection     float64 `json:"maxOwnCorrection"`   // m
	MaxRivalCorrection   float64 `json:"maxRivalCorrection"` // m
	InputLeadTicks       int     `json:"inputLeadTicks"`
	KbpsDown             float64 `json:"kbpsDown"`
	KbpsUp               float64 `json:"kbpsUp"`
	RoundTrip            float64 `json:"roundTrip"` // ms
	ThrottleLatencyTicks int     `json:"throttleLatencyTicks"`

	// ServerSpeed and InFallback are from the last live.Status.
	ServerSpeed float64    `json:"serverSpeed"` // m/s
	InFallback  bool       `json:"inFallback"`
	Standings   []standing `json:"standings"`
}

type standing struct {
	ID      predict.EntityID `json:"id"`
	Name    string           `json:"name"` // It is empty for a server-side bot.
	Laps    int              `json:"laps"`
	BestLap float32          `json:"bestLap"` // s
}

// statsInterval accumulates the corrections of the next sessionStats.
type statsInterval struct {
	startTime                            time.Duration
	maxOwnCorrection, maxRivalCorrection float64 // m
}

func (i *statsInterval) recordCorrection(magnitude float64, isOwnVehicle bool) {
	if isOwnVehicle {
		i.maxOwnCorrection = max(i.maxOwnCorrection, magnitude)
	} else {
		i.maxRivalCorrection = max(i.maxRivalCorrection, magnitude)
	}
}

// takeStats returns the metrics of the interval that ends at now, and starts the next interval.
func (s *session) takeStats(now time.Duration) *sessionStats {
	clientStats, traffic := s.client.Stats(), s.conn.TakeTraffic()
	stats := &sessionStats{
		MaxOwnCorrection:     s.statsInterval.maxOwnCorrection,
		MaxRivalCorrection:   s.statsInterval.maxRivalCorrection,
		InputLeadTicks:       clientStats.InputLead,
		RoundTrip:            exact.Mul(clientStats.RoundTrip.Seconds(), 1000),
		ThrottleLatencyTicks: s.throttleLatency.latencyTicks,
		ServerSpeed:          s.lastStatus.Speed,
		InFallback:           s.lastStatus.InFallback,
		Standings:            []standing{},
	}
	stats.KbpsDown, stats.KbpsUp = traffic.Kbps(now - s.statsInterval.startTime)
	for _, row := range s.game.ComputeStandings(s.client) {
		stats.Standings = append(stats.Standings, standing{row.Vehicle, s.playerNames[row.Vehicle], row.Laps, row.BestLap})
	}
	s.statsInterval = statsInterval{startTime: now}
	return stats
}
