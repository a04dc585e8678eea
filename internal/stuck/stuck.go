// Package stuck lets a bot detect that its vehicle is stuck, and reverse out.
package stuck

import "math"

const (
	// maxStuckSpeed is the speed in m/s up to which a vehicle counts as not moving.
	maxStuckSpeed = 1
	// reverseThrottle is the throttle while reversing.
	reverseThrottle = 0.6
)

// Settings are the timings of a Detector.
type Settings struct {
	// TimeoutSeconds is how long the vehicle must be stuck before it reverses.
	TimeoutSeconds float64
	// ReverseSeconds is how long it then reverses.
	ReverseSeconds float64
	// CountWholeStep counts all of the step in which reversing ends toward the next timeout.
	// Otherwise only the remainder of that step counts.
	CountWholeStep bool
}

// Detector is the state of one bot. It is plain data, and its zero value is ready to use.
type Detector struct {
	// timer is the seconds spent stuck if positive, and the seconds of reversing left if negative.
	timer float64
}

// Update advances the detector by seconds, and reports whether the vehicle should reverse.
// speed is in m/s along the vehicle. A vehicle that is not accelerating is not stuck.
func (d *Detector) Update(settings Settings, seconds, speed float64, accelerating bool) (reversing bool) {
	wasReversing := d.timer < 0
	if d.timer += seconds; d.timer < 0 {
		return true
	}
	if wasReversing && settings.CountWholeStep {
		d.timer = seconds
	}
	if math.Abs(speed) > maxStuckSpeed || !accelerating {
		d.timer = 0
	} else if d.timer > settings.TimeoutSeconds {
		d.timer = -settings.ReverseSeconds
	}
	return d.timer < 0
}

// ReverseControls returns the controls for reversing: full lock opposite to forwardSteer, which
// turns the nose the way that forwardSteer would.
func ReverseControls(forwardSteer float64) (steer, throttle float64) {
	return math.Copysign(1, -forwardSteer), reverseThrottle
}
