package island_test

import (
	"testing"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/physics/internal/bodies"
	"github.com/slipstream/slipstream/physics/internal/compiled"
	"github.com/slipstream/slipstream/physics/internal/data"
	"github.com/slipstream/slipstream/physics/internal/island"
	"github.com/slipstream/slipstream/physics/internal/proxy"
	"github.com/slipstream/slipstream/physics/internal/stagetest"
)

func TestOnlyDynamicBodiesConnectIslands(t *testing.T) {
	const kinematicRow = 1
	proxies := make([]compiled.ProxyRow, 8)
	for row := 2; row < len(proxies); row++ {
		proxies[row].InverseMass = 1
	}
	contacts := []data.Contact{
		{A: 2, B: 3}, {A: 4, B: 5}, {A: 3, B: 4}, {A: 2, B: proxy.TriangleRow}, {A: 5, B: kinematicRow}, // rows 2 to 5
		{A: kinematicRow, B: 6}, {A: 6, B: proxy.TriangleRow},
		{A: 7, B: proxy.TriangleRow},
	}
	var islands island.Islands
	actual := islands.Find(contacts, proxies)
	root := actual[0]
	require.Contains(t, []int32{2, 3, 4, 5}, root)
	require.Equal(t, []int32{root, root, root, root, root, 6, 6, 7}, actual)
}

// sleepFixture is four spheres, in the islands {0, 1} and {2, 3}.
type sleepFixture struct {
	set     *bodies.Set
	islands island.Islands
}

func newSleepFixture() *sleepFixture {
	f := &sleepFixture{set: stagetest.NewSet()}
	for slot := range 4 {
		stagetest.AddSphere(f.set, uint64(slot+1), mgl64.Vec3{}, 1)
		f.set.Shape[0].RestSteps[slot] = 1
	}
	return f
}

// step runs the sleep timers and the sleep stage, with a contact for each pair of slots. It returns the
// number of remaining contacts, and the bodies' Asleep flags.
func (f *sleepFixture) step(slotPairs ...[2]int) (contactCount int, asleep []int32) {
	set, step := f.set, compiled.StepParams{Seconds: 1.0 / 60, Rate: 60}
	compiled.IntegrateVelocities(set.Store.Extent(), set.Motion, set.Shape, set.Status, set.FatBounds, set.Flags, &step)
	table := stagetest.NewTable(set)
	var contacts []data.Contact
	for _, slots := range slotPairs {
		contacts = append(contacts, data.Contact{A: table.EnsureRow(0, slots[0]), B: table.EnsureRow(0, slots[1]), Material: data.NoMaterial})
	}
	return len(f.islands.UpdateSleep(contacts, []*bodies.Set{set}, table)), set.Status[0].Asleep[:4]
}

func TestMovingBodyKeepsOnlyItsIslandAwake(t *testing.T) {
	for name, inverseMass := range map[string]float32{"dynamic": 1, "kinematic": 0} {
		f := newSleepFixture()
		f.set.Motion[0].Velocity.X[3], f.set.Shape[0].InverseMass[3] = 1, inverseMass
		contactCount, asleep := f.step([2]int{0, 1}, [2]int{2, 3})
		require.Equal(t, 1, contactCount, name)
		require.Equal(t, []int32{1, 1, 0, 0}, asleep, name)
	}
}

func TestLostContactWakesBodies(t *testing.T) {
	f := newSleepFixture()
	contactCount, asleep := f.step([2]int{0, 1}, [2]int{2, 3})
	require.Zero(t, contactCount)
	require.Equal(t, []int32{1, 1, 1, 1}, asleep)

	_, asleep = f.step([2]int{2, 3})
	require.Equal(t, []int32{0, 0, 1, 1}, asleep)
}
