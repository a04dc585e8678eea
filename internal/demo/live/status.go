package live

import (
	"encoding/json"
	"errors"
	"time"

	"github.com/slipstream/slipstream/internal/demo/metrics"
	"github.com/slipstream/slipstream/transport/host"
)

// statusPeriod is the time between two Status messages.
const statusPeriod = time.Second

// statusInterval accumulates the data of the next RoomStatus.
type statusInterval struct {
	sequence   int
	startTime  time.Time
	startStats host.RoomStats
	tickTimes  []time.Duration
}

// updateStatus records the duration of the last tick. Once per statusPeriod, it sends a Status to each subscriber.
func (r *room) updateStatus() {
	interval, stats := &r.interval, r.Stats()
	if stats.Ticks > 0 {
		interval.tickTimes = append(interval.tickTimes, stats.LastTick)
	}
	if time.Since(interval.startTime) < statusPeriod {
		return
	}
	roomStatus := RoomStatus{Sequence: interval.sequence, TickTimes: interval.tickTimes, TickCounts: TickCounts{
		Ticks:        stats.Ticks - interval.startStats.Ticks,
		LateTicks:    stats.LateTicks - interval.startStats.LateTicks,
		SkippedTicks: stats.SkippedTicks - interval.startStats.SkippedTicks,
	}}
	for _, player := range r.Players() {
		if state := r.ensurePlayerState(player); state.subscribed {
			message, err := json.Marshal(r.takePlayerStatus(state, roomStatus))
			r.logError(errors.Join(err, player.Send(message)))
		}
	}
	*interval = statusInterval{sequence: interval.sequence + 1, startTime: time.Now(), startStats: stats, tickTimes: interval.tickTimes[:0]}
}

// takePlayerStatus returns the next Status of a player, and advances the baselines in state.
func (r *room) takePlayerStatus(state *playerState, roomStatus RoomStatus) Status {
	inputCounts := metrics.ReadInputCounts(r.Server(), state.vehicle)
	inputStatus, _ := r.Server().InputStatus(state.vehicle) // For a spectator, it is the zero value.
	status := Status{
		Room:       roomStatus,
		Inputs:     inputCounts.Since(state.lastInputCounts),
		Speed:      r.Server().Body(state.vehicle).Speed(),
		InFallback: inputStatus.FallbackTicks > state.lastFallbackTicks && !inputStatus.ProcessedInputThisTick,
	}
	if !state.hasCurrentNames {
		status.PlayerNames = r.playerNames
	}
	state.lastInputCounts, state.lastFallbackTicks, state.hasCurrentNames = inputCounts, inputStatus.FallbackTicks, true
	return status
}
