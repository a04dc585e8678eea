// Package narrowphase computes the contact manifolds of candidate pairs. Contacts are speculative: two
// shapes get one if they may touch at any time within the step.
package narrowphase

import (
	"github.com/slipstream/slipstream/internal/aligned"
	"github.com/slipstream/slipstream/physics/internal/compiled"
	"github.com/slipstream/slipstream/physics/internal/data"
	"github.com/slipstream/slipstream/physics/internal/proxy"
	"github.com/slipstream/slipstream/physics/internal/static"
	"github.com/slipstream/slipstream/simd"
)

// kernelsByShape is the dispatch table, indexed by the shape type of proxy A.
var kernelsByShape = [proxy.ShapeTypeCount]struct {
	collidePair     func(int, []data.Pair, []data.HitMask, []compiled.ProxyRow, []compiled.ManifoldRow)
	collideTriangle func(int, []data.TrianglePair, []data.HitMask, []compiled.ProxyRow, []compiled.ManifoldRow)
}{
	proxy.Box:    {compiled.CollideBoxes, compiled.CollideBoxTriangle},
	proxy.Sphere: {compiled.CollideSphere, compiled.CollideSphereTriangle},
}

// NarrowPhase holds the manifolds of a step. The zero NarrowPhase is ready to use.
type NarrowPhase struct {
	// Manifolds is indexed by data.Contact.Manifold. Elements that no contact refers to are undefined.
	Manifolds []compiled.ManifoldRow

	hitMasks   []data.HitMask // the output of the last kernel
	closePairs proxy.List[data.Pair]
}

// Reserve allocates memory for the given numbers of candidate pairs and contacts.
func (n *NarrowPhase) Reserve(pairCount, contactCount int) {
	aligned.Reserve(&n.closePairs.Blocks, simd.BlocksFor(pairCount))
	aligned.Reserve(&n.hitMasks, simd.BlocksFor(pairCount))
	aligned.Reserve(&n.Manifolds, 2*contactCount)
}

// BeginStep discards the manifolds of the previous step.
func (n *NarrowPhase) BeginStep() { n.Manifolds = n.Manifolds[:0] }

// CollidePairs appends the contacts of pairs, by shape type and then in the order of the pairs.
func (n *NarrowPhase) CollidePairs(contacts []data.Contact, pairs *proxy.Pairs, table *proxy.Table) []data.Contact {
	for shapeType := range pairs {
		if pairs[shapeType].Count == 0 {
			continue
		}
		list := n.cullPairs(&pairs[shapeType], table)
		firstManifold := n.allocateResults(list.Count)
		kernelsByShape[shapeType].collidePair(list.Count, list.Blocks, n.hitMasks, table.Proxies, n.Manifolds[firstManifold:])
		n.visitHits(list.Count, func(block, lane int) {
			a, b := list.Blocks[block].A[lane], list.Blocks[block].B[lane]
			contacts = appendContact(contacts, table.SolverRow(a), b, firstManifold+block*simd.Lanes+lane, table.Material(b))
		})
	}
	return contacts
}

// CollideTriangles appends the contacts of pairs, by shape type and then in the order of the pairs.
func (n *NarrowPhase) CollideTriangles(contacts []data.Contact, pairs *proxy.TrianglePairs, table *proxy.Table) []data.Contact {
	for shapeType := range pairs {
		list := &pairs[shapeType]
		if list.Count == 0 {
			continue
		}
		firstManifold := n.allocateResults(list.Count)
		kernelsByShape[shapeType].collideTriangle(list.Count, list.Blocks, n.hitMasks, table.Proxies, n.Manifolds[firstManifold:])
		n.visitHits(list.Count, func(block, lane int) {
			pair := &list.Blocks[block]
			contacts = appendContact(contacts, table.SolverRow(pair.A[lane]), proxy.TriangleRow, firstManifold+block*simd.Lanes+lane, static.MaterialIndex(&pair.Triangle, lane))
		})
	}
	return contacts
}

// cullPairs returns the pairs that pass a cheap, conservative test. The next call reuses the result.
func (n *NarrowPhase) cullPairs(pairs *proxy.List[data.Pair], table *proxy.Table) *proxy.List[data.Pair] {
	n.hitMasks = aligned.Resize(n.hitMasks, simd.BlocksFor(pairs.Count))
	compiled.CullPairs(pairs.Count, pairs.Blocks, n.hitMasks, table.Proxies)
	n.closePairs.Count = 0
	n.visitHits(pairs.Count, func(block, lane int) {
		output, outputLane := n.closePairs.AppendLane()
		output.A[outputLane], output.B[outputLane] = pairs.Blocks[block].A[lane], pairs.Blocks[block].B[lane]
	})
	return &n.closePairs
}

// allocateResults makes space for a kernel's output for laneCount lanes, and returns the index of the first
// lane's manifold.
func (n *NarrowPhase) allocateResults(laneCount int) (firstManifold int) {
	firstManifold = len(n.Manifolds)
	n.hitMasks = aligned.Resize(n.hitMasks, simd.BlocksFor(laneCount))
	n.Manifolds = aligned.Resize(n.Manifolds, firstManifold+len(n.hitMasks)*simd.Lanes)
	return firstManifold
}

// visitHits visits those of the first laneCount lanes that the last kernel flagged.
func (n *NarrowPhase) visitHits(laneCount int, visit func(block, lane int)) {
	for block := range simd.BlocksFor(laneCount) {
		for lane := range simd.EachLane(n.hitMasks[block].Hit.Bits() & simd.FirstLanes(laneCount-block*simd.Lanes)) {
			visit(block, lane)
		}
	}
}

func appendContact(contacts []data.Contact, a, b int32, manifold int, material int32) []data.Contact {
	return append(contacts, data.Contact{A: a, B: b, Manifold: int32(manifold), Material: material})
}
