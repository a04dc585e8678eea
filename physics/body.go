package physics

import (
	"errors"
	"math"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/internal/access"
	"github.com/slipstream/slipstream/simd"
)

// ID identifies a body, and is the same on every machine that simulates it. Contacts are solved in the order
// of ids, so results depend on them. No body has id 0.
type ID uint64

// ErrNoBody reports a zero or stale [Body], or an unknown [ID].
var ErrNoBody = simd.ErrStale

var errNilState = errors.New("physics: Body.ReadState: into is nil")

// Body is a handle to a body in one world. For a despawned body, and for the zero Body, its methods return
// [ErrNoBody]. A method that returns an error has changed nothing. A predict server or client restricts
// the methods that change its bodies.
type Body struct {
	group  *Group
	handle simd.Handle
}

// Exists reports whether the body is still in its world.
func (b Body) Exists() bool {
	return b.group != nil && access.Internal(&b.group.set.Store.Data).Contains(b.handle)
}

// ID returns the body's id, or 0 if it does not exist.
func (b Body) ID() ID {
	if !b.Exists() {
		return 0
	}
	return ID(b.group.set.Store.ID(b.Slot()))
}

// Group returns the group that the body was spawned in.
func (b Body) Group() *Group { return b.group }

// Slot returns the body's index in the arrays of its group's store.
func (b Body) Slot() int { return b.handle.Slot() }

// State returns the body's pose and velocity.
func (b Body) State() (state State, err error) {
	err = b.ReadState(&state)
	return state, err
}

// ReadState is State for a loop over many bodies. It copies no result, and takes a quarter of the time.
func (b Body) ReadState(into *State) error {
	if !b.Exists() {
		return ErrNoBody
	}
	if into == nil {
		return errNilState
	}
	block, lane := simd.Locate(b.Slot())
	into.load(&b.group.set.Motion[block], lane)
	return nil
}

// Speed returns the speed of the centre of mass in m/s, or 0 if the body does not exist.
func (b Body) Speed() float64 {
	if !b.Exists() {
		return 0
	}
	block, lane := simd.Locate(b.Slot())
	velocity := &b.group.set.Motion[block].Velocity
	x, y, z := float64(velocity.X[lane]), float64(velocity.Y[lane]), float64(velocity.Z[lane])
	return math.Sqrt(exact.Mul(x, x) + exact.Mul(y, y) + exact.Mul(z, z))
}

// Asleep reports whether the body was asleep during the last step.
func (b Body) Asleep() bool {
	block, lane := simd.Locate(b.Slot())
	return b.Exists() && b.group.set.Status[block].Asleep[lane] != 0
}

// Frame returns the reference frame that contains the body, and that its state is relative to.
func (b Body) Frame() Frame {
	if !b.Exists() {
		return Frame{}
	}
	room, carrier := b.group.set.Frame(b.Slot())
	return Frame{int(room), ID(carrier)}
}

// Filter returns the layers that the body is on, and the mask of layers that it collides with.
func (b Body) Filter() (layers, mask Layers, err error) {
	if !b.Exists() {
		return 0, 0, ErrNoBody
	}
	block, lane := simd.Locate(b.Slot())
	filter := b.group.set.Status[block].Filter[lane]
	return Layers(filter), Layers(filter >> 16), nil
}
