// Package broadphase finds the pairs of bodies, and of a body and a static box, whose fat bounds overlap.
// The pairs persist until a body leaves its fat bounds, changes its filter or frame, spawns or despawns.
package broadphase

import (
	"cmp"
	"slices"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/internal/aligned"
	"github.com/slipstream/slipstream/internal/fixed"
	"github.com/slipstream/slipstream/physics/internal/bodies"
	"github.com/slipstream/slipstream/physics/internal/bvh"
	"github.com/slipstream/slipstream/physics/internal/compiled"
	"github.com/slipstream/slipstream/physics/internal/proxy"
	"github.com/slipstream/slipstream/physics/internal/static"
	"github.com/slipstream/slipstream/simd"
)

// BroadPhase holds the current pairs and the memory for finding them.
type BroadPhase struct {
	geometry      *static.Geometry
	step          compiled.StepParams
	collideBodies bool

	pairs             proxy.Pairs
	structureVersions []uint64 // of each set, when the pairs were found
	sweepAndPrune     sweepAndPrune
	keyedPairs        []keyedPair
}

// keyedPair is two proxy rows, with a sort key that does not depend on slots.
type keyedPair struct {
	keyA, keyB  uint64 // body ids, the lower first; or a body id and the slot of a static box
	isStaticBox bool
	rowA, rowB  int32
}

func comparePairs(a, b keyedPair) int {
	switch {
	case a.keyA != b.keyA:
		return cmp.Compare(a.keyA, b.keyA)
	case a.isStaticBox == b.isStaticBox:
		return cmp.Compare(a.keyB, b.keyB)
	case a.isStaticBox:
		return 1
	}
	return -1
}

// New returns a broad phase. If collideBodies is false, it pairs bodies only with static boxes.
func New(geometry *static.Geometry, step compiled.StepParams, collideBodies bool) *BroadPhase {
	return &BroadPhase{geometry: geometry, step: step, collideBodies: collideBodies}
}

// Reserve allocates memory for pairCount pairs.
func (b *BroadPhase) Reserve(pairCount int) {
	aligned.Reserve(&b.keyedPairs, pairCount)
	b.pairs.Reserve(pairCount)
}

// Update returns the pairs in the order of their ids, and brings their rows in table up to date. The flags
// of sets must be those that IntegrateVelocities set in this step.
func (b *BroadPhase) Update(sets []*bodies.Set, table *proxy.Table) *proxy.Pairs {
	if b.isStale(sets) {
		table.Reset(sets)
		b.findPairs(sets, table)
		table.MarkPersistent()
	} else {
		table.Refresh()
	}
	return &b.pairs
}

func (b *BroadPhase) isStale(sets []*bodies.Set) bool {
	if len(sets) != len(b.structureVersions) {
		return true
	}
	for i, set := range sets {
		if set.StructureVersion() != b.structureVersions[i] {
			return true
		}
		for block := range set.BlockCount() {
			if set.Flags[block].OutsideFatBounds.Bits()&set.Store.Live(block) != 0 {
				return true
			}
		}
	}
	return false
}

func (b *BroadPhase) findPairs(sets []*bodies.Set, table *proxy.Table) {
	const roundingMargin = 0.02 // m
	spheres := b.sweepAndPrune.spheres[:0]
	b.keyedPairs, b.structureVersions = b.keyedPairs[:0], b.structureVersions[:0]
	for setIndex, set := range sets {
		b.structureVersions = append(b.structureVersions, set.StructureVersion())
		aligned.Reserve(&spheres, len(spheres)+set.Store.Len())
		compiled.UpdateFatBounds(set.Store.Extent(), set.Motion, set.Shape, set.Status, set.FatBounds, &b.step)
		for slot := range set.Store.Slots() {
			block, lane := simd.Locate(slot)
			bounds := &set.FatBounds[block]
			radius := fixed.FromMetres(float64(bounds.Radius[lane]) + roundingMargin)
			spheres = append(spheres, sphere{bounds.Centre.Lane(lane), radius, set.Status[block].Filter[lane], int32(setIndex), int32(slot)})
			if len(b.geometry.Boxes.Materials) > 0 && set.Shape[block].InverseMass[lane] > 0 {
				b.addStaticBoxPairs(set, &spheres[len(spheres)-1], table)
			}
		}
	}
	b.sweepAndPrune.spheres = spheres
	if b.collideBodies {
		b.sweepAndPrune.visitOverlaps(func(x, y *sphere) { b.addBodyPair(sets, x, y, table) })
	}
	slices.SortFunc(b.keyedPairs, comparePairs)
	b.pairs.Clear()
	for i := range b.keyedPairs {
		b.pairs.Add(table, b.keyedPairs[i].rowA, b.keyedPairs[i].rowB)
	}
}

func (b *BroadPhase) addBodyPair(sets []*bodies.Set, x, y *sphere, table *proxy.Table) {
	setX, setY := sets[x.setIndex], sets[y.setIndex]
	roomX, carrierX := setX.Frame(int(x.slot))
	if roomY, carrierY := setY.Frame(int(y.slot)); roomX != roomY || carrierX != carrierY {
		return
	}
	pair := keyedPair{
		keyA: setX.Store.ID(int(x.slot)), rowA: table.EnsureRow(int(x.setIndex), int(x.slot)),
		keyB: setY.Store.ID(int(y.slot)), rowB: table.EnsureRow(int(y.setIndex), int(y.slot)),
	}
	if pair.keyA > pair.keyB {
		pair = keyedPair{keyA: pair.keyB, keyB: pair.keyA, rowA: pair.rowB, rowB: pair.rowA}
	}
	if proxy.IsDynamic(&table.Proxies[pair.rowA]) || proxy.IsDynamic(&table.Proxies[pair.rowB]) {
		b.keyedPairs = append(b.keyedPairs, pair)
	}
}

func (b *BroadPhase) addStaticBoxPairs(set *bodies.Set, s *sphere, table *proxy.Table) {
	slot := int(s.slot)
	block, lane := simd.Locate(slot)
	// At a box's vertex, the margins on three axes add up to sqrt(3) times one margin.
	radius := fixed.ToMetres(s.radius)
	margin := radius - float64(set.Shape[block].Bound[lane])
	aabb := bvh.SphereAABB(s.centre, fixed.FromMetres(radius+exact.Mul(0.75, margin)+0.05))
	b.geometry.QueryBoxes(&aabb, static.BodyFilter(&set.Status[block], lane), func(boxSlot int) {
		boxRow := table.EnsureStaticBoxRow(boxSlot)
		b.keyedPairs = append(b.keyedPairs, keyedPair{set.Store.ID(slot), uint64(boxSlot), true, table.EnsureRow(int(s.setIndex), slot), boxRow})
	})
}
