package kernels

import (
	"github.com/slipstream/slipstream/physics/body"
	k "github.com/slipstream/slipstream/simd/kernel"
)

const (
	// BumpStopOffset is the distance in m from a mount to the wheel's centre when the bump stop
	// engages. It keeps the ray's origin above the ground when the bump stop is compressed.
	BumpStopOffset = 0.15
	// BumpStopStiffness is the rate of the bump stop, as a multiple of the spring rate.
	BumpStopStiffness = 4
)

// Suspension is the tuning of one axle's raycast suspension. Rates are for one wheel.
type Suspension struct {
	FreeLength   k.Float // m from the mount to the ground at zero load
	SpringRate   k.Float // N/m
	DampingRate  k.Float // N s/m
	AntiRollRate k.Float // N/m of difference in compression between the two wheels
}

// contactPatch is the contact between one tyre and the ground.
type contactPatch struct {
	hit                                   body.Hit
	point                                 k.Vec3 // m from the centre of mass
	normal, longitudinalAxis, lateralAxis k.Vec3
	velocity                              k.Vec3  // m/s of the chassis at point
	load                                  k.Float // normal force in N; 0 without contact
}

// computeContactPatch returns the patch of the wheel at mount, without its load. basis is the
// chassis's orientation, and heading is the direction in which the wheel points.
func computeContactPatch(mount k.Vec3, hit body.Hit, basis k.Basis, velocity, angularVelocity, heading k.Vec3) contactPatch {
	patch := contactPatch{hit: hit, point: k.Vec3{X: mount.X, Y: mount.Y.Sub(hit.Distance), Z: mount.Z}, normal: basis.In(hit.Normal)}
	patch.velocity = velocity.Add(angularVelocity.Cross(patch.point))
	patch.lateralAxis = patch.normal.Cross(heading).Normalize()
	patch.longitudinalAxis = patch.lateralAxis.Cross(patch.normal)
	return patch
}

// computeWheelLoads sets each patch's load from its spring, bump stop, anti-roll bar and damper.
func computeWheelLoads(patches *[4]contactPatch, tuning *Tuning, car *Car) {
	var compression [4]k.Float
	for i, patch := range patches {
		freeLength := tuning.Axles[i/2].Suspension.FreeLength
		length := patch.hit.Distance.Min(freeLength)
		car.Telemetry.Wheels[i].SuspensionLength, compression[i] = length, freeLength.Sub(length)
	}
	for i := range patches {
		patch, suspension, opposite := &patches[i], tuning.Axles[i/2].Suspension, i^1
		bumpStopCompression := tuning.Wheels.Radius.Plus(BumpStopOffset).Sub(patch.hit.Distance).AtLeast(0)
		springForce := compression[i].Add(bumpStopCompression.Times(BumpStopStiffness)).Mul(suspension.SpringRate)
		antiRollForce := compression[i].Sub(compression[opposite]).Mul(suspension.AntiRollRate)
		damperForce := patch.velocity.Dot(patch.normal).Mul(suspension.DampingRate)
		// The contact is unilateral, so the load is never negative.
		patch.load = compression[i].Above(0).Keep(springForce.Add(antiRollForce).Sub(damperForce).AtLeast(0))
	}
}
