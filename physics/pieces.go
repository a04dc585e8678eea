package physics

import "github.com/go-gl/mathgl/mgl64"

// The limits of scenery. All are far above real use.
const (
	MaxTriangles = 5_000_000 // in all meshes together
	MaxSamples   = 1 << 26   // in one heightfield: 8,192 by 8,192
	MaxEdge      = 20_000    // m, the edge length of a triangle, a block or a gate
	maxMaterials = 1<<23 - 1 // the capacity of a triangle's flags
)

// Piece is one element of static geometry: a [Plane], [Heightfield], [Block], [Mesh], [Gate] or [Interior].
// In each, zero Layers means [SceneryLayer], and a zero Rotation means the identity.
type Piece interface {
	// prepare validates the piece, writes every field to the hasher, and returns the function that adds the
	// piece to scenery.
	prepare(*pieceHasher) (addFunc, error)
}

// Plane is an infinite plane, solid below. The zero Plane is horizontal tarmac through the origin.
type Plane struct {
	Point   mgl64.Vec3
	Normal  mgl64.Vec3 // Zero means +Y.
	Surface Surface
	Layers  Layers
}

// Heightfield is a grid of heights, solid below. Each cell is two triangles, split along the diagonal from
// its minimum X and Z.
type Heightfield struct {
	Origin  mgl64.Vec3 // of the first sample, at height 0
	Spacing float64    // m between samples, from 0.05 to 1,000
	Width   int        // the number of samples along X
	Heights []float32  // m, in rows of Width samples; Z increases from row to row
	Surface Surface
	Layers  Layers
}

// Block is a static box. Bodies collide with it, but wheels' probes do not hit it: build ramps and roads
// from a [Mesh].
type Block struct {
	Centre   mgl64.Vec3
	Rotation mgl64.Quat
	Size     mgl64.Vec3 // m, along its local axes
	Surface  Surface
	Layers   Layers
}

// Mesh is a static, two-sided triangle mesh. Vertices with equal positions are welded, and the internal edges
// between their triangles cause no ghost collisions.
type Mesh struct {
	Origin    mgl64.Vec3
	Vertices  []mgl64.Vec3 // m from Origin
	Triangles []Triangle
	Surfaces  []Surface // If it is empty, every triangle is tarmac.
	Layers    Layers
}

// Triangle is one face of a [Mesh].
type Triangle struct {
	Corners [3]int32 // indices into Vertices
	Surface int32    // index into Surfaces
}

// Gate is a rectangular trigger plane. It has no collision response, and reports each body whose centre of
// mass passes through it. Its local +Z is forward.
type Gate struct {
	Number        int // the game's identifier, which each [Crossing] reports
	Centre        mgl64.Vec3
	Rotation      mgl64.Quat
	Width, Height float64 // m
	Layers        Layers

	room int
}

// Interior is the static geometry of a separate space with its own coordinates, such as a ferry's deck.
// Only bodies whose [Frame] has the same Room collide with it.
type Interior struct {
	Room   int // the interior's number, from 1 to MaxRoom
	Pieces []Piece
}

// MaxRoom is the highest number of an [Interior].
const MaxRoom = 1<<16 - 1

// Frame is the reference frame that contains a body. Bodies in different frames never collide. The zero
// Frame is the open world.
type Frame struct {
	Room    int // the number of an Interior
	Carrier ID  // distinguishes instances of the same Interior
}
