package stuck_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/internal/stuck"
)

// traceUpdates returns R for each of 12 steps of 0.25 s in which the detector reverses, and a dot for the others.
func traceUpdates(settings stuck.Settings, speed float64, accelerating bool) (trace string) {
	var detector stuck.Detector
	for range 12 {
		trace += map[bool]string{false: ".", true: "R"}[detector.Update(settings, 0.25, speed, accelerating)]
	}
	return trace
}

func TestUpdateReversesAfterTimeout(t *testing.T) {
	settings := stuck.Settings{TimeoutSeconds: 0.5, ReverseSeconds: 0.75}
	require.Equal(t, "..RRR...RRR.", traceUpdates(settings, 0.5, true))
	require.Equal(t, "............", traceUpdates(settings, -2, true), "moving")
	require.Equal(t, "............", traceUpdates(settings, 0, false), "parked")
	settings.CountWholeStep = true
	require.Equal(t, "..RRR..RRR..", traceUpdates(settings, 0.5, true))
}

func TestReverseControlsApplyOppositeLock(t *testing.T) {
	steer, throttle := stuck.ReverseControls(0.2)
	require.InDelta(t, -1, steer, 0)
	require.Positive(t, throttle)
}
