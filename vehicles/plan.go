package vehicles

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/physics/track"
)

const (
	// planSpacing is the distance in m between the samples of a Plan.
	planSpacing = 2
	// A plan uses these fractions of the available grip. The rest is a safety margin.
	corneringGripFraction = 0.78
	brakingGripFraction   = 0.6
	// maxCarSpeed is the highest speed in m/s in a car's plan.
	maxCarSpeed = 100
)

// Plan is the speed profile of one tuning along a centre line. Any number of bots can share one.
type Plan struct {
	line   *track.Line
	speeds []float64 // m/s, at even intervals over one lap

	brakeDeceleration           float64 // m/s^2 at full pedal
	topSpeed                    float64 // m/s
	vehicleLength, vehicleWidth float64 // m
	// computeSteer returns the steering input, positive to the right, that follows a path whose
	// curvature in 1/m is positive to the left.
	computeSteer func(curvature, speed, yawRate float64) float64
}

// NewPlan computes the speed profile of a car with tuning along line.
func NewPlan(line *track.Line, tuning Tuning) (*Plan, error) {
	if err := cmp.Or(validateLine(line), tuning.Validate()); err != nil {
		return nil, fmt.Errorf("vehicles: NewPlan: %w", err)
	}
	chassis, front, rear := tuning.Chassis, tuning.Front, tuning.Rear
	p := &Plan{
		line: line, vehicleLength: chassis.Length, vehicleWidth: chassis.Width, topSpeed: maxCarSpeed,
		brakeDeceleration: max(2*(front.Brake+rear.Brake)/(tuning.Wheels.Radius*chassis.Mass), 1),
	}
	wheelbase, steering := tuning.wheelbase(), tuning.Steering
	understeerGradient := max(1/front.CorneringStiffness-1/rear.CorneringStiffness, 0) / gravity // rad/(m/s^2)
	p.computeSteer = func(curvature, speed, yawRate float64) float64 {
		const yawRateGain = 0.06 // rad of steering per rad/s of yaw rate error
		angle := exact.Mul(curvature, wheelbase+exact.Mul(understeerGradient, speed*speed)) + exact.Mul(yawRateGain, exact.Mul(curvature, speed)-yawRate)
		return -angle / (steering.Lock / (1 + exact.Mul(math.Abs(speed), steering.speedSensitivity())))
	}
	rolloverThreshold := min(front.Track, rear.Track) / (2 * chassis.CentreHeight) // g
	lateralGrip := exact.Mul(min(front.GripAcross, rear.GripAcross, rolloverThreshold), corneringGripFraction)
	downforce := (front.DownforceArea + rear.DownforceArea) * halfAirDensity * corneringGripFraction / chassis.Mass
	p.computeSpeeds(lateralGrip, downforce, min(min(front.GripAlong, rear.GripAlong)*gravity, p.brakeDeceleration))
	return p, nil
}

// NewCraftPlan computes the speed profile of a craft with tuning along line.
func NewCraftPlan(line *track.Line, tuning CraftTuning) (*Plan, error) {
	if err := cmp.Or(validateLine(line), tuning.Validate()); err != nil {
		return nil, fmt.Errorf("vehicles: NewCraftPlan: %w", err)
	}
	p := &Plan{line: line, vehicleLength: tuning.Length, vehicleWidth: tuning.Width, brakeDeceleration: tuning.Brake, topSpeed: tuning.TopSpeed}
	p.computeSteer = func(curvature, speed, _ float64) float64 {
		const minTurnSpeed = 8 // m/s; a slower craft yaws at the rate for this speed
		return -curvature * max(math.Abs(speed), minTurnSpeed) / tuning.YawRate
	}
	p.computeSpeeds(exact.Mul(tuning.Grip/gravity, corneringGripFraction), 0, tuning.Brake)
	return p, nil
}

func validateLine(line *track.Line) error {
	if line == nil || line.Length() == 0 {
		return errors.New("line is nil or was not created by package track")
	}
	return nil
}

// isValid reports whether p was created by NewPlan or NewCraftPlan.
func (p *Plan) isValid() bool { return p != nil && p.line != nil }

// computeSpeeds sets p.speeds. lateralGrip is in g, downforce is an acceleration per speed squared
// in 1/m, and maxDeceleration is in m/s^2.
func (p *Plan) computeSpeeds(lateralGrip, downforce, maxDeceleration float64) {
	line := p.line
	p.speeds = make([]float64, int(line.Length()/planSpacing))
	spacing := line.Length() / float64(len(p.speeds))
	curvatures := make([]float64, len(p.speeds))
	for i := range p.speeds {
		const smoothingRadius = 5 // m; a vehicle cuts across shorter features
		distance := exact.Mul(float64(i), spacing)
		previous, current, next := line.At(distance-smoothingRadius), line.At(distance), line.At(distance+smoothingRadius)
		curvature := (previous.Curvature + current.Curvature + next.Curvature) / 3
		crestCurvature := max(previous.Forward[1]-next.Forward[1], 0) / (2 * smoothingRadius)
		curvatures[i] = math.Abs(curvature)
		bankedGrip := max(lateralGrip-exact.Mul(current.Bank, math.Copysign(0.8, curvature)), 0.1)
		p.speeds[i] = min(math.Sqrt(gravity*bankedGrip/max(curvatures[i]+exact.Mul(lateralGrip, exact.Mul(1.5, crestCurvature)-downforce), 1e-9)), p.topSpeed)
	}

	// A backward pass over two laps adds the braking zones. Cornering reduces the grip left for braking.
	deceleration := maxDeceleration * brakingGripFraction
	for n := 2*len(p.speeds) - 1; n >= 0; n-- {
		i, nextSpeed := n%len(p.speeds), p.speeds[(n+1)%len(p.speeds)]
		lateralUsage := min(nextSpeed*nextSpeed*curvatures[i]/(lateralGrip*gravity), 0.8)
		p.speeds[i] = min(p.speeds[i], math.Sqrt(exact.Mul(nextSpeed, nextSpeed)+exact.Mul(2*spacing*deceleration, 1-exact.Mul(lateralUsage, lateralUsage))))
	}
}

// Speed returns the target speed in m/s at distance m along the line. It is 0 for a nil or zero Plan.
func (p *Plan) Speed(distance float64) float64 {
	if !p.isValid() {
		return 0
	}
	laps := distance / p.line.Length()
	index := exact.Mul(laps-math.Floor(laps), float64(len(p.speeds)))
	if !(index >= 0 && index < float64(len(p.speeds))) {
		return p.speeds[0]
	}
	return exact.Lerp(p.speeds[int(index)], p.speeds[min(int(index)+1, len(p.speeds)-1)], index-math.Floor(index))
}
