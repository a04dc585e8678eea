// Package metrics measures prediction quality, bandwidth and tick times, in a virtual-time race or
// a load test. Each [Bot] runs one client and reports to a shared [Collector], which produces a
// [Summary] and a [Timeline].
package metrics

import (
	"sync"
	"time"

	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/transport"
)

// WarmUp is the initial period that a [Summary] excludes, unless the run ends within it.
const WarmUp = 5 * time.Second

// CorrectionCounts is a count of corrections, indexed by predict.Cause.
type CorrectionCounts [predict.Diverged + 1]int

// Collector accumulates the samples of one run. It is safe for concurrent use. A parameter named
// now is the time since the start of the run.
type Collector struct {
	mutex    sync.Mutex
	warmedUp bool
	window   measurementWindow

	// The remaining fields cover the whole run, including the warm-up.
	divergenceCount int
	fallbackTicks   int
	joinTimes       histogram // ns
	timeline        timelineBuilder
}

// measurementWindow holds the totals that are cleared at the end of the warm-up.
type measurementWindow struct {
	ownErrors, rivalErrors            histogram     // micrometres
	serverTickTimes, clientFrameTimes histogram     // ns
	roundTrips                        histogram     // ns
	playTime                          time.Duration // playTime is summed over clients.
	traffic                           transport.Traffic
	inputs                            InputCounts
	relevantCountSum, predictedTicks  int
	resyncCount                       int
	ownCorrections                    CorrectionCounts
}

// NewCollector returns a Collector with no samples.
func NewCollector() *Collector {
	return &Collector{window: newMeasurementWindow(), joinTimes: newHistogram()}
}

func newMeasurementWindow() measurementWindow {
	return measurementWindow{
		ownErrors: newHistogram(), rivalErrors: newHistogram(),
		serverTickTimes: newHistogram(), clientFrameTimes: newHistogram(), roundTrips: newHistogram(),
	}
}

// selectTotals returns the totals to which a sample at time now is added. The first sample after
// the warm-up clears the window. The caller must hold c.mutex.
func (c *Collector) selectTotals(now time.Duration) (*measurementWindow, *timelineBucket) {
	if now >= WarmUp && !c.warmedUp {
		c.warmedUp, c.window = true, newMeasurementWindow()
	}
	return &c.window, c.timeline.bucketAt(now)
}

// RecordServerTick records the wall-clock duration of one server tick.
func (c *Collector) RecordServerTick(now, duration time.Duration) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	window, bucket := c.selectTotals(now)
	window.serverTickTimes.record(float64(duration))
	bucket.tickCount++
	bucket.tickTimeSum += duration
	bucket.maxTickTime = max(bucket.maxTickTime, duration)
}

// RecordInputs adds a difference from [InputCounts.Since].
func (c *Collector) RecordInputs(now time.Duration, inputs InputCounts) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	window, bucket := c.selectTotals(now)
	window.inputs.add(inputs)
	bucket.inputs.add(inputs)
	c.fallbackTicks += inputs.FallbackTicks
}

// RecordJoin records the time from the start of a client's dial until it had joined a world.
func (c *Collector) RecordJoin(duration time.Duration) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.joinTimes.record(float64(duration))
}

// JoinTimes returns the median and the 99th percentile of the join times, in milliseconds.
func (c *Collector) JoinTimes() (p50, p99 float64) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return float64(c.joinTimes.ValueAtPercentile(50)) / nsPerMillisecond, float64(c.joinTimes.ValueAtPercentile(99)) / nsPerMillisecond
}

// clientFrame holds the samples that a Bot takes between the ends of two frames.
type clientFrame struct {
	duration time.Duration // duration is the wall-clock time spent in the engine.
	playTime time.Duration // playTime is the time since the previous frame.
	traffic  transport.Traffic

	relevantCountSum, predictedTicks int
	divergenceCount, resyncCount     int

	// The three durations are valid only if joined is true. See [TimelinePoint].
	joined                           bool
	roundTrip, inputLead, clientLead time.Duration

	ownErrors, rivalErrors           []float64 // m
	ownCorrections, rivalCorrections []CorrectionSample
}

// reset clears f and keeps the capacity of its slices.
func (f *clientFrame) reset() {
	*f = clientFrame{
		ownErrors: f.ownErrors[:0], rivalErrors: f.rivalErrors[:0],
		ownCorrections: f.ownCorrections[:0], rivalCorrections: f.rivalCorrections[:0],
	}
}

func (c *Collector) recordClientFrame(now time.Duration, frame *clientFrame) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	window, _ := c.selectTotals(now)
	window.addClientFrame(frame)
	c.timeline.addClientFrame(now, frame)
	c.divergenceCount += frame.divergenceCount
}

func (w *measurementWindow) addClientFrame(frame *clientFrame) {
	w.clientFrameTimes.record(float64(frame.duration))
	w.traffic.Add(frame.traffic)
	w.playTime += frame.playTime
	w.relevantCountSum += frame.relevantCountSum
	w.predictedTicks += frame.predictedTicks
	w.resyncCount += frame.resyncCount
	if frame.joined {
		w.roundTrips.record(float64(frame.roundTrip))
	}
	for _, metres := range frame.ownErrors {
		w.ownErrors.record(metres * micrometresPerMetre)
	}
	for _, metres := range frame.rivalErrors {
		w.rivalErrors.record(metres * micrometresPerMetre)
	}
	for _, correction := range frame.ownCorrections {
		w.ownCorrections[correction.Cause]++
	}
}
