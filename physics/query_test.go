package physics_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/physics"
)

func TestRayHitsEveryGround(t *testing.T) {
	forEachGround(t, func(t *testing.T, ground physics.Piece) {
		f, random := newFixture(t, ground), exact.Random(1)
		for i := range 300 {
			target := vec{random.Between(-90, 90), 0, random.Between(-90, 90)}
			if i%3 == 0 { // Aim exactly at a vertex that four cells share.
				target = vec{2 * math.Round(target[0]/2), 0, 2 * math.Round(target[2]/2)}
			}
			origin := vec{random.Between(-150, 150), random.Between(5, 50), random.Between(-150, 150)}
			ray := physics.Ray{Origin: origin, Direction: target.Sub(origin), Length: 500}
			hit := must.Get(f.CastRay(ray))
			require.True(t, hit.Found, "ray %d", i)
			require.InDelta(t, 0, hit.Point.Sub(target).Len(), 0.01)
			require.InDelta(t, 1, hit.Normal[1], 1e-5)
			require.Equal(t, "tarmac", hit.Surface.Name)

			ray.Length = hit.Distance - 0.1
			require.False(t, must.Get(f.CastRay(ray)).Found)
		}
	})
}

func TestRayHitsClosestBody(t *testing.T) {
	f := newFixture(t, physics.Plane{})
	box := f.spawnBody(boxDef(), physics.State{Position: vec{0, 5, 0}, Rotation: exact.AxisAngle(vec{0, 0, 1}, math.Pi/4)})
	sphere := f.spawnBody(sphereDef(), stateAt(0, 2, 0))
	ray := physics.Ray{Origin: vec{0.1, 10, 0}, Direction: vec{0, -1, 0}, Length: 20}

	hit := must.Get(f.CastRay(ray))
	require.Equal(t, box.ID(), hit.Body)
	require.InDelta(t, 5-math.Sqrt(0.5)+0.1, hit.Distance, 1e-3)
	require.InDelta(t, math.Sqrt(0.5), hit.Normal[0], 1e-5)

	ray.Ignore = box.ID()
	hit = must.Get(f.CastRay(ray))
	require.Equal(t, sphere.ID(), hit.Body)
	require.InDelta(t, 8-math.Sqrt(0.24), hit.Distance, 1e-3)

	ray.Skip = physics.BodyLayer
	require.InDelta(t, 10, must.Get(f.CastRay(ray)).Distance, 1e-3)
	_, err := f.CastRay(physics.Ray{Length: 1})
	require.ErrorContains(t, err, "Direction")
}

func TestOverlap(t *testing.T) {
	f := newFixture(t)
	box, sphere := f.spawnBody(boxDef(), stateAt(0, 0, 0)).ID(), f.spawnBody(sphereDef(), stateAt(3, 0, 0)).ID()
	for _, test := range []struct {
		volume   physics.Volume
		expected []physics.ID
	}{
		{physics.Volume{Shape: physics.Sphere(1.1), Centre: vec{1.5, 0, 0}}, []physics.ID{box, sphere}},
		{physics.Volume{Shape: physics.Sphere(0.6), Centre: vec{1, 1, 0}}, nil},
		{physics.Volume{Shape: physics.Box(vec{2.2, 1, 1}), Centre: vec{1.5, 0, 0}}, []physics.ID{box, sphere}},
		{physics.Volume{Shape: physics.Box(vec{1, 1, 1}), Centre: vec{2.1, 0.9, 0}}, nil},
		{physics.Volume{Shape: physics.Box(vec{1, 1, 1}), Centre: vec{-1.15, 0, 0}, Rotation: exact.Yaw(math.Pi / 4)}, []physics.ID{box}},
		{physics.Volume{Shape: physics.Sphere(9), Skip: physics.BodyLayer}, nil},
	} {
		require.Equal(t, test.expected, must.Get(f.Overlap(nil, test.volume)), "%+v", test.volume)
	}
}

// A world builds a BVH after many queries. A world that has just been restored has none.
func TestIndexedQueriesMatchLinearScan(t *testing.T) {
	indexed, scanned, random := newZeroGravityFixture(t), newZeroGravityFixture(t), exact.Random(1)
	randomState := func() physics.State {
		return physics.State{Position: randomVec(&random, 20).Add(vec{99_000, 0, 0}), Rotation: exact.Yaw(random.Between(0, 6)), Velocity: randomVec(&random, 100)}
	}
	shapes := []physics.Shape{physics.Sphere(1), physics.Box(vec{0.5, 1, 9})}
	var bodies []physics.Body
	for i := range 300 {
		bodies = append(bodies, indexed.spawnBody(physics.DefaultBodyDef(shapes[i%2], 10), randomState()))
	}
	var start, current physics.Snapshot
	indexed.Save(&start)
	original, hitCount := slices.Clone(bodies), 0
	for iteration := range 3000 {
		switch i := int(random.Between(0, 300)); {
		case iteration%500 == 499:
			require.NoError(t, indexed.Restore(&start))
			copy(bodies, original)
		case iteration%100 == 50:
			indexed.runTicks(1)
		case iteration%4 == 0:
			require.NoError(t, bodies[i].Move(randomState()))
		case iteration%4 == 1:
			require.NoError(t, bodies[i].Despawn())
			bodies[i] = indexed.spawnBody(physics.DefaultBodyDef(shapes[iteration%3%2], 10), randomState())
		}
		indexed.Save(&current)
		require.NoError(t, scanned.Restore(&current))
		from := randomState()
		ray := physics.Ray{Origin: from.Position, Direction: from.Velocity, Length: 30}
		volume := physics.Volume{Shape: shapes[iteration%2], Centre: from.Position, Rotation: from.Rotation}
		hit, ids := must.Get(scanned.CastRay(ray)), must.Get(scanned.Overlap(nil, volume))
		require.Equal(t, hit, must.Get(indexed.CastRay(ray)), "iteration %d", iteration)
		require.Equal(t, ids, must.Get(indexed.Overlap(nil, volume)), "iteration %d", iteration)
		if hit.Found && len(ids) > 0 {
			hitCount++
		}
	}
	require.Greater(t, hitCount, 200)
}
