// Package fixed converts between the float64 values of the public API and the fixed-point positions and
// float32 vectors that a store holds.
package fixed

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/physics/body"
	"github.com/slipstream/slipstream/simd/kernel"
)

// WorldHalfExtent is the largest coordinate of a position, in metres. Fixed point can represent 31 km
// more, which is headroom for bounding volumes.
const WorldHalfExtent = 100_000

// Point is a position in fixed-point units of 1/body.UnitsPerMetre m.
type Point = [3]int32

// InRange reports whether position is finite and inside the world.
func InRange(position mgl64.Vec3) bool {
	return math.Abs(position[0]) <= WorldHalfExtent && math.Abs(position[1]) <= WorldHalfExtent && math.Abs(position[2]) <= WorldHalfExtent
}

// FromMetres converts metres to fixed-point units. It saturates at the limits of an int32.
func FromMetres(metres float64) int32 {
	return int32(math.RoundToEven(exact.Clamp(exact.Mul(metres, body.UnitsPerMetre), math.MinInt32, math.MaxInt32)))
}

// ToMetres converts fixed-point units to metres, exactly.
func ToMetres(units int32) float64 { return exact.Mul(float64(units), 1.0/body.UnitsPerMetre) }

// FromVec returns the point that is closest to a position in metres.
func FromVec(position mgl64.Vec3) Point {
	return Point{FromMetres(position[0]), FromMetres(position[1]), FromMetres(position[2])}
}

// ToVec converts a point to metres, exactly.
func ToVec(p Point) mgl64.Vec3 { return mgl64.Vec3{ToMetres(p[0]), ToMetres(p[1]), ToMetres(p[2])} }

// LaneToVec converts one lane of a column of positions to metres, exactly.
func LaneToVec(positions *kernel.IntVec3, lane int) mgl64.Vec3 {
	return mgl64.Vec3{ToMetres(positions.X[lane]), ToMetres(positions.Y[lane]), ToMetres(positions.Z[lane])}
}

// Narrow rounds a vector to float32.
func Narrow(v mgl64.Vec3) mgl32.Vec3 { return mgl32.Vec3{float32(v[0]), float32(v[1]), float32(v[2])} }

// Widen converts a vector to float64, exactly.
func Widen(v mgl32.Vec3) mgl64.Vec3 { return mgl64.Vec3{float64(v[0]), float64(v[1]), float64(v[2])} }

// WidenLane converts one lane of a column of vectors to float64. It writes through a pointer, because Go
// copies an array result, and the copy stalls.
func WidenLane(into *mgl64.Vec3, vectors *kernel.Vec3, lane int) {
	into[0], into[1], into[2] = float64(vectors.X[lane]), float64(vectors.Y[lane]), float64(vectors.Z[lane])
}

// NarrowQuat rounds a quaternion to float32.
func NarrowQuat(q mgl64.Quat) mgl32.Quat { return mgl32.Quat{W: float32(q.W), V: Narrow(q.V)} }

// WidenQuat converts a quaternion to float64, exactly.
func WidenQuat(q mgl32.Quat) mgl64.Quat { return mgl64.Quat{W: float64(q.W), V: Widen(q.V)} }
