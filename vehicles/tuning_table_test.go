package vehicles_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/vehicles"
)

// newUniqueTuning returns a tuning whose final drive depends on id.
func newUniqueTuning(id int) vehicles.Tuning {
	t := vehicles.Hatchback()
	t.Gearbox.FinalDrive += float64(id) / 1000
	return t
}

func (f *fixture) spawnUniqueCar(id int) vehicles.Car {
	car := must.Get(f.fleet.Spawn(physics.ID(id), newUniqueTuning(id), poseOnGround(newUniqueTuning(id), vec{float64(10 * id), 0, 0}, 0, 0)))
	must.Do(car.SetInput(vehicles.Input{Throttle: 1}))
	return car
}

func (f *fixture) requireEachCarMatchesIsolatedRun() {
	f.stepTicks(30)
	for body := range f.Bodies() {
		isolated := newFixture(f.t, physics.Plane{})
		car := isolated.spawnUniqueCar(int(body.ID()))
		isolated.stepTicks(30)
		require.Equal(f.t, stateOf(car), must.Get(body.State()), "car %d", body.ID())
	}
}

func TestCompactionPreservesTunings(t *testing.T) {
	f := newFixture(t, physics.Plane{})
	for id := 1; id <= 600; id++ {
		if car := f.spawnUniqueCar(id); id%25 != 0 {
			require.NoError(t, car.Despawn())
		}
	}
	f.requireEachCarMatchesIsolatedRun()
}

func TestRestoreReplacesTuningTable(t *testing.T) {
	source, f := newFixture(t, physics.Plane{}), newFixture(t, physics.Plane{})
	for id := 1; id <= 20; id++ {
		source.spawnUniqueCar(id)
		f.spawnUniqueCar(100 + id)
	}
	f.stepTicks(1)
	var snapshot physics.Snapshot
	source.Save(&snapshot)
	require.NoError(t, f.Restore(&snapshot))
	f.spawnUniqueCar(105) // Before the restore this tuning had a row index that another now has.
	require.Equal(t, 21, f.Len())
	f.requireEachCarMatchesIsolatedRun()
}
