package kernel

import "github.com/go-gl/mathgl/mgl32"

// Quat is a quaternion in each lane. It must have unit length to represent a rotation.
type Quat struct {
	W Float
	V Vec3
}

// Identity returns the identity rotation.
func Identity() Quat { return Quat{W: Const(1)} }

// Lane returns the quaternion in one lane. It is for scalar code, not for kernels.
func (q *Quat) Lane(lane int) mgl32.Quat { return mgl32.Quat{W: q.W[lane], V: q.V.Lane(lane)} }

// SetLane sets the quaternion in one lane. It is for scalar code, not for kernels.
func (q *Quat) SetLane(lane int, value mgl32.Quat) {
	q.W[lane] = value.W
	q.V.SetLane(lane, value.V)
}

// Mul returns the product q * r: the rotation that applies r and then q.
func (q Quat) Mul(r Quat) Quat {
	return Quat{q.W.Mul(r.W).Sub(q.V.Dot(r.V)), q.V.Cross(r.V).AddScaled(r.V, q.W).AddScaled(q.V, r.W)}
}

// Inverse returns the inverse (the conjugate) of the unit quaternion q.
func (q Quat) Inverse() Quat { return Quat{q.W, q.V.Neg()} }

// Normalize returns q scaled to unit length.
func (q Quat) Normalize() Quat {
	scale := q.W.Square().Add(q.V.Dot(q.V)).Sqrt().AtLeast(1e-18).Inverse()
	return Quat{q.W.Mul(scale), q.V.Scale(scale)}
}

// Fraction returns the rotation about the axis of q by fraction times its angle, along the
// shortest arc.
func (q Quat) Fraction(fraction Float) Quat {
	length := q.V.Len()
	sin, cos := SinCos(Atan2(length, q.W.Abs()).Mul(fraction))
	return Quat{cos, q.V.Scale(sin.Mul(q.W.Sign()).Div(length.AtLeast(1e-18)))}
}

// Slerp interpolates from q at t = 0 to r at t = 1, at constant angular velocity.
func (q Quat) Slerp(r Quat, t Float) Quat { return r.Mul(q.Inverse()).Fraction(t).Mul(q) }

// Basis converts q to a rotation matrix, which is cheaper for rotating two or more vectors.
func (q Quat) Basis() Basis {
	doubled := q.V.Add(q.V)
	xx, yy, zz := q.V.X.Mul(doubled.X), q.V.Y.Mul(doubled.Y), q.V.Z.Mul(doubled.Z)
	xy, xz, yz := q.V.X.Mul(doubled.Y), q.V.X.Mul(doubled.Z), q.V.Y.Mul(doubled.Z)
	w, one := doubled.Scale(q.W), Const(1)
	return Basis{
		X: Vec3{one.Sub(yy.Add(zz)), xy.Add(w.Z), xz.Sub(w.Y)},
		Y: Vec3{xy.Sub(w.Z), one.Sub(xx.Add(zz)), yz.Add(w.X)},
		Z: Vec3{xz.Add(w.Y), yz.Sub(w.X), one.Sub(xx.Add(yy))},
	}
}

// Basis is a 3x3 rotation matrix. Its columns are the axes of a local frame, expressed in the
// parent frame.
type Basis struct{ X, Y, Z Vec3 }

// Array returns X, Y and Z, for loops over the axes.
func (b Basis) Array() [3]Vec3 { return [3]Vec3{b.X, b.Y, b.Z} }

// Out transforms v from the local frame to the parent frame.
func (b Basis) Out(v Vec3) Vec3 { return b.X.Scale(v.X).AddScaled(b.Y, v.Y).AddScaled(b.Z, v.Z) }

// In transforms v from the parent frame to the local frame.
func (b Basis) In(v Vec3) Vec3 { return Vec3{b.X.Dot(v), b.Y.Dot(v), b.Z.Dot(v)} }
