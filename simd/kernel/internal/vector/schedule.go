package vector

import (
	"slices"

	"github.com/slipstream/slipstream/simd/kernel/internal/ir"
)

// issueWidth is the number of vector operations that a typical core issues per cycle.
const issueWidth = 3

// estimateLatency returns the approximate latency of op in cycles. Only the ratios matter.
func estimateLatency(op ir.Op) int {
	switch op {
	case ir.Div:
		return 11
	case ir.Sqrt:
		return 15
	case ir.GatherQuad:
		return 16
	default:
		return 3
	}
}

// scheduleNodes is a list scheduler that simulates an out-of-order core with a window of
// windowSize operations. The window of a real core is shorter than the code for one wheel, so
// it would execute a car's four independent dependency chains serially. A larger windowSize
// hides more latency but causes more spills.
func scheduleNodes(p *ir.Program, windowSize int) *ir.Program {
	order, pending := partitionLeaves(p)
	const unscheduled = 1 << 30
	readyCycle := make([]int, len(p.Nodes))
	for _, ref := range pending {
		readyCycle[ref] = unscheduled
	}
	for cycle := 0; len(pending) > 0; cycle++ {
		issuedCount := 0
		for i := 0; i < min(windowSize, len(pending)) && issuedCount < issueWidth; i++ {
			ref := pending[i]
			if slices.ContainsFunc(p.Nodes[ref].Inputs(), func(arg ir.Ref) bool { return readyCycle[arg] > cycle }) {
				continue
			}
			readyCycle[ref] = cycle + estimateLatency(p.Nodes[ref].Op)
			order = append(order, ref)
			pending = slices.Delete(pending, i, i+1)
			issuedCount++
			i--
		}
	}
	return p.Rewrite(order, (*ir.Program).Add)
}

// partitionLeaves splits the live nodes into leaves and operations. It hoists each store to
// directly after the node that computes its value, which frees that register early.
func partitionLeaves(p *ir.Program) (leaves, operations []ir.Ref) {
	for _, ref := range p.LiveNodes() {
		if p.Nodes[ref].Op.IsLeaf() {
			leaves = append(leaves, ref)
		} else {
			operations = append(operations, ref)
		}
	}
	sortKey := func(ref ir.Ref) int {
		if n := p.Nodes[ref]; n.Op.IsStore() && !p.Nodes[n.Args[0]].Op.IsLeaf() {
			return int(n.Args[0])
		}
		return int(ref)
	}
	slices.SortStableFunc(operations, func(a, b ir.Ref) int { return sortKey(a) - sortKey(b) })
	return leaves, operations
}
