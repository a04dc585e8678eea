package predict

import (
	"fmt"
	"unsafe"

	"github.com/slipstream/slipstream/predict/internal/event"

	"github.com/slipstream/slipstream/predict/internal/effect"
)

// Stage is the state of an effect.
type Stage uint8

const (
	// Started comes once for each effect: play it.
	Started = Stage(effect.Started)
	// Confirmed follows once the server has reported that it emitted the effect too.
	Confirmed = Stage(effect.Confirmed)
	// Cancelled follows if the server did not emit it, or if no report could arrive
	// within 5 s. Stop the effect, if that can be done.
	Cancelled = Stage(effect.Cancelled)
)

// Effect is a change in the stage of something that game code emitted.
type Effect[V any] struct {
	Serial uint64 // the same in each stage of one effect
	Stage  Stage
	Entity EntityID
	Tick   Tick
	Value  V
}

// EffectType is a type of thing that game code shows but does not simulate, such as the
// sound of a crash. Each effect is delivered once, however often its tick is resimulated.
// One that only the server emitted is delivered when its report arrives.
type EffectType[V any] struct {
	rules     *Rules
	valueType *event.Type
	index     int
}

// RegisterEffect adds a type of effect to the rules. V is plain data.
func RegisterEffect[V any](rules *Rules, name string) (*EffectType[V], error) {
	valueType, err := newValueType[V](rules, name)
	key := handleKey{"effect", name}
	if err == nil && rules.handles[key] != nil {
		err = errNameTaken
	}
	if err != nil {
		return nil, fmt.Errorf("effect %q: %w", name, err)
	}
	t := &EffectType[V]{rules, valueType, len(rules.set.Effects)}
	rules.handles[key], rules.set.Effects = t, append(rules.set.Effects, valueType)
	return t, nil
}

// Name returns the name that the type was registered with.
func (t *EffectType[V]) Name() string { return t.valueType.Name }

// Emit reports an effect of the step's entity, from Simulate or AfterStep. It does nothing outside the
// callback that was given step.
func (t *EffectType[V]) Emit(step *Step, value V) {
	if step.isActive() && step.peer.rules == t.rules {
		step.peer.sim.EmitEffect(t.index, t.valueType.Encode(&step.peer.valueWriter, unsafe.Pointer(&value)))
	}
}

// Poll appends the changes in effects of this type from a peer's last Advance.
func (t *EffectType[V]) Poll(peer Peer, effects []Effect[V]) []Effect[V] {
	p := peerOf(peer)
	if p == nil || p.rules != t.rules {
		return effects
	}
	for _, n := range p.sim.Effects.Notifications() {
		if n.Type == t.index {
			effects = append(effects, Effect[V]{Serial: n.Serial, Stage: Stage(n.Stage), Entity: EntityID(n.Entity), Tick: n.Tick})
			t.valueType.Decode(unsafe.Pointer(&effects[len(effects)-1].Value), p.sim.Effects.Value(&n))
		}
	}
	return effects
}
