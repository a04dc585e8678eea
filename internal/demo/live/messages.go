package live

import (
	"time"

	"github.com/slipstream/slipstream/internal/demo/metrics"
	"github.com/slipstream/slipstream/predict"
)

// The commands that a client can send to its room, each as one message. A room ignores any other message.
const (
	// CommandSubscribe requests a [Status] once per second.
	CommandSubscribe = "subscribe"
	// CommandLeaveSeat releases input authority over the player's vehicle, which stays reserved.
	CommandLeaveSeat = "leave-seat"
	// CommandTakeSeat requests input authority over the reserved vehicle, or over a free one.
	CommandTakeSeat = "take-seat"
	// CommandImpulse applies a lateral impulse to the player's vehicle. It requires Setup.DebugCommands.
	CommandImpulse = "shove"
	// CommandStall blocks the room for long enough that it skips ticks. It requires Setup.DebugCommands.
	CommandStall = "stall"
)

// Status is the JSON message that a room sends to each subscriber. It covers the previous second.
type Status struct {
	Room RoomStatus `json:"room"`
	// PlayerNames is keyed by vehicle. It is present only in the first status and after a change.
	PlayerNames map[predict.EntityID]string `json:"names,omitempty"`

	// Inputs, Speed and InFallback describe the subscriber's own vehicle.
	Inputs metrics.InputCounts `json:"inputs"`
	Speed  float64             `json:"speed_mps"`
	// InFallback is true if the client's inputs have timed out, so that the server is braking the vehicle.
	InFallback bool `json:"fallback"`
}

// RoomStatus is the part of a Status that is the same for all subscribers.
type RoomStatus struct {
	// Sequence numbers the room's statuses from 0.
	Sequence int `json:"second"`
	TickCounts
	TickTimes []time.Duration `json:"tick_ns"`
}

// TickCounts counts a room's ticks over an interval.
type TickCounts struct {
	Ticks        int `json:"ticks"`
	LateTicks    int `json:"late"`
	SkippedTicks int `json:"skipped"`
}

func (c *TickCounts) add(delta TickCounts) {
	c.Ticks += delta.Ticks
	c.LateTicks += delta.LateTicks
	c.SkippedTicks += delta.SkippedTicks
}
