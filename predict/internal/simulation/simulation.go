// Package simulation is what a server and a client have in common: the entities, and the one
// function that steps them, whether live, in a resimulation or through a skipped tick.
package simulation

import (
	"cmp"
	"errors"
	"math"

	"github.com/slipstream/slipstream/driver"
	"github.com/slipstream/slipstream/internal/access"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict/internal/callback"
	"github.com/slipstream/slipstream/predict/internal/container"
	"github.com/slipstream/slipstream/predict/internal/effect"
	"github.com/slipstream/slipstream/predict/internal/engine"
	"github.com/slipstream/slipstream/predict/internal/entity"
	"github.com/slipstream/slipstream/predict/internal/event"
	"github.com/slipstream/slipstream/predict/internal/ruleset"
	"github.com/slipstream/slipstream/predict/internal/timing"
	"github.com/slipstream/slipstream/predict/internal/wire"
)

// effectMatchWindowTicks, at 60 Hz, is how far a resimulation or the server may move an effect and
// have it still count as the same one.
const effectMatchWindowTicks = 6

// Role says where a simulation's inputs come from.
type Role uint8

// The roles.
const (
	Server Role = iota
	Client
	Playback
)

// Simulation is the state of one server or client that both roles have.
type Simulation struct {
	Rules      *ruleset.Ruleset
	Role       Role
	Rate       timing.Rate
	Entities   entity.Registry
	Containers container.Set
	Callbacks  callback.Stack

	// Tick is the tick being simulated during Step, and the last completed tick otherwise.
	Tick driver.Tick
	Seed uint64
	// IsResimulating is set while a client simulates a tick for the second or a later time.
	IsResimulating bool
	// Events are those of the current tick, sorted.
	Events  event.List
	Effects effect.Tracker
	// EffectLog collects the current tick's effects, on a server.
	EffectLog effect.Log
	// GuessQueryTick is the latest tick on which game code learned that an input was predicted.
	GuessQueryTick driver.Tick

	context  Context
	queries  queryState
	external *engine.Adapter // It is nil unless the game has its own physics engine.

	isPartial   bool
	externalErr error
	simulateAll func() // It is bound once, so that a step allocates nothing.
}

// New returns a simulation with no tables. Add one for each kind, and then call Start.
func New(rules *ruleset.Ruleset, role Role) (*Simulation, error) {
	world, err := physics.NewWorld(rules.Physics)
	if err != nil {
		return nil, err
	}
	s := &Simulation{Rules: rules, Role: role, Rate: rules.Rate(), Entities: entity.Registry{World: world}, GuessQueryTick: math.MinInt64}
	s.Containers = container.NewSet(&s.Entities, rules.FixedContainers, rules.Kinds)
	s.Effects.MatchWindow, s.simulateAll = s.Rate.Scale(effectMatchWindowTicks), s.runSimulate
	return s, nil
}

// AddTable adds the table of the next kind.
func (s *Simulation) AddTable(kind *entity.Kind, hasKernel bool) *entity.Table {
	movement := physics.Colliding
	switch {
	case kind.Movement.IsPure && hasKernel:
		movement = physics.Solitary
	case kind.Movement.IsPure || kind.Movement.IsBodiless || s.Rules.NewEngine != nil:
		movement = physics.Manual
	}
	return s.Entities.AddTable(kind, movement)
}

// Start ends the set-up. After it, no parts can be added to the tables' stores.
func (s *Simulation) Start() error {
	access.Internal(s.Entities.World).SetGuard(worldGuard{s})
	if s.Rules.NewEngine == nil {
		return nil
	}
	external, err := s.Rules.NewEngine()
	if external == nil && err == nil {
		err = errors.New("predict: Rules.UseEngine: the result of newEngine must not be nil")
	}
	s.external = engine.NewAdapter(external, &s.Entities)
	return err
}

// WireLayout returns what the frame codec needs to know of the kinds and the effects.
func (s *Simulation) WireLayout() *wire.Layout {
	layout := &wire.Layout{}
	for _, t := range s.Entities.Tables {
		layout.Kinds = append(layout.Kinds, wire.Kind{
			Input: t.Kind.Input, State: t.Fields, VariantCount: len(t.Kind.Bodies), IsDeltaCompressed: !t.Kind.IsExact, FiniteFieldCount: t.FirstGameField,
		})
	}
	for _, effectType := range s.Rules.Effects {
		layout.EffectSizes = append(layout.EffectSizes, effectType.ByteCount)
	}
	return layout
}

// BeginTick starts a tick. The caller then sets its inputs and events, and calls Step.
func (s *Simulation) BeginTick(tick driver.Tick) { s.Tick, s.queries.hasNearbyGrid = tick, false }

// Step simulates the current tick. A partial tick, which a late server has skipped, changes only the
// pure entities that have an input. Any error names a body that had to be stopped.
func (s *Simulation) Step(isPartial bool) (err error) {
	defer s.Callbacks.Exit(s.Callbacks.Enter(callback.Kernel))
	s.isPartial, s.externalErr = isPartial, nil
	s.Entities.DeactivateEmptyTables()
	s.queries.reset()
	if isPartial || s.hasGameCode() {
		s.Entities.World.Save(&s.queries.tickStart)
	}
	if world := access.Internal(s.Entities.World); isPartial {
		err = world.StepSolitary(s.simulateAll)
	} else {
		err = world.Step(s.simulateAll)
	}
	for _, t := range s.Entities.Active() {
		if s.IsStepped(t) {
			t.Code.AfterStep()
		}
	}
	s.Containers.Update()
	if isPartial {
		s.restoreUnsteppedEntities()
	}
	return cmp.Or(err, s.externalErr)
}

// IsStepped reports whether the current or last Step covers a table.
func (s *Simulation) IsStepped(t *entity.Table) bool {
	return !s.isPartial || t.Kind.Movement.StepsSkippedTicks
}

func (s *Simulation) runSimulate() {
	for _, t := range s.Entities.Active() {
		if s.IsStepped(t) {
			t.Code.Simulate()
		}
	}
	if s.external != nil && !s.isPartial {
		defer s.Callbacks.Exit(s.Callbacks.Enter(callback.Engine))
		s.externalErr = s.external.Step()
	}
}

func (s *Simulation) hasGameCode() bool {
	for _, t := range s.Entities.Active() {
		if t.Kind.HasGameCode {
			return true
		}
	}
	return false
}

// restoreUnsteppedEntities undoes what kernels did, in a partial tick, to the lanes that had no input.
func (s *Simulation) restoreUnsteppedEntities() {
	for e := range s.Entities.All() {
		if e.Kind().Movement.IsPure && (e.InputSource().Source == driver.NotStepped || !s.IsStepped(e.Table)) {
			access.Internal(e.Table.Group.Store()).RestoreSlot(e.Table.DataIn(&s.queries.tickStart), e.Slot)
		}
	}
}

// ExactHash returns the world's hash if every kind is exact. Otherwise it returns 0, because the
// last tick of an exact entity may have depended on an entity that is not exact.
func (s *Simulation) ExactHash() uint64 {
	for _, t := range s.Entities.Tables {
		if !t.Kind.IsExact {
			return 0
		}
	}
	return s.Entities.World.Hash()
}
