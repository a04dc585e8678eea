// Package engine keeps a game's own physics engine synchronized with the store.
package engine

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict/internal/entity"
)

// Engine has the methods of predict.Engine, which documents them.
type Engine interface {
	Add(id entity.ID, def physics.BodyDef) error
	Remove(id entity.ID)
	Write(id entity.ID, state physics.State)
	Step(seconds float64)
	Read(id entity.ID) physics.State
}

// Adapter steps the physics-stepped entities of one registry in an external engine.
type Adapter struct {
	engine           Engine
	entities         *entity.Registry
	bodies           []externalBody
	structureVersion uint64 // The registry had this version at the last syncBodies.
}

type externalBody struct {
	body     physics.Body
	id       entity.ID
	lastRead physics.State // The store held this after the last Read.
}

// NewAdapter returns an adapter for an engine that has no bodies yet.
func NewAdapter(engine Engine, entities *entity.Registry) *Adapter {
	return &Adapter{engine: engine, entities: entities}
}

// Step advances the engine by one tick, and copies the result into the store. A body whose result is
// not valid is stopped where it was, and the first such error is returned.
func (a *Adapter) Step() error {
	firstErr := a.syncBodies()
	for i := range a.bodies {
		// A body that nothing has changed is not written, so it keeps the engine's own precision.
		if state, err := a.bodies[i].body.State(); err == nil && state != a.bodies[i].lastRead {
			a.engine.Write(a.bodies[i].id, state)
		}
	}
	a.engine.Step(a.entities.World.TickSeconds())
	for i := range a.bodies {
		b := &a.bodies[i]
		if err := b.body.Move(a.engine.Read(b.id)); err != nil {
			firstErr, b.lastRead = cmp.Or(firstErr, err, b.body.SetVelocity(mgl64.Vec3{}, mgl64.Vec3{})), physics.State{}
		} else {
			b.lastRead, _ = b.body.State()
		}
	}
	return firstErr
}

// syncBodies removes the engine's bodies of despawned entities, and adds those of new ones.
func (a *Adapter) syncBodies() (firstErr error) {
	if a.entities.StructureVersion() == a.structureVersion {
		return nil
	}
	a.structureVersion = a.entities.StructureVersion()
	isInEngine := map[entity.ID]bool{}
	a.bodies = slices.DeleteFunc(a.bodies, func(b externalBody) bool {
		if isInEngine[b.id] = b.body.Exists(); !isInEngine[b.id] {
			a.engine.Remove(b.id)
		}
		return !isInEngine[b.id]
	})
	for e := range a.entities.All() {
		if e.Kind().Movement != (entity.Movement{}) || isInEngine[e.ID()] {
			continue
		}
		if err := a.engine.Add(e.ID(), e.Kind().Bodies[e.Variant()]); err != nil {
			firstErr = cmp.Or(firstErr, fmt.Errorf("predict: Engine.Add of body %d: %w", e.ID(), err))
		} else {
			a.bodies = append(a.bodies, externalBody{body: e.Body(), id: e.ID()})
		}
	}
	return firstErr
}
