package simd

import (
	"iter"
	"math/bits"
)

// Lanes is the number of entities in a block, on every instruction set.
const Lanes = 16

// BlocksFor returns the number of blocks that hold the given number of lanes.
func BlocksFor(lanes int) int { return (lanes + Lanes - 1) / Lanes }

// Locate returns the block index and the lane index of slot.
func Locate(slot int) (block, lane int) { return slot >> 4, slot & (Lanes - 1) }

// FirstLanes returns the bit mask of a block's first count lanes.
func FirstLanes(count int) uint16 { return 1<<min(count, Lanes) - 1 }

// EachLane yields the lanes whose bits are set in mask, in ascending order.
func EachLane(mask uint16) iter.Seq[int] {
	return func(yield func(int) bool) {
		for ; mask != 0; mask &= mask - 1 {
			if !yield(bits.TrailingZeros16(mask) & (Lanes - 1)) {
				return
			}
		}
	}
}
