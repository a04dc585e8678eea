package vehicles_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"math"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/internal/testkit"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/vehicles"
)

// loadCommonRoadTuning builds a tuning from a car of the CommonRoad vehicle models.
// Like those models it has no aerodynamics, rolling resistance or engine braking.
func loadCommonRoadTuning(t *testing.T, name string) vehicles.Tuning {
	var file map[string]map[string]json.RawMessage
	require.NoError(t, json.Unmarshal(testkit.ReadThirdPartyData(t, "vehicles/commonroad.json"), &file))
	parameter := func(key string) float64 { return must.Get(strconv.ParseFloat(string(file[name][key]), 64)) }
	var tyre map[string]float64
	require.NoError(t, json.Unmarshal(file[name]["tire"], &tyre))

	newAxle := func(distance, axleSuffix string) vehicles.Axle {
		track := parameter("T_" + axleSuffix)
		return vehicles.Axle{
			Distance: parameter(distance), Track: track, Spring: parameter("K_s" + axleSuffix), Damper: parameter("K_sd" + axleSuffix), AntiRoll: -parameter("K_ts"+axleSuffix) / (track * track),
			GripAlong: tyre["p_dx1"], GripAcross: tyre["p_dy1"], SlipStiffness: tyre["p_kx1"], CorneringStiffness: -tyre["p_ky1"], Brake: 4000,
		}
	}
	car := vehicles.Hatchback()
	car.Front, car.Rear = newAxle("a", "f"), newAxle("b", "r")
	car.Chassis = vehicles.Chassis{
		Mass: parameter("m"), Length: parameter("l"), Width: parameter("w"), Height: 1, Clearance: 0.3, CentreHeight: parameter("h_cg"),
		RollInertia: parameter("I_Phi_s") + parameter("I_uf") + parameter("I_ur"), PitchInertia: parameter("I_y_s"), YawInertia: parameter("I_z"),
	}
	car.Wheels = vehicles.Wheels{Radius: parameter("R_w"), Inertia: parameter("I_y_w"), Travel: 0.15, SlidingGrip: 0.85}
	car.Steering, car.Engine.Braking = vehicles.Steering{Lock: 0.5, Rate: 10}, 0
	return car
}

// yawSample is the yaw rate in rad/s at a time in seconds.
type yawSample struct{ time, yawRate float64 }

// simulateStepSteer coasts from 20 m/s and ramps the steering to 0.02 rad over 0.2 s.
func simulateStepSteer(t *testing.T, tuning vehicles.Tuning) (curve []yawSample) {
	f := newFixture(t, physics.Plane{})
	car := f.spawnCar(tuning, vec{}, 0, 20)
	for tick := range 180 {
		f.drive(car, vehicles.Input{Steer: -0.02 / 0.5 * min((float32(tick)+0.5)/12, 1)}, 1)
		curve = append(curve, yawSample{float64(tick+1) / 60, stateOf(car).Spin[1]})
	}
	return curve
}

func loadReferenceCurve(t *testing.T, car, model string) (curve []yawSample) {
	for _, row := range must.Get(csv.NewReader(bytes.NewReader(testkit.ReadThirdPartyData(t, "vehicles/step_steer.csv"))).ReadAll()) {
		if row[0] == car && (row[1] == "st") == (model == "st") && row[2] == "0.02" {
			curve = append(curve, yawSample{must.Get(strconv.ParseFloat(row[3], 64)), must.Get(strconv.ParseFloat(row[9], 64))})
		}
	}
	return curve
}

// measureStepResponse returns the final yaw rate, and the time at which 90% of it was reached.
func measureStepResponse(curve []yawSample) (steadyYawRate, riseTime float64) {
	steadyYawRate = curve[len(curve)-1].yawRate
	for i := 1; ; i++ {
		if a, b := curve[i-1], curve[i]; b.yawRate >= 0.9*steadyYawRate {
			return steadyYawRate, a.time + (b.time-a.time)*(0.9*steadyYawRate-a.yawRate)/(b.yawRate-a.yawRate)
		}
	}
}

func TestAgainstCommonRoad(t *testing.T) {
	for name, expected := range map[string]struct{ frontLoad, rearLoad, loadTransfer float64 }{
		"ford_escort": {3792, 2221, 2804}, "bmw_320i": {2958, 2404, 2391}, "vw_vanagon": {3877, 3377, 4389},
	} {
		t.Run(name, func(t *testing.T) {
			tuning := loadCommonRoadTuning(t, name)
			f := newFixture(t, physics.Plane{})
			car := f.spawnCar(tuning, vec{0, 0.05, 0}, 0, 0)
			f.drive(car, fullBrake, 300)
			wheels := telemetryOf(car).Wheels
			t.Logf("static loads %.0f / %.0f N", wheels[0].Load, wheels[2].Load)
			require.InEpsilon(t, expected.frontLoad, wheels[0].Load, 0.02)
			require.InEpsilon(t, expected.rearLoad, wheels[2].Load, 0.02)

			yawRate, riseTime := measureStepResponse(simulateStepSteer(t, tuning))
			singleTrackYawRate, singleTrackRiseTime := measureStepResponse(loadReferenceCurve(t, name, "st"))
			multiBodyYawRate, multiBodyRiseTime := measureStepResponse(loadReferenceCurve(t, name, "mb"))
			t.Logf("yaw rate %.4f (%.4f / %.4f) rad/s, rise %.3f (%.3f / %.3f) s", yawRate, singleTrackYawRate, multiBodyYawRate, riseTime, singleTrackRiseTime, multiBodyRiseTime)
			require.Less(t, min(math.Abs(yawRate/singleTrackYawRate-1), math.Abs(yawRate/multiBodyYawRate-1)), 0.05)
			require.Less(t, min(math.Abs(riseTime/singleTrackRiseTime-1), math.Abs(riseTime/multiBodyRiseTime-1)), 0.1)

			require.NoError(t, car.Respawn(poseOnGround(tuning, vec{}, 0, 100/3.6)))
			f.stepTicks(60)
			before := stateOf(car).Speed()
			var frontLoad float64
			for range 30 {
				f.stepTicks(1)
				frontLoad += (telemetryOf(car).Wheels[0].Load + telemetryOf(car).Wheels[1].Load) / 30
			}
			loadTransfer := (frontLoad - 2*expected.frontLoad) / ((before - stateOf(car).Speed()) * 2 / 9.81)
			f.driveUntil(car, fullBrake, isStopped)
			t.Logf("load transfer at 1 g %.0f N, stop %.1f m", loadTransfer, stateOf(car).Position[2])
			require.InEpsilon(t, expected.loadTransfer, loadTransfer, 0.1)
			require.InDelta(t, 33.5*1.1, stateOf(car).Position[2], 33.5*0.1)
		})
	}
}

func TestUndersteerAgainstCommonRoad(t *testing.T) {
	tuning := loadCommonRoadTuning(t, "bmw_320i")
	tuning.Front.CorneringStiffness = 18
	yawRate, _ := measureStepResponse(simulateStepSteer(t, tuning))
	t.Logf("yaw rate %.4f rad/s", yawRate)
	require.InEpsilon(t, 0.134, yawRate, 0.05)
}

func TestTopSpeedBalancesPowerAndDrag(t *testing.T) {
	tuning := vehicles.Hatchback()
	tuning.Chassis.DragArea, tuning.Wheels.RollingResistance = 0.75/(1.225/2), 0.013
	tuning.Gearbox.Efficiency, tuning.Gearbox.FrontShare, tuning.Engine.Torque = 1, 0.5, nil
	for rpm := 3500.0; rpm <= 7000; rpm += 500 { // constant power of 230 kW
		tuning.Engine.Torque = append(tuning.Engine.Torque, vehicles.TorquePoint{RPM: rpm, Torque: 230e3 / (rpm * math.Pi / 30)})
	}
	f := newFixture(t, physics.Plane{})
	car := f.spawnCar(tuning, vec{}, 0, 0)
	f.drive(car, fullThrottle, 120*60)
	t.Logf("top speed %.2f m/s", stateOf(car).Speed())
	require.InEpsilon(t, 66.4, stateOf(car).Speed(), 0.02)
}
