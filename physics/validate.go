package physics

import (
	"cmp"
	"fmt"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/internal/fixed"
	"github.com/slipstream/slipstream/internal/validate"
)

func (s *State) validate() error {
	return cmp.Or(checkPosition(s.Position), checkRotation(s.Rotation), checkVelocity(s.Velocity, s.Spin))
}

func checkPosition(p mgl64.Vec3) error {
	if !fixed.InRange(p) {
		return fmt.Errorf("position (%g, %g, %g) is not within %d m of the origin along each axis", p[0], p[1], p[2], Reach)
	}
	return nil
}

func checkRotation(q mgl64.Quat) error {
	if !exact.Finite(exact.Mul(q.W, q.W) + exact.Dot(q.V, q.V)) {
		return fmt.Errorf("rotation (%g; %g, %g, %g) is not finite", q.W, q.V[0], q.V[1], q.V[2])
	}
	return nil
}

func checkVelocity(velocity, spin mgl64.Vec3) error {
	return cmp.Or(validate.Range("the speed", exact.Len(velocity), 0, MaxSpeed), validate.Range("the spin", exact.Len(spin), 0, MaxSpin))
}

func checkSize(size mgl64.Vec3, maxSize float64) error {
	const minSize = 0.01 // m. A smaller shape would be thinner than the collision margins.
	return cmp.Or(validate.Range("the size along X", size[0], minSize, maxSize), validate.Range("the size along Y", size[1], minSize, maxSize),
		validate.Range("the size along Z", size[2], minSize, maxSize))
}
