package kernels

import (
	"github.com/slipstream/slipstream/physics/body"
	k "github.com/slipstream/slipstream/simd/kernel"
)

// Steering is the tuning of the speed-sensitive steering.
type Steering struct {
	MaxAngle         k.Float // rad at a standstill
	SpeedSensitivity k.Float // s/m: MaxAngle is divided by 1 + SpeedSensitivity * speed
	MaxRate          k.Float // rad/s
}

// updateSteering moves the steering angle toward the input, and returns the heading of each wheel
// as a vector that is not normalised. forwardSpeed is in m/s.
func updateSteering(car *Car, steering Steering, probes *body.Probes, forwardSpeed k.Float, step TimeStep) [4]k.Vec3 {
	targetAngle := car.Controls.Steer.Neg().Mul(steering.MaxAngle).Div(forwardSpeed.Abs().Mul(steering.SpeedSensitivity).Plus(1))
	car.SteeringAngle = car.SteeringAngle.Add(targetAngle.Sub(car.SteeringAngle).Within(steering.MaxRate.Mul(step.Seconds)))

	// With Ackermann geometry, both front wheels turn about one point on the line of the rear axle.
	sin, cos := k.SinCos(car.SteeringAngle)
	wheelbase := probes.Mounts[0].Z.Sub(probes.Mounts[2].Z)
	frontHeading := func(wheelIndex int) k.Vec3 {
		return k.Vec3{X: sin.Mul(wheelbase), Z: cos.Mul(wheelbase).Sub(sin.Mul(probes.Mounts[wheelIndex].X))}
	}
	forward := k.Vec3{Z: k.Const(1)}
	return [4]k.Vec3{frontHeading(0), frontHeading(1), forward, forward}
}
