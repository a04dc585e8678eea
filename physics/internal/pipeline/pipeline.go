// Package pipeline runs the stages of a physics step in order. It is the only package that imports them.
// Kernels do the arithmetic; the stages list, sort and copy between kernel calls.
package pipeline

import (
	"github.com/slipstream/slipstream/internal/workerpool"
	"github.com/slipstream/slipstream/physics/internal/bodies"
	"github.com/slipstream/slipstream/physics/internal/broadphase"
	"github.com/slipstream/slipstream/physics/internal/compiled"
	"github.com/slipstream/slipstream/physics/internal/data"
	"github.com/slipstream/slipstream/physics/internal/island"
	"github.com/slipstream/slipstream/physics/internal/midphase"
	"github.com/slipstream/slipstream/physics/internal/narrowphase"
	"github.com/slipstream/slipstream/physics/internal/proxy"
	"github.com/slipstream/slipstream/physics/internal/solver"
	"github.com/slipstream/slipstream/physics/internal/static"
)

// Config is constant for the life of a pipeline.
type Config struct {
	Geometry      *static.Geometry
	Step          compiled.StepParams
	Iterations    int  // of the solver
	CollideBodies bool // If it is false, bodies collide only with Geometry.
	Workers       *workerpool.Pool
}

// Pipeline holds the working memory for stepping some body sets. It holds no simulation state: the broad
// phase's pairs persist between steps, but no result depends on when they were found.
type Pipeline struct {
	config Config
	sets   []*bodies.Set

	table       *proxy.Table
	broadPhase  *broadphase.BroadPhase
	midphase    *midphase.Midphase
	narrowPhase narrowphase.NarrowPhase
	islands     island.Islands
	solver      *solver.Solver

	contacts          []data.Contact // those that the solver gets
	pairContacts      []data.Contact // those of the broad phase's pairs, including sleeping ones
	reservedBodyCount int
	velocityJob       velocityJob
	positionJob       positionJob
}

// New returns a pipeline with no bodies.
func New(config Config) *Pipeline {
	table := proxy.NewTable(&config.Geometry.Boxes, config.Step)
	return &Pipeline{
		config: config, table: table,
		broadPhase: broadphase.New(config.Geometry, config.Step, config.CollideBodies),
		midphase:   midphase.New(config.Geometry, table, config.Step),
		solver:     solver.New(config.Step, config.Iterations),
	}
}

// Step advances the bodies of sets by one step. The sets may differ from those of the previous step.
func (p *Pipeline) Step(sets []*bodies.Set) {
	p.sets = sets
	p.midphase.BeginStep(sets)
	p.narrowPhase.BeginStep()

	// Apply forces and gravity, and cull the bodies that cannot touch a heightfield or the mesh.
	p.integrateVelocities()

	// Collide bodies with each other and with static boxes.
	pairs := p.broadPhase.Update(sets, p.table)
	p.contacts = p.narrowPhase.CollidePairs(p.contacts[:0], pairs, p.table)
	p.pairContacts = append(p.pairContacts[:0], p.contacts...)

	// Sleeping islands lose their contacts, and skip the remaining stages.
	p.contacts = p.islands.UpdateSleep(p.contacts, sets, p.table)

	// Collide the awake bodies with static triangles.
	p.contacts = p.narrowPhase.CollideTriangles(p.contacts, p.midphase.FindTrianglePairs(sets), p.table)
	p.reserve()

	if len(p.contacts) > 0 {
		p.solve()
		// The second solve repeats the first exactly for every island that has no new contact.
		if p.recollideDeflected() {
			p.solve()
		}
	}
	p.integratePositions()
}

func (p *Pipeline) solve() {
	input := solver.Input{Contacts: p.contacts, Manifolds: p.narrowPhase.Manifolds, Proxies: p.table.Proxies, Velocities: p.table.Velocities}
	p.solver.Solve(&input, func() []int32 { return p.islands.Find(p.contacts, p.table.Proxies) })
}

// recollideDeflected collides the bodies that the solver deflected with static geometry again, along their
// new paths. It reports whether that added contacts.
func (p *Pipeline) recollideDeflected() bool {
	oldCount := len(p.contacts)
	boxPairs, trianglePairs := p.midphase.FindDeflectedPairs(p.contacts, p.solver.BiasedVelocities)
	p.contacts = p.narrowPhase.CollidePairs(p.contacts, boxPairs, p.table)
	p.contacts = p.narrowPhase.CollideTriangles(p.contacts, trianglePairs, p.table)
	return len(p.contacts) > oldCount
}
