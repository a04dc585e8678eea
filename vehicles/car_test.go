package vehicles_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/vehicles"
)

var fullThrottle, fullBrake = vehicles.Input{Throttle: 1}, vehicles.Input{Brake: 1}

func TestPresetsMeetPerformanceFigures(t *testing.T) {
	expected := map[string][4]float64{ // 0 to 100 km/h in s, top speed in m/s, stop from 100 km/h in m, lateral g
		"hatchback": {7.5, 61, 35, 1}, "gt": {3.2, 80, 25, 1.3}, "van": {14, 45, 41, 0.76},
	}
	forEachPreset(t, func(t *testing.T, tuning vehicles.Tuning) {
		f := newFixture(t, physics.Plane{})
		car := f.spawnCar(tuning, vec{}, 0, 0)
		accelerationTime := f.driveUntil(car, fullThrottle, isFasterThan(100/3.6))
		start := stateOf(car).Position
		f.driveUntil(car, fullBrake, isStopped)
		stoppingDistance := stateOf(car).Position.Sub(start).Len()
		f.drive(car, fullThrottle, 100*60)
		topSpeed, lateralG := stateOf(car).Speed(), 0.0
		require.NoError(t, car.Respawn(poseOnGround(tuning, vec{}, 0, 25)))
		for tick := range 600 {
			before := stateOf(car).Velocity
			f.drive(car, vehicles.Input{Steer: float32(tick) / 600, Throttle: float32(25 - before.Len())}, 1)
			lateralG = max(lateralG, -stateOf(car).Velocity.Sub(before).Dot(stateOf(car).Left())*60/9.81)
			require.Greater(t, stateOf(car).Velocity.Normalize().Dot(stateOf(car).Forward()), 0.97, "the car spun out")
		}
		actual := [4]float64{accelerationTime, topSpeed, stoppingDistance, lateralG}
		t.Logf("%.2f", actual)
		expected := expected[tuning.Name]
		require.InEpsilonSlice(t, expected[:], actual[:], 0.1)
	})
}

func TestCarIsStableAtEverySpeedAndTickRate(t *testing.T) {
	forEachPreset(t, func(t *testing.T, tuning vehicles.Tuning) {
		for _, tickRate := range []int{10, 60, 240} {
			for _, speed := range []float64{0, 0.3, 2, 5, 9, 15, 40, 70, 100} {
				f := newFixtureAtRate(t, tickRate, physics.Plane{})
				car := f.spawnCar(tuning, vec{0, 0.05, 0}, 0.3, speed)
				require.NoError(t, car.ApplyImpulse(vec{300, 0, 0}, vec{100, 100, 100}))
				f.stepTicks(4 * tickRate)
				require.Less(t, stateOf(car).Spin.Len(), 0.002, "%d Hz, %g m/s", tickRate, speed)
				require.InDelta(t, tuning.Chassis.CentreHeight, stateOf(car).Position[1], 0.04)
				require.LessOrEqual(t, stateOf(car).Speed(), speed+0.1)
			}
		}
	})
}

func TestParkedCarDoesNotCreepOnSlope(t *testing.T) {
	normal := exact.Normalize(vec{0, 1, -0.2})
	forEachPreset(t, func(t *testing.T, tuning vehicles.Tuning) {
		for _, forward := range []vec{{0, 0.2, 1}, {0, -0.2, -1}, {1, 0, 0}, {1, 0.2, 1}} {
			for _, in := range []vehicles.Input{fullBrake, {Handbrake: true}} {
				f := newFixture(t, physics.Plane{Normal: normal})
				start := physics.State{Position: normal.Mul(tuning.Chassis.CentreHeight), Rotation: exact.Look(forward, normal)}
				car := must.Get(f.fleet.Spawn(1, tuning, start))
				f.drive(car, in, 180)
				restPosition := stateOf(car).Position
				require.Less(t, restPosition.Sub(start.Position).Len(), 0.05)
				for range 60 * 60 {
					f.stepTicks(1)
					if s := stateOf(car); s.Speed() > 0.003 || s.Spin.Len() > 0.003 {
						t.Fatalf("the car oscillates with forward %v and input %+v: %+v", forward, in, s)
					}
				}
				require.Less(t, stateOf(car).Position.Sub(restPosition).Len(), 0.002)
			}
		}
	})
}

func TestPrecisionIsIndependentOfDistanceFromOrigin(t *testing.T) {
	driveRoute := func(origin vec) (path []vec) {
		field := physics.Heightfield{Origin: origin.Sub(vec{300, 0, 300}), Spacing: 3, Width: 201}
		for i := range 201 * 201 {
			field.Heights = append(field.Heights, float32(math.Sin(float64(i%201)/7)*math.Cos(float64(i/201)/9)))
		}
		f := newFixture(t, field, physics.Plane{Point: origin.Sub(vec{0, 5, 0})})
		car := f.spawnCar(vehicles.Hatchback(), origin.Add(vec{0, 1, 0}), 1, 0)
		for second := range 20 {
			f.drive(car, vehicles.Input{Throttle: 0.6, Steer: float32(second%3-1) * 0.4}, 60)
			path = append(path, stateOf(car).Position.Sub(origin))
		}
		frictionless := vehicles.Hatchback()
		frictionless.Wheels.RollingResistance = 0
		start := origin.Add(vec{400, -5, 0})
		slowCar := f.spawnCar(frictionless, start, 0, 0.05)
		f.stepTicks(600)
		require.InDelta(t, 0.5, stateOf(slowCar).Position[2]-start[2], 0.025)
		return append(path, stateOf(slowCar).Position.Sub(origin))
	}
	referencePath := driveRoute(vec{})
	require.Greater(t, referencePath[19].Len(), 100.0)
	for _, distance := range []float64{15000.3, 95000.7} {
		for i, point := range driveRoute(vec{distance, 2000, -distance}) {
			require.InDelta(t, 0, point.Sub(referencePath[i]).Len(), 0.01)
		}
	}
	_, err := newFixture(t).fleet.Spawn(1, vehicles.GT(), physics.State{Position: vec{0, 0, 100001}})
	require.ErrorContains(t, err, "not within")
}

func TestReverseBrakesBeforeChangingDirection(t *testing.T) {
	f := newFixture(t, physics.Plane{})
	car := f.spawnCar(vehicles.Hatchback(), vec{}, 0, 15)
	f.drive(car, vehicles.Input{Throttle: 1, Reverse: true}, 30)
	require.Positive(t, telemetryOf(car).Gear)
	require.Less(t, stateOf(car).Velocity[2], 11.0)
	f.stepTicks(300)
	require.Equal(t, -1, telemetryOf(car).Gear)
	require.Less(t, stateOf(car).Velocity[2], -8.0)
}

func TestManualGearboxShiftsOnlyOnInput(t *testing.T) {
	tuning := vehicles.GT()
	tuning.Aids.Automatic = false
	f := newFixture(t, physics.Plane{})
	car := f.spawnCar(tuning, vec{}, 0, 0)
	f.drive(car, fullThrottle, 600)
	require.Equal(t, 1, telemetryOf(car).Gear)
	require.InEpsilon(t, 8200, telemetryOf(car).RPM, 0.025, "at the rev limiter")
	f.drive(car, vehicles.Input{Throttle: 1, ShiftUp: true}, 1)
	f.drive(car, fullThrottle, 30)
	require.Equal(t, 2, telemetryOf(car).Gear)
}

func TestABSAndTractionControlLimitSlip(t *testing.T) {
	measureSlips := func(aidsEnabled bool) (launchSlip, brakingSlip float64) {
		tuning := vehicles.GT()
		tuning.Aids.ABS, tuning.Aids.TractionControl = aidsEnabled, aidsEnabled
		f := newFixture(t, physics.Plane{Surface: physics.Grass()})
		car := f.spawnCar(tuning, vec{}, 0, 10)
		f.drive(car, fullThrottle, 60)
		launchSlip = telemetryOf(car).Wheels[2].Slip
		f.drive(car, fullBrake, 30)
		return launchSlip, telemetryOf(car).Wheels[0].Slip
	}
	launchSlip, brakingSlip := measureSlips(true)
	require.InDelta(t, 0.7, launchSlip, 0.2)
	require.InDelta(t, 0.7, brakingSlip, 0.2)
	launchSlip, brakingSlip = measureSlips(false)
	require.Greater(t, min(launchSlip, brakingSlip), 3.0)
}

func TestHandbrakeLocksRearWheelsAndCausesOversteer(t *testing.T) {
	f := newFixture(t, physics.Plane{})
	car := f.spawnCar(vehicles.Hatchback(), vec{}, 0, 20)
	f.drive(car, vehicles.Input{Steer: 0.5, Handbrake: true}, 60)
	require.Zero(t, telemetryOf(car).Wheels[2].Spin)
	require.Less(t, stateOf(car).Velocity.Normalize().Dot(stateOf(car).Forward()), 0.8)
}

func TestLimitedSlipAndAllWheelDriveImproveSplitFrictionTraction(t *testing.T) {
	rightSideOnIce := newQuadStrip(physics.Ice(), 1, func(i int) (vec, vec) {
		return vec{-0.2, 0.002, float64(i*200 - 10)}, vec{-9, 0.002, float64(i*200 - 10)}
	})
	measureSpeed := func(lock, frontShare float64) float64 {
		tuning := vehicles.Hatchback()
		tuning.Aids.TractionControl, tuning.Front.Lock, tuning.Rear.Lock, tuning.Gearbox.FrontShare = false, lock, lock, frontShare
		f := newFixture(t, physics.Plane{}, rightSideOnIce)
		car := f.spawnCar(tuning, vec{}, 0, 0)
		f.drive(car, fullThrottle, 120)
		return stateOf(car).Speed()
	}
	open, limitedSlip, allWheel := measureSpeed(0, 1), measureSpeed(0.5, 1), measureSpeed(0.5, 0.5)
	require.Greater(t, limitedSlip, 1.3*open)
	require.Greater(t, allWheel, 1.1*limitedSlip)
}

func TestAntiRollBarsReduceRoll(t *testing.T) {
	measureRoll := func(antiRollRate float64) float64 {
		tuning := vehicles.Hatchback()
		tuning.Front.AntiRoll, tuning.Rear.AntiRoll = antiRollRate, antiRollRate
		f := newFixture(t, physics.Plane{})
		car := f.spawnCar(tuning, vec{}, 0, 20)
		f.drive(car, vehicles.Input{Steer: 0.15, Throttle: 0.2}, 180)
		return -stateOf(car).Left()[1]
	}
	require.InEpsilon(t, 2, measureRoll(0)/measureRoll(14500), 0.1)
}

func TestSurfacesAndFactorsScaleGripAndDrag(t *testing.T) {
	measureSpeedLoss := func(surface physics.Surface, factors vehicles.Factors, in vehicles.Input) float64 {
		f := newFixture(t, newQuadStrip(surface, 50, func(i int) (vec, vec) { return vec{9, 0, float64(i*10 - 10)}, vec{-9, 0, float64(i*10 - 10)} }))
		car := f.spawnCar(vehicles.Hatchback(), vec{}, 0, 20)
		require.NoError(t, car.SetFactors(factors))
		f.drive(car, in, 60)
		return 20 - stateOf(car).Speed()
	}
	unitFactors := vehicles.Factors{Grip: 1, Drag: 1, Power: 1}
	tarmacSpeedLoss := measureSpeedLoss(physics.Tarmac(), unitFactors, fullBrake)
	require.InDelta(t, 0.13, measureSpeedLoss(physics.Ice(), unitFactors, fullBrake)/tarmacSpeedLoss, 0.02)
	require.InDelta(t, 0.5, measureSpeedLoss(physics.Tarmac(), vehicles.Factors{Grip: 0.5, Drag: 1}, fullBrake)/tarmacSpeedLoss, 0.04)
	coastingSpeedLoss := measureSpeedLoss(physics.Tarmac(), unitFactors, vehicles.Input{})
	require.InDelta(t, 0.06*9.81, measureSpeedLoss(physics.Grass(), unitFactors, vehicles.Input{})-coastingSpeedLoss, 0.1)
	require.Greater(t, measureSpeedLoss(physics.Tarmac(), vehicles.Factors{Grip: 1, Drag: 5}, vehicles.Input{}), coastingSpeedLoss+0.4)
	require.Positive(t, measureSpeedLoss(physics.Tarmac(), vehicles.Factors{Grip: 1, Drag: 1}, fullThrottle))
}

func TestInvalidInputIsClamped(t *testing.T) {
	hashAfter := func(in vehicles.Input) uint64 {
		f := newFixture(t, physics.Plane{})
		f.drive(f.spawnCar(vehicles.GT(), vec{}, 0, 10), in, 30)
		return f.Hash()
	}
	nan := float32(math.NaN())
	require.Equal(t, hashAfter(vehicles.Input{}), hashAfter(vehicles.Input{Steer: nan, Throttle: nan, Brake: -3}))
	require.Equal(t, hashAfter(vehicles.Input{Steer: -1, Throttle: 1}), hashAfter(vehicles.Input{Steer: float32(math.Inf(-1)), Throttle: 9}))
	require.ErrorIs(t, vehicles.Car{}.SetInput(fullBrake), physics.ErrNoBody)
}

func TestRespawnResetsWheelsAndGearbox(t *testing.T) {
	stateAfterRespawn := func(ticks int) physics.State {
		f := newFixture(t, physics.Plane{})
		car := f.spawnCar(vehicles.GT(), vec{}, 0, 0)
		f.drive(car, vehicles.Input{Throttle: 1, Steer: 0.1}, ticks)
		require.NoError(t, car.Respawn(poseOnGround(vehicles.GT(), vec{5, 0, 5}, 1, 0)))
		f.stepTicks(60)
		return stateOf(car)
	}
	require.Equal(t, stateAfterRespawn(0), stateAfterRespawn(500))
}

func TestWheelContactFollowsTheGround(t *testing.T) {
	readContacts := func(car vehicles.Car) (flags [4]bool) {
		for i, wheel := range telemetryOf(car).Wheels {
			flags[i] = wheel.Contact
			require.True(t, wheel.Contact || wheel.Load == 0)
		}
		return flags
	}
	leftSideOnly := newQuadStrip(physics.Tarmac(), 1, func(i int) (vec, vec) { return vec{9, 0, float64(i*20 - 10)}, vec{0, 0, float64(i*20 - 10)} })
	forEachPreset(t, func(t *testing.T, tuning vehicles.Tuning) {
		f := newFixture(t, leftSideOnly)
		car := f.spawnCar(tuning, vec{}, 0, 0)
		require.Zero(t, readContacts(car), "before the first step")
		f.stepTicks(1)
		require.Equal(t, [4]bool{true, false, true, false}, readContacts(car))

		require.NoError(t, car.Respawn(poseOnGround(tuning, vec{4, 1, 0}, 0, 0)))
		require.Zero(t, readContacts(car), "after Respawn")
		require.InEpsilon(t, tuning.Engine.Torque[0].RPM, telemetryOf(car).RPM, 1e-6)
		f.stepTicks(5)
		require.Zero(t, readContacts(car), "in free fall")
		f.stepTicks(120)
		require.Equal(t, [4]bool{true, true, true, true}, readContacts(car))
	})
}

func TestFleetControlsAreState(t *testing.T) {
	f := newFixture(t, physics.Plane{})
	car := f.spawnCar(vehicles.GT(), vec{}, 0, 0)
	hashWithoutInput := f.Hash()
	require.NoError(t, car.SetInput(fullThrottle))
	require.NotEqual(t, hashWithoutInput, f.Hash())

	var snapshot physics.Snapshot
	f.Save(&snapshot)
	require.NoError(t, car.SetInput(fullBrake))
	require.NoError(t, f.Restore(&snapshot))
	f.stepTicks(120)
	require.Greater(t, car.Speed(), 10.0)
}
