package recording

import (
	"math"
	"slices"

	"github.com/slipstream/slipstream/driver"
	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict/recorded"
)

// maxHoldSeconds limits the render frames in one skipped range. They are all identical, and
// the range can be hours long if the server was suspended.
const maxHoldSeconds = 10

// Interpolator computes poses at a fixed frame rate. It buffers the ticks between two pose samples,
// reconstructs each entity's pose after each of them, and resamples those poses.
type Interpolator struct {
	format    int
	tickRate  int
	frameRate float64
	emit      func(seconds, tick float64, poses []Pose)

	trajectories map[physics.ID]*trajectory
	// kindHasBody has the kinds that have appeared in a keyframe. Format 1 does not mark bodiless kinds.
	kindHasBody map[string]bool
	buffered    []tickPoses

	hasPrevious    bool
	firstTick      driver.Tick
	previous       tickPoses // It is the last tick that was resampled.
	nextFrameIndex int64
	targets        map[*trajectory]Pose
	poses          []Pose
}

type tickPoses struct {
	tick  driver.Tick
	poses []tickPose
}

// NewInterpolator returns an Interpolator that calls emit for each render frame, with its time since
// the first tick and its fractional tick number. The poses are valid during the call.
func NewInterpolator(header *Header, frameRate float64, emit func(seconds, tick float64, poses []Pose)) *Interpolator {
	return &Interpolator{
		format: header.Format, tickRate: header.TickRate, frameRate: frameRate, emit: emit,
		trajectories: map[physics.ID]*trajectory{}, kindHasBody: map[string]bool{}, targets: map[*trajectory]Pose{},
	}
}

// maxExtrapolationSteps is the number of ticks between two pose samples.
func (p *Interpolator) maxExtrapolationSteps() int64 {
	return int64(p.tickRate+samplesPerSecond-1) / samplesPerSecond
}

// AddTick adds a tick that a Decoder has validated.
func (p *Interpolator) AddTick(tick *recorded.Tick, discontinuities *Discontinuities) {
	if len(p.buffered) > p.tickRate { // Only a corrupt file has a second without a pose sample.
		p.Flush()
	}
	p.addKeyframes(discontinuities.Before)
	for _, entity := range tick.Despawns {
		if t := p.trajectories[entity.ID]; t != nil {
			t.endSegment(p.maxExtrapolationSteps())
			delete(p.trajectories, entity.ID)
		}
	}
	for _, entity := range tick.Spawns {
		p.trajectories[entity.ID] = &trajectory{kind: entity.Kind}
	}
	for _, entity := range tick.Teleports {
		p.trajectories[entity.ID].endSegment(p.maxExtrapolationSteps())
	}
	if p.format == 1 {
		for i := range tick.States {
			p.addFormat1State(&tick.States[i])
		}
	}

	// The slices of earlier ticks are reused. poses must not grow later, because trajectories point into it.
	p.buffered = slices.Grow(p.buffered, 1)[:len(p.buffered)+1]
	current := &p.buffered[len(p.buffered)-1]
	current.tick, current.poses = tick.Tick, slices.Grow(current.poses[:0], len(tick.Inputs))[:len(tick.Inputs)]
	for i, input := range tick.Inputs {
		p.trajectories[input.ID].addTick(&current.poses[i], input.ID, input.Source != recorded.NotStepped)
	}
	p.addKeyframes(discontinuities.After)
}

// addFormat1State uses a state as a keyframe, since format 1 has no poses at spawns and teleports.
// A state in a container is not in world space, and is ignored.
func (p *Interpolator) addFormat1State(state *recorded.State) {
	motion, err := state.Motion()
	container, _ := state.Engine.Lookup("Place.Room")
	if err != nil || container.Bits != 0 || !exact.Finite(motion.Rotation.W, exact.Len(motion.Rotation.V), motion.Speed(), exact.Len(motion.Spin)) {
		return
	}
	t := p.trajectories[state.ID]
	if state.Reason == recorded.Edited && t.isJump(motion.Position) {
		t.endSegment(p.maxExtrapolationSteps())
	}
	t.addUnmarkedKeyframe(Pose{state.ID, motion.Position, motion.Rotation}, p.maxExtrapolationSteps())
	tickSeconds := 1 / float64(p.tickRate)
	t.velocity, t.angularVelocity = exact.Scale(motion.Velocity, tickSeconds), exact.Scale(motion.Spin, tickSeconds)
}

func (p *Interpolator) addKeyframes(poses []Pose) {
	for _, pose := range poses {
		t := p.trajectories[pose.ID]
		if t == nil {
			continue
		}
		if p.kindHasBody[t.kind] = true; p.format == 1 {
			t.addUnmarkedKeyframe(pose, p.maxExtrapolationSteps())
		} else {
			t.addKeyframe(pose)
		}
	}
}

// AddPoseSample adds the poses after the latest tick, and emits the render frames up to it.
func (p *Interpolator) AddPoseSample(poses []Pose) {
	p.addKeyframes(poses)
	p.Flush()
}

// Flush emits the render frames up to the latest tick. Poses without a later keyframe are extrapolated.
func (p *Interpolator) Flush() {
	for i := range p.buffered {
		current := &p.buffered[i]
		for j := range current.poses {
			pose := &current.poses[j]
			pose.trajectory.extrapolatePending(p.maxExtrapolationSteps())
			pose.isKnown = pose.isKnown && p.kindHasBody[pose.trajectory.kind]
		}
		if !p.hasPrevious {
			p.hasPrevious, p.firstTick, p.previous.tick = true, current.tick, current.tick
		}
		p.emitFrames(current)
		p.previous, *current = *current, p.previous
	}
	p.buffered = p.buffered[:0]
}

// emitFrames emits the render frames after the previous tick, up to and including the current one.
func (p *Interpolator) emitFrames(current *tickPoses) {
	// Offsets are in ticks since the first tick.
	endOffset, holdEndOffset := float64(current.tick-p.firstTick), float64(p.previous.tick-p.firstTick+driver.Tick(maxHoldSeconds*p.tickRate))
	if p.computeFrameOffset() > endOffset {
		return
	}
	for _, pose := range current.poses {
		if pose.isKnown && pose.isContinuous {
			p.targets[pose.trajectory] = pose.Pose
		}
	}
	for ; ; p.nextFrameIndex++ {
		if offset := p.computeFrameOffset(); offset > holdEndOffset && offset < endOffset-1 {
			p.nextFrameIndex = max(p.nextFrameIndex, int64(math.Ceil((endOffset-1)*p.frameRate/float64(p.tickRate))))
		}
		offset := p.computeFrameOffset()
		if offset > endOffset {
			break
		}
		source := &p.previous
		if offset == endOffset {
			source = current
		}
		p.poses = p.poses[:0]
		for _, pose := range source.poses {
			if target, isContinuous := p.targets[pose.trajectory]; pose.isKnown && isContinuous {
				p.poses = append(p.poses, interpolatePose(pose.Pose, target, offset-(endOffset-1)))
			} else if pose.isKnown {
				p.poses = append(p.poses, pose.Pose)
			}
		}
		p.emit(float64(p.nextFrameIndex)/p.frameRate, float64(p.firstTick)+offset, p.poses)
	}
	for _, pose := range current.poses {
		delete(p.targets, pose.trajectory)
	}
}

// computeFrameOffset returns the time of the next render frame, in ticks since the first tick.
func (p *Interpolator) computeFrameOffset() float64 {
	return float64(p.nextFrameIndex) * float64(p.tickRate) / p.frameRate
}
