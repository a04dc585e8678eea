package physics

import (
	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/internal/fixed"
	"github.com/slipstream/slipstream/physics/body"
	"github.com/slipstream/slipstream/physics/internal/data"
	"github.com/slipstream/slipstream/simd"
)

// The limits of a body's state.
const (
	Reach    = fixed.WorldHalfExtent // the world's half extent: m from the origin, along each axis
	MaxSpeed = data.MaxSpeed         // m/s
	MaxSpin  = data.MaxSpin          // rad/s
)

// State is the pose and the velocity of a body.
type State struct {
	Position mgl64.Vec3 // m, of the centre of mass
	Rotation mgl64.Quat // As an argument, zero means the identity.
	Velocity mgl64.Vec3 // m/s
	Spin     mgl64.Vec3 // angular velocity in rad/s, in world axes
}

// StateOf reads one lane of a block. It returns the zero State if m is nil.
func StateOf(m *body.Motion, lane int) (s State) {
	if m != nil {
		s.load(m, lane)
	}
	return s
}

func (s *State) load(m *body.Motion, lane int) {
	lane &= simd.Lanes - 1 // This removes the bounds checks.
	// Components are assigned one by one, because Go copies an array result, and the copy stalls.
	position := &m.Position
	s.Position[0], s.Position[1], s.Position[2] = fixed.ToMetres(position.X[lane]), fixed.ToMetres(position.Y[lane]), fixed.ToMetres(position.Z[lane])
	s.Rotation.W = float64(m.Rotation.W[lane])
	fixed.WidenLane(&s.Rotation.V, &m.Rotation.V, lane)
	fixed.WidenLane(&s.Velocity, &m.Velocity, lane)
	fixed.WidenLane(&s.Spin, &m.Spin, lane)
}

func (s *State) store(m *body.Motion, lane int) {
	m.Position.SetLane(lane, fixed.FromVec(s.Position))
	m.Rotation.SetLane(lane, fixed.NarrowQuat(exact.NormalizeQuat(s.Rotation)))
	m.Velocity.SetLane(lane, fixed.Narrow(s.Velocity))
	m.Spin.SetLane(lane, fixed.Narrow(s.Spin))
}

// Inside converts s to the local space of a moving reference frame, whose own state is frame.
func (s State) Inside(frame State) State {
	offset := s.Position.Sub(frame.Position)
	return State{
		Position: exact.Unrotate(frame.Rotation, offset), Rotation: exact.Compose(exact.Inverse(frame.Rotation), s.Rotation),
		Velocity: exact.Unrotate(frame.Rotation, s.Velocity.Sub(frame.Velocity).Sub(exact.Cross(frame.Spin, offset))),
		Spin:     exact.Unrotate(frame.Rotation, s.Spin.Sub(frame.Spin)),
	}
}

// Outside is the inverse of Inside.
func (s State) Outside(frame State) State {
	offset := exact.Rotate(frame.Rotation, s.Position)
	return State{
		Position: frame.Position.Add(offset), Rotation: exact.Compose(frame.Rotation, s.Rotation),
		Velocity: exact.Rotate(frame.Rotation, s.Velocity).Add(frame.Velocity).Add(exact.Cross(frame.Spin, offset)),
		Spin:     exact.Rotate(frame.Rotation, s.Spin).Add(frame.Spin),
	}
}

// Forward returns the body's local +Z in world axes.
func (s State) Forward() mgl64.Vec3 { return exact.Rotate(s.Rotation, mgl64.Vec3{0, 0, 1}) }

// Up returns the body's local +Y in world axes.
func (s State) Up() mgl64.Vec3 { return exact.Rotate(s.Rotation, mgl64.Vec3{0, 1, 0}) }

// Left returns the body's local +X in world axes.
func (s State) Left() mgl64.Vec3 { return exact.Rotate(s.Rotation, mgl64.Vec3{1, 0, 0}) }

// Speed returns the length of Velocity.
func (s State) Speed() float64 { return exact.Len(s.Velocity) }
