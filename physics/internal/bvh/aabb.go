package bvh

import (
	"math"

	"github.com/slipstream/slipstream/internal/fixed"
	"github.com/slipstream/slipstream/physics/internal/compiled"
)

// EmptyAABB returns an AABB that contains no point.
func EmptyAABB() compiled.AABB {
	return compiled.AABB{
		Min: fixed.Point{math.MaxInt32, math.MaxInt32, math.MaxInt32},
		Max: fixed.Point{math.MinInt32, math.MinInt32, math.MinInt32},
	}
}

// ExtendAABB enlarges aabb to contain point.
func ExtendAABB(aabb *compiled.AABB, point fixed.Point) {
	for axis, coordinate := range point {
		aabb.Min[axis], aabb.Max[axis] = min(aabb.Min[axis], coordinate), max(aabb.Max[axis], coordinate)
	}
}

// SphereAABB returns the AABB of a sphere whose radius is in fixed-point units. It saturates at the limits
// of fixed point.
func SphereAABB(centre fixed.Point, radius int32) (aabb compiled.AABB) {
	for axis, coordinate := range centre {
		aabb.Min[axis], aabb.Max[axis] = max(coordinate, math.MinInt32+radius)-radius, min(coordinate, math.MaxInt32-radius)+radius
	}
	return aabb
}
