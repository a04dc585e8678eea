package predict_test

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/predict"
)

func TestRenderFramesInterpolateServerPoses(t *testing.T) {
	t.Parallel()
	currentFile, currentPoses, _ := recordScriptedMatch()
	for name, test := range map[string]struct {
		file  []byte
		poses posesByTick
	}{
		"format1": {readFrozenRecording("format1"), readFrozenPoses()},
		"format2": {readFrozenRecording("format2"), readFrozenPoses()},
		"current": {currentFile, currentPoses},
	} {
		// The server skipped ticks 1100 to 1125. Only the drone moved in them, by one step.
		for tick := predict.Tick(1100); tick <= 1125; tick++ {
			test.poses[tick] = maps.Clone(test.poses[1099])
			dronePose := test.poses[tick][scriptedDrone]
			dronePose[0] += 0.5
			test.poses[tick][scriptedDrone] = dronePose
		}
		for _, frameRate := range []float64{0.5, 23.976, 60, 144} {
			t.Run(fmt.Sprint(name, "/", frameRate), func(t *testing.T) {
				frameCount := 0
				must.Get(playRecording(test.file, nil, predict.Playback{FrameRate: frameRate, OnRenderFrame: func(frame predict.RenderFrame) {
					require.InDelta(t, float64(frameCount)/frameRate, frame.Seconds, 1e-9)
					require.InDelta(t, 1000+60*frame.Seconds, frame.Tick, 1e-9)
					checkRenderFrame(t, frame, test.poses, name == "format1")
					frameCount++
				}}))
				require.Equal(t, int(233*frameRate/60)+1, frameCount)
			})
		}
	}
}

// checkRenderFrame compares frame with the linear interpolation of serverPoses.
func checkRenderFrame(t *testing.T, frame predict.RenderFrame, serverPoses posesByTick, isFormat1 bool) {
	wholeTick, fraction := math.Modf(frame.Tick)
	tick := predict.Tick(wholeTick)
	var ids []predict.EntityID
	for _, pose := range frame.Poses {
		ids = append(ids, pose.ID)
		startPose := serverPoses[tick][pose.ID]
		expectedPosition := mgl64.Vec3(startPose[:3])
		if endPose, exists := serverPoses[tick+1][pose.ID]; exists && mgl64.Vec3(endPose[:3]).Sub(expectedPosition).Len() < 10 {
			expectedPosition = expectedPosition.Add(mgl64.Vec3(endPose[:3]).Sub(expectedPosition).Mul(fraction))
		}
		// Format 1 does not mark the drones' teleport on tick 1201, so they are extrapolated until the sample of tick 1205.
		if isFormat1 && (pose.ID == scriptedDrone || pose.ID == scriptedContainedDrone) && 1200 <= tick && tick < 1205 {
			lastPose, previousPose := serverPoses[1200][pose.ID], serverPoses[1199][pose.ID]
			expectedPosition = mgl64.Vec3(lastPose[:3])
			expectedPosition[0] += (lastPose[0] - previousPose[0]) * (min(frame.Tick, 1204) - 1200)
		}
		// The error of linear interpolation over 0.1 s is 0.05 m at an acceleration of 40 m/s^2, and more
		// at an impact. Format 1 has no pose after its last sample or before a despawn, so it extrapolates.
		tolerance := 0.05
		isExtrapolated := isFormat1 && (tick >= 1229 || pose.ID == scriptedCraft && tick >= 1181)
		isImpact := pose.ID <= scriptedParkedCar && 1030 <= tick && tick < 1036 || pose.ID == scriptedCrate && 1036 <= tick && tick < 1048
		if isImpact || isExtrapolated {
			tolerance = 0.25
		}
		require.InDelta(t, 0, pose.Position.Sub(expectedPosition).Len(), tolerance, "tick %v, entity %d", frame.Tick, pose.ID)
		expectedRotation := mgl64.Quat{W: startPose[3], V: mgl64.Vec3(startPose[4:])}
		require.InDelta(t, 1, math.Abs(pose.Rotation.Dot(expectedRotation)), 1e-3, "tick %v, entity %d", frame.Tick, pose.ID)
	}
	require.ElementsMatch(t, slices.Collect(maps.Keys(serverPoses[tick])), ids, "tick %v", frame.Tick)
}
