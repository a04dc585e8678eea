package predict_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/transport"
	"github.com/slipstream/slipstream/vehicles"
)

func TestDrawnPosesReturnsEveryPose(t *testing.T) {
	t.Parallel()
	f, player, id := runUntilCorrection(t, nil, 5, 1)
	for i := range 40 {
		f.spawnCar(float64(5*i), 20)
	}
	f.runTicks(10)
	poses := player.DrawnPoses(nil)
	require.Len(t, poses, 41)
	for _, pose := range poses {
		expected := predict.Pose{ID: pose.ID, Position: must.Get(player.DrawnPosition(pose.ID)), Rotation: must.Get(player.DrawnRotation(pose.ID))}
		require.Equal(t, expected, pose)
		if pose.ID != id {
			require.Less(t, pose.Position.Sub(readMotion(player, pose.ID).Position).Len(), 0.01,
				"a newly replicated entity must have no error offset")
		}
	}
}

func TestDrawInterpolatesBetweenTicks(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		renderBetweenTicks   bool
		metresPerTick        float64
		setMotion            func(physics.Body, physics.State) error
		expectsInterpolation bool
	}{
		"enabled":                  {true, 2, physics.Body.Move, true},
		"disabled by default":      {false, 2, physics.Body.Move, false},
		"teleport":                 {true, 2, physics.Body.Teleport, false},
		"step above snap distance": {true, 4, physics.Body.Move, false},
	} {
		f := newFixture(t, fixtureOptions{puck: func(def *puckDefinition) {
			def.RenderBetweenTicks = def.RenderBetweenTicks || test.renderBetweenTicks
			def.Simulate = func(step *predict.Step, _ puckInput, _ *puckState) {
				tick := float64(step.Tick())
				_ = test.setMotion(step.Body(), physics.State{Position: vec3{tick * test.metresPerTick, 0, 0}, Rotation: exact.Yaw(exact.Mul(tick, 2))})
			}
		}})
		id := f.spawnPuck()
		player := f.joinAsDriver(id, stableLink)
		tickTime, _ := player.TimeOf(player.Tick())
		player.Draw(tickTime + time.Second/240)
		require.InDelta(t, 0.25, player.RenderTickFraction(), 1e-4)
		expectedTick := float64(player.Tick())
		if test.expectsInterpolation {
			expectedTick -= 0.75
		}
		require.InDelta(t, expectedTick*test.metresPerTick, must.Get(player.DrawnPosition(id))[0], 1e-3, name)
		require.InDelta(t, 1, math.Abs(must.Get(player.DrawnRotation(id)).Dot(exact.Yaw(2*expectedTick))), 1e-6, name)
	}
}

func TestDrawDoesNotChangeSimulation(t *testing.T) {
	t.Parallel()
	runMatch := func(frameRate int, smoothingSeconds float64) (hashes []uint64) {
		f := newFixture(t, fixtureOptions{car: func(def *carDefinition) { def.CorrectionSmoothingSeconds = smoothingSeconds }})
		localCar, remoteCar := f.spawnCar(0, 0), f.spawnCar(0.5, 9)
		f.requireNoError(f.Server.Connect(2))
		f.requireNoError(f.Server.SetDriver(localCar, 2))
		remotePlayer := f.joinAsDriver(remoteCar, lossyLink)
		client := must.Get(predict.NewClient(f.rules, f.rules.ClientSettings()))
		uplink, downlink := must.Get(transport.NewLink(lossyLink, 1)), must.Get(transport.NewLink(lossyLink, 2))
		startTime, frame := f.Now, 0
		for tick := range 400 {
			now := startTime + time.Duration(tick+1)*time.Second/60
			remotePlayer.Up.Deliver(now, func(_ time.Duration, packet []byte) { f.requireNoError(f.Server.Receive(1, packet)) })
			uplink.Deliver(now, func(_ time.Duration, packet []byte) { f.requireNoError(f.Server.Receive(2, packet)) })
			f.requireNoError(f.Server.Advance(now, func(to predict.ClientID, packet []byte) {
				if to == 2 {
					downlink.Send(now, packet)
				}
			}))
			f.displaceEntity(remoteCar, vec3{0.01, 0, 0})
			downlink.Deliver(now, func(arrivalTime time.Duration, packet []byte) { f.requireNoError(client.Receive(arrivalTime, packet)) })
			_ = f.cars.SetInput(client, localCar, vehicles.Input{Throttle: 1}) // This fails until the client has joined.
			f.requireNoError(client.Advance(now, func(packet []byte) { uplink.Send(now, packet) }))
			for ; frame*60 < tick*frameRate; frame++ {
				client.Draw(now + time.Duration(frame%3)*time.Millisecond)
			}
			hashes = append(hashes, client.Hash(), f.Server.Hash())
		}
		require.Greater(t, client.Stats().Replays, 100)
		require.Greater(t, readMotion(client, localCar).Position[2], 5.0)
		return hashes
	}
	expectedHashes := runMatch(0, 0.1)
	for _, frameRate := range []int{0, 30, 144} {
		require.Equal(t, expectedHashes, runMatch(frameRate, 0.1))
		require.Equal(t, expectedHashes, runMatch(frameRate, 0))
	}
}
