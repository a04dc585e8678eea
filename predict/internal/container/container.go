// Package container moves entities between reference frames: world space, containers that are
// fixed in it, and containers that other entities carry.
package container

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/driver"
	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict/internal/entity"
)

// exitHysteresis is how many metres beyond a container's volume an entity must be to leave it, so
// that one on the boundary does not change frame on every tick.
const exitHysteresis = 0.25

// Instance is one container, and its frame's motion in world space.
type Instance struct {
	Volume entity.Volume
	Frame  physics.Frame
	Motion physics.State
}

// Set is the containers of one server or client.
type Set struct {
	entities *entity.Registry
	fixed    []Instance
	isUsed   bool

	instances    []Instance // scratch
	carrierPairs [][2]entity.ID
}

// NewSet returns the fixed containers, and those that the entities of a registry carry.
func NewSet(entities *entity.Registry, fixed []Instance, kinds []*entity.Kind) Set {
	return Set{entities: entities, fixed: fixed, isUsed: len(fixed) > 0 || slices.ContainsFunc(kinds, (*entity.Kind).IsCarrier)}
}

// IsUsed reports whether the game has any container.
func (s *Set) IsUsed() bool { return s.isUsed }

// CarrierPairs returns each entity that entered or left a carrier in the last Update, with that carrier.
func (s *Set) CarrierPairs() [][2]entity.ID { return s.carrierPairs }

// FrameMotion returns the motion of a frame in world space, in a snapshot or, if snapshot is nil, at
// present. World space, and a frame that does not exist, are at rest at the origin.
func (s *Set) FrameMotion(frame physics.Frame, snapshot *physics.Snapshot) (motion physics.State, exists bool) {
	if carrier, err := s.entities.Find(frame.Carrier); err == nil && carrier.Kind().Carries.Room == frame.Room && frame.Room != 0 {
		if data := carrier.Table.DataIn(snapshot); carrier.IsIn(data) {
			return carrier.MotionIn(data), true
		}
		return carrier.Motion(), true
	}
	for i := range s.fixed {
		if s.fixed[i].Frame == frame {
			return s.fixed[i].Motion, true
		}
	}
	return physics.State{Rotation: mgl64.QuatIdent()}, frame == physics.Frame{}
}

// MotionInFrame returns an entity's motion in any frame, in a snapshot or, if snapshot is nil, at present.
func (s *Set) MotionInFrame(e entity.Ref, frame physics.Frame, snapshot *physics.Snapshot) physics.State {
	data := e.Table.DataIn(snapshot)
	motion, ownFrame := e.MotionIn(data), e.FrameIn(data)
	if ownFrame == frame || e.Kind().Movement.IsBodiless {
		return motion
	}
	from, _ := s.FrameMotion(ownFrame, snapshot)
	to, _ := s.FrameMotion(frame, snapshot)
	return motion.Outside(from).Inside(to)
}

// WorldMotion returns an entity's present motion in world space.
func (s *Set) WorldMotion(e entity.Ref) physics.State {
	frame := e.Frame()
	if frame == (physics.Frame{}) {
		return e.Motion()
	}
	frameMotion, _ := s.FrameMotion(frame, nil)
	return e.Motion().Outside(frameMotion)
}

// WorldPosition returns the position of WorldMotion.
func (s *Set) WorldPosition(e entity.Ref) mgl64.Vec3 {
	if !s.isUsed || e.Frame().Room == 0 {
		return entity.PositionOf(e.Table.Motion(), e.Slot)
	}
	return s.WorldMotion(e).Position
}

// MoveToFrame changes an entity's frame, and keeps its motion in world space.
func (s *Set) MoveToFrame(e entity.Ref, frame physics.Frame) error {
	frameMotion, exists := s.FrameMotion(frame, nil)
	if !exists {
		return fmt.Errorf("predict: there is no container for frame %+v", frame)
	}
	return s.entities.SetFrame(e, frame, s.WorldMotion(e).Inside(frameMotion))
}

// DetachRiders moves the entities that carrier carries to world space.
func (s *Set) DetachRiders(carrier entity.Ref) (err error) {
	if !carrier.Kind().IsCarrier() {
		return nil
	}
	for e := range s.entities.All() {
		if e.Frame().Carrier == carrier.ID() {
			err = cmp.Or(err, s.MoveToFrame(e, physics.Frame{}))
		}
	}
	return err
}

// Update moves the entities that have entered or left a volume, at the end of a tick.
func (s *Set) Update() {
	if !s.isUsed {
		return
	}
	s.instances, s.carrierPairs = append(s.instances[:0], s.fixed...), s.carrierPairs[:0]
	for _, t := range s.entities.Active() {
		if volume := t.Kind.Carries; t.Kind.IsCarrier() {
			for slot := range t.Data.Slots() {
				s.instances = append(s.instances, Instance{volume, physics.Frame{Room: volume.Room, Carrier: t.At(slot).ID()}, t.At(slot).Motion()})
			}
		}
	}
	if len(s.instances) == 0 {
		return
	}
	slices.SortStableFunc(s.instances, func(a, b Instance) int { return cmp.Compare(a.Frame.Carrier, b.Frame.Carrier) })
	for e := range s.entities.All() {
		if e.Kind().CanEnterContainer() && e.InputSource().Source != driver.NotStepped {
			s.updateEntity(e)
		}
	}
}

func (s *Set) updateEntity(e entity.Ref) {
	frame, position := e.Frame(), e.Motion().Position
	for i := range s.instances {
		instance := &s.instances[i]
		isLeaving := frame == instance.Frame && !instance.Volume.Contains(position, exitHysteresis)
		isEntering := frame == physics.Frame{} && instance.Volume.Contains(exact.Unrotate(instance.Motion.Rotation, position.Sub(instance.Motion.Position)), 0)
		if !isLeaving && !isEntering {
			continue
		}
		target := instance.Frame
		if isLeaving {
			target = physics.Frame{}
		}
		// The move fails only if the result is outside the world's limits. The entity then stays in its frame.
		if s.MoveToFrame(e, target) == nil && instance.Frame.Carrier != 0 {
			s.carrierPairs = append(s.carrierPairs, [2]entity.ID{e.ID(), instance.Frame.Carrier})
		}
		return
	}
}
