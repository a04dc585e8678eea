package benchscene

import (
	"math"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/vehicles"
)

// bench/peers/cpp/drivers.h implements the same controllers for Bullet and Jolt. Change both together.

// driverState is the state of a scene's controllers, which a world snapshot does not include.
type driverState struct {
	tick           uint32
	stuckTimers    []stuckTimer
	routeFollowers []RouteFollower
}

// stuckTimer makes a car reverse after it has been stationary for some time.
type stuckTimer struct{ stuckTicks, reverseTicksLeft uint16 }

// copyFrom makes d a deep copy of source, and reuses the capacity of d.
func (d *driverState) copyFrom(source *driverState) {
	d.tick = source.tick
	d.stuckTimers = append(d.stuckTimers[:0], source.stuckTimers...)
	d.routeFollowers = append(d.routeFollowers[:0], source.routeFollowers...)
}

func (s *Scene) setInputs() error {
	switch s.layout.DriverMode {
	case DriveRandomly:
		return s.setRandomInputs()
	case FollowRoute:
		return s.setRouteInputs()
	default:
		return s.setCircleInputs()
	}
}

func (s *Scene) setCircleInputs() error {
	for i := range s.Cars {
		if err := s.Cars[i].SetInput(vehicles.Input{Steer: -1, Throttle: 0.5}); err != nil {
			return err
		}
	}
	return nil
}

func (s *Scene) setRandomInputs() error {
	const stuckTimeoutTicks, reverseTicks, steerIntervalTicks = 45, 90, 30
	for i := range s.Cars {
		car, timer := &s.Cars[i], &s.drivers.stuckTimers[i]
		isReversing := timer.reverseTicksLeft > 0
		switch {
		case isReversing:
			timer.reverseTicksLeft--
		case car.Speed() >= 1:
			timer.stuckTicks = 0
		default:
			if timer.stuckTicks++; timer.stuckTicks >= stuckTimeoutTicks {
				*timer = stuckTimer{reverseTicksLeft: reverseTicks}
			}
		}
		steer := -hashNoise(uint32(i), s.drivers.tick/steerIntervalTicks)
		if err := car.SetInput(vehicles.Input{Steer: steer, Throttle: 1, Reverse: isReversing}); err != nil {
			return err
		}
	}
	return nil
}

// setRouteInputs is a pure pursuit controller: it steers each car along the arc that is tangent to
// the car's velocity and passes through the first waypoint beyond the lookahead distance.
func (s *Scene) setRouteInputs() error {
	const (
		wheelbase   = 2.8  // In m.
		yawRateGain = 0.06 // Steering angle in rad per rad/s of yaw rate error.
	)
	route, steering := s.layout.Route, &s.layout.Tuning.Steering
	var state physics.State
	for i := range s.Cars {
		if err := s.Cars[i].ReadState(&state); err != nil {
			return err
		}
		follower, vx, vz := &s.drivers.routeFollowers[i], state.Velocity[0], state.Velocity[2]
		speed := math.Sqrt(exact.Mul(vx, vx) + exact.Mul(vz, vz))
		lookahead := 5 + exact.Mul(speed, 0.4)
		var dx, dz, distanceSquared float64
		for ; ; follower.WaypointIndex++ {
			if follower.WaypointIndex == len(route) {
				follower.WaypointIndex = 0
			}
			waypoint := &route[follower.WaypointIndex]
			dx, dz = waypoint.X+follower.OriginX-state.Position[0], waypoint.Z+follower.OriginZ-state.Position[2]
			if distanceSquared = exact.Mul(dx, dx) + exact.Mul(dz, dz); distanceSquared > lookahead*lookahead {
				break
			}
		}
		curvature := 2 * (exact.Mul(vz, dx) - exact.Mul(vx, dz)) / (distanceSquared * (speed + 0.1))
		steerAngle := exact.Mul(curvature, wheelbase) + exact.Mul(yawRateGain, exact.Mul(curvature, speed)-state.Spin[1]) // Positive is left.
		throttle := float32(exact.Mul(route[follower.WaypointIndex].TargetSpeed-speed, 0.3))                              // SetInput clamps it to [0, 1].
		input := vehicles.Input{Steer: float32(-steerAngle * (1 + speed/steering.FadeSpeed) / steering.Lock), Throttle: throttle, Brake: -throttle}
		if err := s.Cars[i].SetInput(input); err != nil {
			return err
		}
	}
	return nil
}
