package metrics

import "github.com/slipstream/slipstream/predict"

// InputCounts are the counters of the server's input buffer for one vehicle.
type InputCounts struct {
	Used      int `json:"used"`   // Used counts the ticks that consumed a client's input.
	WaitTicks int `json:"waited"` // WaitTicks is the total time that those inputs were buffered.
	Missed    int `json:"missed"` // Missed counts the ticks that had no input from the client.
	// FallbackTicks is the part of Missed on which the server drove. [InputCounts.Since] counts
	// it only after the driver's first input.
	FallbackTicks int `json:"fallback_ticks"`

	hasFirstInput bool
}

// ReadInputCounts returns the cumulative counters of vehicle id. They are zero if it does not exist.
func ReadInputCounts(server *predict.Server, id predict.EntityID) InputCounts {
	status, _ := server.InputStatus(id)
	return InputCounts{
		Used: status.Used, WaitTicks: status.Waited, Missed: status.InputsMissed + status.FallbackTicks,
		FallbackTicks: status.FallbackTicks, hasFirstInput: status.HasProcessedInput,
	}
}

// Since returns the increase of each counter from previous to c.
func (c InputCounts) Since(previous InputCounts) InputCounts {
	delta := InputCounts{Used: c.Used - previous.Used, WaitTicks: c.WaitTicks - previous.WaitTicks, Missed: c.Missed - previous.Missed}
	if previous.hasFirstInput {
		delta.FallbackTicks = c.FallbackTicks - previous.FallbackTicks
	}
	return delta
}

// add adds delta to c, except for FallbackTicks, which Collector sums over the whole run.
func (c *InputCounts) add(delta InputCounts) {
	c.Used += delta.Used
	c.WaitTicks += delta.WaitTicks
	c.Missed += delta.Missed
}

// missedFraction returns the fraction of ticks that had no input, or nil if there were no ticks.
func (c InputCounts) missedFraction() *float64 { return Mean(c.Missed, c.Used+c.Missed) }
