package physics

import (
	"fmt"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/internal/access"
	"github.com/slipstream/slipstream/internal/fixed"
	"github.com/slipstream/slipstream/internal/validate"
	"github.com/slipstream/slipstream/simd"
)

// Each exported method in this file consults the guard once. It then calls an unexported method, which
// requires that the body exists, and which the internal API shares. call is the name to use in errors.

// Wake wakes the body and marks it as edited. Every method that changes a body does the same.
func (b Body) Wake() error {
	err := b.checkEdit("Body.Wake")
	if err == nil {
		b.markEdited()
	}
	return err
}

// Move sets the body's state as the result of continuous motion: the body crosses the gates on its path, and
// is interpolated when drawn. It collides with nothing on that path.
func (b Body) Move(to State) error {
	const call = "Body.Move"
	if err := b.checkEdit(call); err != nil {
		return err
	}
	return b.move(call, &to)
}

// Teleport sets the body's state as a discontinuity: it crosses no gate, and is not interpolated.
func (b Body) Teleport(to State) error {
	const call = "Body.Teleport"
	if err := b.checkEdit(call); err != nil {
		return err
	}
	return b.teleport(call, &to)
}

// Respawn teleports the body and resets the state of its [Model], such as a car's wheels and gearbox.
func (b Body) Respawn(at State) error {
	const call = "Body.Respawn"
	if err := b.checkEdit(call); err != nil {
		return err
	}
	err := b.teleport(call, &at)
	if err == nil && b.group.model != nil {
		b.group.model.Reset(b.Slot())
	}
	return err
}

// Enter teleports the body into frame. at is relative to that frame.
func (b Body) Enter(frame Frame, at State) error {
	if err := b.checkStructuralChange("Body.Enter"); err != nil {
		return err
	}
	return b.enter(frame, &at)
}

// SetVelocity sets the linear velocity in m/s and the spin (angular velocity) in rad/s.
func (b Body) SetVelocity(velocity, spin mgl64.Vec3) error {
	const call = "Body.SetVelocity"
	if err := b.checkEdit(call); err != nil {
		return err
	}
	return b.setVelocity(call, velocity, spin)
}

// ApplyImpulse applies an impulse in N s at the centre of mass, and an angular impulse in N m s. Both are in
// world axes.
func (b Body) ApplyImpulse(impulse, angular mgl64.Vec3) error {
	const call = "Body.ApplyImpulse"
	if err := b.checkEdit(call); err != nil {
		return err
	}
	return b.applyImpulse(call, impulse, angular)
}

// ApplyImpulseAt applies an impulse in N s at a point in world space.
func (b Body) ApplyImpulseAt(impulse, point mgl64.Vec3) error {
	const call = "Body.ApplyImpulseAt"
	if err := b.checkEdit(call); err != nil {
		return err
	}
	block, lane := simd.Locate(b.Slot())
	centreOfMass := fixed.LaneToVec(&b.group.set.Motion[block].Position, lane)
	return b.applyImpulse(call, impulse, exact.Cross(point.Sub(centreOfMass), impulse))
}

// ApplyForce applies a force in N and a torque in N m for the duration of one tick. The velocity changes
// immediately, so there is no force accumulator outside the snapshot.
func (b Body) ApplyForce(force, torque mgl64.Vec3) error {
	const call = "Body.ApplyForce"
	if err := b.checkEdit(call); err != nil {
		return err
	}
	seconds := b.group.world.TickSeconds()
	return b.applyImpulse(call, exact.Scale(force, seconds), exact.Scale(torque, seconds))
}

// SetFilter sets the layers that the body is on, and the mask of layers that it collides with.
func (b Body) SetFilter(layers, mask Layers) error {
	err := b.checkEdit("Body.SetFilter")
	if err == nil {
		b.storeFilter(layers, mask)
	}
	return err
}

// Despawn removes the body from its world.
func (b Body) Despawn() error {
	if err := b.checkStructuralChange("Body.Despawn"); err != nil {
		return err
	}
	return b.despawn()
}

func (b Body) wrapError(call string, err error) error {
	return fmt.Errorf("physics: %s: body %d: %w", call, b.ID(), err)
}

// markEdited resets the body's sleep timer and sets its edited flag.
func (b Body) markEdited() (block, lane int) {
	block, lane = simd.Locate(b.Slot())
	b.group.set.Status[block].Rest[lane] = 0
	b.group.editedLanes[block] |= 1 << lane
	return block, lane
}

func (b Body) storeState(state *State) {
	block, lane := b.markEdited()
	state.store(&b.group.set.Motion[block], lane)
	b.group.queries.current.MarkMoved(b.Slot())
}

func (b Body) storeFilter(layers, mask Layers) {
	block, lane := b.markEdited()
	b.group.set.Status[block].Filter[lane] = int32(mask)<<16 | int32(layers)
}

func (b Body) move(call string, to *State) error {
	if err := to.validate(); err != nil {
		return b.wrapError(call, err)
	}
	b.storeState(to)
	return nil
}

func (b Body) teleport(call string, to *State) error {
	if err := b.move(call, to); err != nil {
		return err
	}
	block, lane := simd.Locate(b.Slot())
	b.group.set.Motion[block].Teleports[lane]++
	b.group.resetGatePath(b.Slot())
	return nil
}

func (b Body) enter(frame Frame, at *State) error {
	const call = "Body.Enter"
	if err := validate.Range("Room", float64(frame.Room), 0, MaxRoom); err != nil {
		return b.wrapError(call, err)
	}
	err := b.teleport(call, at)
	if err == nil {
		b.group.set.SetFrame(b.Slot(), int32(frame.Room), uint64(frame.Carrier))
	}
	return err
}

func (b Body) setVelocity(call string, velocity, spin mgl64.Vec3) error {
	if err := checkVelocity(velocity, spin); err != nil {
		return b.wrapError(call, err)
	}
	block, lane := b.markEdited()
	b.group.set.Motion[block].Velocity.SetLane(lane, fixed.Narrow(velocity))
	b.group.set.Motion[block].Spin.SetLane(lane, fixed.Narrow(spin))
	return nil
}

func (b Body) applyImpulse(call string, impulse, angularImpulse mgl64.Vec3) error {
	block, lane := simd.Locate(b.Slot())
	var state State
	state.load(&b.group.set.Motion[block], lane)
	shape := &b.group.set.Shape[block]
	localSpinChange := exact.Unrotate(state.Rotation, angularImpulse)
	for axis, inverseInertia := range shape.InverseInertia.Lane(lane) {
		localSpinChange[axis] = exact.Mul(localSpinChange[axis], float64(inverseInertia))
	}
	velocity := exact.AddScaled(state.Velocity, impulse, float64(shape.InverseMass[lane]))
	return b.setVelocity(call, velocity, state.Spin.Add(exact.Rotate(state.Rotation, localSpinChange)))
}

func (b Body) despawn() error {
	b.group.world.bodyIndex.remove(b.ID())
	err := access.Internal(&b.group.set.Store).Despawn(b.handle)
	b.group.refresh()
	return err
}
