package kernels

import k "github.com/slipstream/slipstream/simd/kernel"

// applyDriveTorque distributes the drive torque to the wheels through torque-sensing limited-slip
// differentials, at the centre and on each axle, and then applies traction control.
func applyDriveTorque(wheels *[4]implicitWheel, tyres *[4]tyreContact, drive driveOutput, tuning *Tuning) {
	undriven := *wheels
	for i := range wheels {
		wheels[i].applyTorque(drive.torque[i/2])
	}

	sumAxle := func(left int) implicitWheel {
		return implicitWheel{wheels[left].angularVelocity.Add(wheels[left+1].angularVelocity), wheels[left].compliance.Add(wheels[left+1].compliance)}
	}
	frontToRear := computeLockingTorque(sumAxle(0), sumAxle(2), drive.torque[0].Add(drive.torque[1]).Abs().Times(0.5).Mul(tuning.CentreDifferentialLock))
	for axle, centreTransfer := range [2]k.Float{frontToRear.Neg(), frontToRear} {
		left, right := &wheels[2*axle], &wheels[2*axle+1]
		leftToRight := computeLockingTorque(*left, *right, drive.torque[axle].Add(centreTransfer).Abs().Mul(tuning.Axles[axle].DifferentialLock))
		left.applyTorque(centreTransfer.Sub(leftToRight))
		right.applyTorque(centreTransfer.Add(leftToRight))
	}

	for i := range wheels {
		wheels[i].angularVelocity = tuning.Aids.Has(AidTractionControl).Select(limitWheelspin(wheels[i], undriven[i], tyres[i]), wheels[i].angularVelocity)
	}
}

// computeLockingTorque returns the torque in N m that a differential's clutch transfers from source
// to target: that which equalises their angular velocities, up to maxTorque.
func computeLockingTorque(source, target implicitWheel, maxTorque k.Float) k.Float {
	return source.angularVelocity.Sub(target.angularVelocity).Div(source.compliance.Add(target.compliance)).Within(maxTorque)
}

// limitWheelspin is traction control. It returns the driven wheel's angular velocity, limited to the
// slip that maxAidSlipVelocity allows. It only removes drive torque, and never brakes the wheel.
func limitWheelspin(driven, undriven implicitWheel, tyre tyreContact) k.Float {
	inverseRadius := tyre.radius.Inverse()
	freeRolling, maxSlip := tyre.freeRollingSpeed().Mul(inverseRadius), tyre.maxAidSlipVelocity().Mul(inverseRadius)
	return driven.angularVelocity.Clamp(freeRolling.Sub(maxSlip).Min(undriven.angularVelocity), freeRolling.Add(maxSlip).Max(undriven.angularVelocity))
}
