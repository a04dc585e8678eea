package predict

import (
	"math"
	"time"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/predict/internal/callback"
	"github.com/slipstream/slipstream/predict/internal/rollback"
	"github.com/slipstream/slipstream/predict/internal/simulation"
)

// Advance applies the packets that have been received, simulates the ticks that are due at now, and passes
// packets to send, whose memory is reused. Call it on every render frame. Once the server has refused the
// client, the error is a *[MismatchError].
func (c *Client) Advance(now time.Duration, send func(packet []byte)) error {
	if err := c.sim.Callbacks.RequireNone("Client.Advance"); err != nil {
		return err
	}
	if c.runDeferredCalls(); c.conn.Refusal() != nil {
		return exportMismatch(c.conn.Refusal())
	}
	c.sim.Effects.ClearNotifications()
	now = c.conn.BeginFrame(now, c.predictor.InputTick())
	if keyframeTick, firstTick, isRestarted := c.conn.SynchronizeClock(now); isRestarted {
		c.predictor.Restart(keyframeTick, firstTick)
	}
	newInputCount := 0
	if c.Joined() {
		newInputCount = c.reconcileAndPredict(now)
	}
	if c.runDeferredCalls(); send != nil {
		defer c.runDeferredCalls()
		defer c.sim.Callbacks.Exit(c.sim.Callbacks.Enter(callback.Send))
		c.conn.SendInputs(now, c.predictor.Driven(), c.predictor.InputTick(), c.predictor.ResumeTick(), newInputCount, send)
	}
	return nil
}

// reconcileAndPredict returns the number of ticks that were given inputs.
func (c *Client) reconcileAndPredict(now time.Duration) (newInputCount int) {
	frames, receivedTick := c.conn.Frames(), c.ConfirmedTick()
	if len(frames) > 0 {
		receivedTick = frames[len(frames)-1].Tick
	}
	clockTick := c.conn.AdvanceClock(now, receivedTick, !c.settings.ShowConfirmed)
	timeline := rollback.Timeline{DueTick: clockTick, WindowTicks: c.conn.RollbackWindow(), TickFraction: c.computeTickFraction(now)}
	if c.settings.ShowConfirmed { // It shows no tick that has not arrived, and stays within a second of the newest.
		timeline.DueTick = min(max(Tick(math.Ceil(c.conn.InterpolationTick(now))), c.sim.Tick, receivedTick-Tick(c.sim.Rate)), receivedTick)
	}
	appliedCount, isStreamLost := c.predictor.Reconcile(frames, timeline)
	c.conn.DropFrames(appliedCount)

	isStalled := false
	if c.settings.ShowConfirmed {
		newInputCount = c.predictor.CommitInputsThrough(clockTick)
	} else {
		newInputCount, isStalled = c.predictor.Predict(clockTick, timeline.WindowTicks)
	}
	if isStreamLost || isStalled {
		c.conn.Resync()
	}
	c.predictor.PublishEffects()
	return newInputCount
}

// computeTickFraction returns how far now is from the previous tick to the present one.
func (c *Client) computeTickFraction(now time.Duration) float64 {
	switch {
	case c.sim.Role == simulation.Playback:
		return 1
	case c.settings.ShowConfirmed:
		return exact.Clamp(c.conn.InterpolationTick(now)-float64(c.sim.Tick-1), 0, 1)
	}
	return exact.Clamp(c.conn.TicksSince(c.sim.Tick, now), 0, 1)
}

// Receive takes a packet from the server, and the time at which it arrived. A late or duplicate packet is no
// error. From a callback, the call is deferred and returns nil.
func (c *Client) Receive(now time.Duration, packet []byte) error {
	if d := &c.deferred; c.sim.Callbacks.Current() != callback.None {
		d.packets = append(d.packets, deferredPacket{now, len(d.bytes), len(d.bytes) + len(packet)})
		d.bytes = append(d.bytes, packet...)
		return nil
	}
	return exportMismatch(c.conn.Receive(now, packet))
}

// Reconnect asks for a new stream, after the game has given the client a new connection: to the same server,
// to one that an entity has migrated to, or to a new one. The client goes on predicting meanwhile. From a
// callback, the call is deferred until before the client's next packet.
func (c *Client) Reconnect() {
	if c.deferred.needsReconnect = c.sim.Callbacks.Current() != callback.None; !c.deferred.needsReconnect {
		c.conn.Reconnect()
	}
}

// deferredCalls were made from a callback, and wait until it is safe to run them.
type deferredCalls struct {
	needsReconnect, needsDraw bool
	drawTime                  time.Duration
	packets                   []deferredPacket
	bytes                     []byte
}

type deferredPacket struct {
	arrivalTime time.Duration
	start, end  int // its range of bytes
}

func (c *Client) runDeferredCalls() {
	d := &c.deferred
	if d.needsReconnect {
		c.conn.Reconnect()
	}
	for _, packet := range d.packets {
		_ = c.conn.Receive(packet.arrivalTime, d.bytes[packet.start:packet.end]) // Stats counts a malformed one, and Advance returns a refusal.
	}
	if d.needsDraw {
		c.Draw(d.drawTime)
	}
	d.needsReconnect, d.needsDraw, d.packets, d.bytes = false, false, d.packets[:0], d.bytes[:0]
}
