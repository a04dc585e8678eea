package predict

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/internal/codec/fields"
	"github.com/slipstream/slipstream/internal/codec/input"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict/internal/entity"
)

const maxKinds = 4096

// Movement is [PhysicsStepped], [Pure] or [Bodiless].
type Movement interface{ movement() entity.Movement }

// PhysicsStepped entities have their controls and forces set by game code, and are then all moved by
// one step of the physics world.
type PhysicsStepped struct{}

// Pure entities advance from their own state, their input and the static geometry alone. Their Simulate
// moves them with [Step.Move], unless they have a Kernel. Bodies pass through them; queries and gates detect them.
type Pure struct {
	// StepSkippedServerTicks has a late server step them through the ticks that it skips, if their
	// inputs have arrived, so that they need no correction.
	StepSkippedServerTicks bool
}

// Bodiless entities are state alone, such as a match's phase and standings. They are replicated to every client.
type Bodiless struct{}

func (PhysicsStepped) movement() entity.Movement { return entity.Movement{} }
func (Bodiless) movement() entity.Movement       { return entity.Movement{IsBodiless: true} }
func (p Pure) movement() entity.Movement {
	return entity.Movement{IsPure: true, StepsSkippedTicks: p.StepSkippedServerTicks}
}

// None is the input or the state of a kind that needs none.
type None struct{}

// Kernel is the batched part of a kind in one world, such as the built-in car. It keeps its state in
// the group's store, and is the group's physics.Model.
type Kernel[I any] interface {
	// Fit initializes a slot that has just been spawned.
	Fit(slot, variant int)
	// Control takes the tick's inputs, by slot, before any Simulate.
	Control(inputs []I)
}

// Definition describes a kind of entity with input I and game state S. Both are plain data: bools and
// numbers, in any arrays and structs. Package driver documents the tags of I. Those of S are:
//
//	`slipstream:"local"`          never sent, but rolled back: for animation and the like
//	`slipstream:"history"`        kept in the server's history
//	`slipstream:"tolerance=0.1"`  the error in a float that is not yet a correction
//
// A tag on a struct or an array applies to every field in it. Every function is optional, and may write
// only its own entity.
type Definition[I, S any] struct {
	KindSettings

	// Bodies are the variants that can be spawned, such as a car's tunings. The default is one box
	// of 1 m and 100 kg.
	Bodies []physics.BodyDef
	// Carries, if its Room is set, is a container whose reference frame moves with the entity.
	Carries Container
	// Exact promises that the kind is deterministic: its code gives the same bits on every machine (see
	// package exact). The server then replicates its inputs instead of its state.
	Exact bool
	// Tuning is any further text on which a server and a client must agree in order to join.
	Tuning string

	// Simulate runs once a tick for each entity, before the world steps.
	Simulate func(step *Step, in I, state *S)
	// AfterStep runs after the world steps, and can read the tick's contacts and gate crossings.
	AfterStep func(step *Step, state *S)
	// Kernel constructs the batched part, for each server and client.
	Kernel func(*physics.Group) (Kernel[I], error)

	// NeutralInput is the input when nobody is at the controls.
	NeutralInput I
	// GatherServerInput gives the server's own input when the seat is empty, or its driver has not begun
	// or has timed out. Without it, that input is NeutralInput.
	GatherServerInput func(step *Step, state S) I
	// GuessInput extrapolates an input that has not arrived, on the server and on other clients, instead
	// of holding the last. It is given the previous tick's input, and the number of ticks that have had no
	// real one, this one included.
	GuessInput func(step *Step, previous I, age int) I
	// CorrectionSpeed returns the speed in m/s by which thresholds and smoothing are scaled; 0 turns the
	// scaling off. Without it, that is the entity's speed.
	CorrectionSpeed func(motion physics.State, state S) float64

	rules    *Rules
	name     string
	movement Movement
}

// Define returns the definition of a kind, with working defaults.
func Define[I, S any](rules *Rules, name string, movement Movement) *Definition[I, S] {
	if rules == nil {
		return &Definition[I, S]{name: name} // Register returns the error.
	}
	return &Definition[I, S]{
		KindSettings: rules.defaultKindSettings(), rules: rules, name: name, movement: movement,
		Bodies: []physics.BodyDef{physics.DefaultBodyDef(physics.Box(mgl64.Vec3{1, 1, 1}), 100)},
	}
}

// Register adds the kind to its rules. Later changes to the definition have no effect.
func (d *Definition[I, S]) Register() (*Kind[I, S], error) {
	k := &Kind[I, S]{def: *d}
	var err error
	if k.descriptor, err = k.def.describe(); err != nil {
		return nil, fmt.Errorf("kind %q: %w", d.name, err)
	}
	k.descriptor.Input.Quantize(unsafe.Pointer(&k.def.NeutralInput))
	rules := d.rules
	rules.handles[handleKey{"kind", d.name}] = k
	rules.kinds, rules.set.Kinds = append(rules.kinds, k), append(rules.set.Kinds, k.descriptor)
	return k, nil
}

func (d *Definition[I, S]) validate() error {
	switch {
	case d.rules == nil || d.movement == nil || d.name == "" || len(d.Bodies) == 0:
		return errors.New("rules and movement must not be nil, and name and Bodies must not be empty; start from Define")
	case d.rules.isSealed.Load():
		return errSealed
	case len(d.rules.kinds) == maxKinds:
		return fmt.Errorf("the rules already have the maximum of %d kinds", maxKinds)
	case d.rules.handles[handleKey{"kind", d.name}] != nil:
		return errNameTaken
	case d.rules.set.NewEngine != nil && d.movement == (PhysicsStepped{}) && (d.Exact || d.Kernel != nil):
		return errors.New("a kind that the game's own engine steps is never exact, and has no Kernel")
	}
	err := d.applyDefaultsAndValidate()
	if d.Carries != (Container{}) {
		err = cmp.Or(err, d.rules.validateContainer(d.Carries))
	}
	for _, body := range d.Bodies {
		err = cmp.Or(err, body.Validate())
	}
	return err
}

// describe validates the definition, and returns the kind without its types.
func (d *Definition[I, S]) describe() (*entity.Kind, error) {
	format, inputErr := input.FormatOf(reflect.TypeFor[I]())
	gameFields, stateErr := fields.Flatten(reflect.TypeFor[S](), 0)
	if err := cmp.Or(d.validate(), inputErr, stateErr); err != nil {
		return nil, err
	}
	kind := &entity.Kind{
		Index: len(d.rules.kinds), Name: d.name, Movement: d.movement.movement(), IsExact: d.Exact, Settings: entity.Settings(d.KindSettings),
		Bodies: slices.Clone(d.Bodies), Tuning: d.Tuning, Carries: entity.Volume(d.Carries),
		Input: format, GameFields: gameFields, GameSize: reflect.TypeFor[S]().Size(), HasGameCode: d.Simulate != nil || d.AfterStep != nil,
	}
	for _, field := range gameFields {
		if field.Tag.HasRange || field.Tag.OneShot {
			return nil, fmt.Errorf("state field %s has a tag that is for input", field.Name)
		}
		kind.HasLocalState = kind.HasLocalState || field.Tag.Local
	}
	for i := 0; kind.Movement.IsBodiless && i < len(kind.Bodies); i++ {
		kind.Bodies[i].Layers = 0 // No query finds it.
	}
	return kind, nil
}
