// Package solver solves contact constraints by sequential impulses (projected Gauss-Seidel), with split
// impulses for penetration and no warm starting. Graph coloring lets one kernel call solve many
// constraints. The result for an island does not depend on any other island.
package solver

import (
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/internal/aligned"
	"github.com/slipstream/slipstream/internal/fixed"
	"github.com/slipstream/slipstream/physics/internal/compiled"
	"github.com/slipstream/slipstream/physics/internal/data"
	"github.com/slipstream/slipstream/physics/internal/proxy"
	"github.com/slipstream/slipstream/simd"
)

// Input is the problem of one step. The solver does not modify it.
type Input struct {
	Contacts   []data.Contact
	Manifolds  []compiled.ManifoldRow
	Proxies    []compiled.ProxyRow
	Velocities []compiled.BodyVelocityRow // by row, like Proxies
}

// Solver holds the constraints and the solution of a step.
type Solver struct {
	// Velocities holds, by row, the velocities that bodies keep after the step. BiasedVelocities holds those
	// by which their positions are integrated.
	Velocities, BiasedVelocities []compiled.BodyVelocityRow

	step             compiled.StepParams
	gravityDirection mgl32.Vec3 // zero if there is no gravity
	iterations       int

	assignments []assignment       // by contact
	islandTiers []tier             // by island
	usedColors  []colorSet         // by row
	batches     [tierCount][]batch // by tier and color

	// These hold the constraints, by block or by lane. Each batch starts a new block.
	indices     []data.ConstraintIndices
	constraints []data.ContactConstraint
	results     []data.SolveResult
	outputRows  [][2]int32 // the rows that receive each lane's velocities

	kernelOutput []compiled.PairVelocityRow
	lastChange   []int32 // by row: the last converging iteration that changed it, counted from 1
}

// assignment is the position of a contact in the solver.
type assignment struct {
	tier      tier
	color     int32
	laneIndex int32 // among the lanes of all blocks
}

// New returns a solver that runs the given number of velocity iterations, or more where an island needs them.
func New(step compiled.StepParams, iterations int) *Solver {
	return &Solver{step: step, iterations: iterations, gravityDirection: fixed.Narrow(exact.Normalize(fixed.Widen(step.Gravity)))}
}

// Reserve allocates memory for the given numbers of proxy rows and contacts. It discards the constraints.
func (s *Solver) Reserve(rowCount, contactCount int) {
	const paddingBlocks = 12 // The last block of each batch is partly empty.
	s.resizeConstraints(simd.BlocksFor(contactCount) + paddingBlocks)
	aligned.Reserve(&s.assignments, contactCount)
	aligned.Reserve(&s.islandTiers, rowCount)
	aligned.Reserve(&s.usedColors, rowCount)
	aligned.Reserve(&s.Velocities, rowCount)
	aligned.Reserve(&s.BiasedVelocities, rowCount)
	aligned.Reserve(&s.lastChange, rowCount)
	for i := range s.batches {
		aligned.Reserve(&s.batches[i], maskColorCount)
	}
}

func (s *Solver) resizeConstraints(blockCount int) {
	s.indices, s.constraints = aligned.Resize(s.indices, blockCount), aligned.Resize(s.constraints, blockCount)
	s.results, s.outputRows = aligned.Resize(s.results, blockCount), aligned.Resize(s.outputRows, blockCount*simd.Lanes)
	s.kernelOutput = aligned.Resize(s.kernelOutput, blockCount*simd.Lanes)
}

// Solve computes Velocities and BiasedVelocities. findIslands returns the island of each contact, as a
// row; it is called only if some island must iterate to convergence.
func (s *Solver) Solve(input *Input, findIslands func() []int32) {
	s.classifyIslands(input, findIslands)
	s.colorConstraints(input)
	s.assignLanes(input)
	for _, batches := range s.batches {
		for _, b := range batches {
			block := b.firstBlock()
			compiled.PrepareContacts(b.laneCount, s.indices[block:], s.constraints[block:], input.Manifolds, input.Proxies, input.Velocities, &s.step)
		}
	}

	// The iterations work in BiasedVelocities. Velocities is a copy from before the bias iterations.
	rowCount := len(input.Velocities)
	s.Velocities, s.BiasedVelocities = aligned.Resize(s.Velocities, rowCount), aligned.Resize(s.BiasedVelocities, rowCount)
	copy(s.BiasedVelocities, input.Velocities)
	s.solveFixedTier()
	s.solveConvergingTier()
	copy(s.Velocities, s.BiasedVelocities)
	s.solveBias()
}

// ContactResult returns the total normal impulse in N s of the contact with index contact, and its friction
// centre in metres from A's centre of mass.
func (s *Solver) ContactResult(contact int) (impulse float32, frictionCentre mgl32.Vec3) {
	block, lane := simd.Locate(int(s.assignments[contact].laneIndex))
	return s.results[block].NormalImpulse[lane], s.constraints[block].FrictionCentre.Lane(lane)
}

func (s *Solver) solveFixedTier() {
	for range s.iterations {
		for _, b := range s.batches[fixedTier] {
			block := b.firstBlock()
			compiled.SolveVelocity(b.laneCount, s.indices[block:], s.constraints[block:], s.results[block:], s.BiasedVelocities, s.kernelOutput)
			s.scatter(b)
		}
	}
}

func (s *Solver) solveConvergingTier() {
	if len(s.batches[convergingTier]) == 0 {
		return
	}
	s.lastChange = aligned.Resize(s.lastChange, len(s.BiasedVelocities))
	clear(s.lastChange)
	for iteration := 1; iteration <= maxIterationFactor*s.iterations; iteration++ {
		if changed := s.runConvergingIteration(int32(iteration)); !changed {
			return
		}
	}
}

// runConvergingIteration skips each block whose bodies changed in neither this iteration nor the previous one,
// because its result would be the same. Most blocks converge early.
func (s *Solver) runConvergingIteration(iteration int32) (changed bool) {
	velocities := s.BiasedVelocities
	isDirty := func(rows [2]int32) bool { return max(s.lastChange[rows[0]], s.lastChange[rows[1]]) >= iteration-1 }
	for _, b := range s.batches[convergingTier] {
		for firstLane, endLane := b.firstLane, b.firstLane+b.laneCount; firstLane < endLane; firstLane += simd.Lanes {
			block, outputRows := firstLane/simd.Lanes, s.outputRows[firstLane:min(firstLane+simd.Lanes, endLane)]
			if !slices.ContainsFunc(outputRows, isDirty) {
				continue
			}
			compiled.SolveVelocityWithTolerance(len(outputRows), s.indices[block:], s.constraints[block:], s.results[block:], velocities, s.kernelOutput)
			for lane := range simd.EachLane(s.results[block].Changed.Bits() & simd.FirstLanes(len(outputRows))) {
				rowA, rowB := outputRows[lane][0], outputRows[lane][1]
				velocities[rowA], velocities[rowB] = compiled.BodyVelocityRow(s.kernelOutput[lane].A), compiled.BodyVelocityRow(s.kernelOutput[lane].B)
				s.lastChange[rowA], s.lastChange[rowB], changed = iteration, iteration, true
			}
			s.lastChange[proxy.DiscardRow] = 0
		}
	}
	return changed
}

func (s *Solver) solveBias() {
	for t, batches := range s.batches {
		for range biasIterations[t] {
			for _, b := range batches {
				block := b.firstBlock()
				compiled.SolveBiasVelocity(b.laneCount, s.indices[block:], s.constraints[block:], s.BiasedVelocities, s.kernelOutput)
				s.scatter(b)
			}
		}
	}
}

// scatter copies a kernel's output for b to the rows of its bodies.
func (s *Solver) scatter(b batch) {
	velocities, output := s.BiasedVelocities, s.kernelOutput[:b.laneCount]
	for i, rows := range s.outputRows[b.firstLane:][:b.laneCount] {
		velocities[rows[0]], velocities[rows[1]] = compiled.BodyVelocityRow(output[i].A), compiled.BodyVelocityRow(output[i].B)
	}
}
