// Package kernels is the source of the kernels that smooth corrections.
package kernels

import (
	"math"

	"github.com/slipstream/slipstream/physics/body"
	k "github.com/slipstream/slipstream/simd/kernel"
)

// maxDurationScale is the largest factor by which speed lengthens the smoothing.
const maxDurationScale = 3

// Params are a kind's settings, and the instant that is drawn.
type Params struct {
	ElapsedSeconds k.Float // since the last render frame
	TickFraction   k.Float // from the previous tick to the present one
	TickSeconds    k.Float

	SmoothingSeconds     k.Float // 0 to snap
	InverseDoublingSpeed k.Float // s/m
	SnapDistance         k.Float // m
	SnapSeconds          k.Float
}

// Pose is a position and a rotation.
type Pose struct {
	Position k.IntVec3
	Rotation k.Quat
}

// State is the visual state of an entity. The simulation never reads it.
type State struct {
	Offset         k.Vec3  // m from the simulated position to the drawn one
	RotationOffset k.Quat  // from the simulated rotation to the drawn one
	Speed          k.Float // m/s at the last reconciliation
	Drawn          Pose    // all zeros until the first Draw

	PreReplayPose          Pose // all zeros for an entity that entered during the replay
	PreReplayTeleportCount k.Int
}

// interpolate returns the simulated pose at the instant that is drawn. It does not interpolate across a
// teleport, or a displacement that the velocity does not explain.
func interpolate(previous, present *body.Motion, params Params) Pose {
	displacement := body.Between(previous.Position, present.Position)
	maxDisplacement := present.Velocity.Len().Mul(params.TickSeconds).Times(2).Max(params.SnapDistance)
	isContinuous := previous.Teleports.Equal(present.Teleports).And(displacement.Len().LessEq(maxDisplacement)).And(params.TickFraction.Below(1))
	return Pose{
		isContinuous.SelectIntVec3(body.Moved(previous.Position, displacement.Scale(params.TickFraction)), present.Position),
		isContinuous.SelectQuat(previous.Rotation.Slerp(present.Rotation, params.TickFraction), present.Rotation),
	}
}

// SavePreReplayPose stores each pose before a replay.
func SavePreReplayPose(previous, present *body.Motion, s *State, params Params) {
	s.PreReplayPose, s.PreReplayTeleportCount = interpolate(previous, present, params), present.Teleports
}

// AccumulateErrorOffset adds the replay's change in each pose to its offset, so that the drawn pose stays
// where it was. An offset that is too large to hide snaps to zero.
func AccumulateErrorOffset(previous, present *body.Motion, s *State, params Params) {
	corrected := interpolate(previous, present, params)
	offset := s.Offset.Add(body.Between(corrected.Position, s.PreReplayPose.Position))
	rotationOffset := s.RotationOffset.Mul(s.PreReplayPose.Rotation).Mul(corrected.Rotation.Inverse()).Normalize()

	rotation := s.PreReplayPose.Rotation
	existedBefore := rotation.W.Square().Add(rotation.V.Dot(rotation.V)).Above(0.5)
	isSmall := offset.Len().LessEq(params.SnapSeconds.Mul(s.Speed).Max(params.SnapDistance))
	isSmoothed := existedBefore.And(isSmall).And(s.PreReplayTeleportCount.Equal(present.Teleports)).And(params.SmoothingSeconds.Above(0))
	s.Offset, s.RotationOffset = isSmoothed.SelectVec3(offset, k.Vec3{}), isSmoothed.SelectQuat(rotationOffset, k.Identity())
}

// Draw decays each offset for the elapsed time, and sets the drawn pose.
func Draw(previous, present *body.Motion, s *State, params Params) {
	duration := s.Speed.Mul(params.InverseDoublingSpeed).Plus(1).AtMost(maxDurationScale).Mul(params.SmoothingSeconds)
	decay := k.Exp2(params.ElapsedSeconds.Div(duration.AtLeast(1e-9)).Times(-2 * math.Ln10 / math.Ln2)) // 1% after the duration
	s.Offset, s.RotationOffset = s.Offset.Scale(decay).Flush(1e-6), s.RotationOffset.Fraction(decay)
	s.RotationOffset.V = s.RotationOffset.V.Flush(1e-7)

	pose := interpolate(previous, present, params)
	s.Drawn = Pose{body.Moved(pose.Position, s.Offset), s.RotationOffset.Mul(pose.Rotation)}
}
