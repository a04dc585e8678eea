package metrics

import "github.com/slipstream/slipstream/predict"

// Summary holds the aggregate metrics of a run, which docs/vehicle-demo.md defines by JSON key.
// All but Divergences and FallbackTicks exclude the warm-up. A metric with no samples is nil,
// which is null in JSON.
type Summary struct {
	InputsMissed         int      `json:"inputs_missed"`
	InputsMissedFraction *float64 `json:"inputs_missed_share"`
	InputWaitTicks       *float64 `json:"input_wait_ticks"`
	FallbackTicks        int      `json:"fallback_ticks"`

	Corrections      int            `json:"corrections"`
	CorrectionCauses map[string]int `json:"correction_causes"`
	Divergences      int            `json:"divergences"`
	Resyncs          int            `json:"resyncs"`
	OwnErrorP99      *float64       `json:"own_error_p99_m"`
	RivalErrorP99    *float64       `json:"rival_error_p99_m"`

	KbpsDown       *float64 `json:"kbps_down"`
	KbpsUp         *float64 `json:"kbps_up"`
	PacketMaxBytes *int     `json:"packet_max_bytes"`
	InViewMean     *float64 `json:"in_view_mean"`

	RoundTripP50   *float64 `json:"round_trip_p50_ms"`
	RoundTripP99   *float64 `json:"round_trip_p99_ms"`
	ServerTickP50  *float64 `json:"server_tick_p50_us"`
	ServerTickP99  *float64 `json:"server_tick_p99_us"`
	ServerTickMax  *float64 `json:"server_tick_max_us"`
	ClientFrameP50 *float64 `json:"client_frame_p50_us"`
	ClientFrameP99 *float64 `json:"client_frame_p99_us"`
}

// Summary returns the aggregates of the samples recorded so far.
func (c *Collector) Summary() Summary {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	window := &c.window
	summary := Summary{
		InputsMissed:         window.inputs.Missed,
		InputsMissedFraction: window.inputs.missedFraction(),
		InputWaitTicks:       Mean(window.inputs.WaitTicks, window.inputs.Used),
		FallbackTicks:        c.fallbackTicks,
		CorrectionCauses:     map[string]int{},
		Divergences:          c.divergenceCount,
		Resyncs:              window.resyncCount,
		OwnErrorP99:          window.ownErrors.computePercentile(99, micrometresPerMetre),
		RivalErrorP99:        window.rivalErrors.computePercentile(99, micrometresPerMetre),
		InViewMean:           Mean(window.relevantCountSum, window.predictedTicks),
		RoundTripP50:         window.roundTrips.computePercentile(50, nsPerMillisecond),
		RoundTripP99:         window.roundTrips.computePercentile(99, nsPerMillisecond),
		ServerTickP50:        window.serverTickTimes.computePercentile(50, nsPerMicrosecond),
		ServerTickP99:        window.serverTickTimes.computePercentile(99, nsPerMicrosecond),
		ServerTickMax:        window.serverTickTimes.computePercentile(100, nsPerMicrosecond),
		ClientFrameP50:       window.clientFrameTimes.computePercentile(50, nsPerMicrosecond),
		ClientFrameP99:       window.clientFrameTimes.computePercentile(99, nsPerMicrosecond),
	}
	summary.KbpsDown, summary.KbpsUp = computeKbps(window.traffic, window.playTime)
	if window.traffic.PacketsDown+window.traffic.PacketsUp > 0 {
		summary.PacketMaxBytes = new(window.traffic.Largest)
	}
	for cause, count := range window.ownCorrections {
		summary.Corrections += count
		summary.CorrectionCauses[predict.Cause(cause).String()] = count
	}
	return summary
}
