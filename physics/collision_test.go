package physics_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/internal/access"
	"github.com/slipstream/slipstream/physics"
)

func TestTumblingBodiesSleepOnEveryGround(t *testing.T) {
	forEachGround(t, func(t *testing.T, ground physics.Piece) {
		f, random := newFixture(t, ground), exact.Random(3)
		dampedSphere := sphereDef()
		dampedSphere.AngularDamping = 5
		var bodies []physics.Body
		for i := range 40 {
			start := stateAt(float64(i%8)*9.1-30, random.Between(1, 6), float64(i/8)*9.3-20)
			start.Rotation = exact.AxisAngle(exact.Normalize(vec{random.Float64(), random.Float64(), random.Float64()}), random.Between(0, 6))
			start.Spin = vec{random.Between(-4, 4), random.Between(-4, 4), random.Between(-4, 4)}
			bodies = append(bodies, f.spawnBody([]physics.BodyDef{boxDef(), dampedSphere}[i%2], start))
		}
		f.runTicks(600)
		for _, b := range bodies {
			require.InDelta(t, 0.5, readState(b).Position[1], 0.01, "body %d", b.ID())
			require.True(t, b.Asleep(), "body %d: %+v", b.ID(), readState(b))
		}
		hash := f.Hash()
		f.runTicks(10)
		require.Equal(t, hash, f.Hash())
	})
}

func TestSlidingDistanceMatchesCoulombFriction(t *testing.T) {
	forEachGround(t, func(t *testing.T, ground physics.Piece) {
		f := newFixture(t, ground)
		def := physics.DefaultBodyDef(physics.Box(vec{2, 0.4, 3}), 100)
		b := f.spawnBody(def, physics.State{Position: vec{0.3, 0.2, -20}, Velocity: vec{12, 0, 16}})
		f.runTicks(300)
		friction := math.Sqrt(def.Friction * physics.Tarmac().Friction)
		require.InEpsilon(t, 20*20/(2*friction*9.81), readState(b).Position.Sub(vec{0.3, 0.2, -20}).Len(), 0.02)
	})
}

func TestSphereRollsOverInternalEdgesWithoutBouncing(t *testing.T) {
	forEachGround(t, func(t *testing.T, ground physics.Piece) {
		f, def := newFixture(t, ground), sphereDef()
		def.AngularDamping = 0
		b := f.spawnBody(def, physics.State{Position: vec{-40, 0.5, -50}, Velocity: vec{7, 0, 14}})
		for range 300 {
			f.runTicks(1)
			require.InDelta(t, 0.5, readState(b).Position[1], 0.006)
		}
		require.InEpsilon(t, 10, readState(b).Velocity[2], 0.01, "a colliding sphere keeps 5/7 of its speed")
	})
}

func TestRestitution(t *testing.T) {
	forEachGround(t, func(t *testing.T, ground physics.Piece) {
		for _, def := range []physics.BodyDef{sphereDef(), boxDef()} {
			def.Restitution = 0.6
			f := newZeroGravityFixture(t, ground)
			b := f.spawnBody(def, physics.State{Position: vec{0.4, 3, 0.7}, Velocity: vec{0, -10, 0}})
			minHeight := 3.0
			for range 30 {
				f.runTicks(1)
				minHeight = min(minHeight, readState(b).Position[1])
			}
			require.InDelta(t, 6, readState(b).Velocity[1], 0.2)
			require.InDelta(t, 0.5, minHeight, 0.01, "the body reaches the ground and does not penetrate it")
		}
	})
}

func TestImpactsConserveMomentumAndAddNoEnergy(t *testing.T) {
	random := exact.Random(5)
	for trial := range 400 {
		f := newZeroGravityFixture(t)
		defs := [2]physics.BodyDef{[]physics.BodyDef{boxDef(), sphereDef()}[trial%2], []physics.BodyDef{boxDef(), sphereDef()}[trial/2%2]}
		speed := random.Between(2, 150)
		randomOrientation := func() physics.State {
			return physics.State{Rotation: exact.Look(vec{random.Between(-1, 1), random.Between(-1, 1), 1}, vec{random.Float64(), 1, 0})}
		}
		moving := randomOrientation()
		moving.Position, moving.Velocity = vec{random.Between(-0.6, 0.6), random.Between(-0.6, 0.6), -random.Between(2, 3)}, vec{0, 0, speed}
		a, b := f.spawnBody(defs[0], moving), f.spawnBody(defs[1], randomOrientation())
		f.runTicks(90)

		var momentum vec
		var energy float64
		for i, s := range []physics.State{readState(a), readState(b)} {
			momentum = momentum.Add(s.Velocity.Mul(defs[i].Mass))
			energy += (defs[i].Mass*s.Velocity.LenSqr() + defs[i].Shape.Inertia(defs[i].Mass)[0]*s.Spin.LenSqr()) / 2
		}
		require.Less(t, momentum.Sub(vec{0, 0, defs[0].Mass * speed}).Len(), 1e-4*defs[0].Mass*speed, "trial %d", trial)
		require.Less(t, energy, defs[0].Mass*speed*speed/2, "trial %d", trial)
		require.Greater(t, readState(b).Speed(), 0.02*speed, "trial %d: the body tunnelled", trial)
	}
}

func TestNearMissCausesNoGhostCollision(t *testing.T) {
	for _, def := range []physics.BodyDef{boxDef(), sphereDef()} {
		for offset := 0.0; offset < 2; offset += 0.1 {
			f := newZeroGravityFixture(t, physics.Block{Size: vec{1, 1, 1}})
			b := f.spawnBody(def, physics.State{Position: vec{-5 - offset, 0, -3 + 0.2 - offset}, Velocity: vec{80, 0, 80}})
			f.runTicks(10)
			require.Equal(t, vec{80, 0, 80}, readState(b).Velocity)
		}
	}
}

func TestSleepingStackFallsWhenBaseIsDespawned(t *testing.T) {
	f := newFixture(t, physics.Plane{})
	var stack []physics.Body
	for i := range 4 {
		stack = append(stack, f.spawnBody(boxDef(), stateAt(0.03*float64(i), 0.5+1.01*float64(i), 0)))
	}
	f.runTicks(300)
	top := stack[3]
	require.InDelta(t, 3.5, readState(top).Position[1], 0.04)
	require.InDelta(t, 0.09, readState(top).Position[0], 0.05)
	require.True(t, top.Asleep())

	require.NoError(t, stack[0].Despawn())
	f.runTicks(120)
	require.InDelta(t, 2.5, readState(top).Position[1], 0.04)
}

func TestImpactWakesSleepingBody(t *testing.T) {
	f := newFixture(t, physics.Plane{})
	sleeping := f.spawnBody(boxDef(), stateAt(0, 0.5, 0))
	f.runTicks(60)
	require.True(t, sleeping.Asleep())
	f.spawnBody(boxDef(), physics.State{Position: vec{0, 0.5, -3}, Velocity: vec{0, 0, 12}})
	f.runTicks(120)
	require.Greater(t, readState(sleeping).Position[2], 1.0)
	require.InDelta(t, 0.5, readState(sleeping).Position[1], 0.01)
}

func TestKinematicBodyCarriesLoadAndKeepsVelocity(t *testing.T) {
	f := newFixture(t, physics.Plane{})
	platformDef := physics.DefaultBodyDef(physics.Box(vec{6, 1, 6}), 0)
	platformDef.Kinematic = true
	platform := f.spawnBody(platformDef, physics.State{Velocity: vec{1, 0.5, 0}})
	load := f.spawnBody(boxDef(), stateAt(0, 1, 0))
	f.runTicks(240)
	require.InDelta(t, 0, readState(platform).Position.Sub(vec{4, 2, 0}).Len(), 0.01)
	require.InDelta(t, 0, readState(load).Position.Sub(vec{4, 3, 0}).Len(), 0.2)
}

func TestLayersAndMasks(t *testing.T) {
	const wallLayer physics.Layers = 1 << 5
	f := newZeroGravityFixture(t, physics.Block{Centre: vec{0, 0, 10}, Size: vec{50, 5, 1}, Layers: wallLayer})
	launchAtBox := func(x float64, mask physics.Layers) physics.Body {
		f.spawnBody(boxDef(), stateAt(x, 0, 5))
		b := f.spawnBody(boxDef(), physics.State{Position: vec{x, 0, 0}, Velocity: vec{0, 0, 10}})
		require.NoError(t, b.SetFilter(physics.BodyLayer, mask))
		return b
	}
	colliding, wallOnly, nonColliding := launchAtBox(0, physics.AllLayers), launchAtBox(8, wallLayer), launchAtBox(16, 0)
	f.runTicks(50)
	require.Less(t, readState(colliding).Velocity[2], 6.0)
	require.InDelta(t, 10, readState(wallOnly).Velocity[2], 0)
	f.runTicks(50)
	require.Less(t, readState(wallOnly).Position[2], 9.1)
	require.Greater(t, readState(nonColliding).Position[2], 16.0)
}

func TestDeflectedBodyDoesNotTunnelThroughWall(t *testing.T) {
	meshWall := newGridMesh(4, 5)
	for i, v := range meshWall.Vertices {
		meshWall.Vertices[i] = vec{v[0], v[2], 1}
	}
	for _, wall := range []physics.Piece{meshWall, physics.Block{Centre: vec{0, 0, 1.05}, Size: vec{20, 20, 0.1}}} {
		for offset := 0.0; offset < 1.7; offset += 0.1 {
			f := newZeroGravityFixture(t, wall)
			target := f.spawnBody(boxDef(), stateAt(0, 0, 0.3))
			f.spawnBody(boxDef(), physics.State{Position: vec{0, 0, -4 - offset}, Velocity: vec{0, 0, 100}})
			f.runTicks(20)
			require.Less(t, readState(target).Position[2], 0.6)
		}
	}
}

func TestContactsReportBodiesPointAndImpulse(t *testing.T) {
	f := newFixture(t, physics.Plane{Surface: physics.Grass()})
	lower, upper := f.spawnBody(boxDef(), stateAt(0, 0.5, 0)), f.spawnBody(sphereDef(), stateAt(0, 1.5, 0))
	f.runTicks(20)
	contacts := f.Contacts()
	require.Len(t, contacts, 2)
	onGround, betweenBodies := contacts[0], contacts[1]
	require.Equal(t, [4]physics.ID{lower.ID(), 0, upper.ID(), lower.ID()}, [4]physics.ID{onGround.A, onGround.B, betweenBodies.A, betweenBodies.B})
	require.Equal(t, "grass", onGround.Surface.Name)
	require.InEpsilon(t, 60*9.81/60, onGround.Impulse, 0.03)
	require.InEpsilon(t, 10*9.81/60, betweenBodies.Impulse, 0.03)
	require.InDelta(t, 0, betweenBodies.Point.Sub(vec{0, 1, 0}).Len(), 0.02)
	require.InDelta(t, -1, betweenBodies.Normal[1], 1e-3)
	require.Equal(t, [][2]physics.ID{{upper.ID(), lower.ID()}}, access.Internal(f.World).ContactPairs())
}

func TestBodyWithMoreContactsThanColorMaskBits(t *testing.T) {
	f := newFixture(t, physics.Plane{})
	f.spawnBody(physics.DefaultBodyDef(physics.Box(vec{20, 1, 20}), 20000), stateAt(0, 0.5, 0))
	var spheres []physics.Body
	for i := range 100 {
		spheres = append(spheres, f.spawnBody(sphereDef(), stateAt(float64(i%10)*1.5-7, 1.6, float64(i/10)*1.5-7)))
	}
	f.runTicks(120)
	for _, b := range spheres {
		require.InDelta(t, 1.5, readState(b).Position[1], 0.02)
	}
}
