package metrics

import (
	"time"

	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/transport"
)

// maxCorrectionSamples limits the length of each list of corrections in a Timeline.
const maxCorrectionSamples = 4000

// Timeline holds the metrics of a run as time series. It includes the warm-up.
type Timeline struct {
	Seconds []TimelinePoint // Seconds has one point for each second of the run.
	// OwnCorrections are the corrections of the vehicles that clients drive, and RivalCorrections
	// those of all other relevant vehicles. Each is decimated to at most 4,000 samples.
	OwnCorrections, RivalCorrections []CorrectionSample
}

// TimelinePoint holds the metrics of one second. Means are over all client frames or all server
// ticks. A metric with no samples is nil.
type TimelinePoint struct {
	KbpsDown, KbpsUp *float64
	RoundTrip        *float64 // ns
	// ClientLead is how far a client's predicted time is ahead of the server's time, in ns.
	ClientLead *float64
	// InputLead is how early inputs arrive at the server, in ns.
	InputLead                 *float64
	MeanTickTime, MaxTickTime *float64 // ns
	InputsMissedFraction      *float64
	// Corrections counts the corrections of all vehicles on all clients.
	Corrections CorrectionCounts
}

// CorrectionSample is the time, position and size of one correction.
type CorrectionSample struct {
	Time      time.Duration
	X, Z      float64 // m
	Magnitude float64 // m
	Cause     predict.Cause
}

// Timeline returns the time series from the start of the run until end. The result shares memory
// with c, so call it only after the run.
func (c *Collector) Timeline(end time.Duration) Timeline {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	builder := &c.timeline
	timeline := Timeline{OwnCorrections: builder.ownCorrections.samples, RivalCorrections: builder.rivalCorrections.samples}
	secondCount := min(len(builder.buckets), int((end+time.Second-1)/time.Second))
	for i := range secondCount {
		timeline.Seconds = append(timeline.Seconds, builder.buckets[i].toPoint())
	}
	return timeline
}

// timelineBuilder accumulates the samples from which a Timeline is computed.
type timelineBuilder struct {
	buckets                          []timelineBucket
	ownCorrections, rivalCorrections correctionSampler
}

// bucketAt returns the bucket that contains now, and appends buckets as necessary.
func (t *timelineBuilder) bucketAt(now time.Duration) *timelineBucket {
	index := int(max(now, 0) / time.Second)
	for len(t.buckets) <= index {
		t.buckets = append(t.buckets, timelineBucket{})
	}
	return &t.buckets[index]
}

func (t *timelineBuilder) addClientFrame(now time.Duration, frame *clientFrame) {
	bucket := t.bucketAt(now)
	bucket.traffic.Add(frame.traffic)
	bucket.playTime += frame.playTime
	if frame.joined {
		bucket.frameCount++
		bucket.roundTripSum += frame.roundTrip
		bucket.inputLeadSum += frame.inputLead
		bucket.clientLeadSum += frame.clientLead
	}
	addCorrections := func(sampler *correctionSampler, corrections []CorrectionSample) {
		for _, correction := range corrections {
			correction.Time = now
			sampler.add(correction)
			bucket.corrections[correction.Cause]++
		}
	}
	addCorrections(&t.ownCorrections, frame.ownCorrections)
	addCorrections(&t.rivalCorrections, frame.rivalCorrections)
}

// timelineBucket holds the totals of one second.
type timelineBucket struct {
	traffic     transport.Traffic
	playTime    time.Duration
	inputs      InputCounts
	corrections CorrectionCounts

	frameCount                                int // frameCount counts only the frames of joined clients.
	roundTripSum, clientLeadSum, inputLeadSum time.Duration

	tickCount                int
	tickTimeSum, maxTickTime time.Duration
}

func (b *timelineBucket) toPoint() TimelinePoint {
	point := TimelinePoint{
		RoundTrip:            Mean(b.roundTripSum, b.frameCount),
		ClientLead:           Mean(b.clientLeadSum, b.frameCount),
		InputLead:            Mean(b.inputLeadSum, b.frameCount),
		MeanTickTime:         Mean(b.tickTimeSum, b.tickCount),
		InputsMissedFraction: b.inputs.missedFraction(),
		Corrections:          b.corrections,
	}
	if b.tickCount > 0 {
		point.MaxTickTime = new(float64(b.maxTickTime))
	}
	point.KbpsDown, point.KbpsUp = computeKbps(b.traffic, b.playTime)
	return point
}

// correctionSampler keeps one correction in every 2^strideLog2. When it is full, it discards every
// second sample and doubles the stride.
type correctionSampler struct {
	samples    []CorrectionSample
	totalCount int
	strideLog2 int
}

func (s *correctionSampler) add(correction CorrectionSample) {
	if len(s.samples) == maxCorrectionSamples {
		for i := range maxCorrectionSamples / 2 {
			s.samples[i] = s.samples[2*i]
		}
		s.samples = s.samples[:maxCorrectionSamples/2]
		s.strideLog2++
	}
	if s.totalCount%(1<<s.strideLog2) == 0 {
		s.samples = append(s.samples, correction)
	}
	s.totalCount++
}
