package vehicles

import (
	"errors"
	"fmt"
	"sync"

	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/simd"
)

// RegisterCar registers the built-in car in rules as the exact (deterministic) kind "car".
// Each tuning is a variant.
func RegisterCar(rules *predict.Rules, tunings ...Tuning) (*predict.Kind[Input, predict.None], error) {
	def, err := DefineCar[Input, predict.None](rules, "car", func(input *Input) *Input { return input }, tunings...)
	if err != nil {
		return nil, err
	}
	def.Exact = true
	return def.Register()
}

// DefineCar returns the definition of a car kind with the game's own input I and state S.
// controls returns the car's [Input] inside an I. Each tuning is a variant. The kind's Simulate
// can get the car from [CarOf], and override its input.
//
// Set Simulate and AfterStep on the returned definition itself, not on a copy: the
// [Telemetry] that they can read becomes part of the replicated state.
//
// The neutral input applies the brake. Set Exact if the game's code is deterministic.
func DefineCar[I, S any](rules *predict.Rules, name string, controls func(*I) *Input, tunings ...Tuning) (*predict.Definition[I, S], error) {
	if err := validateKindArguments(rules, controls, len(tunings)); err != nil {
		return nil, fmt.Errorf("vehicles: car kind %q: %w", name, err)
	}
	def := predict.Define[I, S](rules, name, predict.PhysicsStepped{})
	def.Bodies, def.RenderBetweenTicks = nil, true
	controls(&def.NeutralInput).Brake = 1
	variants := make([]Tuning, len(tunings))
	for i, tuning := range tunings {
		if err := tuning.Validate(); err != nil {
			return nil, fmt.Errorf("vehicles: car kind %q: tuning %q: %w", name, tuning.Name, err)
		}
		variants[i], def.Bodies = tuning.clone(), append(def.Bodies, tuning.bodyDef())
	}
	def.Tuning = hashCarVariants(variants)
	// The game sets its callbacks after DefineCar returns. They are inspected once, so that every
	// server and client of these rules has the same state layout.
	findReaders := sync.OnceValue(func() telemetryReaders {
		return telemetryReaders{simulate: def.Simulate != nil, afterStep: def.AfterStep != nil}
	})
	def.Kernel = func(group *physics.Group) (predict.Kernel[I], error) {
		model, err := newCarModel(group, inputFromEntity, findReaders())
		return &carKernel[I]{model, variants, controls}, err
	}
	return def, nil
}

// validateKindArguments checks the arguments that DefineCar and DefineCraft share.
func validateKindArguments[I, C any](rules *predict.Rules, controls func(*I) *C, tuningCount int) error {
	switch {
	case rules == nil:
		return errors.New("rules is nil")
	case controls == nil:
		return errors.New("controls is nil")
	case controls(new(I)) == nil:
		return errors.New("controls returned nil")
	case tuningCount == 0:
		return errors.New("tunings is empty")
	}
	return nil
}

// carKernel is the predict.Kernel of a car kind.
type carKernel[I any] struct {
	model       *carModel
	variants    []Tuning
	selectInput func(*I) *Input
}

// Fit initialises the car that has just been spawned in slot.
func (k *carKernel[I]) Fit(slot, variant int) {
	k.model.initializeSlot(slot, &k.variants[min(variant, len(k.variants)-1)])
}

// Control copies the tick's inputs to the controls, and lets Simulate override them until the physics step.
func (k *carKernel[I]) Control(inputs []I) {
	blocks := k.model.state.In(k.model.data)
	for slot := range inputs {
		block, lane := simd.Locate(slot)
		writeControls(&blocks[block].Controls, lane, k.selectInput(&inputs[slot]))
	}
	if len(inputs) > 0 { // An empty group has no physics step to end the override.
		k.model.inputSource = inputFromSimulate
	}
}
