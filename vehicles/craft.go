package vehicles

import (
	"fmt"
	"reflect"
)

// CraftInput is a pilot's controls. Near the ground, Pitch above 0 takes off and Roll has no effect.
type CraftInput struct {
	Steer    float32 `slipstream:"min=-1,max=1,bits=8"` // 1 yaws to the right
	Throttle float32 `slipstream:"min=-1,max=1,bits=7"`
	Brake    float32 `slipstream:"min=0,max=1,bits=6"`
	Pitch    float32 `slipstream:"min=-1,max=1,bits=8"` // 1 raises the nose
	Roll     float32 `slipstream:"min=-1,max=1,bits=8"` // 1 rolls to the right
}

// ForCraft converts a car's controls to those of a hovering craft, so that a [Bot] with a plan
// from [NewCraftPlan] can pilot one.
func (in Input) ForCraft() CraftInput {
	if in.Reverse {
		return CraftInput{Steer: -in.Steer, Throttle: -in.Throttle}
	}
	return CraftInput{Steer: in.Steer, Throttle: in.Throttle, Brake: in.Brake}
}

// CraftTuning is the parameters of a craft, which hovers near the ground and flies as an aircraft
// above it. Start from [Racer]. The `range` tags give the valid values.
type CraftTuning struct {
	// Length, Width and Height are the size of the collision box in m.
	Length float64 `range:"0.5 50"`
	Width  float64 `range:"0.5 50"`
	Height float64 `range:"0.1 20"`
	// HoverHeight is the height in m of the centre above the ground. The hover pads act up to three times that height.
	HoverHeight float64 `range:"0.2 20"`
	// TopSpeed is the speed in m/s at which drag equals the thrust.
	TopSpeed float64 `range:"1 1000"`
	// Thrust, Brake and Grip are the maximum forward, braking and lateral accelerations in m/s^2.
	Thrust float64 `range:"0.1 200"`
	Brake  float64 `range:"1 200"`
	Grip   float64 `range:"1 200"`
	// The rates are angular velocities in rad/s at full input. Higher is more agile, and harder to control.
	YawRate   float64 `range:"0.01 10"`
	PitchRate float64 `range:"0 10"`
	RollRate  float64 `range:"0 10"`
}

// Racer returns the tuning of a craft with a top speed of 400 m/s.
func Racer() CraftTuning {
	return CraftTuning{
		Length: 4.5, Width: 2.2, Height: 0.7, HoverHeight: 1.1, TopSpeed: 400,
		Thrust: 25, Brake: 40, Grip: 35, YawRate: 2, PitchRate: 0.8, RollRate: 2.5,
	}
}

// Validate returns an error that names the first invalid field.
func (t CraftTuning) Validate() error {
	if t.HoverHeight <= t.Height/2 {
		return fmt.Errorf("HoverHeight must be above half the Height, but they are %g and %g", t.HoverHeight, t.Height)
	}
	return validateRanges(reflect.ValueOf(t), "", "")
}
