package pipeline

import (
	"github.com/slipstream/slipstream/internal/access"
	"github.com/slipstream/slipstream/physics/internal/bodies"
	"github.com/slipstream/slipstream/physics/internal/compiled"
	"github.com/slipstream/slipstream/simd"
)

// taskBlocks is the number of blocks in one task of the worker pool. It is a multiple of bodies.BatchBlocks.
const taskBlocks = 16

func taskCount(set *bodies.Set) int { return (set.BlockCount() + taskBlocks - 1) / taskBlocks }

// taskRange returns the first block of a task, and the slot after its last.
func taskRange(set *bodies.Set, taskIndex int) (firstBlock, endSlot int) {
	return taskIndex * taskBlocks, min((taskIndex+1)*taskBlocks*simd.Lanes, set.Store.Extent())
}

// velocityJob and positionJob are the parallel loops over one body set. No body depends on another in either.
type (
	velocityJob struct {
		pipeline *Pipeline
		setIndex int
	}
	positionJob velocityJob
)

func (p *Pipeline) integrateVelocities() {
	for i, set := range p.sets {
		p.velocityJob = velocityJob{p, i}
		p.config.Workers.Run(&p.velocityJob, taskCount(set))
	}
}

func (j *velocityJob) RunTask(workerIndex, taskIndex int) {
	p := j.pipeline
	set := p.sets[j.setIndex]
	for block, endSlot := taskRange(set, taskIndex); block*simd.Lanes < endSlot; block += bodies.BatchBlocks {
		laneCount := min(endSlot-block*simd.Lanes, bodies.BatchBlocks*simd.Lanes)
		access.Internal(&set.Store.Data).Prefetch(block, simd.BlocksFor(laneCount))
		if set.Forces != nil {
			set.Forces.ApplyForces(workerIndex, block, laneCount)
		}
		compiled.IntegrateVelocities(laneCount, set.Motion[block:], set.Shape[block:], set.Status[block:], set.FatBounds[block:], set.Flags[block:], &p.config.Step)
		p.midphase.CullStatic(set, j.setIndex, block, laneCount)
	}
}

func (p *Pipeline) integratePositions() {
	for i, set := range p.sets {
		p.positionJob = positionJob{p, i}
		p.config.Workers.Run(&p.positionJob, taskCount(set))
	}
}

// RunTask integrates each block that has solver rows by itself, and each range of other blocks in one call.
func (j *positionJob) RunTask(_, taskIndex int) {
	p := j.pipeline
	set, firstRows := p.sets[j.setIndex], p.table.FirstRows(j.setIndex)
	pendingBlock, endSlot := taskRange(set, taskIndex)
	integratePending := func(end int) {
		compiled.IntegratePositions(end-pendingBlock*simd.Lanes, set.Motion[pendingBlock:], set.Status[pendingBlock:], set.Flags[pendingBlock:], &p.config.Step)
	}
	for block := pendingBlock; len(p.contacts) > 0 && block*simd.Lanes < endSlot; block++ {
		if row := firstRows[block]; row != 0 {
			integratePending(block * simd.Lanes)
			compiled.IntegrateSolvedPositions(set.LaneCount(block), set.Motion[block:], set.Status[block:], set.Flags[block:],
				p.solver.Velocities[row:], p.solver.BiasedVelocities[row:], &p.config.Step)
			pendingBlock = block + 1
		}
	}
	integratePending(endSlot)
}
