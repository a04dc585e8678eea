package vehicles

import (
	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/simd"
	"github.com/slipstream/slipstream/vehicles/internal/compiled"
	"github.com/slipstream/slipstream/vehicles/internal/kernels"
)

// Telemetry is the result of a car's last physics step, for rendering, audio, dashboards and
// game rules. In the car's own Simulate and AfterStep it is deterministic: the server and
// every client read the same bits.
//
// From a spawn or a Respawn until the next step, no wheel has contact, load or slip.
type Telemetry struct {
	Gear     int  // 1 for first, -1 for reverse
	Shifting bool // the clutch is open for a gear change
	RPM      float64
	Steering float64 // steering angle of the front wheels in rad, positive to the left
	// Wheels are front left, front right, rear left and rear right.
	Wheels [4]Wheel
}

// Wheel is the telemetry of one wheel.
type Wheel struct {
	Centre mgl64.Vec3 // hub position in m from the centre of mass, in the car's axes
	Spin   float64    // angular velocity in rad/s
	Angle  float64    // rotation about the axle in rad, from -pi to pi
	Load   float64    // normal force in N; 0 without contact
	Slip   float64    // combined slip: 1 at peak friction, and more in a slide
	// Contact reports that the ground is within the suspension's travel. Load can be 0 even
	// then, while the suspension extends quickly or the anti-roll bar lifts the wheel.
	Contact bool
}

// Telemetry returns the result of the car's last physics step.
func (c Car) Telemetry() (Telemetry, error) {
	if err := c.validateHandle(); err != nil {
		return Telemetry{}, err
	}
	block, lane := simd.Locate(c.Slot())
	data, tuning := c.model.data, c.model.tunings.row(c.Slot())
	state, mounts := &c.model.state.In(data)[block], &c.model.probes.In(data)[block].Mounts
	telemetry := Telemetry{
		Gear: int(state.Gearbox.Gear[lane]), Shifting: state.Gearbox.ShiftTimer[lane] > 0,
		RPM: float64(state.Telemetry.EngineSpeed[lane]) / radiansPerRPM, Steering: float64(state.SteeringAngle[lane]),
	}
	if telemetry.Gear >= 0 {
		telemetry.Gear++
	}
	for i := range telemetry.Wheels {
		output, mount := &state.Telemetry.Wheels[i], mounts[i].Lane(lane)
		length := output.SuspensionLength[lane]
		telemetry.Wheels[i] = Wheel{
			Centre: mgl64.Vec3{float64(mount[0]), float64(mount[1] - length + tuning.Wheels.Radius), float64(mount[2])},
			Spin:   float64(state.Wheels[i].AngularVelocity[lane]), Angle: float64(state.WheelAngles[i][lane]),
			Load: float64(output.Load[lane]), Slip: float64(output.Slip[lane]),
			Contact: length < tuning.Axles[i/2].Suspension.FreeLength,
		}
	}
	return telemetry, nil
}

// resetTelemetry gives the car in lane an engine speed in rad/s, and unloaded wheels at full droop.
func resetTelemetry(state *kernels.Car, lane int, tuning *compiled.TuningRow, engineSpeed float32) {
	state.Telemetry.EngineSpeed[lane] = engineSpeed
	for i := range state.Telemetry.Wheels {
		wheel := &state.Telemetry.Wheels[i]
		wheel.SuspensionLength[lane] = tuning.Axles[i/2].Suspension.FreeLength
		wheel.Load[lane], wheel.Slip[lane], state.WheelAngles[i][lane] = 0, 0, 0
	}
}
