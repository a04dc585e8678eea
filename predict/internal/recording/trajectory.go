package recording

import (
	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/physics"
)

// jumpMarginMetres is how far an entity in a format 1 file may move between two keyframes, beyond
// twice the distance that its speed explains, before the move counts as a teleport.
const jumpMarginMetres = 5

// tickPose is the reconstructed pose of one entity after one tick.
type tickPose struct {
	Pose
	trajectory *trajectory
	// stepCount is the number of ticks for which the entity had been simulated.
	stepCount int64
	isKnown   bool
	// isContinuous allows interpolation from the entity's pose after the previous tick.
	isContinuous bool
}

// trajectory reconstructs an entity's pose after each tick from sparse keyframes. It interpolates
// by step count, not by tick number, so an entity stays still through the ticks that the server
// skipped for it. A segment is a part of the trajectory without a discontinuity.
type trajectory struct {
	kind      string
	stepCount int64
	// pending are the poses since the last keyframe, in tick order.
	pending []*tickPose
	// isSegmentStarted is set once the current segment has a tickPose.
	isSegmentStarted bool

	hasKeyframe       bool
	keyframe          Pose
	keyframeStepCount int64
	// velocity and angularVelocity apply at the keyframe, in metres and radians per step.
	velocity, angularVelocity mgl64.Vec3
	// averageSpeed is in metres per step, between the last two keyframes.
	averageSpeed float64
}

// addTick appends a pose that a later keyframe or endSegment fills in.
func (t *trajectory) addTick(pose *tickPose, id physics.ID, isStepped bool) {
	if isStepped {
		t.stepCount++
	}
	*pose = tickPose{Pose: Pose{ID: id}, trajectory: t, stepCount: t.stepCount, isContinuous: t.isSegmentStarted}
	t.pending, t.isSegmentStarted = append(t.pending, pose), true
}

// addKeyframe sets the pose after the latest tick, and interpolates the pending poses.
func (t *trajectory) addKeyframe(keyframe Pose) {
	steps := float64(t.stepCount - t.keyframeStepCount)
	hasInterval := t.hasKeyframe && steps > 0
	for _, pose := range t.pending {
		if pose.Pose, pose.isKnown = keyframe, true; hasInterval {
			pose.Pose = interpolatePose(t.keyframe, keyframe, float64(pose.stepCount-t.keyframeStepCount)/steps)
		}
	}
	if hasInterval {
		t.velocity = exact.Scale(keyframe.Position.Sub(t.keyframe.Position), 1/steps)
		t.angularVelocity = exact.Scale(computeRotationVector(t.keyframe.Rotation, keyframe.Rotation), 1/steps)
		t.averageSpeed = exact.Len(t.velocity)
	}
	t.pending, t.hasKeyframe, t.keyframe, t.keyframeStepCount = t.pending[:0], true, keyframe, t.stepCount
}

// isJump reports whether position is too far from the last keyframe for continuous motion.
func (t *trajectory) isJump(position mgl64.Vec3) bool {
	explained := exact.Mul(max(exact.Len(t.velocity), t.averageSpeed), float64(2*(t.stepCount-t.keyframeStepCount)))
	return t.hasKeyframe && exact.Len(position.Sub(t.keyframe.Position)) > explained+jumpMarginMetres
}

// addUnmarkedKeyframe is addKeyframe for format 1, which does not mark a jump that Simulate made.
// The tick of the jump is unknown, so it is placed at the keyframe.
func (t *trajectory) addUnmarkedKeyframe(keyframe Pose, maxExtrapolationSteps int64) {
	if count := len(t.pending); count > 0 && t.isJump(keyframe.Position) {
		last := t.pending[count-1]
		t.extrapolatePending(maxExtrapolationSteps)
		last.Pose, last.isContinuous = keyframe, false
		// If the entity has really reached this speed, the next interval is continuous again.
		t.averageSpeed = exact.Len(keyframe.Position.Sub(t.keyframe.Position)) / float64(max(t.stepCount-t.keyframeStepCount, 1))
		t.hasKeyframe = false
	}
	t.addKeyframe(keyframe)
}

// extrapolatePending continues the motion at the last keyframe, for at most maxSteps.
func (t *trajectory) extrapolatePending(maxSteps int64) {
	for _, pose := range t.pending {
		if pose.isKnown = t.hasKeyframe; pose.isKnown {
			steps := float64(min(pose.stepCount-t.keyframeStepCount, maxSteps))
			pose.Position = exact.AddScaled(t.keyframe.Position, t.velocity, steps)
			pose.Rotation = rotateByVector(t.keyframe.Rotation, exact.Scale(t.angularVelocity, steps))
		}
	}
	t.pending = t.pending[:0]
}

// endSegment extrapolates the pending poses, and makes the next tick discontinuous.
func (t *trajectory) endSegment(maxExtrapolationSteps int64) {
	t.extrapolatePending(maxExtrapolationSteps)
	*t = trajectory{kind: t.kind, stepCount: t.stepCount, pending: t.pending}
}

// interpolatePose is linear in position and spherical in rotation, along the shorter arc.
func interpolatePose(from, to Pose, fraction float64) Pose {
	switch {
	case fraction <= 0:
		return from
	case fraction >= 1:
		return to
	}
	return Pose{
		ID:       from.ID,
		Position: exact.AddScaled(from.Position, to.Position.Sub(from.Position), fraction),
		Rotation: rotateByVector(from.Rotation, exact.Scale(computeRotationVector(from.Rotation, to.Rotation), fraction)),
	}
}

// computeRotationVector returns the axis times the angle of the shortest world-space rotation
// between two orientations.
func computeRotationVector(from, to mgl64.Quat) mgl64.Vec3 {
	delta := exact.Compose(to, exact.Inverse(from))
	sine := exact.Len(delta.V)
	switch {
	case sine == 0:
		return mgl64.Vec3{}
	case delta.W < 0:
		return exact.Scale(delta.V, -2*exact.Atan2(sine, -delta.W)/sine)
	}
	return exact.Scale(delta.V, 2*exact.Atan2(sine, delta.W)/sine)
}

func rotateByVector(rotation mgl64.Quat, rotationVector mgl64.Vec3) mgl64.Quat {
	angle := exact.Len(rotationVector)
	if angle == 0 {
		return rotation
	}
	return exact.Compose(exact.AxisAngle(exact.Normalize(rotationVector), angle), rotation)
}
