package simulation

import (
	"github.com/slipstream/slipstream/driver"
	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/internal/hashing"
	"github.com/slipstream/slipstream/predict/internal/callback"
	"github.com/slipstream/slipstream/predict/internal/effect"
	"github.com/slipstream/slipstream/predict/internal/entity"
)

// Context is the state of one call to game code.
type Context struct {
	// Entity is the entity that the call is for.
	Entity entity.Ref
	// IsPeerDependent is set once the call has asked something whose answer differs between peers.
	IsPeerDependent bool

	random   exact.Random
	isSeeded bool
}

// Context returns the state of the current or last call to game code.
func (s *Simulation) Context() *Context { return &s.context }

// BeginGameCode prepares a call to game code for one entity.
func (s *Simulation) BeginGameCode(t *entity.Table, slot int) {
	c := &s.context
	if c.Entity.Table != t { // The comparison is cheaper than the write barrier.
		c.Entity.Table = t
	}
	c.Entity.Slot, c.isSeeded, c.IsPeerDependent = slot, false, false
}

// Random returns the generator for the current seed, callback, entity and tick.
func (s *Simulation) Random() *exact.Random {
	c := &s.context
	if !c.isSeeded {
		var sequence uint64 // GatherServerInput and GuessInput have sequence 0.
		if current := s.Callbacks.Current(); current == callback.Simulate || current == callback.AfterStep {
			sequence = 1 + uint64(current-callback.Simulate)
		}
		hash := hashing.Mix(hashing.Mix(0, s.Seed), sequence)
		c.random, c.isSeeded = exact.Random(hashing.Mix(hashing.Mix(hash, uint64(c.Entity.ID())), uint64(s.Tick))), true
	}
	return &c.random
}

// IsInputPredicted reports whether the current entity's input stands in for one that has not arrived.
func (s *Simulation) IsInputPredicted() bool {
	s.context.IsPeerDependent = true
	isPredicted := s.context.Entity.InputSource().Source == driver.Repeated
	if isPredicted {
		s.GuessQueryTick = max(s.GuessQueryTick, s.Tick)
	}
	return isPredicted
}

// EmitEffect records an effect of the current entity.
func (s *Simulation) EmitEffect(typeIndex int, value []byte) {
	e := s.context.Entity
	key := effect.Key{Entity: uint64(e.ID()), Type: typeIndex}
	if s.Role == Client {
		s.Effects.Emit(key, s.Tick, value)
		return
	}
	s.Effects.EmitConfirmed(key, s.Tick, value)
	if s.Role == Server {
		isReproducible := e.Kind().IsExact && !e.Kind().HasLocalState && !s.context.IsPeerDependent && !s.Callbacks.Current().IsChoosingInput()
		s.EffectLog.Add(effect.LogEntry{
			Entity: key.Entity, Tick: s.Tick, KindIndex: int32(e.Kind().Index), Slot: int32(e.Slot), Type: int32(typeIndex), IsReproducible: isReproducible,
		}, value)
	}
}
