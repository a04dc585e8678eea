package host

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/transport"
)

// metrics holds a host's Prometheus collectors. No label holds a room's or player's name, so their cardinality is fixed.
type metrics struct {
	registry *prometheus.Registry

	tickSeconds                              prometheus.Histogram
	ticks, lateTicks, skippedTicks           prometheus.Counter
	usedInputs, missedInputs, fallbackInputs prometheus.Counter
	bytesIn, bytesOut, packetsIn, packetsOut prometheus.Counter
	malformedPackets, droppedPackets         prometheus.Counter
	repairs, deferredStates                  prometheus.Counter
	roomPanics                               prometheus.Counter
	disconnects                              *prometheus.CounterVec
}

func newMetrics(h *Host) *metrics {
	const namespace = "slipstream"
	m := &metrics{registry: prometheus.NewRegistry()}
	m.registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	factory := promauto.With(m.registry)
	newCounterVec := func(name, help string, labels ...string) *prometheus.CounterVec {
		return factory.NewCounterVec(prometheus.CounterOpts{Namespace: namespace, Name: name + "_total", Help: help}, labels)
	}
	newCounter := func(name, help string) prometheus.Counter { return newCounterVec(name, help).WithLabelValues() }
	addGauge := func(name, help string, readValue func() int) {
		factory.NewGaugeFunc(prometheus.GaugeOpts{Namespace: namespace, Name: name, Help: help}, func() float64 { return float64(readValue()) })
	}

	addGauge("rooms", "Open rooms.", h.registry.roomCount)
	addGauge("connections", "Open, authenticated connections.", h.connections.load)
	addGauge("pending_joins", "Connections that have not yet sent a token.", func() int { return int(h.pendingJoinCount.Load()) })
	m.tickSeconds = factory.NewHistogram(prometheus.HistogramOpts{
		Namespace: namespace, Name: "tick_seconds", Help: "Duration of a room's tick.", Buckets: prometheus.ExponentialBuckets(62.5e-6, 2, 13),
	})
	m.ticks = newCounter("ticks", "Ticks of all worlds, including skipped ticks.")
	m.lateTicks = newCounter("ticks_late", "Ticks that were skipped, or ended after the next was due.")
	m.skippedTicks = newCounter("ticks_skipped", "Ticks that a late room did not simulate.")
	inputs := newCounterVec("inputs", "Ticks of occupied seats, by input source: the driver (used), a repeat (missed) or the server (fallback).", "result")
	m.usedInputs, m.missedInputs, m.fallbackInputs = inputs.WithLabelValues("used"), inputs.WithLabelValues("missed"), inputs.WithLabelValues("fallback")
	bytes := newCounterVec("bytes", "Bytes of prediction packets, without IP, UDP and QUIC headers.", "direction")
	m.bytesIn, m.bytesOut = bytes.WithLabelValues("in"), bytes.WithLabelValues("out")
	packets := newCounterVec("packets", "Prediction packets.", "direction")
	m.packetsIn, m.packetsOut = packets.WithLabelValues("in"), packets.WithLabelValues("out")
	m.malformedPackets = newCounter("packets_malformed", "Packets that did not decode.")
	m.droppedPackets = newCounter("packets_dropped", "Unsent packets that a newer one replaced on a congested connection.")
	m.repairs = newCounter("repairs", "Desync recoveries: a client failed a checksum, and was sent every state.")
	m.deferredStates = newCounter("states_deferred", "Ticks that states waited for a client's bandwidth budget.")
	m.roomPanics = newCounter("room_panics", "Rooms that a panic ended.")
	m.disconnects = newCounterVec("disconnects", "Connections that were refused or have ended.", "reason")
	for reason := range transport.Reasons {
		m.disconnects.WithLabelValues(reason.String()) // This exports each series from the start, at 0.
	}
	return m
}

func (m *metrics) countDisconnect(reason transport.Reason) {
	m.disconnects.WithLabelValues(reason.String()).Inc()
}

func (m *metrics) countTraffic(traffic transport.Traffic) {
	m.bytesIn.Add(float64(traffic.BytesUp))
	m.bytesOut.Add(float64(traffic.BytesDown))
	m.packetsIn.Add(float64(traffic.PacketsUp))
	m.packetsOut.Add(float64(traffic.PacketsDown))
}

// countTicks records one call of Server.Advance, from the server's counters before and after it.
func (m *metrics) countTicks(before, after predict.ServerStats, lateCount int, duration time.Duration) {
	m.tickSeconds.Observe(duration.Seconds())
	m.ticks.Add(float64(after.Ticks + after.SkippedTicks - before.Ticks - before.SkippedTicks))
	m.lateTicks.Add(float64(lateCount))
	m.skippedTicks.Add(float64(after.SkippedTicks - before.SkippedTicks))
	m.usedInputs.Add(float64(after.InputsUsed - before.InputsUsed))
	m.missedInputs.Add(float64(after.InputsMissed - before.InputsMissed))
	m.fallbackInputs.Add(float64(after.FallbackTicks - before.FallbackTicks))
	m.malformedPackets.Add(float64(after.MalformedPackets - before.MalformedPackets))
	m.repairs.Add(float64(after.Repairs - before.Repairs))
	m.deferredStates.Add(float64(after.StatesDeferred - before.StatesDeferred))
}
