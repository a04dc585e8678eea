package play

import (
	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/vehicles"
)

// accelerationThreshold is the increase in acceleration that counts as a response to the throttle, in m/s^2.
const accelerationThreshold = 0.5

// throttleLatencyProbe measures input latency: the ticks from a press of the throttle until the
// displayed vehicle accelerates.
type throttleLatencyProbe struct {
	latencyTicks int // latencyTicks is the last complete measurement, or 0 if there is none.

	pressed, measuring  bool
	elapsedTicks        int
	accelerationAtPress float64 // m/s^2
	// lastSpeed and lastAcceleration are from the last displayed tick, in m/s and m/s^2.
	lastSpeed, lastAcceleration float64
}

// recordInput must be called with the input of each tick. A press starts a measurement, and a release cancels it.
func (p *throttleLatencyProbe) recordInput(input vehicles.Input) {
	pressed := input.Throttle > 0 && input.Brake == 0
	if pressed && !p.pressed {
		p.measuring, p.elapsedTicks, p.accelerationAtPress = true, 0, max(p.lastAcceleration, 0)
	}
	p.pressed = pressed
	p.measuring = p.measuring && pressed
	p.elapsedTicks++
}

// recordMotion must be called after each displayed tick. It completes the measurement once the vehicle accelerates.
func (p *throttleLatencyProbe) recordMotion(client *predict.Client, vehicle predict.EntityID) {
	speed := client.Body(vehicle).Speed()
	p.lastSpeed, p.lastAcceleration = speed, (speed-p.lastSpeed)/client.World().TickSeconds()
	if p.measuring && p.lastAcceleration > p.accelerationAtPress+accelerationThreshold {
		p.latencyTicks, p.measuring = p.elapsedTicks, false
	}
}
