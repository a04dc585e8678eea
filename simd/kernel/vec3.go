package kernel

import "github.com/go-gl/mathgl/mgl32"

// Vec3 is a 3D vector in each lane.
type Vec3 struct{ X, Y, Z Float }

// Lane returns the vector in one lane. It is for scalar code, not for kernels.
func (a *Vec3) Lane(lane int) mgl32.Vec3 { return mgl32.Vec3{a.X[lane], a.Y[lane], a.Z[lane]} }

// SetLane sets the vector in one lane. It is for scalar code, not for kernels.
func (a *Vec3) SetLane(lane int, v mgl32.Vec3) { a.X[lane], a.Y[lane], a.Z[lane] = v[0], v[1], v[2] }

// Array returns X, Y and Z, for loops over the axes.
func (a Vec3) Array() [3]Float { return [3]Float{a.X, a.Y, a.Z} }

// Add returns a + b.
func (a Vec3) Add(b Vec3) Vec3 { return Vec3{a.X.Add(b.X), a.Y.Add(b.Y), a.Z.Add(b.Z)} }

// Sub returns a - b.
func (a Vec3) Sub(b Vec3) Vec3 { return Vec3{a.X.Sub(b.X), a.Y.Sub(b.Y), a.Z.Sub(b.Z)} }

// Mul returns the component-wise product of a and b.
func (a Vec3) Mul(b Vec3) Vec3 { return Vec3{a.X.Mul(b.X), a.Y.Mul(b.Y), a.Z.Mul(b.Z)} }

// Scale returns a * s.
func (a Vec3) Scale(s Float) Vec3 { return a.Mul(Vec3{s, s, s}) }

// AddScaled returns a + b*s.
func (a Vec3) AddScaled(b Vec3, s Float) Vec3 { return a.Add(b.Scale(s)) }

// Neg returns -a.
func (a Vec3) Neg() Vec3 { return Vec3{a.X.Neg(), a.Y.Neg(), a.Z.Neg()} }

// Abs returns the component-wise absolute value of a.
func (a Vec3) Abs() Vec3 { return Vec3{a.X.Abs(), a.Y.Abs(), a.Z.Abs()} }

// Within clamps each component of a to the range from -limit to limit.
func (a Vec3) Within(limit Vec3) Vec3 {
	return Vec3{a.X.Within(limit.X), a.Y.Within(limit.Y), a.Z.Within(limit.Z)}
}

// Flush applies [Float.Flush] to each component.
func (a Vec3) Flush(threshold float32) Vec3 {
	return Vec3{a.X.Flush(threshold), a.Y.Flush(threshold), a.Z.Flush(threshold)}
}

// Dot returns the dot product of a and b.
func (a Vec3) Dot(b Vec3) Float { return a.X.Mul(b.X).Add(a.Y.Mul(b.Y)).Add(a.Z.Mul(b.Z)) }

// Cross returns the cross product of a and b.
func (a Vec3) Cross(b Vec3) Vec3 {
	return Vec3{
		a.Y.Mul(b.Z).Sub(a.Z.Mul(b.Y)),
		a.Z.Mul(b.X).Sub(a.X.Mul(b.Z)),
		a.X.Mul(b.Y).Sub(a.Y.Mul(b.X)),
	}
}

// Len returns the Euclidean length of a.
func (a Vec3) Len() Float { return a.Dot(a).Sqrt() }

// Normalize returns a scaled to unit length, or the zero vector if a is zero.
func (a Vec3) Normalize() Vec3 { return a.Scale(a.Len().AtLeast(1e-18).Inverse()) }

// Round applies [Float.Round] to each component.
func (a Vec3) Round() IntVec3 { return IntVec3{a.X.Round(), a.Y.Round(), a.Z.Round()} }

// IntVec3 is a 3D integer vector in each lane, such as a fixed-point position.
type IntVec3 struct{ X, Y, Z Int }

// Lane returns the vector in one lane. It is for scalar code, not for kernels.
func (a *IntVec3) Lane(lane int) [3]int32 { return [3]int32{a.X[lane], a.Y[lane], a.Z[lane]} }

// SetLane sets the vector in one lane. It is for scalar code, not for kernels.
func (a *IntVec3) SetLane(lane int, v [3]int32) { a.X[lane], a.Y[lane], a.Z[lane] = v[0], v[1], v[2] }

// Array returns X, Y and Z, for loops over the axes.
func (a IntVec3) Array() [3]Int { return [3]Int{a.X, a.Y, a.Z} }

// Add returns a + b.
func (a IntVec3) Add(b IntVec3) IntVec3 { return IntVec3{a.X.Add(b.X), a.Y.Add(b.Y), a.Z.Add(b.Z)} }

// Sub returns a - b.
func (a IntVec3) Sub(b IntVec3) IntVec3 { return IntVec3{a.X.Sub(b.X), a.Y.Sub(b.Y), a.Z.Sub(b.Z)} }

// Equal reports whether all three components of a and b are equal.
func (a IntVec3) Equal(b IntVec3) Mask { return a.X.Equal(b.X).And(a.Y.Equal(b.Y)).And(a.Z.Equal(b.Z)) }

// Float converts each component to the nearest Float.
func (a IntVec3) Float() Vec3 { return Vec3{a.X.Float(), a.Y.Float(), a.Z.Float()} }
