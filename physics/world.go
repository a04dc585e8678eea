package physics

import (
	"cmp"
	"fmt"
	"iter"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/internal/fixed"
	"github.com/slipstream/slipstream/internal/validate"
	"github.com/slipstream/slipstream/internal/workerpool"
	"github.com/slipstream/slipstream/physics/internal/bodies"
	"github.com/slipstream/slipstream/physics/internal/bvh"
	"github.com/slipstream/slipstream/physics/internal/compiled"
	"github.com/slipstream/slipstream/physics/internal/pipeline"
	"github.com/slipstream/slipstream/physics/internal/probe"
)

// MinStepRate is the lowest rate in Hz at which bodies are stepped. A longer tick is divided into equal
// substeps, because springs that are stiff enough for a car would be unstable.
const MinStepRate = 50

// Settings are constant for the life of a world. Start from [DefaultSettings].
type Settings struct {
	// TickRate is in Hz, from 10 to 240.
	TickRate int
	// Gravity is in m/s^2.
	Gravity mgl64.Vec3
	// Scenery is the static geometry. It may be nil, for empty space.
	Scenery *Scenery
	// Iterations is the number of solver iterations, from 1 to 100. An island with a hard impact or a
	// load-bearing contact gets up to 16 times as many. The solver's time is linear in it; with fewer,
	// stacks sag and sway.
	Iterations int
	// Workers is the number of cores that a step may use. It changes no result. With 0 or 1, a world
	// starts no goroutine. With more, a large world runs worker goroutines during a step, and calls each
	// [Model] concurrently for several batches.
	Workers int
}

// DefaultSettings returns 60 Hz, Earth's gravity and 4 solver iterations, with the given scenery.
func DefaultSettings(scenery *Scenery) Settings {
	return Settings{TickRate: 60, Gravity: mgl64.Vec3{0, -9.81, 0}, Scenery: scenery, Iterations: 4}
}

// World holds rigid bodies and their static geometry. It is not safe for concurrent use.
type World struct {
	worldMarker

	guard    guard // nil unless package predict manages the world
	stepping bool  // true while a step can call a Model

	settings     Settings
	substepCount int
	stepParams   compiled.StepParams
	workerPool   *workerpool.Pool
	workers      []*workerScratch

	groups    []*Group // The first is that of World.Spawn.
	bodyIndex bodyIndex
	// structureVersions has that of each group's store. It is contiguous, so that Save and Restore skip
	// an empty group without loading it.
	structureVersions []uint64
	layoutHash        uint64   // of all groups' parts; 0 if it must be recomputed
	nonEmpty          []*Group // see nonEmptyGroups
	nonEmptyIsStale   bool
	partitions        [Manual]partition // by Movement
	gateQueries       bvh.Batch

	// These are the results of the last tick.
	faults       Faults
	contacts     []Contact
	contactPairs [][2]ID
	crossings    []Crossing
}

// partition is the groups with one Movement, which one pipeline steps together.
type partition struct {
	pipeline        *pipeline.Pipeline // nil until such a group exists
	groups          []*Group           // the non-empty ones
	sets            []*bodies.Set      // of groups
	contactsPending bool               // The pipeline has contacts that World.contacts does not have yet.
}

// NewWorld returns an empty world.
func NewWorld(settings Settings) (*World, error) {
	err := cmp.Or(validate.Range("TickRate", float64(settings.TickRate), 10, 240), validate.Range("Iterations", float64(settings.Iterations), 1, 100),
		validate.Range("the length of Gravity", exact.Len(settings.Gravity), 0, 1000), validate.Range("Workers", settings.Workers, 0, 256))
	if err != nil {
		return nil, fmt.Errorf("physics: NewWorld: %w", err)
	}
	settings.Scenery = cmp.Or(settings.Scenery, &Scenery{})
	w := &World{settings: settings, substepCount: (MinStepRate + settings.TickRate - 1) / settings.TickRate, bodyIndex: newBodyIndex()}
	stepRate := float32(settings.TickRate * w.substepCount)
	w.stepParams = compiled.StepParams{Seconds: 1 / stepRate, Rate: stepRate, Gravity: fixed.Narrow(settings.Gravity)}
	w.workerPool = workerpool.New(max(settings.Workers, 1))
	for i := range w.workerPool.WorkerCount() {
		w.workers = append(w.workers, &workerScratch{Batch{Worker: i, Seconds: w.stepParams.Seconds}, probe.New(&settings.Scenery.geometry)})
	}
	w.NewGroup(Colliding)
	return w, nil
}

// Settings returns the settings that the world was created with.
func (w *World) Settings() Settings { return w.settings }

// TickSeconds returns the duration of a tick.
func (w *World) TickSeconds() float64 { return 1 / float64(w.settings.TickRate) }

// Spawn adds a [Colliding] body that has no [Model]. id must be non-zero and unique in the world.
func (w *World) Spawn(id ID, def BodyDef, at State) (Body, error) {
	if err := w.checkStructuralChange("World.Spawn"); err != nil {
		return Body{}, err
	}
	return w.groups[0].spawn(id, def, at)
}

// Body returns the body with the given id. If there is none it returns the zero Body, whose methods return
// [ErrNoBody].
func (w *World) Body(id ID) Body { return w.bodyIndex.find(w.groups, id) }

// Bodies yields every body. Do not spawn during the iteration.
func (w *World) Bodies() iter.Seq[Body] {
	return func(yield func(Body) bool) {
		for _, g := range w.groups {
			for slot := range g.set.Store.Slots() {
				if !yield(g.Body(slot)) {
					return
				}
			}
		}
	}
}

// Len returns the number of bodies.
func (w *World) Len() int { return w.bodyIndex.count }

// nonEmptyGroups returns the groups that have bodies, in order of creation. Per-tick work loops over these,
// so that an empty group costs nothing.
func (w *World) nonEmptyGroups() []*Group {
	if w.nonEmptyIsStale {
		w.listNonEmptyGroups()
	}
	return w.nonEmpty
}

// listNonEmptyGroups rebuilds the lists of the world and of its partitions.
func (w *World) listNonEmptyGroups() {
	w.nonEmpty, w.nonEmptyIsStale = w.nonEmpty[:0], false
	for i := range w.partitions {
		p := &w.partitions[i]
		p.groups, p.sets = p.groups[:0], p.sets[:0]
	}
	for _, g := range w.groups {
		if !g.isNonEmpty {
			continue
		}
		w.nonEmpty = append(w.nonEmpty, g)
		if g.movement != Manual {
			p := &w.partitions[g.movement]
			p.groups, p.sets = append(p.groups, g), append(p.sets, &g.set)
		}
	}
}
