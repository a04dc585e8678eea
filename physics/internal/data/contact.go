package data

import k "github.com/slipstream/slipstream/simd/kernel"

// Pair holds the rows of two proxies that may touch.
type Pair struct{ A, B k.Int }

// TrianglePair holds the row of a proxy, and a static triangle that it may touch.
type TrianglePair struct {
	A                     k.Int
	Triangle              Triangles
	Friction, Restitution k.Float
}

// ContactPoint is a point at which two shapes touch, or may touch within the step.
type ContactPoint struct {
	AnchorA    k.Vec3  // m from A's centre of mass
	Separation k.Float // m at the start of the step; negative for penetration
}

// Manifold is a contact manifold. The first point is the deepest, and points may repeat.
type Manifold struct {
	Normal      k.Vec3 // from A to B
	Friction    k.Float
	OffsetB     k.Vec3 // m from A's centre of mass to B's, at the time of impact
	Restitution k.Float
	Points      [4]ContactPoint
}

// Contact is a manifold between two proxies. It is a scalar record, not a block.
type Contact struct {
	A, B     int32 // proxy rows
	Manifold int32 // index among the step's manifolds
	Material int32 // of B if it is static, and otherwise NoMaterial
}

// NoMaterial is the material of a contact between two bodies.
const NoMaterial = -1

// ConstraintIndices holds the manifold index and the proxy rows of a contact constraint.
type ConstraintIndices struct{ Manifold, A, B k.Int }

// ConstraintAxis is one scalar constraint between two bodies, with its accumulated impulse.
type ConstraintAxis struct {
	AngularJacobianA, AngularJacobianB       k.Vec3 // angular impulse per unit of impulse
	InvInertiaJacobianA, InvInertiaJacobianB k.Vec3 // change of angular velocity per unit of impulse
	EffectiveMass                            k.Float
	Impulse                                  k.Float
}

// NormalConstraint is the non-penetration constraint of one contact point.
type NormalConstraint struct {
	ConstraintAxis
	// TargetVelocity is the minimum separating velocity after the step, and BiasVelocity the minimum during
	// it. With this split impulse a body closes a speculative gap, or leaves a penetration, and does not
	// keep the velocity that it took.
	TargetVelocity, BiasVelocity k.Float
}

// ContactConstraint is a manifold prepared for the solver. Friction acts at one point, FrictionCentre.
type ContactConstraint struct {
	Normal                     k.Vec3
	Tangents                   [2]k.Vec3
	InverseMassA, InverseMassB k.Float
	Friction, TwistRadius      k.Float
	FrictionCentre             k.Vec3 // m from A's centre of mass
	NormalConstraints          [4]NormalConstraint
	TangentConstraints         [2]ConstraintAxis
	TwistFriction              ConstraintAxis
}

// PairVelocity holds the velocities of both bodies of a constraint.
type PairVelocity struct{ A, B BodyVelocity }

// SolveResult is the output of one solver iteration for a constraint.
type SolveResult struct {
	NormalImpulse k.Float // N s, accumulated over all points
	Changed       k.Mask
}
