package smoothing

import (
	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/internal/fixed"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict/internal/entity"
)

// offsetFrame is the reference frame that an entity's offset is expressed in. It has that frame's last known
// pose, since a carrier can be despawned.
type offsetFrame struct {
	frame    physics.Frame
	position mgl64.Vec3
	rotation mgl64.Quat
}

// moveDrawnPoseToWorld composes the drawn pose of an entity in a container with the container's drawn pose.
func (s *Smoother) moveDrawnPoseToWorld(e entity.Ref) {
	frame := e.Frame()
	if frame.Room == 0 {
		return
	}
	framePose, _ := s.containers.FrameMotion(frame, nil)
	if carrier, err := s.entities.Find(frame.Carrier); err == nil {
		state, lane := s.stateOf(carrier)
		framePose = readPose(&state.Drawn, lane)
	}
	state, lane := s.stateOf(e)
	writePose(&state.Drawn, lane, readPose(&state.Drawn, lane).Outside(framePose))
}

// ConvertOffsets expresses each offset in the reference frame that its entity is now in. It must follow each
// predicted tick and precede EndReplay.
func (s *Smoother) ConvertOffsets() {
	if !s.containers.IsUsed() {
		return
	}
	for e := range s.entities.All() {
		last, frame := &s.tables[e.Kind().Index].frames.In(e.Table.Data)[e.Slot], e.Frame()
		if last.frame == (physics.Frame{}) && frame == (physics.Frame{}) {
			continue
		}
		to, _ := s.containers.FrameMotion(frame, nil)
		if last.frame != frame {
			from, exists := s.containers.FrameMotion(last.frame, nil)
			if !exists {
				from = physics.State{Position: last.position, Rotation: last.rotation}
			}
			s.convertOffset(e, from, to)
		}
		*last = offsetFrame{frame, to.Position, to.Rotation}
	}
}

// convertOffset takes the poses of the old and the new frame in world space.
func (s *Smoother) convertOffset(e entity.Ref, from, to physics.State) {
	state, lane := s.stateOf(e)
	rotation := exact.Compose(exact.Inverse(to.Rotation), from.Rotation)
	state.Offset.SetLane(lane, fixed.Narrow(exact.Rotate(rotation, fixed.Widen(state.Offset.Lane(lane)))))
	state.RotationOffset.V.SetLane(lane, fixed.Narrow(exact.Rotate(rotation, fixed.Widen(state.RotationOffset.V.Lane(lane)))))
	if state.PreReplayPose.Rotation.Lane(lane) != (mgl32.Quat{}) { // A replay that changes the frame is smoothed like any other.
		writePose(&state.PreReplayPose, lane, readPose(&state.PreReplayPose, lane).Outside(from).Inside(to))
		state.PreReplayTeleportCount[lane] = e.TeleportCount()
	}
}
