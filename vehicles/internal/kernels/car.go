// Package kernels is the source of the vehicle kernels, with one file for each subsystem, and
// the types of their state and tuning.
//
// All vectors are in the vehicle's local axes: +Z forward, +Y up and +X left. Wheels are
// indexed front left, front right, rear left, rear right, so wheel i is on axle i/2.
package kernels

import (
	"math"

	"github.com/slipstream/slipstream/physics/body"
	k "github.com/slipstream/slipstream/simd/kernel"
)

// The bits of Controls.Buttons.
const (
	ButtonHandbrake = 1 << iota
	ButtonReverse
	ButtonShiftUp
	ButtonShiftDown
)

// The bits of Tuning.Aids.
const (
	AidABS = 1 << iota
	AidTractionControl
	AidAutomaticGearbox
)

// Controls is the driver's input.
type Controls struct {
	Steer           k.Float // -1 for full left to 1 for full right
	Throttle, Brake k.Float // 0 to 1
	Buttons         k.Int
}

// clamp limits the controls to their ranges, and replaces NaN with 0.
func (c *Controls) clamp() {
	c.Steer, c.Throttle, c.Brake = c.Steer.Flush(1e-9).Within(k.Const(1)), c.Throttle.Saturate(), c.Brake.Saturate()
}

// Factors are run-time multipliers on tyre friction, aerodynamic drag and engine torque.
type Factors struct{ Grip, Drag, Power k.Float }

// Wheel is the state of one wheel.
type Wheel struct {
	AngularVelocity k.Float // rad/s
	// Deflection is the elastic deflection of the tyre at low speed, as an equivalent slip
	// velocity in m/s. See tyre.go.
	Deflection TyreVector
}

// Telemetry holds outputs of the last step. StepCar overwrites every field, and the next step reads none.
type Telemetry struct {
	EngineSpeed k.Float // rad/s
	Wheels      [4]struct {
		SuspensionLength k.Float // m from the mount to the ground, at most Suspension.FreeLength
		Load             k.Float // N
		Slip             k.Float // combined slip, 1 at peak friction
	}
}

// WheelAngles is the rotation of each wheel about its axle, in rad from -pi to pi. StepCar
// integrates it, and no force depends on it.
type WheelAngles [4]k.Float

// Car is the state of a car, apart from that of its rigid body.
type Car struct {
	Controls      Controls
	Factors       Factors
	SteeringAngle k.Float // rad, positive to the left
	Gearbox       GearboxState
	Wheels        [4]Wheel
	Telemetry     Telemetry
	WheelAngles   WheelAngles
}

// Axle is the tuning of the front or the rear axle.
type Axle struct {
	Suspension           Suspension
	Tyre                 Tyre
	BrakeTorque          k.Float // N m on each wheel at full pedal
	DifferentialLock     k.Float // locking ratio: 0 is an open differential
	DownforceCoefficient k.Float // N/(m/s)^2
}

// Tuning is the parameters of a car, with constant terms precomputed.
type Tuning struct {
	Axles                  [2]Axle
	Wheels                 Wheels
	Steering               Steering
	Engine                 Engine
	Gearbox                Gearbox
	FrontTorqueSplit       k.Float // fraction of the drive torque that goes to the front axle
	CentreDifferentialLock k.Float // locking ratio between the axles
	HandbrakeTorque        k.Float // N m on each rear wheel
	DragCoefficient        k.Float // N/(m/s)^2
	Aids                   k.Int
}

// TimeStep is the length of a physics step in seconds, and its reciprocal in Hz.
type TimeStep struct{ Seconds, Rate k.Float }

// wrench is a force in N and a torque in N m about the centre of mass.
type wrench struct{ force, torque k.Vec3 }

func (w *wrench) addForceAt(force, point k.Vec3) {
	w.force, w.torque = w.force.Add(force), w.torque.Add(point.Cross(force))
}

// StepCar advances a car's state by one step, and applies the resulting impulse to its rigid body.
func StepCar(motion *body.Motion, shape *body.Shape, probes *body.Probes, ground *body.Ground, car *Car, tuning *Tuning, step TimeStep) {
	car.Controls.clamp()
	basis := motion.Rotation.Basis()
	velocity, angularVelocity := basis.In(motion.Velocity), basis.In(motion.Spin)
	headings := updateSteering(car, tuning.Steering, probes, velocity.Z, step)
	command := updateGearbox(car, tuning, velocity.Z, step)
	drive := computeDriveTorque(car, tuning, command)

	var patches [4]contactPatch
	for i := range patches {
		patches[i] = computeContactPatch(probes.Mounts[i], ground.Hits[i], basis, velocity, angularVelocity, headings[i])
	}
	computeWheelLoads(&patches, tuning, car)

	var tyres [4]tyreContact
	var wheels [4]implicitWheel
	for i := range patches {
		tyres[i] = computeTyreSlip(patches[i], car.Wheels[i], tuning.Axles[i/2].Tyre, tuning.Wheels, car.Factors.Grip, step)
		wheels[i] = tyres[i].integrateWheel(car.Wheels[i].AngularVelocity, tuning.Wheels.Inertia.Add(drive.reflectedInertia[i/2]), step)
	}
	applyDriveTorque(&wheels, &tyres, drive, tuning)

	total := computeAerodynamics(velocity, probes, tuning, car.Factors.Drag)
	for i := range patches {
		wheel := &car.Wheels[i]
		wheel.AngularVelocity = applyBrakes(wheels[i], tyres[i], command, tuning, i)
		total.addForceAt(tyres[i].resolveForce(wheel), patches[i].point)

		car.Telemetry.Wheels[i].Load, car.Telemetry.Wheels[i].Slip = patches[i].load, tyres[i].combinedSlip.Times(1/peakSlip)
		car.WheelAngles[i] = wrapAngle(car.WheelAngles[i].Add(wheel.AngularVelocity.Mul(step.Seconds)))
	}
	motion.Push(shape, total.force.Scale(step.Seconds), total.torque.Scale(step.Seconds))
}

// wrapAngle returns the equivalent angle from -pi to pi.
func wrapAngle(angle k.Float) k.Float {
	return angle.Sub(angle.Times(1 / (2 * math.Pi)).Plus(0.5).Floor().Times(2 * math.Pi))
}

// TuningIndex is a car's index in its group's table of tunings.
type TuningIndex struct{ Index k.Int }

// GatherTunings copies each car's row of table into its lane of tuning.
func GatherTunings(index *TuningIndex, tuning *Tuning, table k.Table[Tuning]) {
	*tuning = table.At(index.Index)
}
