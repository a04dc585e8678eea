package physics

import (
	"github.com/slipstream/slipstream/physics/body"
	"github.com/slipstream/slipstream/physics/internal/probe"
	"github.com/slipstream/slipstream/simd"
)

// Model applies forces to all the bodies of a group, usually with a kernel. It keeps its state in the
// group's store, so that snapshots include it.
type Model interface {
	// Simulate changes the velocities of the batch's bodies, before collision detection in each step. With
	// several workers it runs concurrently for several batches, so it must not access another batch's
	// lanes. The world refuses to step, restore, spawn or despawn during the call.
	Simulate(*Batch)
	// Reset restores the model's state for slot to what it was at spawn.
	Reset(slot int)
}

// Batch is a range of a group's blocks that is small enough to stay in the CPU cache.
type Batch struct {
	Worker     int     // from 0 to Settings.Workers-1, and unique among concurrent batches
	FirstBlock int     // in the group's store; the slices below start at this block
	Lanes      int     // the number to process; free lanes among them hold undefined values
	Seconds    float32 // the duration of the step: a tick, or a substep of a long tick
	Motion     []body.Motion
	Shape      []body.Shape
	Probes     []body.Probes // nil unless the group has probes
	Ground     []body.Ground // the hits of Probes
}

// workerScratch is the memory of one worker.
type workerScratch struct {
	batch  Batch
	prober *probe.Prober
}

// modelRunner is a group in its role as the force generator of its bodies.
type modelRunner Group

// ApplyForces casts the probes of a batch, and calls the group's model.
func (g *modelRunner) ApplyForces(workerIndex, firstBlock, laneCount int) {
	worker := g.world.workers[workerIndex]
	batch := &worker.batch
	batch.FirstBlock, batch.Lanes = firstBlock, laneCount
	batch.Motion, batch.Shape, batch.Probes, batch.Ground = g.set.Motion[firstBlock:], g.set.Shape[firstBlock:], nil, nil
	if g.probes != nil {
		batch.Probes = g.probes.In(&g.set.Store.Data)[firstBlock:]
		batch.Ground = worker.prober.Cast(&g.set, firstBlock, laneCount, batch.Probes)
	}
	g.model.Simulate(batch)
}

// SetModel makes m the group's model; nil removes it. It does nothing during a step, or once a predict
// server or client has built the group.
func (g *Group) SetModel(m Model) {
	if g.checkStructuralChange("Group.SetModel") != nil {
		return
	}
	g.model, g.set.Forces = m, nil
	if m != nil {
		g.set.Forces = (*modelRunner)(g)
	}
}

// Model returns the group's model, or nil.
func (g *Group) Model() Model { return g.model }

// AddProbes gives each body of the group ground probes (suspension rays). Write a body's lane of the part
// immediately after its Spawn.
func (g *Group) AddProbes() (simd.Part[body.Probes], error) {
	if err := g.checkStructuralChange("Group.AddProbes"); err != nil {
		return simd.Part[body.Probes]{}, err
	}
	part, err := simd.AddColumns[body.Probes](&g.set.Store, simd.Fixed)
	if err == nil {
		g.probes = &part
	}
	return part, err
}
