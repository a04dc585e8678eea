package data

import (
	"github.com/slipstream/slipstream/physics/body"
	k "github.com/slipstream/slipstream/simd/kernel"
)

// Material holds what kernels need of a static collider: its tyre properties and its collision filter.
type Material struct {
	Grip, Rolling k.Float
	Layers, Room  k.Int
}

// The bits of Triangles.Flags.
const (
	// ActiveEdgeFront, shifted left by i, is set if the edge from vertex i to the next is active on the
	// side from which the vertices are anticlockwise. ActiveEdgeBack is the same for the other side. Only
	// an active edge can give a contact normal that differs from the triangle's.
	ActiveEdgeFront = 1 << 0
	ActiveEdgeBack  = 1 << 3
	// SolidBehind is set if the space behind the triangle is solid.
	SolidBehind = 1 << 6
	// MaterialShift is the position of the material index.
	MaterialShift = 8
)

// Triangles is a block of 16 static triangles, against which one body or ray is tested.
type Triangles struct {
	Vertices [3]k.IntVec3
	Flags    k.Int
}

// NormalScale is the length of Plane.FixedNormal.
const NormalScale = 1 << 24

// Plane is an infinite plane.
type Plane struct {
	Normal      k.Vec3
	FixedNormal k.IntVec3 // exactly Normal times NormalScale
	Offset      k.Float   // m from the origin, along Normal
	FixedOffset k.Int     // Offset in 1/256 of a fixed-point unit, modulo 2^32
	Material    Material
}

// Grid is a horizontal grid of square cells. Columns run along X and rows along Z.
type Grid struct {
	Origin        k.IntVec3
	CellSize      k.Int // fixed-point units
	CellsPerMetre k.Float
	Columns, Rows k.Int
}

// HeightBoundMargin is the distance in metres beyond its own cell within which a HeightBound is valid.
const HeightBoundMargin = 4

// HeightBound is a quadric that is above all the ground in and around one coarse cell. A plane would be
// too conservative to cull a low car in a dip.
type HeightBound struct {
	Height                              k.Float // m at the cell's origin
	SlopeX, SlopeZ                      k.Float
	CurvatureX, CurvatureZ, CurvatureXZ k.Float // second derivatives, 1/m
	MaxCurvature                        k.Float // the largest in any direction, and at least 0
}

// WallPlane is a vertical separating plane that has the walls near one coarse cell behind it. A
// HeightBound over those walls would be above every car on the road beside them. At (x, z) metres from the
// cell's origin, the distance in front of the plane is Distance + NormalX*x + NormalZ*z.
type WallPlane struct{ Distance, NormalX, NormalZ k.Float }

// A mesh tile is a 16 m square. It has a HeightBound and a WallPlane for each coarse cell of 4 m, and a
// bit mask of triangle blocks for each probe cell of 1 m.
const (
	// TileShift and CoarseCellShift are the base-2 logarithms of those sizes in fixed-point units.
	TileShift       = 18
	CoarseCellShift = 16
	// CoarseCellsPerSide is the number of coarse cells along a side of a tile.
	CoarseCellsPerSide = 1 << (TileShift - CoarseCellShift)

	// TileBorder is the distance in metres by which the probe cells extend beyond their tile.
	TileBorder = 2
	// ProbeCellsPerSide is the number of probe cells along a side of a tile, including its border.
	ProbeCellsPerSide = 1<<TileShift/body.UnitsPerMetre + 2*TileBorder
	// CellMargin is the distance in metres by which a probe cell overlaps its neighbours, for tilted probes.
	CellMargin = 0.25
)

// Tile is an entry of a mesh's tile table.
type Tile struct {
	Origin k.IntVec3 // the tile's minimum X and Z, and the Y from which its height bounds are measured
	Index  k.Int
}

// TileTableSize is the size of a tile table, whose coordinates wrap around. Both are powers of two.
type TileTableSize struct{ Columns, Rows k.Int }
