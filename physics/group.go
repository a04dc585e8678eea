package physics

import (
	"cmp"
	"fmt"

	"github.com/slipstream/slipstream/internal/access"
	"github.com/slipstream/slipstream/internal/aligned"
	"github.com/slipstream/slipstream/physics/body"
	"github.com/slipstream/slipstream/physics/internal/bodies"
	"github.com/slipstream/slipstream/physics/internal/pipeline"
	"github.com/slipstream/slipstream/simd"
)

// Movement determines how the bodies of a group move. Queries and gates detect bodies of every Movement.
type Movement uint8

const (
	// Colliding bodies are integrated by the world, and collide with scenery and with each other.
	Colliding Movement = iota
	// Solitary bodies are integrated by the world and collide with scenery, but pass through all other
	// bodies. Each therefore depends only on its own state.
	Solitary
	// Manual bodies move only through [Body.Move], and collide with nothing.
	Manual
)

// Group is a set of bodies with the same Movement and [Model]. It has its own store, to which more parts
// can be added before the first spawn.
type Group struct {
	groupMarker

	set         bodies.Set
	world       *World
	index       int
	movement    Movement
	isNonEmpty  bool
	detachedErr error // why NewGroup did not add the group to the world, or nil

	model  Model
	probes *simd.Part[body.Probes]

	editedLanes []uint16 // by block
	gates       gateTracker
	queries     groupQueries
}

// NewGroup adds an empty group. A snapshot can be restored only into a world whose groups were created in
// the same order, with the same parts. During a step, and in the world of a predict server or client,
// NewGroup adds nothing, and returns a group whose Spawn fails.
func (w *World) NewGroup(movement Movement) *Group {
	geometry := &w.settings.Scenery.geometry
	g := &Group{world: w, index: len(w.groups), movement: min(movement, Manual)}
	g.set.Init(g.movement != Manual && !geometry.Mesh.IsEmpty())
	access.Internal(&g.set.Store).SetOwner((*storeOwner)(g))
	if g.detachedErr = w.checkStructuralChange("World.NewGroup"); g.detachedErr != nil {
		return g
	}
	w.groups, w.structureVersions, w.layoutHash = append(w.groups, g), append(w.structureVersions, 0), 0
	if g.movement != Manual && w.partitions[g.movement].pipeline == nil {
		w.partitions[g.movement].pipeline = pipeline.New(pipeline.Config{
			Geometry: geometry, Step: w.stepParams, Iterations: w.settings.Iterations,
			CollideBodies: g.movement == Colliding, Workers: w.workerPool,
		})
	}
	return g
}

// World returns the world that the group belongs to.
func (g *Group) World() *World { return g.world }

// Store returns the group's store, for adding parts and accessing them. Spawn, despawn, save and restore
// through the group and the world instead.
func (g *Group) Store() *simd.Store { return &g.set.Store }

// Motion returns the key to the motion of the group's bodies.
func (g *Group) Motion() simd.Part[body.Motion] { return g.set.MotionPart() }

// Body returns the body in slot. If the slot is free, the body's methods return [ErrNoBody].
func (g *Group) Body(slot int) Body {
	if uint(slot) >= uint(g.set.Store.Extent()) {
		return Body{group: g}
	}
	return Body{g, g.set.Store.Handle(slot)}
}

// Spawn adds a body. id must be non-zero and unique in the world.
func (g *Group) Spawn(id ID, def BodyDef, at State) (Body, error) {
	if err := g.checkStructuralChange("Group.Spawn"); err != nil {
		return Body{}, err
	}
	return g.spawn(id, def, at)
}

func (g *Group) spawn(id ID, def BodyDef, at State) (Body, error) {
	w := g.world
	if id == 0 || w.Body(id).Exists() {
		return Body{}, fmt.Errorf("physics: Spawn: body %d: the id is 0 or in use", id)
	}
	if err := cmp.Or(def.Validate(), at.validate()); err != nil {
		return Body{}, fmt.Errorf("physics: Spawn: body %d: %w", id, err)
	}
	w.collectContacts() // Pending contacts refer to slots, which the spawn can reuse.
	b := Body{g, access.Internal(&g.set.Store).Spawn(uint64(id))}
	g.refresh()
	w.bodyIndex.insert(g, b.Slot())
	block, lane := simd.Locate(b.Slot())
	def.store(&g.set.Shape[block], lane, float64(w.settings.TickRate*w.substepCount))
	b.storeState(&at)
	g.resetGatePath(b.Slot())
	b.storeFilter(def.Layers, def.Mask)
	return b, nil
}

// refresh updates everything that depends on the store's structure, after a spawn, a despawn or a restore.
func (g *Group) refresh() {
	g.set.Refresh()
	g.editedLanes = aligned.Resize(g.editedLanes, len(g.set.Motion))
	if g.world.hasGates() {
		g.gates.resize(len(g.set.Motion))
	}
	g.world.structureVersions[g.index] = g.set.StructureVersion()
	if isNonEmpty := g.set.Store.Len() > 0; isNonEmpty != g.isNonEmpty {
		g.isNonEmpty, g.world.nonEmptyIsStale = isNonEmpty, true
	}
}
