package physics_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/internal/access"
	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/physics"
)

func TestBallisticMotionAtEveryTickRate(t *testing.T) {
	for _, rate := range []int{10, 30, 60, 240} {
		settings, def := physics.DefaultSettings(nil), boxDef()
		settings.TickRate, def.AngularDamping = rate, 0
		f := newFixtureWithSettings(t, settings)
		b := f.spawnBody(def, physics.State{Velocity: vec{3, 0, 0}, Spin: vec{0, math.Pi / 4, 0}})
		f.runTicks(2 * rate)
		require.InDelta(t, 6, readState(b).Position[0], 0.01)
		require.InEpsilon(t, -9.81*2, readState(b).Position[1], 0.011)
		require.InDelta(t, 1, readState(b).Forward()[0], 1e-5)
	}
}

func TestForcesAndImpulses(t *testing.T) {
	f := newZeroGravityFixture(t)
	b := f.spawnBody(boxDef(), stateAt(0, 0, 0))
	require.NoError(t, b.ApplyImpulseAt(vec{0, 0, 100}, vec{0.5, 0, 0}))
	require.InDelta(t, 2, readState(b).Velocity[2], 1e-6)
	require.InDelta(t, -50/(50.0/6), readState(b).Spin[1], 1e-5)
	for range 60 {
		require.NoError(t, b.ApplyForce(vec{100, 0, 0}, vec{}))
		f.runTicks(1)
	}
	require.InDelta(t, 2, readState(b).Velocity[0], 1e-4)
}

// nanModel sets the velocity of its first body to NaN.
type nanModel struct{ resetCount int }

func (*nanModel) Simulate(b *physics.Batch) { b.Motion[0].Velocity.X[0] = float32(math.NaN()) }
func (s *nanModel) Reset(int)               { s.resetCount++ }

func TestInvalidForceNamesBodyAndAffectsNoOther(t *testing.T) {
	build := func() (*fixture, physics.Body, physics.Body) {
		f := newFixture(t, physics.Plane{})
		group := f.NewGroup(physics.Colliding)
		return f, must.Get(group.Spawn(77, boxDef(), stateAt(0, 0.5, 0))), f.spawnBody(boxDef(), stateAt(0, 1.5, 0))
	}
	reference, _, _ := build()
	f, faulty, other := build()
	for _, force := range []float64{math.NaN(), math.Inf(1), 1e30} {
		require.ErrorContains(t, faulty.ApplyForce(vec{force, 0, 0}, vec{}), "body 77")
		require.ErrorContains(t, faulty.ApplyForce(vec{}, vec{force, 0, 0}), "body 77")
	}
	f.runTicks(10)
	reference.runTicks(10)
	require.Equal(t, reference.Hash(), f.Hash())

	model := &nanModel{}
	faulty.Group().SetModel(model)
	require.ErrorContains(t, f.Step(), "body 77")
	require.Equal(t, 1, model.resetCount)
	require.InDelta(t, 1.5, readState(other).Position[1], 0.02)
	require.Less(t, readState(faulty).Speed(), 0.5)
}

func TestBodyStopsAtWorldBoundary(t *testing.T) {
	f := newZeroGravityFixture(t)
	b := f.spawnBody(boxDef(), physics.State{Position: vec{physics.Reach - 1, 0, 0}, Velocity: vec{300, 0, 0}})
	var faults *physics.Faults
	require.ErrorAs(t, f.Step(), &faults)
	require.Equal(t, physics.Faults{{Body: b.ID(), AtEdge: true}}, *faults)
	f.runTicks(2)
	require.Equal(t, vec{physics.Reach, 0, 0}, readState(b).Position)
}

func TestSlotReuseIsReproducedAfterRestore(t *testing.T) {
	f := newFixture(t, physics.Plane{})
	a := f.spawnBody(boxDef(), stateAt(0, 2, 0))
	var before physics.Snapshot
	f.Save(&before)
	simulate := func() (hashes []uint64, b physics.Body) {
		for tick := 101; tick <= 110; tick++ {
			if tick == 105 {
				require.NoError(t, a.Despawn())
			}
			if tick == 107 {
				b = must.Get(f.Spawn(2, sphereDef(), stateAt(0, 0.5, 0)))
				require.Equal(t, a.Slot(), b.Slot())
			}
			f.runTicks(1)
			require.Equal(t, tick < 105, f.Body(1).Exists())
			require.Equal(t, tick >= 107, f.Body(2).Exists())
			hashes = append(hashes, f.Hash())
		}
		require.ErrorIs(t, a.SetVelocity(vec{}, vec{}), physics.ErrNoBody)
		return hashes, b
	}
	first, oldB := simulate()
	require.NoError(t, f.Restore(&before))
	require.False(t, oldB.Exists())
	second, _ := simulate()
	require.Equal(t, first, second)
}

func TestCrossingsReportFractionOfTick(t *testing.T) {
	f := newZeroGravityFixture(t, physics.Gate{Number: 7, Centre: vec{10, 0, 0}, Rotation: exact.Yaw(math.Pi / 2), Width: 6, Height: 4})
	forward := f.spawnBody(sphereDef(), physics.State{Position: vec{7.75, 0, 0}, Velocity: vec{60, 0, 0}})
	backward := f.spawnBody(sphereDef(), physics.State{Position: vec{12.5, 0, 2}, Velocity: vec{-60, 0, 0}})
	f.spawnBody(sphereDef(), physics.State{Position: vec{7.75, 0, 4}, Velocity: vec{60, 0, 0}})
	f.runTicks(2)
	require.Empty(t, f.Crossings())
	f.runTicks(1)
	crossings := slices.Clone(f.Crossings())
	require.Len(t, crossings, 2)
	require.InDelta(t, 0.25, crossings[0].Fraction, 1e-4)
	require.InDelta(t, 0.5, crossings[1].Fraction, 1e-4)
	crossings[0].Fraction, crossings[1].Fraction = 0, 0
	require.Equal(t, []physics.Crossing{{Body: forward.ID(), Gate: 7, Forward: true}, {Body: backward.ID(), Gate: 7}}, crossings)

	require.NoError(t, access.Internal(f.World).Step(func() {
		require.NoError(t, forward.Teleport(stateAt(0, 0, 0)))
		require.NoError(t, backward.Move(stateAt(20, 0, 2)))
	}))
	require.Len(t, f.Crossings(), 1, "moving crosses a gate and teleporting does not")
	require.Equal(t, backward.ID(), f.Crossings()[0].Body)
}

func TestSlopePrecisionIsIndependentOfPosition(t *testing.T) {
	rollDownSlope := func(start vec) vec {
		f := newFixture(t, physics.Plane{Normal: vec{0, 4, 3}}) // y = -0.75 z, at any distance from the origin
		b := f.spawnBody(sphereDef(), physics.State{Position: start.Add(vec{0, 0.7, 0})})
		f.runTicks(120)
		return readState(b).Position.Sub(start)
	}
	require.InDelta(t, 0, rollDownSlope(vec{}).Sub(rollDownSlope(vec{95000, -60000, 80000})).Len(), 0.01)
}

func TestErrorsNameInvalidInput(t *testing.T) {
	f := newFixture(t)
	f.spawnBody(boxDef(), stateAt(0, 0, 0))
	spawn := func(id physics.ID, def physics.BodyDef, s physics.State) error {
		_, err := f.Spawn(id, def, s)
		return err
	}
	build := func(piece physics.Piece) error {
		_, err := physics.NewScenery(piece)
		return err
	}
	_, tickRateErr := physics.NewWorld(physics.Settings{})
	for expected, err := range map[string]error{
		"in use":            spawn(1, boxDef(), stateAt(0, 0, 0)),
		"not within 100000": spawn(2, boxDef(), stateAt(100001, 0, 0)),
		"position (NaN":     spawn(2, boxDef(), stateAt(math.NaN(), 0, 0)),
		"Mass is 0":         spawn(2, physics.DefaultBodyDef(physics.Sphere(1), 0), stateAt(0, 0, 0)),
		"size along X":      spawn(2, physics.BodyDef{}, stateAt(0, 0, 0)),
		"TickRate is 0":     tickRateErr,
		"zero or stale":     physics.Body{}.Despawn(),
		"no vertex 3":       build(physics.Mesh{Vertices: make([]vec, 3), Triangles: []physics.Triangle{{Corners: [3]int32{0, 1, 3}}}}),
		"the limit is":      build(physics.Mesh{Triangles: make([]physics.Triangle, physics.MaxTriangles+1)}),
		"5 heights":         build(physics.Heightfield{Width: 2, Spacing: 1, Heights: make([]float32, 5)}),
		"height 1 is NaN":   build(physics.Heightfield{Width: 2, Spacing: 1, Heights: []float32{0, float32(math.NaN()), 0, 0}}),
		"Grip is -1":        build(physics.Plane{Surface: physics.Surface{Grip: -1}}),
		"other parts":       f.Restore(&physics.Snapshot{}),
	} {
		require.ErrorContains(t, err, expected)
	}
	require.Equal(t, 1, f.Len())
}

func TestBodyLookupWithCollidingIDs(t *testing.T) {
	f, random, liveBodies := newZeroGravityFixture(t), exact.Random(1), map[physics.ID]physics.Body{}
	randomID := func() physics.ID { return physics.ID(1+random.Uint64()%40) << (random.Uint64() % 3 * 20) } // Most share their low bits.
	for range 3000 {
		if id := randomID(); liveBodies[id].Exists() {
			require.NoError(t, liveBodies[id].Despawn())
			delete(liveBodies, id)
		} else {
			liveBodies[id] = must.Get(f.Spawn(id, boxDef(), stateAt(0, 0, 0)))
		}
		id := randomID()
		require.True(t, liveBodies[id] == f.Body(id), "body %d", id)
		require.Equal(t, len(liveBodies), f.Len())
	}
}
