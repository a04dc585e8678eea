package kernels

import (
	"github.com/slipstream/slipstream/physics/body"
	k "github.com/slipstream/slipstream/simd/kernel"
)

// computeAerodynamics returns the sum of drag, which acts at the centre of mass, and downforce,
// which acts at each axle. Both are quadratic in speed.
func computeAerodynamics(velocity k.Vec3, probes *body.Probes, tuning *Tuning, dragFactor k.Float) wrench {
	total := wrench{force: velocity.Scale(velocity.Len().Mul(tuning.DragCoefficient).Mul(dragFactor).Neg())}
	for i, axle := range tuning.Axles {
		downforce := velocity.Z.AtLeast(0).Square().Mul(axle.DownforceCoefficient)
		total.force.Y = total.force.Y.Sub(downforce)
		total.torque.X = total.torque.X.Add(downforce.Mul(probes.Mounts[2*i].Z))
	}
	return total
}
