package entity

import (
	"github.com/slipstream/slipstream/internal/access"
	"github.com/slipstream/slipstream/simd"
)

// HashCache computes the state hashes of a block of entities together, and keeps those of the
// last block. It is fast for slots in ascending order.
type HashCache struct {
	data   *simd.Data
	block  int
	hashes [simd.Lanes]uint64
}

// Reset discards the cached hashes. Call it whenever the state may have changed.
func (c *HashCache) Reset() { c.data = nil }

// Hash returns the hash of the id and the replicated state of the entity in a slot.
func (c *HashCache) Hash(data *simd.Data, slot int) uint64 {
	block, lane := simd.Locate(slot)
	if c.data != data || c.block != block {
		c.data, c.block = data, block
		access.Internal(data).HashBlock(block, &c.hashes)
	}
	return c.hashes[lane]
}
