package solver

import (
	"math/bits"

	"github.com/slipstream/slipstream/internal/aligned"
	"github.com/slipstream/slipstream/physics/internal/proxy"
	"github.com/slipstream/slipstream/simd"
)

// batch is the constraints of one tier and color. No two of them share a dynamic body, so one kernel call
// can solve them all. firstLane is a multiple of simd.Lanes.
type batch struct{ firstLane, laneCount int }

func (b batch) firstBlock() int { return b.firstLane / simd.Lanes }

// maskColorCount is the number of colors in a colorSet's mask.
const maskColorCount = 64

// colorSet is the colors that a body's constraints use.
type colorSet struct {
	mask          uint64
	overflowCount int32 // Colors beyond the mask are allocated sequentially.
}

// colorConstraints gives each contact the lowest color that neither of its bodies uses. That depends only
// on the earlier contacts of the same bodies, which are in the order of their ids, so nothing outside an
// island affects its colors.
func (s *Solver) colorConstraints(input *Input) {
	s.usedColors = aligned.Resize(s.usedColors, len(input.Proxies))
	for i := range s.batches {
		s.batches[i] = s.batches[i][:0]
	}
	for i := range input.Contacts {
		c := &input.Contacts[i]
		s.usedColors[c.A], s.usedColors[c.B] = colorSet{}, colorSet{}
	}
	for i := range input.Contacts {
		c := &input.Contacts[i]
		s.usedColors[proxy.DiscardRow] = colorSet{}
		a, b := &s.usedColors[input.outputRow(c.A)], &s.usedColors[input.outputRow(c.B)]
		color := int32(bits.TrailingZeros64(^(a.mask | b.mask)))
		if color == maskColorCount {
			color += max(a.overflowCount, b.overflowCount)
			a.overflowCount, b.overflowCount = color-maskColorCount+1, color-maskColorCount+1
		}
		a.mask, b.mask = a.mask|1<<color, b.mask|1<<color
		s.assignments[i].color = color
		batches := &s.batches[s.assignments[i].tier]
		if int(color) == len(*batches) {
			*batches = append(*batches, batch{})
		}
		(*batches)[color].laneCount++
	}
}

// outputRow returns the row that receives the solver's output for row.
func (input *Input) outputRow(row int32) int32 {
	if proxy.IsDynamic(&input.Proxies[row]) {
		return row
	}
	return proxy.DiscardRow
}

// assignLanes lays out the batches in blocks, and gives each contact a lane in its batch.
func (s *Solver) assignLanes(input *Input) {
	blockCount := 0
	for _, batches := range s.batches {
		for color, b := range batches {
			batches[color] = batch{firstLane: blockCount * simd.Lanes}
			blockCount += simd.BlocksFor(b.laneCount)
		}
	}
	s.resizeConstraints(blockCount)
	for i := range input.Contacts {
		c, assigned := &input.Contacts[i], &s.assignments[i]
		b := &s.batches[assigned.tier][assigned.color]
		laneIndex := b.firstLane + b.laneCount
		assigned.laneIndex = int32(laneIndex)
		b.laneCount++
		block, lane := simd.Locate(laneIndex)
		indices := &s.indices[block]
		indices.Manifold[lane], indices.A[lane], indices.B[lane] = c.Manifold, c.A, c.B
		s.outputRows[laneIndex] = [2]int32{input.outputRow(c.A), input.outputRow(c.B)}
	}
}
