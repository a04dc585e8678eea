package live

import (
	"cmp"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/slipstream/slipstream/internal/demo/game"
	"github.com/slipstream/slipstream/internal/demo/metrics"
	"github.com/slipstream/slipstream/simd"
	"github.com/slipstream/slipstream/transport"
)

// LoadResult holds the metrics of a load test. The server's metrics come from the rooms' Status messages.
type LoadResult struct {
	SIMD string `json:"simd"`
	// ClientsConnected counts the clients that joined a world at least once, and Joins counts every join.
	ClientsConnected int `json:"clients_connected"`
	Joins            int `json:"joins"`
	// Failures counts rejected connections and unexpected disconnects, by reason.
	Failures          map[string]int `json:"failures"`
	JoinP50           float64        `json:"join_p50_ms"`
	JoinP99           float64        `json:"join_p99_ms"`
	Ticks             int            `json:"ticks"`
	LateTicksFraction *float64       `json:"ticks_late_share"` // It is nil if no room reported a tick.
	SkippedTicks      int            `json:"skipped_ticks"`
	metrics.Summary

	Timeline metrics.Timeline `json:"-"`
	Course   *game.Course     `json:"-"` // Course is the course of one of the rooms.
}

// loadStats accumulates the results of all clients of a load test. It is safe for concurrent use.
type loadStats struct {
	collector *metrics.Collector

	mutex            sync.Mutex
	clientsConnected int
	joinCount        int
	failuresByReason map[string]int
	lastErr          error
	// nextSequence is the lowest RoomStatus.Sequence that has not been counted, by world id. Every
	// client in a room receives the same RoomStatus, which must be counted once.
	nextSequence               map[uint64]int
	warmUpTicks, measuredTicks TickCounts
}

func newLoadStats() *loadStats {
	return &loadStats{collector: metrics.NewCollector(), failuresByReason: map[string]int{}, nextSequence: map[uint64]int{}}
}

// countJoin counts a session that joined a world. isFirst is true for the first such session of a client.
func (s *loadStats) countJoin(isFirst bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.joinCount++
	if isFirst {
		s.clientsConnected++
	}
}

// countFailure counts a session that ended with err.
func (s *loadStats) countFailure(err error) {
	reason := "other"
	if disconnect, ok := errors.AsType[*transport.DisconnectError](err); ok {
		reason = disconnect.Reason.String()
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.failuresByReason[reason]++
	s.lastErr = err
}

// recordStatus records a Status that a client in world worldID received at time now.
func (s *loadStats) recordStatus(now time.Duration, worldID uint64, status Status) {
	midpoint := now - statusPeriod/2 // The samples are attributed to the middle of the interval that they cover.
	s.collector.RecordInputs(midpoint, status.Inputs)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if status.Room.Sequence < s.nextSequence[worldID] {
		return
	}
	s.nextSequence[worldID] = status.Room.Sequence + 1
	if midpoint < metrics.WarmUp {
		s.warmUpTicks.add(status.Room.TickCounts)
	} else {
		s.measuredTicks.add(status.Room.TickCounts)
	}
	for _, duration := range status.Room.TickTimes {
		s.collector.RecordServerTick(midpoint, duration)
	}
}

// buildResult returns the result of a test that ended at endTime, or an error if no client joined.
func (s *loadStats) buildResult(endTime time.Duration, course *game.Course) (LoadResult, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.clientsConnected == 0 {
		return LoadResult{}, fmt.Errorf("no client joined a world: %w", cmp.Or(s.lastErr, errors.New("the test ended before the first join")))
	}
	ticks := s.measuredTicks
	if ticks.Ticks == 0 {
		ticks = s.warmUpTicks
	}
	result := LoadResult{
		SIMD:              simd.Active().String(),
		ClientsConnected:  s.clientsConnected,
		Joins:             s.joinCount,
		Failures:          s.failuresByReason,
		Ticks:             ticks.Ticks,
		LateTicksFraction: metrics.Mean(ticks.LateTicks, ticks.Ticks),
		SkippedTicks:      ticks.SkippedTicks,
		Summary:           s.collector.Summary(),
		Timeline:          s.collector.Timeline(endTime),
		Course:            course,
	}
	result.JoinP50, result.JoinP99 = s.collector.JoinTimes()
	return result, nil
}
