package solver

import (
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/physics/internal/compiled"
	"github.com/slipstream/slipstream/physics/internal/data"
	"github.com/slipstream/slipstream/physics/internal/proxy"
	"github.com/slipstream/slipstream/simd"
)

var (
	testStep = compiled.StepParams{Seconds: 1.0 / 60, Rate: 60, Gravity: mgl32.Vec3{0, -9.81, 0}}
	alongX   = mgl32.Vec3{1, 0, 0}
	downward = mgl32.Vec3{0, -1, 0}
)

// problem builds an Input of point masses. The test assigns each contact to an island.
type problem struct {
	Input
	islands []int32
}

func newProblem() *problem {
	p := &problem{}
	p.Proxies, p.Velocities = make([]compiled.ProxyRow, simd.Lanes), make([]compiled.BodyVelocityRow, simd.Lanes)
	return p
}

func (p *problem) addBody(mass float32, velocity mgl32.Vec3) (row int32) {
	p.Proxies = append(p.Proxies, compiled.ProxyRow{Rotation: mgl32.QuatIdent(), InverseMass: 1 / mass})
	p.Velocities = append(p.Velocities, compiled.BodyVelocityRow{Linear: velocity})
	return int32(len(p.Proxies) - 1)
}

func (p *problem) addContact(island, a, b int32, normal mgl32.Vec3, separation float32) *compiled.ManifoldRow {
	manifold := compiled.ManifoldRow{Normal: normal}
	for i := range manifold.Points {
		manifold.Points[i].Separation = separation
	}
	p.Contacts = append(p.Contacts, data.Contact{A: a, B: b, Manifold: int32(len(p.Manifolds))})
	p.Manifolds, p.islands = append(p.Manifolds, manifold), append(p.islands, island)
	return &p.Manifolds[len(p.Manifolds)-1]
}

// addStack adds a column of falling bodies on static ground, and returns the row of the top one.
func (p *problem) addStack(bodyCount int) (topRow int32) {
	island := int32(len(p.Proxies))
	for range bodyCount {
		row := p.addBody(1, downward.Mul(0.2))
		p.addContact(island, row, topRow, downward, 0)
		topRow = row
	}
	return topRow
}

func (p *problem) solve() *Solver {
	s := New(testStep, 4)
	s.Solve(&p.Input, func() []int32 { return p.islands })
	return s
}

func TestImpactConservesMomentumAndAppliesRestitution(t *testing.T) {
	p := newProblem()
	a, b := p.addBody(1, alongX.Mul(4)), p.addBody(3, mgl32.Vec3{})
	p.addContact(a, a, b, alongX, 0).Restitution = 0.5
	s := p.solve()
	require.InDelta(t, -0.5, s.Velocities[a].Linear[0], 1e-5)
	require.InDelta(t, 1.5, s.Velocities[b].Linear[0], 1e-5)
	impulse, _ := s.ContactResult(0)
	require.InDelta(t, 4.5, impulse, 1e-5)
}

func TestFrictionIsLimitedByNormalImpulse(t *testing.T) {
	p := newProblem()
	row := p.addBody(1, mgl32.Vec3{5, -0.5, 0})
	p.addContact(row, row, proxy.TriangleRow, downward, 0).Friction = 0.8
	require.InDelta(t, 5-0.8*0.5, p.solve().Velocities[row].Linear[0], 1e-5)
}

func TestPenetrationCorrectionAddsNoVelocity(t *testing.T) {
	p := newProblem()
	row := p.addBody(1, mgl32.Vec3{})
	p.addContact(row, row, proxy.TriangleRow, downward, -0.05)
	s := p.solve()
	require.Zero(t, s.Velocities[row].Linear)
	require.Greater(t, s.BiasedVelocities[row].Linear[1], float32(1))
	require.Zero(t, s.BiasedVelocities[proxy.TriangleRow].Linear)
}

func TestStackConvergesIndependentlyOfOtherIslands(t *testing.T) {
	alone := newProblem()
	topRow := alone.addStack(4)
	expected := alone.solve().Velocities[topRow]
	require.InDelta(t, 0, expected.Linear[1], 0.005)

	shared := newProblem()
	shared.addStack(9)
	a, b := shared.addBody(1, alongX), shared.addBody(1, mgl32.Vec3{})
	shared.addContact(a, a, b, alongX, 0)
	topRow = shared.addStack(4)
	s := shared.solve()
	require.Equal(t, expected, s.Velocities[topRow])
	require.Equal(t, convergingTier, s.assignments[0].tier)
	require.Equal(t, fixedTier, s.assignments[9].tier, "a slow side contact bears no load")
}

func TestNoBatchSharesDynamicBody(t *testing.T) {
	const bodyCount = 100
	p, random := newProblem(), exact.Random(1)
	hub := p.addBody(1, mgl32.Vec3{})
	for range bodyCount { // The hub has more contacts than the color mask has bits.
		row := p.addBody(1, mgl32.Vec3{})
		p.addContact(hub, hub, row, alongX, 0)
		p.addContact(hub, row, proxy.TriangleRow, alongX, 0)
		p.addContact(hub, row, hub+int32(random.Uint64()%uint64(row-hub)), alongX, 0)
	}
	s := p.solve()
	require.Greater(t, len(s.batches[fixedTier]), maskColorCount)
	laneCount := 0
	for color, b := range s.batches[fixedTier] {
		seen := map[int32]bool{}
		for _, rows := range s.outputRows[b.firstLane:][:b.laneCount] {
			for _, row := range rows {
				require.False(t, seen[row], "color %d uses row %d twice", color, row)
				seen[row] = row != proxy.DiscardRow
			}
		}
		laneCount += b.laneCount
	}
	require.Equal(t, len(p.Contacts), laneCount)
}
