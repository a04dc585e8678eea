package vehicles

import (
	"errors"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/physics/body"
	"github.com/slipstream/slipstream/simd"
	"github.com/slipstream/slipstream/vehicles/internal/compiled"
	"github.com/slipstream/slipstream/vehicles/internal/kernels"
)

// inputSource says who may write a group's controls.
type inputSource uint8

const (
	// inputFromCaller is a Fleet: Car.SetInput is the only source.
	inputFromCaller inputSource = iota
	// inputFromEntity is a predict kind, whose controls are overwritten at the start of every tick.
	inputFromEntity
	// inputFromSimulate is a predict kind between that write and the physics step, while Simulate runs.
	inputFromSimulate
)

// carModel is the physics.Model of a group of cars.
type carModel struct {
	group       *physics.Group
	data        *simd.Data
	inputSource inputSource
	state       simd.Part[kernels.Car]
	tunings     tuningTable
	probes      simd.Part[body.Probes]
}

func newCarModel(group *physics.Group, source inputSource, readers telemetryReaders) (*carModel, error) {
	m := &carModel{group: group, data: &group.Store().Data, inputSource: source}
	var errs [3]error
	m.state, errs[0] = addCarState(group.Store(), source, readers)
	m.tunings, errs[1] = newTuningTable(group)
	m.probes, errs[2] = group.AddProbes()
	group.SetModel(m)
	return m, errors.Join(errs[:]...)
}

// initializeSlot sets the tuning and the initial state of the body that has just been spawned in slot.
func (m *carModel) initializeSlot(slot int, tuning *Tuning) {
	block, lane := simd.Locate(slot)
	var row compiled.TuningRow
	tuning.writeKernelTuning(&row, &m.probes.In(m.data)[block], lane)
	m.tunings.assign(slot, &row)
	factors := &m.state.In(m.data)[block].Factors
	factors.Grip[lane], factors.Drag[lane], factors.Power[lane] = 1, 1, 1
	m.Reset(slot)
}

// Simulate runs the car kernel on batch.
func (m *carModel) Simulate(batch *physics.Batch) {
	// Batches run concurrently, so only the first may access inputSource.
	if batch.FirstBlock == 0 && m.inputSource == inputFromSimulate {
		m.inputSource = inputFromEntity
	}
	step := timeStepOf(batch)
	compiled.StepCar(batch.Lanes, batch.Motion, batch.Shape, batch.Probes, batch.Ground, m.state.In(m.data)[batch.FirstBlock:], m.tunings.gather(batch), &step)
}

func timeStepOf(batch *physics.Batch) compiled.TimeStep {
	return compiled.TimeStep{Seconds: batch.Seconds, Rate: 1 / batch.Seconds}
}

// Reset centres the steering, sets the wheels rolling at the body's speed, selects the gear for
// that speed, and resets the telemetry. It keeps the controls and the factors.
func (m *carModel) Reset(slot int) {
	block, lane := simd.Locate(slot)
	state, tuning := &m.state.In(m.data)[block], m.tunings.row(slot)
	motion := physics.StateOf(&m.group.Motion().In(m.data)[block], lane)
	wheelSpeed := float32(exact.Dot(motion.Velocity, motion.Forward())) / tuning.Wheels.Radius // rad/s
	for i := range state.Wheels {
		wheel := &state.Wheels[i]
		wheel.AngularVelocity[lane], wheel.Deflection.Longitudinal[lane], wheel.Deflection.Lateral[lane] = wheelSpeed, 0, 0
	}
	gear, gearbox := int32(0), &tuning.Gearbox
	for gear+1 < kernels.MaxGears && gearbox.Ratios[gear+1] > 0 && wheelSpeed*gearbox.Ratios[gear] > gearbox.UpshiftSpeed {
		gear++
	}
	state.SteeringAngle[lane], state.Gearbox.Gear[lane], state.Gearbox.ShiftTimer[lane] = 0, gear, 0
	idleSpeed := tuning.Engine.CurveSpeeds[0]
	resetTelemetry(state, lane, tuning, max(wheelSpeed*gearbox.Ratios[gear], idleSpeed))
}
