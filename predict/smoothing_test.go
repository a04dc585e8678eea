package predict_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/gametest"
	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/transport"
	"github.com/slipstream/slipstream/vehicles"
)

// runUntilCorrection drives a puck at speed (m/s), and then moves it by errorMetres along Z and rotates
// it by 1 rad on the server. It returns after the frame in which the driver applies that correction.
func runUntilCorrection(
	t *testing.T, puckOption func(*puckDefinition), speed int16, errorMetres float64,
) (*fixture, *gametest.Player, predict.EntityID) {
	f := newFixture(t, fixtureOptions{puck: puckOption})
	id := f.spawnPuck()
	player := f.joinAsDriver(id, stableLink)
	f.requireNoError(f.pucks.SetInput(player.Client, id, puckInput{Speed: speed}))
	f.runTicks(30)
	motion := readMotion(f.Server, id)
	motion.Position[2], motion.Rotation = errorMetres, exact.Yaw(1)
	f.requireNoError(f.Server.Body(id).Move(motion))
	f.runUntil(20, func() bool { return readMotion(player, id).Position[2] != 0 })
	return f, player, id
}

// readErrorOffset returns the length of the visual error offset of entity id, in metres.
func readErrorOffset(player *gametest.Player, id predict.EntityID) float64 {
	return must.Get(player.CorrectionOffsetMeters(id))
}

func TestErrorOffsetDecayIsIndependentOfFrameRate(t *testing.T) {
	t.Parallel()
	for speed, smoothingSeconds := range map[int16]float64{0: 0.1, 60: 0.104, 400: 0.1267, 3000: 0.3, 4000: 0.3} {
		for _, frameCount := range []int{1, 3, 50} {
			f, player, id := runUntilCorrection(t, nil, speed, 2)
			remainingFraction := math.Pow(100, -1/(60*smoothingSeconds)) // The offset has already decayed for one frame.
			require.InEpsilon(t, 2*remainingFraction, readErrorOffset(player, id), 0.002)
			require.InDelta(t, 2-2*remainingFraction, must.Get(player.DrawnPosition(id))[2], 0.002)
			require.InDelta(t, -2*remainingFraction, must.Get(player.CorrectionOffset(id))[2], 0.002)
			require.InEpsilon(t, remainingFraction*180/math.Pi, must.Get(player.CorrectionOffsetDegrees(id)), 0.002)
			require.InDelta(t, math.Sin(1-remainingFraction), must.Get(player.DrawnRotation(id)).Rotate(vec3{0, 0, 1})[0], 0.002)
			// After smoothingSeconds, 1% of the offset remains.
			for frame := range frameCount {
				player.Draw(f.Now + time.Duration(smoothingSeconds*float64(time.Second)*float64(frame+1)/float64(frameCount)))
			}
			require.InEpsilon(t, 0.02*remainingFraction, readErrorOffset(player, id), 0.01, "%d m/s in %d frames", speed, frameCount)
			require.InEpsilon(t, 0.01*remainingFraction*180/math.Pi, must.Get(player.CorrectionOffsetDegrees(id)), 0.01)
		}
	}
}

func TestErrorOffsetsAccumulateAndDecay(t *testing.T) {
	t.Parallel()
	f := newFixture(t, fixtureOptions{server: func(settings *predict.ServerSettings) { settings.SnapshotInterval = 1 }})
	id := f.spawnPuck()
	player := f.joinAsDriver(id, transport.Conditions{RoundTrip: 90 * time.Millisecond})
	for range 60 {
		f.displaceEntity(id, vec3{0, 0, 0.5})
		f.runTicks(1)
	}
	decayPerTick := math.Pow(100, -1.0/6)
	// The steady-state offset is the sum of a geometric series.
	require.InEpsilon(t, 0.5*decayPerTick/(1-decayPerTick), readErrorOffset(player, id), 0.01)
}

func TestClearCorrectionOffsetZeroesErrorOffset(t *testing.T) {
	t.Parallel()
	f, player, id := runUntilCorrection(t, nil, 0, 2)
	require.Positive(t, readErrorOffset(player, id))
	f.requireNoError(player.ClearCorrectionOffset(id))
	require.Zero(t, readErrorOffset(player, id))
}

func TestLargeErrorSnapsInsteadOfSmoothing(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		puckOption  func(*puckDefinition)
		speed       int16
		errorMetres float64
		expectsSnap bool
	}{
		"below snap distance at rest":   {nil, 0, 2.9, false},
		"above snap distance at rest":   {nil, 0, 3.1, true},
		"below snap distance at 40 m/s": {nil, 40, 9.9, false},
		"above snap distance at 40 m/s": {nil, 40, 10.1, true},
		"speed scaling disabled":        {func(def *puckDefinition) { def.CorrectionSnapSeconds = 0 }, 40, 3.1, true},
		"smoothing disabled":            {func(def *puckDefinition) { def.CorrectionSmoothingSeconds = 0 }, 0, 1, true},
	} {
		_, player, id := runUntilCorrection(t, test.puckOption, test.speed, test.errorMetres)
		require.Equal(t, test.expectsSnap, readErrorOffset(player, id) == 0, name)
		require.Equal(t, test.expectsSnap, must.Get(player.CorrectionOffsetDegrees(id)) == 0, name)
	}
}

func TestZeroDoublingSpeedDisablesSmoothingTimeScaling(t *testing.T) {
	t.Parallel()
	_, player, id := runUntilCorrection(t, func(def *puckDefinition) { def.CorrectionSmoothingDoublingSpeed = 0 }, 3000, 2)
	require.InEpsilon(t, 2*math.Pow(100, -1.0/6), readErrorOffset(player, id), 0.002)
}

func TestRollbackCausesNoJitterInParkedCars(t *testing.T) {
	t.Parallel()
	f := newFixture(t, fixtureOptions{})
	localCar, adjacentCar := f.spawnCar(0, 0), f.spawnCar(1.765, 0)
	player := f.joinAsDriver(localCar, stableLink)
	rollbackCount := player.Stats().Replays
	var drawnHeights []float64
	for range 600 {
		f.requireNoError(f.Server.Body(adjacentCar).Wake()) // This edit makes every update cause a rollback.
		f.runTicks(1)
		drawnHeights = append(drawnHeights, must.Get(player.DrawnPosition(localCar))[1], must.Get(player.DrawnPosition(adjacentCar))[1])
	}
	require.InDelta(t, 300, player.Stats().Replays-rollbackCount, 3)
	require.Less(t, slices.Max(drawnHeights)-slices.Min(drawnHeights), 0.001)
}

func TestPushedCarIsDrawnWithoutPenetrationOrPopping(t *testing.T) {
	t.Parallel()
	f := newFixture(t, fixtureOptions{})
	pushingCar, parkedCar := f.spawnCar(0, 0), f.spawnCar(0, 16)
	link := transport.Conditions{RoundTrip: 120 * time.Millisecond, Jitter: 10 * time.Millisecond, Loss: 0.02}
	parkedDriver, pushingDriver := f.joinAsDriver(parkedCar, link), f.joinAsDriver(pushingCar, link)
	f.requireNoError(f.cars.SetInput(parkedDriver.Client, parkedCar, vehicles.Input{}))
	readDrawnZ := func(viewer *gametest.Player) [2]float64 {
		return [2]float64{must.Get(viewer.DrawnPosition(pushingCar))[2], must.Get(viewer.DrawnPosition(parkedCar))[2]}
	}
	for range 480 {
		previous := [2][2]float64{readDrawnZ(pushingDriver), readDrawnZ(parkedDriver)}
		throttle := float32(5.2 - readMotion(pushingDriver, pushingCar).Speed()) // proportional control towards about 5 m/s
		f.requireNoError(f.cars.SetInput(pushingDriver.Client, pushingCar, vehicles.Input{Throttle: throttle}))
		f.runTicks(1)
		for i, current := range [2][2]float64{readDrawnZ(pushingDriver), readDrawnZ(parkedDriver)} {
			require.Greater(t, current[1]-current[0], vehicles.Hatchback().Chassis.Length-0.1, "the drawn cars must not overlap")
			require.InDelta(t, 0.05, current[0]-previous[i][0], 0.07, "the pushing car must move smoothly")
			require.InDelta(t, 0.05, current[1]-previous[i][1], 0.07, "the parked car must move smoothly")
		}
	}
	require.InDelta(t, 5, readMotion(f.Server, parkedCar).Speed(), 0.5)
}
