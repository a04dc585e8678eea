package vehicles

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/slipstream/slipstream/physics"
)

// Fleet is a group of cars, with any mix of tunings, in a standalone physics.World. The cars move
// when the world steps, and their state is in its snapshots.
type Fleet struct {
	model *carModel
	// lastValidTuning lets Spawn skip validation, which is slow, when the tuning repeats.
	lastValidTuning Tuning
}

// NewFleet adds an empty fleet to world.
func NewFleet(world *physics.World) (*Fleet, error) {
	if world == nil {
		return nil, errors.New("vehicles: NewFleet: world is nil")
	}
	model, err := newCarModel(world.NewGroup(physics.Colliding), inputFromCaller, telemetryReaders{})
	if err != nil {
		return nil, fmt.Errorf("vehicles: NewFleet: %w", err)
	}
	return &Fleet{model: model}, nil
}

// Spawn adds a car under id, which must be unique in the world. initial.Position is the centre
// of mass, which at rest is Chassis.CentreHeight above the ground.
func (f *Fleet) Spawn(id physics.ID, tuning Tuning, initial physics.State) (Car, error) {
	if f == nil || f.model == nil {
		return Car{}, errors.New("vehicles: Fleet.Spawn: the fleet was not created by NewFleet")
	}
	if f.lastValidTuning.Engine.Torque == nil || !reflect.DeepEqual(&tuning, &f.lastValidTuning) {
		if err := tuning.Validate(); err != nil {
			return Car{}, fmt.Errorf("vehicles: Fleet.Spawn: car %d: %w", id, err)
		}
		f.lastValidTuning = tuning.clone()
	}
	body, err := f.model.group.Spawn(id, tuning.bodyDef(), initial)
	if err != nil {
		return Car{}, err
	}
	f.model.initializeSlot(body.Slot(), &tuning)
	return Car{body, f.model}, nil
}
