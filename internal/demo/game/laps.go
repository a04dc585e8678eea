package game

import "github.com/slipstream/slipstream/predict"

// Racer is the game state of one vehicle. It is predicted and rolled back with the physics state,
// so a client's laps and standings are on the same tick as its vehicles. The field names are
// stored in recordings and must not change.
type Racer struct {
	Gates   int32   // Gates counts the gates (trigger planes) crossed in order, starting with the start line.
	GateAt  float64 // GateAt is the fractional tick of the last of those crossings.
	LapFrom float64 // LapFrom is the fractional tick at which the current lap started.
	BestLap float32 // BestLap is in seconds, and is 0 until a lap is complete.
	Robot   bool    // Robot is true while a server-side bot drives the vehicle.
}

func (c *Course) gateCount() int32 { return int32(len(c.Circuit.Gates)) }

// updateLapTiming advances racer for each forward crossing of its next gate on this tick.
func (c *Course) updateLapTiming(step *predict.Step, racer *Racer) {
	for _, crossing := range step.Crossings() {
		if !crossing.Forward || int32(crossing.Gate) != racer.Gates%c.gateCount() {
			continue
		}
		racer.GateAt = float64(step.Tick()) + crossing.Fraction
		if crossing.Gate == 0 {
			lapSeconds := float32((racer.GateAt - racer.LapFrom) * step.Seconds())
			if racer.Gates > 0 && (racer.BestLap == 0 || lapSeconds < racer.BestLap) {
				racer.BestLap = lapSeconds
			}
			racer.LapFrom = racer.GateAt
		}
		racer.Gates++
	}
}
