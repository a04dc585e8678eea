package physics_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/slipstream/slipstream/internal/access"
	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/internal/testkit"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/simd"
)

// The reference world keeps the same bodies in one group that is never empty, so it takes none of the
// shortcuts for empty groups.
func TestGroupsThatEmptyAndRefillMatchSingleGroup(t *testing.T) {
	settings := physics.DefaultSettings(must.Get(physics.NewScenery(physics.Plane{})))
	testkit.CheckProperty(t, func(t *rapid.T) {
		world, reference := must.Get(physics.NewWorld(settings)), must.Get(physics.NewWorld(settings))
		worlds := []*physics.World{world, reference}
		groups := []*physics.Group{world.NewGroup(physics.Colliding), world.NewGroup(physics.Colliding), world.NewGroup(physics.Colliding)}
		var snapshots [2][2]physics.Snapshot // by save slot, then by world
		for i, w := range worlds {
			must.Get(w.Spawn(100, boxDef(), stateAt(50, 0.5, 0)))
			w.Save(&snapshots[0][i])
			w.Save(&snapshots[1][i])
		}
		t.Repeat(map[string]func(*rapid.T){
			"spawn or despawn": func(t *rapid.T) {
				id := rapid.IntRange(1, 4).Draw(t, "id")
				if body := world.Body(physics.ID(id)); body.Exists() {
					require.NoError(t, body.Despawn())
					require.NoError(t, reference.Body(physics.ID(id)).Despawn())
					return
				}
				start := stateAt(0.9*float64(id), 0.5, 0) // Neighbours overlap.
				must.Get(groups[id%len(groups)].Spawn(physics.ID(id), boxDef(), start))
				must.Get(reference.Spawn(physics.ID(id), boxDef(), start))
			},
			"step": func(t *rapid.T) {
				require.NoError(t, world.Step())
				require.NoError(t, reference.Step())
				require.True(t, slices.Equal(reference.Contacts(), world.Contacts()))
			},
			"save": func(t *rapid.T) {
				saved := &snapshots[rapid.IntRange(0, 1).Draw(t, "save slot")]
				world.Save(&saved[0])
				reference.Save(&saved[1])
				require.Equal(t, world.Hash(), saved[0].Hash())
				for _, group := range groups {
					require.Equal(t, group.Store().Len(), access.Internal(group).SavedData(&saved[0]).Len())
				}
			},
			"restore": func(t *rapid.T) {
				saved := &snapshots[rapid.IntRange(0, 1).Draw(t, "save slot")]
				require.NoError(t, world.Restore(&saved[0]))
				require.NoError(t, reference.Restore(&saved[1]))
			},
			"": func(t *rapid.T) {
				volume := physics.Volume{Shape: physics.Sphere(20)}
				require.Equal(t, must.Get(reference.Overlap(nil, volume)), must.Get(world.Overlap(nil, volume)))
				require.Equal(t, reference.Len(), world.Len())
				require.Equal(t, reference.Hash(), world.Hash())
			},
		})
	})
}

func TestRestoreRejectsSnapshotAfterLayoutChange(t *testing.T) {
	world := must.Get(physics.NewWorld(physics.DefaultSettings(nil)))
	var snapshot physics.Snapshot
	world.Save(&snapshot)
	group := world.NewGroup(physics.Manual)
	require.ErrorIs(t, world.Restore(&snapshot), simd.ErrLayout)
	world.Save(&snapshot)
	must.Get(simd.AddRecords[int32](group.Store(), simd.State))
	require.ErrorIs(t, world.Restore(&snapshot), simd.ErrLayout)
	world.Save(&snapshot)
	require.NoError(t, world.Restore(&snapshot))
}

// BenchmarkEmptyGroups measures each per-tick call in a world with one body and many empty groups.
func BenchmarkEmptyGroups(b *testing.B) {
	scenery := must.Get(physics.NewScenery(physics.Plane{}, physics.Gate{Width: 5, Height: 5}))
	for _, groupCount := range []int{0, 4000, 16000} {
		world := must.Get(physics.NewWorld(physics.DefaultSettings(scenery)))
		for i := range groupCount {
			world.NewGroup(physics.Movement(i % 3))
		}
		must.Get(world.Spawn(1, boxDef(), stateAt(0, 0.5, 0)))
		var snapshot physics.Snapshot
		world.Save(&snapshot)
		for _, operation := range []struct {
			name string
			run  func()
		}{
			{"Step", func() { must.Do(world.Step()) }},
			{"Save", func() { world.Save(&snapshot) }},
			{"Restore", func() { must.Do(world.Restore(&snapshot)) }},
			{"Hash", func() { world.Hash() }},
			{"CastRay", func() {
				must.Get(world.CastRay(physics.Ray{Origin: vec{0, 5, 0}, Direction: vec{0, -1, 0}, Length: 9}))
			}},
		} {
			b.Run(fmt.Sprintf("%s/groups=%d", operation.name, groupCount), func(b *testing.B) {
				for b.Loop() {
					operation.run()
				}
			})
		}
	}
}
