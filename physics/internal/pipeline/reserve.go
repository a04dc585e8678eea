package pipeline

import (
	"github.com/slipstream/slipstream/internal/aligned"
	"github.com/slipstream/slipstream/simd"
)

// maxReservedBodies bounds the reserved memory, which is about 1 kB for each body. In a larger world few
// bodies touch at once, and buffers grow on demand.
const maxReservedBodies = 4096

// ContactCapacity returns the number of contacts that a step can have without allocating.
func (p *Pipeline) ContactCapacity() int { return cap(p.contacts) }

// reserve allocates every stage's memory for a dense cluster of all the bodies, in the first step in which
// any body has a proxy. The steps in which such a cluster forms then allocate nothing.
func (p *Pipeline) reserve() {
	if len(p.table.Proxies) == simd.Lanes { // Only the fixed rows exist.
		return
	}
	bodyCount := 0
	for _, set := range p.sets {
		bodyCount += set.Store.Extent()
	}
	if bodyCount = min(bodyCount, maxReservedBodies); bodyCount <= p.reservedBodyCount {
		return
	}
	p.reservedBodyCount = bodyCount
	contactCount, pairCount := bodyCount+bodyCount/2+2*simd.Lanes, 6*bodyCount
	// There are rows for the bodies, for their deflected copies, and for static boxes.
	bodyBlocks := simd.BlocksFor(bodyCount)
	rowBlocks := 2*bodyBlocks + min(len(p.config.Geometry.Boxes.Motion), bodyBlocks) + 2
	rowCount := rowBlocks * simd.Lanes

	p.table.Reserve(rowBlocks)
	p.broadPhase.Reserve(pairCount)
	p.midphase.Reserve(rowCount, pairCount, contactCount+12*simd.Lanes)
	p.narrowPhase.Reserve(pairCount, contactCount)
	p.islands.Reserve(rowCount, contactCount)
	p.solver.Reserve(rowCount, contactCount)
	aligned.Reserve(&p.contacts, contactCount)
	aligned.Reserve(&p.pairContacts, contactCount)
}
