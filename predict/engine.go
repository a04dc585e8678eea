package predict

import (
	"errors"

	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict/internal/engine"
)

// Engine is a game's own physics engine, in place of the built-in one. It mirrors the physics-stepped
// entities of one server or client. The store remains authoritative: it is what is saved, sent and
// restored. The engine's resimulations need not be deterministic.
type Engine interface {
	// Add creates a body. A Write follows before the next Step.
	Add(id EntityID, def physics.BodyDef) error
	// Remove destroys a body.
	Remove(id EntityID)
	// Write sets a body's pose and velocity, after a rollback, an edit or an impulse.
	Write(id EntityID, state physics.State)
	// Step advances all bodies by one tick.
	Step(seconds float64)
	// Read returns a body's pose and velocity after a Step.
	Read(id EntityID) physics.State
}

// UseEngine has every physics-stepped kind moved by the game's own engine, of which each server and client
// makes one. Call it before registering any kind. Such kinds are never exact, and the game has no
// containers, contacts or history rays.
func (r *Rules) UseEngine(newEngine func() (Engine, error)) error {
	if newEngine == nil {
		return newNilError("Rules.UseEngine", "newEngine")
	}
	if len(r.kinds)+len(r.set.FixedContainers) > 0 || r.isSealed.Load() {
		return errors.New("predict: Rules.UseEngine: call it before any kind or container is added")
	}
	r.set.NewEngine = func() (engine.Engine, error) { return newEngine() }
	return nil
}
