package exact

import (
	"math"

	"github.com/go-gl/mathgl/mgl64"
)

// Scale returns v * s.
func Scale(v mgl64.Vec3, s float64) mgl64.Vec3 {
	return mgl64.Vec3{Mul(v[0], s), Mul(v[1], s), Mul(v[2], s)}
}

// AddScaled returns a + b*s.
func AddScaled(a, b mgl64.Vec3, s float64) mgl64.Vec3 {
	return mgl64.Vec3{a[0] + Mul(b[0], s), a[1] + Mul(b[1], s), a[2] + Mul(b[2], s)}
}

// Dot returns the dot product of a and b.
func Dot(a, b mgl64.Vec3) float64 { return Mul(a[0], b[0]) + Mul(a[1], b[1]) + Mul(a[2], b[2]) }

// Cross returns the cross product of a and b.
func Cross(a, b mgl64.Vec3) mgl64.Vec3 {
	return mgl64.Vec3{
		Mul(a[1], b[2]) - Mul(a[2], b[1]),
		Mul(a[2], b[0]) - Mul(a[0], b[2]),
		Mul(a[0], b[1]) - Mul(a[1], b[0]),
	}
}

// Len returns the Euclidean length of v.
func Len(v mgl64.Vec3) float64 { return math.Sqrt(Dot(v, v)) }

// Normalize returns v scaled to unit length, or the zero vector if v is zero.
func Normalize(v mgl64.Vec3) mgl64.Vec3 { return Scale(v, 1/max(Len(v), 1e-150)) }

// Rotate returns v rotated by the unit quaternion q.
func Rotate(q mgl64.Quat, v mgl64.Vec3) (rotated mgl64.Vec3) {
	// With t = 2 q.V x v, the result is v + q.W t + q.V x t. It is expanded into scalars because
	// Go keeps arrays in memory, where each copy causes a store-forwarding stall.
	x, y, z := q.V[0], q.V[1], q.V[2]
	tx, ty, tz := Mul(Mul(y, v[2])-Mul(z, v[1]), 2), Mul(Mul(z, v[0])-Mul(x, v[2]), 2), Mul(Mul(x, v[1])-Mul(y, v[0]), 2)
	rotated[0] = v[0] + Mul(tx, q.W) + (Mul(y, tz) - Mul(z, ty))
	rotated[1] = v[1] + Mul(ty, q.W) + (Mul(z, tx) - Mul(x, tz))
	rotated[2] = v[2] + Mul(tz, q.W) + (Mul(x, ty) - Mul(y, tx))
	return rotated
}

// Unrotate returns v rotated by the inverse of the unit quaternion q.
func Unrotate(q mgl64.Quat, v mgl64.Vec3) mgl64.Vec3 { return Rotate(Inverse(q), v) }

// Inverse returns the inverse (the conjugate) of the unit quaternion q.
func Inverse(q mgl64.Quat) mgl64.Quat {
	return mgl64.Quat{W: q.W, V: mgl64.Vec3{-q.V[0], -q.V[1], -q.V[2]}}
}

// Compose returns the product second * first: the rotation that applies first and then second.
func Compose(second, first mgl64.Quat) mgl64.Quat {
	return mgl64.Quat{
		W: Mul(second.W, first.W) - Dot(second.V, first.V),
		V: AddScaled(AddScaled(Cross(second.V, first.V), first.V, second.W), second.V, first.W),
	}
}

// NormalizeQuat returns q scaled to unit length, or the identity if q is zero.
func NormalizeQuat(q mgl64.Quat) mgl64.Quat {
	length := math.Sqrt(Mul(q.W, q.W) + Dot(q.V, q.V))
	if length == 0 {
		return mgl64.QuatIdent()
	}
	return mgl64.Quat{W: q.W / length, V: Scale(q.V, 1/length)}
}

// AxisAngle returns the rotation by angle radians about a unit axis.
func AxisAngle(axis mgl64.Vec3, angle float64) mgl64.Quat {
	sin, cos := SinCos(Mul(angle, 0.5))
	return mgl64.Quat{W: cos, V: Scale(axis, sin)}
}

// Yaw returns the rotation by angle radians about +Y. A positive angle rotates +Z (forward)
// towards +X (left).
func Yaw(angle float64) mgl64.Quat { return AxisAngle(mgl64.Vec3{0, 1, 0}, angle) }

// Look returns the look-at rotation, which maps +Z to the direction of forward, and +Y to the
// perpendicular direction that is closest to up.
func Look(forward, up mgl64.Vec3) mgl64.Quat {
	horizontalLength := math.Sqrt(Mul(forward[0], forward[0]) + Mul(forward[2], forward[2]))
	yawPitch := Compose(Yaw(Atan2(forward[0], forward[2])), AxisAngle(mgl64.Vec3{1, 0, 0}, Atan2(-forward[1], horizontalLength)))
	up = Unrotate(yawPitch, up)
	return Compose(yawPitch, AxisAngle(mgl64.Vec3{0, 0, 1}, Atan2(-up[0], up[1])))
}
