package vehicles

import (
	"errors"
	"fmt"

	"github.com/slipstream/slipstream/internal/access"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/simd"
	"github.com/slipstream/slipstream/vehicles/internal/kernels"
)

// Input is a driver's controls. The tags give the quantisation for the wire.
type Input struct {
	Steer     float32 `slipstream:"min=-1,max=1,bits=8"` // -1 for full left, 1 for full right
	Throttle  float32 `slipstream:"min=0,max=1,bits=6"`
	Brake     float32 `slipstream:"min=0,max=1,bits=6"`
	Handbrake bool
	// Reverse selects reverse gear. Until the car is slow enough to change
	// direction, the throttle acts as the brake.
	Reverse bool
	// ShiftUp and ShiftDown operate a manual gearbox.
	ShiftUp   bool `slipstream:"oneshot"`
	ShiftDown bool `slipstream:"oneshot"`
}

// Car is a handle to a car. It embeds the car's physics.Body, whose Respawn also resets the
// wheels, the gearbox and the telemetry.
type Car struct {
	physics.Body
	model *carModel
}

// ErrNotACar reports that a body is not a car.
var ErrNotACar = errors.New("the body is not a car")

// CarOf returns the car handle of b, or [ErrNotACar] if b is another type of body.
func CarOf(b physics.Body) (Car, error) {
	if !b.Exists() {
		return Car{}, physics.ErrNoBody
	}
	model, ok := b.Group().Model().(*carModel)
	if !ok {
		return Car{}, ErrNotACar
	}
	return Car{b, model}, nil
}

// validateHandle rejects a stale handle, and one whose Body the caller has set to a body of another group.
func (c Car) validateHandle() error {
	switch {
	case !c.Exists():
		return physics.ErrNoBody
	case c.model == nil || c.model.group != c.Group():
		return ErrNotACar
	}
	return nil
}

// checkEdit returns an error if predict forbids the current callback to edit the car.
func (c Car) checkEdit(call string) error {
	return access.Internal(c.Group().World()).CheckEdit(call, c.Body)
}

// locateState returns the block that holds the car's state, and the car's lane in it.
func (c Car) locateState() (*kernels.Car, int) {
	block, lane := simd.Locate(c.Slot())
	return &c.model.state.In(c.model.data)[block], lane
}

// SetInput sets the controls. Values out of range are clamped, and NaN counts as 0.
//
// In a [Fleet], the controls hold until they are set again. A car of a predict kind takes its
// controls from its entity's input on every tick: its Simulate can override them for that tick,
// and a call from anywhere else returns an error and changes nothing.
func (c Car) SetInput(input Input) error {
	if err := c.validateHandle(); err != nil {
		return err
	}
	if c.model.inputSource != inputFromCaller {
		if err := c.checkInputOverride(); err != nil {
			return err
		}
	}
	state, lane := c.locateState()
	writeControls(&state.Controls, lane, &input)
	return nil
}

// checkInputOverride returns an error unless the caller is the Simulate of this predict entity.
func (c Car) checkInputOverride() error {
	if err := c.checkEdit("Car.SetInput"); err != nil {
		return err
	}
	if c.model.inputSource != inputFromSimulate {
		return fmt.Errorf("vehicles: Car.SetInput called for entity %d outside its Simulate; use Kind.SetInput on a client or Kind.OfferInput on the server", c.ID())
	}
	return nil
}

func writeControls(controls *kernels.Controls, lane int, input *Input) {
	controls.Steer[lane], controls.Throttle[lane], controls.Brake[lane] = input.Steer, input.Throttle, input.Brake
	controls.Buttons[lane] = bitIf(input.Handbrake, kernels.ButtonHandbrake) | bitIf(input.Reverse, kernels.ButtonReverse) |
		bitIf(input.ShiftUp, kernels.ButtonShiftUp) | bitIf(input.ShiftDown, kernels.ButtonShiftDown)
}

func bitIf(condition bool, bit int32) int32 {
	if condition {
		return bit
	}
	return 0
}

// Factors are run-time multipliers on a car's tyre friction, aerodynamic drag and engine torque,
// for effects such as boost, damage, rain or drafting. They are part of the car's state. Each
// starts at 1, and may be from 0 to [MaxFactor].
type Factors struct{ Grip, Drag, Power float32 }

// MaxFactor is the maximum of each of the [Factors].
const MaxFactor = 20

// Factors returns the car's factors.
func (c Car) Factors() (Factors, error) {
	if err := c.validateHandle(); err != nil {
		return Factors{}, err
	}
	state, lane := c.locateState()
	return Factors{state.Factors.Grip[lane], state.Factors.Drag[lane], state.Factors.Power[lane]}, nil
}

// SetFactors sets the car's factors, which hold until they are set again.
func (c Car) SetFactors(factors Factors) error {
	if err := c.validateHandle(); err != nil {
		return err
	}
	if !(min(factors.Grip, factors.Drag, factors.Power) >= 0 && max(factors.Grip, factors.Drag, factors.Power) <= MaxFactor) {
		return fmt.Errorf("vehicles: Car.SetFactors: car %d: factors %+v are not all from 0 to %d", c.ID(), factors, MaxFactor)
	}
	if err := c.checkEdit("Car.SetFactors"); err != nil {
		return err
	}
	state, lane := c.locateState()
	state.Factors.Grip[lane], state.Factors.Drag[lane], state.Factors.Power[lane] = factors.Grip, factors.Drag, factors.Power
	return c.Wake()
}
