package vehicles_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/internal/access"
	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/vehicles"
)

func (f *fixture) stepAndHash(ticks int) (hashes []uint64) {
	for range ticks {
		f.stepTicks(1)
		hashes = append(hashes, f.Hash())
	}
	return hashes
}

func TestRestoreDuringShiftWithAirborneWheel(t *testing.T) {
	field := physics.Heightfield{Origin: vec{-300, 0, -300}, Spacing: 1, Width: 601, Heights: make([]float32, 601*601)}
	random := exact.Random(1)
	for i := range field.Heights {
		field.Heights[i] = float32(random.Between(0, 0.12))
	}
	original := newFixture(t, field)
	car := original.spawnCar(vehicles.Hatchback(), vec{0, 0.1, 0}, 0, 5)
	original.driveUntil(car, vehicles.Input{Throttle: 1, Steer: 0.3}, func(s physics.State) bool {
		telemetry := telemetryOf(car)
		unloadedWheels := slices.DeleteFunc(telemetry.Wheels[:], func(w vehicles.Wheel) bool { return w.Load > 0 })
		return telemetry.Shifting && len(unloadedWheels) == 1 && s.Spin[1] < -0.2
	})
	var snapshot physics.Snapshot
	original.Save(&snapshot)
	expected := original.stepAndHash(300)

	populated := newFixture(t, field)
	for i := range 20 {
		populated.drive(populated.spawnCar(vehicles.Van(), vec{float64(i), 0.1, 0}, 0, 9), fullThrottle, 3)
	}
	for _, f := range []*fixture{newFixture(t, field), populated, original} {
		require.NoError(t, f.Restore(&snapshot))
		require.Equal(t, expected, f.stepAndHash(300))
	}
}

// spawnPileUp spawns eight cars, in spawnOrder, on courses that collide with each other and with a box.
func spawnPileUp(f *fixture, spawnOrder []int) []vehicles.Car {
	cars := make([]vehicles.Car, len(spawnOrder))
	for _, i := range spawnOrder {
		tuning, heading := []vehicles.Tuning{vehicles.GT(), vehicles.Hatchback(), vehicles.Van()}[i%3], float64(i)*math.Pi/4
		start := poseOnGround(tuning, exact.Rotate(exact.Yaw(heading), vec{0.3, 0, -12 - float64(i)}), heading, 20+2*float64(i))
		cars[i] = must.Get(f.fleet.Spawn(physics.ID(1000+i), tuning, start))
		require.NoError(f.t, cars[i].SetInput(vehicles.Input{Throttle: 0.7, Steer: 0.02}))
	}
	return cars
}

var (
	pileUpScenery  = []physics.Piece{physics.Plane{}, physics.Block{Centre: vec{1, 0.5, 2}, Size: vec{1, 1, 1}}}
	ascendingOrder = []int{0, 1, 2, 3, 4, 5, 6, 7}
)

func TestRestoreAtEveryTickOfPileUp(t *testing.T) {
	f := newFixture(t, pileUpScenery...)
	spawnPileUp(f, ascendingOrder)
	snapshots, maxContactPairs := make([]physics.Snapshot, 120), 0
	var expected []uint64
	for tick := range len(snapshots) + 300 {
		if tick < len(snapshots) {
			f.Save(&snapshots[tick])
		}
		expected = append(expected, f.stepAndHash(1)...)
		maxContactPairs = max(maxContactPairs, len(access.Internal(f.World).ContactPairs()))
	}
	require.GreaterOrEqual(t, maxContactPairs, 7)
	for tick := range snapshots {
		require.NoError(t, f.Restore(&snapshots[tick]))
		require.Equal(t, expected[tick:tick+300], f.stepAndHash(300), "from tick %d", tick)
	}
}

func TestResultIsIndependentOfSlotsAndDistantCars(t *testing.T) {
	simulatePileUp := func(spawnOrder []int, distantCarCount int) (states []physics.State) {
		f := newFixture(t, pileUpScenery...)
		for i := range distantCarCount { // These collide only with each other.
			require.NoError(t, f.spawnCar(vehicles.GT(), vec{2000 + float64(i%20*6), 0, float64(i / 20 * 6)}, float64(i), 25).SetInput(fullThrottle))
		}
		cars := spawnPileUp(f, spawnOrder)
		for range 300 {
			f.stepTicks(1)
			for _, car := range cars {
				states = append(states, stateOf(car))
			}
		}
		return states
	}
	expected := simulatePileUp(ascendingOrder, 0)
	require.Equal(t, expected, simulatePileUp([]int{5, 2, 7, 0, 3, 6, 1, 4}, 0))
	require.Equal(t, expected, simulatePileUp([]int{7, 6, 5, 4, 3, 2, 1, 0}, 500))
}

func computeMechanicalEnergy(tuning vehicles.Tuning, s physics.State) float64 {
	chassis, angularVelocity := tuning.Chassis, exact.Unrotate(s.Rotation, s.Spin)
	rotationalTerm := chassis.PitchInertia*angularVelocity[0]*angularVelocity[0] + chassis.YawInertia*angularVelocity[1]*angularVelocity[1] + chassis.RollInertia*angularVelocity[2]*angularVelocity[2]
	return (chassis.Mass*s.Velocity.LenSqr()+rotationalTerm)/2 + chassis.Mass*9.81*s.Position[1]
}

func TestCarDoesNotTunnelAt100MetresPerSecond(t *testing.T) {
	tuning := vehicles.GT()
	meshWall := newQuadStrip(physics.Wall(), 200, func(i int) (vec, vec) { return vec{float64(i - 100), 0, 0}, vec{float64(i - 100), 30, 0} })
	for name, wall := range map[string]physics.Piece{"block": physics.Block{Centre: vec{0, 15, 0}, Size: vec{200, 30, 0.1}}, "mesh": meshWall, "car": nil} {
		for i := range 20 {
			offset := float64(i) / 20 * 100 / 60
			f := newFixture(t, slices.DeleteFunc([]physics.Piece{physics.Plane{}, wall}, func(p physics.Piece) bool { return p == nil })...)
			cars := []vehicles.Car{f.spawnCar(tuning, vec{offset / 4, 0, -10 - offset}, 0, 100)}
			if wall == nil {
				cars = append(cars, f.spawnCar(tuning, vec{0, 0, 10}, math.Pi, 100))
			}
			previousEnergy := math.Inf(1)
			for range 30 {
				f.stepTicks(1)
				totalEnergy := 0.0
				for _, car := range cars {
					totalEnergy += computeMechanicalEnergy(tuning, stateOf(car))
				}
				require.Less(t, totalEnergy, previousEnergy+2000, "%s, offset %d", name, i) // The margin in J is for energy in the springs and wheels.
				previousEnergy = totalEnergy
				maxZ := -1.0
				if wall == nil {
					maxZ = stateOf(cars[1]).Position[2] - 2
				}
				require.Less(t, stateOf(cars[0]).Position[2], maxZ, "%s, offset %d", name, i)
			}
			require.Less(t, stateOf(cars[0]).Speed(), 30.0, "%s, offset %d", name, i)
		}
	}
}

func TestSegmentedWallHasNoGhostCollisions(t *testing.T) {
	var blocks []physics.Piece
	for i := range 100 {
		blocks = append(blocks, physics.Block{Centre: vec{2.5, 0.6, float64(2 * i)}, Size: vec{1, 1.2, 2}, Surface: physics.Wall()})
	}
	mesh := newQuadStrip(physics.Wall(), 100, func(i int) (vec, vec) { return vec{2, 0, float64(2*i - 1)}, vec{2, 0.9, float64(2*i - 1)} })
	for name, wall := range map[string][]physics.Piece{"blocks": blocks, "mesh": {mesh}} {
		var speeds []float64
		for i := range 60 {
			f := newFixture(t, append(wall, physics.Plane{})...)
			car := f.spawnCar(vehicles.GT(), vec{0.001 * float64(i), 0, 0.013 * float64(i)}, 3*math.Pi/180, 40)
			hadContact := false
			for range 120 {
				before := stateOf(car).Speed()
				f.drive(car, vehicles.Input{Throttle: 0.3, Steer: -0.03}, 1)
				hadContact = hadContact || len(f.Contacts()) > 0
				require.Less(t, before-stateOf(car).Speed(), 0.4, "%s: ghost collision from start position %d", name, i)
			}
			require.True(t, hadContact)
			speeds = append(speeds, stateOf(car).Speed())
		}
		t.Logf("%s: %.3f to %.3f m/s", name, slices.Min(speeds), slices.Max(speeds))
		require.InEpsilon(t, slices.Max(speeds), slices.Min(speeds), 0.02, name)
	}
}

func TestCarRestsOnRoofOrSide(t *testing.T) {
	road := newQuadStrip(physics.Tarmac(), 20, func(i int) (vec, vec) { return vec{9, 0, float64(i - 10)}, vec{-9, 0, float64(i - 10)} })
	field := physics.Heightfield{Origin: vec{-10, 0, -10}, Spacing: 1, Width: 21, Heights: make([]float32, 21*21)}
	forEachPreset(t, func(t *testing.T, tuning vehicles.Tuning) {
		chassis := tuning.Chassis
		for roll, height := range map[float64]float64{math.Pi: chassis.Clearance + chassis.Height - chassis.CentreHeight, math.Pi / 2: chassis.Width / 2} {
			for _, ground := range []physics.Piece{physics.Plane{}, road, field} {
				f := newFixture(t, ground)
				car := must.Get(f.fleet.Spawn(1, tuning, physics.State{Position: vec{0, height + 0.5, 0}, Rotation: exact.AxisAngle(vec{0, 0, 1}, roll)}))
				f.stepTicks(180)
				restState := stateOf(car)
				f.stepTicks(600)
				require.InDelta(t, height, stateOf(car).Position[1], 0.01, "%T, roll %.1f", ground, roll)
				require.Less(t, stateOf(car).Position.Sub(restState.Position).Len(), 0.01, "%T, roll %.1f", ground, roll)
			}
		}
	})
}

func TestBridgeSeparatesCarsAndRampLaunchesThem(t *testing.T) {
	bridge := newQuadStrip(physics.Tarmac(), 30, func(i int) (vec, vec) {
		z, y := float64(2*i-50), min(float64(i)*0.15, 2.4)
		return vec{4, y, z}, vec{-4, y, z}
	})
	f := newFixture(t, physics.Plane{}, bridge)
	upperCar, lowerCar := f.spawnCar(vehicles.Hatchback(), vec{0, 0, -60}, 0, 15), f.spawnCar(vehicles.Van(), vec{}, math.Pi/2, 0)
	wasAirborne := false
	for range 420 {
		f.drive(upperCar, vehicles.Input{Throttle: 0.35}, 1)
		if s := stateOf(upperCar); math.Abs(s.Position[2]) < 1 {
			require.InDelta(t, 2.4+0.52, s.Position[1], 0.05)
		} else if s.Position[2] > 13 && s.Position[1] > 2 {
			wasAirborne = telemetryOf(upperCar).Wheels[2].Load == 0
		}
		for _, contact := range f.Contacts() {
			require.Zero(t, contact.B)
		}
	}
	require.True(t, wasAirborne)
	require.Greater(t, stateOf(upperCar).Up()[1], 0.99)
	require.Less(t, stateOf(lowerCar).Position.Sub(vec{0, 0.74, 0}).Len(), 0.01)
}
