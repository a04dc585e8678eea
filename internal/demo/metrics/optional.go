package metrics

import (
	"fmt"
	"time"

	"github.com/slipstream/slipstream/transport"
)

// NoSamples is the text for a metric that is nil.
const NoSamples = "no samples"

// Mean returns sum divided by sampleCount, or nil if there are no samples.
func Mean[N ~int | ~int64 | ~uint64](sum N, sampleCount int) *float64 {
	if sampleCount <= 0 {
		return nil
	}
	return new(float64(sum) / float64(sampleCount))
}

// Scale returns value times factor, or nil if value is nil.
func Scale(value *float64, factor float64) *float64 {
	if value == nil {
		return nil
	}
	return new(*value * factor)
}

// FormatValue formats value with a fmt format that includes its unit. It returns [NoSamples] if value is nil.
func FormatValue[N int | float64](format string, value *N) string {
	if value == nil {
		return NoSamples
	}
	return fmt.Sprintf(format, *value)
}

// computeKbps returns the mean bandwidth over playTime, or nil if playTime is 0.
func computeKbps(traffic transport.Traffic, playTime time.Duration) (down, up *float64) {
	if playTime == 0 {
		return nil, nil
	}
	kbpsDown, kbpsUp := traffic.Kbps(playTime)
	return &kbpsDown, &kbpsUp
}
