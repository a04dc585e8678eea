package benchscene_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/internal/benchscene"
	"github.com/slipstream/slipstream/internal/must"
)

func TestScenesHaveExpectedSpeedAndContacts(t *testing.T) {
	for sceneName, expected := range map[string]struct{ meanSpeed, pairsPerCar float64 }{
		"hills": {5, 0}, "flat": {5, 0}, "pack": {2, 0.25}, "rollback": {2, 0.25}, "track": {39, 0},
	} {
		result := must.Get(benchscene.Measure(benchscene.Run{Scene: sceneName, CarCount: 64, TickCount: 1200}))
		require.InEpsilon(t, expected.meanSpeed, result.MeanSpeed, 0.15, sceneName)
		require.InDelta(t, expected.pairsPerCar, result.TouchingPairsPerCar, 0.05, sceneName)
		require.InDelta(t, 1, result.UprightFraction, 0, sceneName)
		if sceneName == "rollback" {
			require.Equal(t, []int{100, 100}, []int{result.RollbackCount, result.IdenticalCount})
		}
	}
}

func TestSteadyStateTickDoesNotAllocate(t *testing.T) {
	for _, sceneName := range []string{"hills", "flat", "pack", "track"} {
		scene := must.Get(benchscene.New(sceneName, 100, 1))
		// AllocsPerRun makes one uncounted call first, which is the warm-up.
		require.Zero(t, testing.AllocsPerRun(10, func() {
			for range 120 {
				must.Do(scene.Step())
			}
		}), sceneName)
	}
}

func TestStateHashIsIndependentOfWorkerCount(t *testing.T) {
	for _, sceneName := range []string{"hills", "pack", "track"} {
		var hashes []uint64
		for _, workerCount := range []int{1, 2, 5} {
			scene := must.Get(benchscene.New(sceneName, 1500, workerCount))
			for range 100 {
				require.NoError(t, scene.Step())
			}
			hashes = append(hashes, scene.World.Hash())
		}
		require.Equal(t, []uint64{hashes[0], hashes[0], hashes[0]}, hashes, sceneName)
	}
}

func TestMeasureRejectsInvalidRun(t *testing.T) {
	for run, expected := range map[benchscene.Run]string{
		{Scene: "moon", CarCount: 1, TickCount: 1}:      `unknown scene "moon"; the scenes are hills,`,
		{Scene: "flat", CarCount: 0, TickCount: 1}:      "the car count is 0",
		{Scene: "flat", CarCount: 1, TickCount: 0}:      "the minimum is 1",
		{Scene: "rollback", CarCount: 1, TickCount: 11}: "the minimum is 12",
	} {
		_, err := benchscene.Measure(run)
		require.ErrorContains(t, err, expected)
	}
}
