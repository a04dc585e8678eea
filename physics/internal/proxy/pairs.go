package proxy

import (
	"github.com/slipstream/slipstream/internal/aligned"
	"github.com/slipstream/slipstream/physics/internal/compiled"
	"github.com/slipstream/slipstream/physics/internal/data"
	"github.com/slipstream/slipstream/physics/internal/static"
	"github.com/slipstream/slipstream/simd"
)

// ShapeType selects a narrow-phase kernel. A pair is ordered so that A has the higher type, and the kernel
// for a type handles B of that type and of every lower one.
type ShapeType uint8

// The shape types, and their number.
const (
	Box ShapeType = iota
	Sphere
	ShapeTypeCount
)

func shapeTypeOf(p *compiled.ProxyRow) ShapeType {
	if p.Radius > 0 {
		return Sphere
	}
	return Box
}

// List is an array of blocks that grows by one lane at a time.
type List[Block any] struct {
	Blocks []Block
	Count  int // of lanes
}

// AppendLane adds a lane, whose contents are undefined, and returns its location.
func (l *List[Block]) AppendLane() (block *Block, lane int) {
	index, lane := simd.Locate(l.Count)
	if l.Count++; index == len(l.Blocks) {
		l.Blocks = aligned.Resize(l.Blocks, index+1)
	}
	return &l.Blocks[index], lane
}

// Pairs holds pairs of proxies, by the shape type of A.
type Pairs [ShapeTypeCount]List[data.Pair]

// Add appends the pair of rows a and b. It swaps them if b has the higher shape type.
func (p *Pairs) Add(table *Table, a, b int32) {
	shapeType := shapeTypeOf(&table.Proxies[a])
	if typeB := shapeTypeOf(&table.Proxies[b]); typeB > shapeType {
		a, b, shapeType = b, a, typeB
	}
	block, lane := p[shapeType].AppendLane()
	block.A[lane], block.B[lane] = a, b
}

// Clear removes all pairs.
func (p *Pairs) Clear() {
	for i := range p {
		p[i].Count = 0
	}
}

// Reserve allocates memory for pairCount pairs of each shape type.
func (p *Pairs) Reserve(pairCount int) {
	for i := range p {
		aligned.Reserve(&p[i].Blocks, simd.BlocksFor(pairCount))
	}
}

// TrianglePairs holds pairs of a proxy and a static triangle, by the shape type of the proxy.
type TrianglePairs [ShapeTypeCount]List[data.TrianglePair]

// Add appends the pair of row and the triangle in triangleLane of triangles.
func (p *TrianglePairs) Add(table *Table, row int32, triangles *data.Triangles, triangleLane int, material *static.Material) {
	block, lane := p[shapeTypeOf(&table.Proxies[row])].AppendLane()
	block.A[lane], block.Friction[lane], block.Restitution[lane] = row, material.Friction, material.Restitution
	for i := range triangles.Vertices {
		block.Triangle.Vertices[i].SetLane(lane, triangles.Vertices[i].Lane(triangleLane))
	}
	block.Triangle.Flags[lane] = triangles.Flags[triangleLane]
}

// Clear removes all pairs.
func (p *TrianglePairs) Clear() {
	for i := range p {
		p[i].Count = 0
	}
}
