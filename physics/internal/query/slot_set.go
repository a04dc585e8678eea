package query

import (
	"slices"

	"github.com/slipstream/slipstream/internal/aligned"
	"github.com/slipstream/slipstream/simd"
)

// slotSet is a sparse bit set of slots.
type slotSet struct {
	lanes  []uint16 // by block
	blocks []int32  // those whose lanes are not 0
}

func (s *slotSet) add(slot int) {
	block, lane := simd.Locate(slot)
	s.addLanes(block, 1<<lane)
}

func (s *slotSet) addLanes(block int, lanes uint16) {
	if block >= len(s.lanes) {
		s.lanes = aligned.Resize(s.lanes, block+1)
		s.blocks = slices.Grow(s.blocks, cap(s.lanes)-len(s.blocks))
	}
	if s.lanes[block] == 0 {
		s.blocks = append(s.blocks, int32(block))
	}
	s.lanes[block] |= lanes
}

func (s *slotSet) clear() {
	for _, block := range s.blocks {
		s.lanes[block] = 0
	}
	s.blocks = s.blocks[:0]
}
