package predict

import (
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/slipstream/slipstream/predict/internal/event"
	"github.com/slipstream/slipstream/predict/internal/ruleset"
	"github.com/slipstream/slipstream/predict/internal/simulation"
	"github.com/slipstream/slipstream/predict/internal/stream"
	"github.com/slipstream/slipstream/predict/internal/timing"

	"github.com/slipstream/slipstream/driver"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict/internal/wire"
)

// SimulationVersion increases with each release in which the same inputs give different
// results. A server and its clients must have the same version.
const SimulationVersion = ruleset.SimulationVersion

// MaxPacketBytes is the size of the largest packet that a server or a client sends or accepts.
const MaxPacketBytes = stream.MaxPacketBytes

// MaxRoundTrip is the longest round trip on which a client is sure to keep control.
const MaxRoundTrip = timing.MaxRoundTrip

// MaxInView is the maximum number of entities that are replicated to one client.
const MaxInView = wire.MaxInView

type (
	// Tick is the number of a simulation step.
	Tick = driver.Tick
	// ClientID is the game's identifier for a player. 0 means no client.
	ClientID = driver.ClientID
	// Frame is the reference frame of an entity. The zero Frame is world space.
	Frame = physics.Frame
	// EntityID identifies an entity on every machine. It is never reused.
	EntityID = physics.ID
)

// Rules are everything that a server and its clients must agree on: the physics settings, the
// static geometry, and the kinds, events and effects, registered in the same order.
type Rules struct {
	set     ruleset.Ruleset
	kinds   []kindHandle // by kind index
	handles map[handleKey]handle

	// These fields are set when registration ends.
	sealOnce    sync.Once
	isSealed    atomic.Bool
	sealErr     error
	fingerprint wire.Fingerprint
}

// kindHandle is a *Kind with any type arguments.
type kindHandle interface {
	handle
	addTable(*peer) (tableOperations, error)
}

// handle is a *Kind or an *EffectType with any type arguments.
type handle interface{ Name() string }

type handleKey struct {
	category, name string // The category is "kind" or "effect".
}

func findHandle[H handle](call string, rules *Rules, key handleKey) (typed H, err error) {
	if rules == nil {
		return typed, newNilError(call, "rules")
	}
	registered, exists := rules.handles[key]
	typed, hasType := registered.(H)
	if !exists {
		err = fmt.Errorf("predict: %s: %s %q: %w", call, key.category, key.name, ErrNotRegistered)
	} else if !hasType {
		err = fmt.Errorf("predict: %s: %s %q is a %T, not a %T", call, key.category, key.name, registered, typed)
	}
	return typed, err
}

// FindKind returns the kind that was registered under name, with input I and game state S.
func FindKind[I, S any](rules *Rules, name string) (*Kind[I, S], error) {
	return findHandle[*Kind[I, S]]("FindKind", rules, handleKey{"kind", name})
}

// FindEffect returns the effect type that was registered under name, with value V.
func FindEffect[V any](rules *Rules, name string) (*EffectType[V], error) {
	return findHandle[*EffectType[V]]("FindEffect", rules, handleKey{"effect", name})
}

// NewRules returns rules with no kinds, events or effects.
func NewRules(settings physics.Settings) *Rules {
	return &Rules{set: ruleset.Ruleset{Physics: settings, Events: map[uint32]*event.Type{}}, handles: map[handleKey]handle{}}
}

// TickRate returns the number of ticks per second.
func (r *Rules) TickRate() int { return r.set.Physics.TickRate }

// scaleTicks converts a number of ticks at 60 Hz to the same duration at the rules' tick rate.
func (r *Rules) scaleTicks(ticksAt60Hz int) int { return int(r.set.Rate().Scale(ticksAt60Hz)) }

// seal ends registration, and computes the schema and the fingerprint. A kernel declares its state
// fields only when it is constructed, so this builds each kind's table in a temporary world.
func (r *Rules) seal(call string) error {
	if r == nil {
		return newNilError(call, "rules")
	}
	r.sealOnce.Do(func() {
		r.isSealed.Store(true)
		var temporary peer
		if r.sealErr = temporary.initialize(r, simulation.Playback); r.sealErr == nil {
			r.set.Schema = ruleset.BuildSchema(temporary.sim.Entities.Tables, r.set.Events)
			r.fingerprint = r.set.Fingerprint()
		}
	})
	return r.sealErr
}
