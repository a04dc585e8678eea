package kernels

import k "github.com/slipstream/slipstream/simd/kernel"

// applyBrakes returns a wheel's angular velocity after the service brake, the handbrake and
// rolling resistance. These are friction torques: they can stop the wheel, but not reverse it.
// ABS limits only the service brake, to the slip that maxAidSlipVelocity allows.
func applyBrakes(wheel implicitWheel, tyre tyreContact, command drivetrainCommand, tuning *Tuning, wheelIndex int) k.Float {
	direction, angularSpeed := wheel.angularVelocity.Sign(), wheel.angularVelocity.Abs()
	absMinSpeed := tyre.freeRollingSpeed().Mul(direction).Sub(tyre.maxAidSlipVelocity()).Mul(tyre.radius.Inverse()).Clamp(k.Float{}, angularSpeed)
	brakeTorque := tuning.Axles[wheelIndex/2].BrakeTorque.Mul(command.brake)
	angularSpeed = angularSpeed.Sub(brakeTorque.Mul(wheel.compliance)).Max(tuning.Aids.Has(AidABS).Keep(absMinSpeed))

	resistingTorque := tuning.Wheels.RollingResistance.Add(tyre.hit.Rolling).Mul(tyre.load).Mul(tyre.radius)
	if isRear := wheelIndex >= 2; isRear {
		resistingTorque = resistingTorque.Add(command.handbrake.Keep(tuning.HandbrakeTorque))
	}
	return angularSpeed.Sub(resistingTorque.Mul(wheel.compliance)).AtLeast(0).Mul(direction).Flush(1e-9)
}
