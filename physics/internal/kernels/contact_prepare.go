package kernels

import (
	"github.com/slipstream/slipstream/physics/internal/data"
	k "github.com/slipstream/slipstream/simd/kernel"
)

const (
	// linearSlop in metres is the penetration that is not corrected, so that resting contacts persist.
	linearSlop = 0.004
	// baumgarte is the fraction of the remaining penetration that one step corrects, and
	// maxCorrectionSpeed in m/s limits the correction. Higher values make piles jitter.
	baumgarte          = 0.4
	maxCorrectionSpeed = 4
	// restitutionThreshold in m/s is the closing speed below which a contact does not bounce.
	restitutionThreshold = 1
	// frictionPointRange in metres is the separation, relative to the deepest point, at which a point's
	// weight in the friction centre reaches 0.
	frictionPointRange = 0.02
)

// worldInverseInertia returns the inverse inertia tensor of a proxy in world axes.
func worldInverseInertia(p data.Proxy) k.Basis {
	axes := p.Rotation.Basis()
	scaled := k.Basis{X: axes.X.Scale(p.InverseInertia.X), Y: axes.Y.Scale(p.InverseInertia.Y), Z: axes.Z.Scale(p.InverseInertia.Z)}
	row := func(i int) k.Vec3 {
		return scaled.Out(k.Vec3{X: axes.X.Array()[i], Y: axes.Y.Array()[i], Z: axes.Z.Array()[i]})
	}
	return k.Basis{X: row(0), Y: row(1), Z: row(2)}
}

// PrepareContacts converts manifolds to constraints. Impulses start at 0: there is no warm starting.
func PrepareContacts(indices *data.ConstraintIndices, c *data.ContactConstraint, manifolds k.Table[data.Manifold], proxies k.Table[data.Proxy], velocities k.Table[data.BodyVelocity], step data.StepParams) {
	manifold, a, b := manifolds.At(indices.Manifold), proxies.At(indices.A), proxies.At(indices.B)
	v := loadVelocities(indices, velocities)
	inverseInertiaA, inverseInertiaB := worldInverseInertia(a), worldInverseInertia(b)
	newAxis := func(jacobianA, jacobianB k.Vec3, inverseMass k.Float) data.ConstraintAxis {
		axis := data.ConstraintAxis{
			AngularJacobianA: jacobianA, AngularJacobianB: jacobianB,
			InvInertiaJacobianA: inverseInertiaA.Out(jacobianA), InvInertiaJacobianB: inverseInertiaB.Out(jacobianB),
		}
		axis.EffectiveMass = inverseMass.Add(jacobianA.Dot(axis.InvInertiaJacobianA)).Add(jacobianB.Dot(axis.InvInertiaJacobianB)).AtLeast(1e-20).Inverse()
		return axis
	}
	newLinearAxis := func(anchorA, direction k.Vec3) data.ConstraintAxis {
		return newAxis(anchorA.Cross(direction), anchorA.Sub(manifold.OffsetB).Cross(direction), a.InverseMass.Add(b.InverseMass))
	}

	c.Normal, c.Friction, c.InverseMassA, c.InverseMassB = manifold.Normal, manifold.Friction, a.InverseMass, b.InverseMass
	for i, point := range manifold.Points {
		constraint := data.NormalConstraint{ConstraintAxis: newLinearAxis(point.AnchorA, manifold.Normal)}
		normalVelocity := v.relativeLinear(manifold.Normal).Add(v.relativeAngular(&constraint.ConstraintAxis))
		speculativeVelocity := point.Separation.AtLeast(0).Mul(step.Rate).Neg()
		restitutionVelocity := normalVelocity.Below(-restitutionThreshold).Keep(normalVelocity.Mul(manifold.Restitution).Neg())
		constraint.TargetVelocity = normalVelocity.Less(speculativeVelocity).Select(restitutionVelocity, speculativeVelocity)
		correctionVelocity := point.Separation.Plus(linearSlop).Times(-baumgarte).Mul(step.Rate).Clamp(k.Float{}, k.Const(maxCorrectionSpeed))
		constraint.BiasVelocity = speculativeVelocity.Add(correctionVelocity)
		c.NormalConstraints[i] = constraint
	}

	c.FrictionCentre, c.TwistRadius = computeFrictionCentre(manifold.Points)
	relativeVelocity := v.B.Linear.Add(v.B.Angular.Cross(c.FrictionCentre.Sub(manifold.OffsetB))).Sub(v.A.Linear.Add(v.A.Angular.Cross(c.FrictionCentre)))
	c.Tangents = computeTangents(manifold.Normal, relativeVelocity)
	for i, tangent := range c.Tangents {
		c.TangentConstraints[i] = newLinearAxis(c.FrictionCentre, tangent)
	}
	c.TwistFriction = newAxis(manifold.Normal, manifold.Normal, k.Float{})
}

// computeFrictionCentre returns the weighted centroid of points, and their mean distance from it. The
// first point must be the deepest.
func computeFrictionCentre(points [4]data.ContactPoint) (centre k.Vec3, radius k.Float) {
	var weights [4]k.Float
	var totalWeight k.Float
	for i, point := range points {
		weights[i] = points[0].Separation.Sub(point.Separation).Times(1 / frictionPointRange).Plus(1).Saturate()
		centre, totalWeight = centre.AddScaled(point.AnchorA, weights[i]), totalWeight.Add(weights[i])
	}
	centre = centre.Scale(totalWeight.Inverse())
	for i, point := range points {
		radius = radius.Add(point.AnchorA.Sub(centre).Len().Mul(weights[i]))
	}
	return centre, radius.Div(totalWeight)
}

// computeTangents returns two unit vectors perpendicular to normal. The first is along the sliding
// velocity, if there is one.
func computeTangents(normal, relativeVelocity k.Vec3) [2]k.Vec3 {
	fallback := normal.X.Abs().Above(0.5).SelectVec3(k.Vec3{X: normal.Y, Y: normal.X.Neg()}, k.Vec3{Y: normal.Z, Z: normal.Y.Neg()})
	bitangent := normal.Cross(relativeVelocity)
	bitangent = bitangent.Dot(bitangent).Above(1e-4).SelectVec3(bitangent, fallback).Normalize()
	return [2]k.Vec3{bitangent.Cross(normal), bitangent}
}
