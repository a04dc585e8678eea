//go:build chipmunk

package chipmunk

import (
	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict"
)

const mass = 1200 // kg

// Input is what a player sends.
type Input struct {
	Throttle, Steer float32 `slipstream:"min=-1,max=1,bits=7"`
}

// NewRules returns a game of top-down cars that Chipmunk moves and collides.
func NewRules() (*predict.Rules, *predict.Kind[Input, predict.None], error) {
	rules := predict.NewRules(physics.DefaultSettings(nil))
	if err := rules.UseEngine(newEngine); err != nil {
		return nil, nil, err
	}
	def := predict.Define[Input, predict.None](rules, "car", predict.PhysicsStepped{})
	def.Bodies[0] = physics.DefaultBodyDef(physics.Box(mgl64.Vec3{1.8, 1, 4.2}), mass)
	def.Simulate, def.RenderBetweenTicks = applyDriveForces, true
	cars, err := def.Register()
	return rules, cars, err
}

// applyDriveForces applies thrust, lateral grip and steering torque to the body in the store.
// Slipstream then writes that body to the engine.
func applyDriveForces(step *predict.Step, in Input, _ *predict.None) {
	motion := step.Motion()
	forwardSpeed, lateralSpeed := motion.Velocity.Dot(motion.Forward()), motion.Velocity.Dot(motion.Left())
	force := motion.Forward().Mul(8*float64(in.Throttle) - 0.6*forwardSpeed).Add(motion.Left().Mul(mgl64.Clamp(-8*lateralSpeed, -10, 10)))
	torque := mgl64.Vec3{0, 12 * (-0.15*float64(in.Steer)*forwardSpeed - motion.Spin[1]), 0}
	_ = step.Body().ApplyForce(force.Mul(mass), torque.Mul(mass)) // It cannot fail: both values are finite.
}
