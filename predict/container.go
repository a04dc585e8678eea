package predict

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/internal/validate"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict/internal/container"
	"github.com/slipstream/slipstream/predict/internal/entity"
)

// Container is a reference frame with static geometry of its own, such as a ferry's deck. An entity whose
// centre enters its volume is simulated, replicated and smoothed in that frame, as if the frame were at rest,
// until it leaves the volume. Containers do not nest.
type Container struct {
	// Room is the number of a physics.Interior in the static geometry.
	Room int
	// Centre and Size give the volume: a box, in metres in the frame.
	Centre, Size mgl64.Vec3
}

func (r *Rules) validateContainer(c Container) error {
	switch {
	case r.set.NewEngine != nil:
		return errors.New("a game that has its own engine has no containers")
	case !exact.Finite(exact.Len(c.Centre), exact.Len(c.Size)) || min(c.Size[0], c.Size[1], c.Size[2]) <= 0:
		return fmt.Errorf("a container needs a finite Centre and a Size above 0, not %v and %v", c.Centre, c.Size)
	}
	return validate.Range("a container's Room", c.Room, 1, physics.MaxRoom)
}

// AddContainer adds a container that is fixed in world space. For one that moves, see Definition.Carries.
func (r *Rules) AddContainer(c Container, position mgl64.Vec3, rotation mgl64.Quat) error {
	err, frame := r.validateContainer(c), Frame{Room: c.Room}
	switch {
	case r.isSealed.Load():
		err = errSealed
	case !exact.Finite(exact.Len(position), rotation.W, exact.Len(rotation.V)):
		err = fmt.Errorf("position %v and rotation %v must be finite", position, rotation)
	case slices.ContainsFunc(r.set.FixedContainers, func(other container.Instance) bool { return other.Frame == frame }):
		err = fmt.Errorf("a fixed container already has Room %d", c.Room)
	}
	if err != nil {
		return fmt.Errorf("predict: Rules.AddContainer: %w", err)
	}
	motion := physics.State{Position: position, Rotation: exact.NormalizeQuat(rotation)}
	r.set.FixedContainers = append(r.set.FixedContainers, container.Instance{Volume: entity.Volume(c), Frame: frame, Motion: motion})
	return nil
}

// MoveToFrame forces an entity into a container or out of one, and keeps its motion in world space. Teleport
// it afterwards if the container's volume would undo that.
func (s *Server) MoveToFrame(id EntityID, frame Frame) error {
	e, err := s.sim.Entities.Find(id)
	if err := cmp.Or(s.sim.Callbacks.RequireBetweenTicks("Server.MoveToFrame"), err); err != nil {
		return err
	}
	if !e.Kind().CanEnterContainer() {
		return fmt.Errorf("predict: Server.MoveToFrame: kind %q has no body or is a carrier, so it cannot be in a container", e.Kind().Name)
	}
	return s.sim.Containers.MoveToFrame(e, frame)
}
