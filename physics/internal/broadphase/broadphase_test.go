package broadphase

import (
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/internal/fixed"
	"github.com/slipstream/slipstream/physics/internal/bodies"
	"github.com/slipstream/slipstream/physics/internal/compiled"
	"github.com/slipstream/slipstream/physics/internal/proxy"
	"github.com/slipstream/slipstream/physics/internal/stagetest"
	"github.com/slipstream/slipstream/physics/internal/static"
	"github.com/slipstream/slipstream/simd"
	"github.com/slipstream/slipstream/simd/kernel"
)

func TestSweepAndPruneMatchesBruteForce(t *testing.T) {
	random := exact.Random(1)
	for _, sphereCount := range []int{2, 30, 400} { // The largest uses the radix sort.
		var s sweepAndPrune
		for slot := range sphereCount {
			centre := mgl64.Vec3{random.Between(-60, 60), random.Between(-5, 5), random.Between(-60, 60)}
			radius := []float64{80, 0.5, 3, 3, 10}[slot%5]
			s.spheres = append(s.spheres, sphere{centre: fixed.FromVec(centre), radius: fixed.FromMetres(radius), filter: -1, slot: int32(slot)})
		}
		var expected, actual []int32
		pairKey := func(a, b *sphere) int32 { return min(a.slot, b.slot)<<16 | max(a.slot, b.slot) }
		for i := range s.spheres {
			for j := i + 1; j < len(s.spheres); j++ {
				if s.spheres[i].overlaps(&s.spheres[j]) {
					expected = append(expected, pairKey(&s.spheres[i], &s.spheres[j]))
				}
			}
		}
		s.visitOverlaps(func(a, b *sphere) { actual = append(actual, pairKey(a, b)) })
		slices.Sort(actual)
		require.NotEmpty(t, expected)
		require.Equal(t, expected, actual, "%d spheres", sphereCount)
	}
}

type fixture struct {
	broadPhase *BroadPhase
	table      *proxy.Table
	sets       []*bodies.Set
}

func newFixture() *fixture {
	return &fixture{New(&static.Geometry{}, stagetest.Step, true), stagetest.NewTable(), []*bodies.Set{stagetest.NewSet(), stagetest.NewSet()}}
}

// updateFlags runs the kernel that precedes the broad phase in a step.
func (f *fixture) updateFlags() {
	for _, set := range f.sets {
		compiled.IntegrateVelocities(set.Store.Extent(), set.Motion, set.Shape, set.Status, set.FatBounds, set.Flags, &stagetest.Step)
	}
}

// findPairIDs runs the broad phase, and returns the ids of its sphere pairs.
func (f *fixture) findPairIDs() (ids [][2]uint64) {
	f.updateFlags()
	list := &f.broadPhase.Update(f.sets, f.table)[proxy.Sphere]
	for i := range list.Count {
		block, lane := simd.Locate(i)
		setA, slotA := f.table.Locate(list.Blocks[block].A[lane])
		setB, slotB := f.table.Locate(list.Blocks[block].B[lane])
		ids = append(ids, [2]uint64{setA.Store.ID(slotA), setB.Store.ID(slotB)})
	}
	return ids
}

func TestPairsAreInIDOrderAcrossSets(t *testing.T) {
	f := newFixture()
	stagetest.AddSphere(f.sets[0], 9, mgl64.Vec3{0, 0, 0}, 1)
	stagetest.AddSphere(f.sets[1], 5, mgl64.Vec3{1, 0, 0}, 1)
	stagetest.AddSphere(f.sets[0], 2, mgl64.Vec3{2, 0, 0}, 1)
	stagetest.AddSphere(f.sets[1], 1, mgl64.Vec3{50, 0, 0}, 1)
	require.Equal(t, [][2]uint64{{2, 5}, {2, 9}, {5, 9}}, f.findPairIDs())
}

func TestExcludedPairs(t *testing.T) {
	for name, exclude := range map[string]func(*fixture){
		"different frames":      func(f *fixture) { f.sets[0].SetFrame(1, 0, 77) },
		"one mask is empty":     func(f *fixture) { f.sets[0].Status[0].Filter[1] = 1 },
		"both are kinematic":    func(f *fixture) { f.sets[0].Shape[0].InverseMass = kernel.Float{} },
		"body collision is off": func(f *fixture) { f.broadPhase.collideBodies = false },
	} {
		f := newFixture()
		stagetest.AddSphere(f.sets[0], 1, mgl64.Vec3{}, 1)
		stagetest.AddSphere(f.sets[0], 2, mgl64.Vec3{}, 1)
		exclude(f)
		require.Empty(t, f.findPairIDs(), name)
	}
}

func TestPairsPersistUntilInvalidated(t *testing.T) {
	f := newFixture()
	set := f.sets[0]
	stagetest.AddSphere(set, 1, mgl64.Vec3{}, 1)
	stagetest.AddSphere(set, 2, mgl64.Vec3{10, 0, 0}, 1)
	require.Empty(t, f.findPairIDs())

	set.Motion[0].Position.X[1] = fixed.FromMetres(9.9)
	f.updateFlags()
	require.False(t, f.broadPhase.isStale(f.sets), "the body is inside its fat bounds")

	set.Motion[0].Position.X[1] = fixed.FromMetres(2)
	require.Equal(t, [][2]uint64{{1, 2}}, f.findPairIDs())

	require.NoError(t, set.Store.Despawn(set.Store.Handle(1)))
	require.Empty(t, f.findPairIDs())
}
