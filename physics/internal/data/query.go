package data

import (
	"github.com/slipstream/slipstream/physics/body"
	k "github.com/slipstream/slipstream/simd/kernel"
)

// AABB is an axis-aligned bounding box in fixed point.
type AABB struct{ Min, Max k.IntVec3 }

// HitMask is the result of a test of 16 lanes.
type HitMask struct{ Hit k.Mask }

// Ray is one ray, to be cast at 16 shapes.
type Ray struct {
	Origin    k.IntVec3
	Direction k.Vec3  // unit length
	Length    k.Float // m
}

// RayHits holds the intersection of a ray with each of 16 shapes.
type RayHits struct {
	Hit      k.Mask
	Distance k.Float
	Normal   k.Vec3
}

// SweptBounds is an oriented box that contains one body throughout a step, and the AABB of that box.
type SweptBounds struct {
	AABB        AABB
	Position    k.IntVec3 // of the body
	Axes        k.Basis
	Centre      k.Vec3 // m from Position, in world axes
	HalfExtents k.Vec3 // m
}

// ProbeQuery holds the ground probes of one body, in world axes.
type ProbeQuery struct {
	AABB      AABB
	Position  k.IntVec3
	Origins   [body.ProbeCount]k.Vec3 // m from Position
	Direction k.Vec3
}

// ProbeHits holds the intersections of one body's probes with each of 16 triangles.
type ProbeHits struct {
	Hit       k.Mask
	ProbeBits k.Int // a bit for each probe that hit
	Distance  [body.ProbeCount]k.Float
	Normal    k.Vec3
}

// ProbeCells locates a body's probes in the cells of a mesh tile.
type ProbeCells struct {
	Valid k.Mask // Each probe is entirely within one cell and its CellMargin.
	Tile  k.Int
	Cells [body.ProbeCount]k.Int // row-major indices
}
