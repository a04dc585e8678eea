package kernels

import k "github.com/slipstream/slipstream/simd/kernel"

const (
	// MaxTorquePoints is the maximum number of points on a torque curve.
	MaxTorquePoints = 8
	// revLimiterBand is the fraction of the redline, above it, over which torque falls to 0.
	revLimiterBand = 0.02
	// launchSpeedFraction is the fraction of the redline at which the slipping clutch holds the
	// engine at full throttle.
	launchSpeedFraction = 0.45
)

// Engine is the tuning of the engine. Its torque curve is piecewise linear from idle to the
// redline, and includes the drivetrain's losses. Unused points repeat the redline.
type Engine struct {
	CurveSpeeds        [MaxTorquePoints]k.Float     // rad/s
	IdleTorque         k.Float                      // N m at the first point
	CurveSlopes        [MaxTorquePoints - 1]k.Float // N m/(rad/s) from each point to the next
	Inertia            k.Float                      // kg m^2
	BrakingCoefficient k.Float                      // engine braking in N m/(rad/s) above idle
}

// evaluateTorqueCurve returns the torque in N m at full throttle and speed rad/s, after the rev limiter.
func (e Engine) evaluateTorqueCurve(speed k.Float) k.Float {
	torque := e.IdleTorque
	for i, slope := range e.CurveSlopes {
		torque = torque.Add(speed.Clamp(e.CurveSpeeds[i], e.CurveSpeeds[i+1]).Sub(e.CurveSpeeds[i]).Mul(slope))
	}
	overRev := speed.Div(e.CurveSpeeds[MaxTorquePoints-1]).Plus(-1)
	return torque.Mul(overRev.Times(-1 / revLimiterBand).Plus(1).Saturate())
}

// driveOutput is the engine's effect on each wheel of the front and the rear axle.
type driveOutput struct {
	torque           [2]k.Float // N m
	reflectedInertia [2]k.Float // kg m^2: the engine's inertia through the gear ratio
}

// computeDriveTorque derives the engine speed from the driven wheels, and returns the engine's
// output. The clutch slips while the wheels would turn the engine below its launch speed.
func computeDriveTorque(car *Car, tuning *Tuning, command drivetrainCommand) (output driveOutput) {
	engine := tuning.Engine
	idleSpeed, redline := engine.CurveSpeeds[0], engine.CurveSpeeds[MaxTorquePoints-1]
	wheelSplits := [2]k.Float{tuning.FrontTorqueSplit.Times(0.5), k.Const(1).Sub(tuning.FrontTorqueSplit).Times(0.5)}
	frontSum, rearSum := car.Wheels[0].AngularVelocity.Add(car.Wheels[1].AngularVelocity), car.Wheels[2].AngularVelocity.Add(car.Wheels[3].AngularVelocity)
	inputShaftSpeed := frontSum.Mul(wheelSplits[0]).Add(rearSum.Mul(wheelSplits[1])).Mul(command.gearRatio)
	launchSpeed := idleSpeed.Lerp(redline.Times(launchSpeedFraction).Max(idleSpeed), command.throttle)
	engineSpeed := inputShaftSpeed.Max(launchSpeed)
	car.Telemetry.EngineSpeed = engineSpeed

	engineTorque := engine.evaluateTorqueCurve(engineSpeed).Mul(command.throttle).Mul(car.Factors.Power)
	engineBraking := inputShaftSpeed.Sub(idleSpeed).AtLeast(0).Mul(engine.BrakingCoefficient).Mul(k.Const(1).Sub(command.throttle))
	torque := command.inGear.Keep(engineTorque.Sub(engineBraking).Mul(command.gearRatio))
	inertia := command.inGear.And(inputShaftSpeed.Greater(launchSpeed)).Keep(engine.Inertia.Mul(command.gearRatio.Square()))
	for axle, split := range wheelSplits {
		output.torque[axle], output.reflectedInertia[axle] = torque.Mul(split), inertia.Mul(split)
	}
	return output
}
