package vehicles

import (
	"github.com/slipstream/slipstream/simd"
	"github.com/slipstream/slipstream/simd/kernel"
	"github.com/slipstream/slipstream/vehicles/internal/kernels"
)

// local has the memory layout of T, and marks its fields as saved in snapshots but neither sent nor hashed.
type local[T any] struct {
	Value T `slipstream:"local"`
}

// carLayout is kernels.Car with a choice of replication: each type argument is the type of that
// field in kernels.Car, or local of it. Every instance has the same memory layout.
type carLayout[Controls, Telemetry, WheelAngles any] struct {
	Controls      Controls
	Factors       kernels.Factors
	SteeringAngle kernel.Float
	Gearbox       kernels.GearboxState
	Wheels        [4]kernels.Wheel
	Telemetry     Telemetry
	WheelAngles   WheelAngles
}

// This conversion compiles only while carLayout has the fields of kernels.Car.
var _ = kernels.Car(carLayout[kernels.Controls, kernels.Telemetry, kernels.WheelAngles]{})

// telemetryReaders says which deterministic callbacks a kind has, and so where game code can
// call Car.Telemetry.
type telemetryReaders struct{ simulate, afterStep bool }

// addCarState adds the cars' state to store, and replicates only what a peer cannot recompute.
//
// A Fleet's controls are state. Those of a predict kind are overwritten before every step from the
// entity's input, which predict replicates.
//
// Telemetry is replicated if readers could see it before a step has recomputed it from a received
// state. Simulate runs before the step, and so needs all of it. AfterStep needs only the wheel
// angles, which accumulate from step to step.
func addCarState(store *simd.Store, source inputSource, readers telemetryReaders) (simd.Part[kernels.Car], error) {
	switch {
	case source == inputFromCaller:
		return addCarLayout[kernels.Controls, local[kernels.Telemetry], local[kernels.WheelAngles]](store)
	case readers.simulate:
		return addCarLayout[local[kernels.Controls], kernels.Telemetry, kernels.WheelAngles](store)
	case readers.afterStep:
		return addCarLayout[local[kernels.Controls], local[kernels.Telemetry], kernels.WheelAngles](store)
	}
	return addCarLayout[local[kernels.Controls], local[kernels.Telemetry], local[kernels.WheelAngles]](store)
}

func addCarLayout[Controls, Telemetry, WheelAngles any](store *simd.Store) (simd.Part[kernels.Car], error) {
	part, err := simd.AddColumns[carLayout[Controls, Telemetry, WheelAngles]](store, simd.State)
	return simd.Part[kernels.Car](part), err
}
