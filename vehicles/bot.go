package vehicles

import (
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/internal/stuck"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/physics/track"
)

const (
	// maxSteerRate and maxPedalRate limit how fast a bot's inputs change, in units per second.
	// They are about those of a person with a wheel and pedals.
	maxSteerRate = 2.5
	maxPedalRate = 3.0
	// teleportDistance is the movement in m between two calls of Drive that counts as a teleport.
	teleportDistance = 20
)

// Bot is an AI driver that follows a [Plan]. It is deterministic on every CPU, and it is plain
// data: a copy is a snapshot.
type Bot struct {
	plan *Plan

	speedFactor     float64 // multiplier on the plan's speed
	timeHeadway     float64 // s that it keeps to the vehicle ahead
	preferredOffset float64 // lateral position on an empty road, from -1 (right) to 1 (left)

	lastPosition  mgl64.Vec3
	trackPosition track.Place
	initialized   bool
	targetOffset  float64 // m left of the centre line
	steer, pedal  float64 // pedal is 1 for full throttle and -1 for full brake
	stuck         stuck.Detector
}

// NewBot returns a bot whose speed and driving style depend on seed. A bot with a nil plan only brakes.
func NewBot(plan *Plan, seed uint64) Bot {
	random := exact.Random(seed)
	return Bot{plan: plan, speedFactor: random.Between(0.93, 1.02), timeHeadway: random.Between(0.05, 0.3), preferredOffset: random.Between(-1, 1)}
}

// Drive returns the input for a step of that many seconds. car is the state of the bot's vehicle,
// and rivals are those of the vehicles to avoid.
func (b *Bot) Drive(seconds float64, car physics.State, rivals []physics.State) Input {
	if b == nil || !b.plan.isValid() {
		return Input{Brake: 1}
	}
	b.updateTrackPosition(car.Position)
	forward := car.Forward()
	speed := exact.Dot(car.Velocity, forward)

	offset, speedLimit := b.avoidTraffic(car, speed, rivals)
	const laneChangeSpeed = 3 // m/s
	b.targetOffset = moveToward(b.targetOffset, offset, exact.Mul(laneChangeSpeed, seconds))

	steer, headingError := b.steerByPurePursuit(car, forward, speed)
	const previewTime = 0.35 // s; it compensates for the pedals' rate limit
	distance := b.trackPosition.Distance
	targetSpeed := min(b.plan.Speed(distance), b.plan.Speed(distance+exact.Mul(max(speed, 0), previewTime)))
	targetSpeed = min(exact.Mul(targetSpeed, b.speedFactor), speedLimit, 5+3/max(exact.Mul(headingError, headingError), 1e-3))
	pedal := b.computePedal(targetSpeed - speed)

	reversing := b.stuck.Update(stuck.Settings{TimeoutSeconds: 1, ReverseSeconds: 1.6, CountWholeStep: true}, seconds, speed, pedal >= 0.2)
	if reversing {
		steer, pedal = stuck.ReverseControls(steer)
	}
	b.steer = moveToward(b.steer, steer, exact.Mul(maxSteerRate, seconds))
	b.pedal = moveToward(b.pedal, pedal, exact.Mul(maxPedalRate, seconds))
	return Input{Steer: float32(b.steer), Throttle: float32(max(b.pedal, 0)), Brake: float32(max(-b.pedal, 0)), Reverse: reversing}
}

func moveToward(value, target, maxDelta float64) float64 {
	return value + exact.Clamp(target-value, -maxDelta, maxDelta)
}

// updateTrackPosition projects position onto the line. It searches the whole line only on the
// first call and after a teleport.
func (b *Bot) updateTrackPosition(position mgl64.Vec3) {
	if displacement := position.Sub(b.lastPosition); !b.initialized || exact.Dot(displacement, displacement) > teleportDistance*teleportDistance {
		b.trackPosition, b.initialized = b.plan.line.Find(position), true
		b.targetOffset = b.trackPosition.Offset
	}
	b.trackPosition, b.lastPosition = b.plan.line.Follow(position, b.trackPosition.Distance), position
}

// steerByPurePursuit returns the steering input for the arc to a look-ahead point at b.targetOffset,
// and the approximate heading error in rad.
func (b *Bot) steerByPurePursuit(car physics.State, forward mgl64.Vec3, speed float64) (steer, headingError float64) {
	lookAhead := b.plan.line.At(b.trackPosition.Distance + 5 + exact.Mul(max(speed, 0), 0.4))
	toTarget := lookAhead.Beside(b.clampToRoad(b.targetOffset, lookAhead)).Sub(car.Position)
	toTarget[1] = 0
	distance := max(exact.Len(toTarget), 1)
	// At speed the heading is mostly that of the velocity, which makes the bot countersteer in a slide.
	heading := exact.Normalize(exact.AddScaled(car.Velocity, forward, 8+exact.Mul(2, max(-speed, 0))))
	sinBearing := exact.Cross(heading, toTarget)[1] / distance
	if exact.Dot(heading, toTarget) < 0 {
		sinBearing = math.Copysign(1, sinBearing)
	}
	steer = exact.Clamp(b.plan.computeSteer(2*sinBearing/distance, speed, car.Spin[1]), -1, 1)
	return steer, sinBearing - exact.Mul(lookAhead.Curvature, distance/2)
}

// clampToRoad returns the lateral offset in m nearest to offset that keeps the vehicle on the road at station.
func (b *Bot) clampToRoad(offset float64, station track.Station) float64 {
	margin := min(exact.Mul(b.plan.vehicleWidth, 0.5)+0.9, exact.Mul(station.Left+station.Right, 0.5))
	return exact.Clamp(offset, margin-station.Right, station.Left-margin)
}

// computePedal is a proportional controller. speedError is the target speed minus the speed, in m/s.
func (b *Bot) computePedal(speedError float64) float64 {
	if speedError < 0 {
		const brakingGain = 3.5 // m/s^2 per m/s
		return max(speedError*brakingGain/b.plan.brakeDeceleration, -1)
	}
	return min(speedError/3, 1)
}
