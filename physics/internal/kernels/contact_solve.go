package kernels

import (
	"github.com/slipstream/slipstream/physics/internal/data"
	k "github.com/slipstream/slipstream/simd/kernel"
)

// convergenceTolerance in m/s is the smallest velocity change that justifies another iteration. It moves a
// body by less than one fixed-point unit in a step.
const convergenceTolerance = 2e-4

// pairVelocity accumulates the impulses of one constraint. No two lanes share a dynamic body, and Go code
// scatters the results between kernel calls.
type pairVelocity data.PairVelocity

func loadVelocities(indices *data.ConstraintIndices, velocities k.Table[data.BodyVelocity]) pairVelocity {
	return pairVelocity{A: velocities.At(indices.A), B: velocities.At(indices.B)}
}

// relativeLinear returns the linear term of the relative velocity along direction.
func (v *pairVelocity) relativeLinear(direction k.Vec3) k.Float {
	return v.B.Linear.Sub(v.A.Linear).Dot(direction)
}

// relativeAngular returns the angular term of the relative velocity along axis.
func (v *pairVelocity) relativeAngular(axis *data.ConstraintAxis) k.Float {
	return v.B.Angular.Dot(axis.AngularJacobianB).Sub(v.A.Angular.Dot(axis.AngularJacobianA))
}

// accumulateImpulse sets the accumulated impulse of axis, applies the angular part of the change, and
// returns the change.
func (v *pairVelocity) accumulateImpulse(axis *data.ConstraintAxis, impulse k.Float) (delta k.Float) {
	delta, axis.Impulse = impulse.Sub(axis.Impulse), impulse
	v.A.Angular, v.B.Angular = v.A.Angular.Sub(axis.InvInertiaJacobianA.Scale(delta)), v.B.Angular.AddScaled(axis.InvInertiaJacobianB, delta)
	return delta
}

func (v *pairVelocity) applyLinearImpulse(c *data.ContactConstraint, impulse k.Vec3) {
	v.A.Linear = v.A.Linear.Sub(impulse.Scale(c.InverseMassA))
	v.B.Linear = v.B.Linear.AddScaled(impulse, c.InverseMassB)
}

// solveNormal solves each point in sequence, and returns the sum of their accumulated impulses.
func (v *pairVelocity) solveNormal(c *data.ContactConstraint, target func(*data.NormalConstraint) k.Float) (normalImpulse k.Float) {
	linearVelocity, inverseMass := v.relativeLinear(c.Normal), c.InverseMassA.Add(c.InverseMassB)
	var totalDelta k.Float
	for i := range c.NormalConstraints {
		point := &c.NormalConstraints[i]
		velocityError := target(point).Sub(linearVelocity).Sub(v.relativeAngular(&point.ConstraintAxis))
		delta := v.accumulateImpulse(&point.ConstraintAxis, point.Impulse.Add(velocityError.Mul(point.EffectiveMass)).AtLeast(0))
		linearVelocity, totalDelta, normalImpulse = linearVelocity.Add(delta.Mul(inverseMass)), totalDelta.Add(delta), normalImpulse.Add(point.Impulse)
	}
	v.applyLinearImpulse(c, c.Normal.Scale(totalDelta))
	return normalImpulse
}

// solveFriction solves the two tangents together, clamped to the friction cone, and then twist friction.
func (v *pairVelocity) solveFriction(c *data.ContactConstraint, normalImpulse k.Float) {
	maxImpulse := c.Friction.Mul(normalImpulse)
	var unclamped [2]k.Float
	for i := range c.TangentConstraints {
		axis := &c.TangentConstraints[i]
		unclamped[i] = axis.Impulse.Sub(v.relativeLinear(c.Tangents[i]).Add(v.relativeAngular(axis)).Mul(axis.EffectiveMass))
	}
	scale := maxImpulse.Div(unclamped[0].Square().Add(unclamped[1].Square()).Sqrt().AtLeast(1e-12)).AtMost(1)
	delta0 := v.accumulateImpulse(&c.TangentConstraints[0], unclamped[0].Mul(scale))
	delta1 := v.accumulateImpulse(&c.TangentConstraints[1], unclamped[1].Mul(scale))
	v.applyLinearImpulse(c, c.Tangents[0].Scale(delta0).AddScaled(c.Tangents[1], delta1))
	twist := &c.TwistFriction
	v.accumulateImpulse(twist, twist.Impulse.Sub(v.relativeAngular(twist).Mul(twist.EffectiveMass)).Within(maxImpulse.Mul(c.TwistRadius)))
}

func (v *pairVelocity) solveContact(c *data.ContactConstraint) {
	v.solveFriction(c, v.solveNormal(c, func(point *data.NormalConstraint) k.Float { return point.TargetVelocity }))
}

func totalNormalImpulse(c *data.ContactConstraint) k.Float {
	points := &c.NormalConstraints
	return points[0].Impulse.Add(points[1].Impulse).Add(points[2].Impulse).Add(points[3].Impulse)
}

func constraintAxes(c *data.ContactConstraint) []*data.ConstraintAxis {
	points := &c.NormalConstraints
	return []*data.ConstraintAxis{
		&points[0].ConstraintAxis, &points[1].ConstraintAxis, &points[2].ConstraintAxis, &points[3].ConstraintAxis,
		&c.TangentConstraints[0], &c.TangentConstraints[1], &c.TwistFriction,
	}
}

// SolveVelocity is one sequential-impulse iteration for the velocities that bodies keep after the step.
func SolveVelocity(indices *data.ConstraintIndices, c *data.ContactConstraint, result *data.SolveResult, velocities k.Table[data.BodyVelocity], output k.Rows[data.PairVelocity]) {
	v := loadVelocities(indices, velocities)
	v.solveContact(c)
	*result = data.SolveResult{NormalImpulse: totalNormalImpulse(c), Changed: k.Mask{}.Not()}
	output.Store(data.PairVelocity(v))
}

// SolveVelocityWithTolerance is SolveVelocity, except that a lane that has converged changes no bit. Once an
// iteration changes no lane, the remaining iterations can therefore be skipped with the same result.
func SolveVelocityWithTolerance(indices *data.ConstraintIndices, c *data.ContactConstraint, result *data.SolveResult, velocities k.Table[data.BodyVelocity], output k.Rows[data.PairVelocity]) {
	oldVelocity, oldConstraint := loadVelocities(indices, velocities), *c
	v := oldVelocity
	v.solveContact(c)

	var changed k.Mask
	oldAxes := constraintAxes(&oldConstraint)
	for i, axis := range constraintAxes(c) {
		changed = changed.Or(axis.Impulse.Sub(oldAxes[i].Impulse).Abs().Greater(axis.EffectiveMass.Times(convergenceTolerance)))
	}
	for i, axis := range constraintAxes(c) {
		axis.Impulse = changed.Select(axis.Impulse, oldAxes[i].Impulse)
	}
	*result = data.SolveResult{NormalImpulse: totalNormalImpulse(c), Changed: changed}
	selectVelocity := func(solved, old data.BodyVelocity) data.BodyVelocity {
		return data.BodyVelocity{Linear: changed.SelectVec3(solved.Linear, old.Linear), Angular: changed.SelectVec3(solved.Angular, old.Angular)}
	}
	output.Store(data.PairVelocity{A: selectVelocity(v.A, oldVelocity.A), B: selectVelocity(v.B, oldVelocity.B)})
}

// SolveBiasVelocity is one iteration, after those of SolveVelocity, for the velocities by which positions
// are integrated in this step.
func SolveBiasVelocity(indices *data.ConstraintIndices, c *data.ContactConstraint, velocities k.Table[data.BodyVelocity], output k.Rows[data.PairVelocity]) {
	v := loadVelocities(indices, velocities)
	v.solveNormal(c, func(point *data.NormalConstraint) k.Float { return point.BiasVelocity })
	output.Store(data.PairVelocity(v))
}
