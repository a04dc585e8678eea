// Package static holds a world's static geometry and its acceleration structures. A Geometry is immutable
// once built, so any number of worlds and goroutines can share it.
package static

import (
	"github.com/slipstream/slipstream/internal/fixed"
	"github.com/slipstream/slipstream/physics/body"
	"github.com/slipstream/slipstream/physics/internal/bvh"
	"github.com/slipstream/slipstream/physics/internal/compiled"
	"github.com/slipstream/slipstream/physics/internal/data"
)

// Geometry is all the static colliders of a world.
type Geometry struct {
	Materials    []Material
	Planes       []Plane
	Heightfields []Heightfield
	Boxes        Boxes
	Mesh         Mesh
}

// Boxes holds the static boxes, in the layout of bodies with infinite mass.
type Boxes struct {
	Motion    []body.Motion
	Shape     []body.Shape
	Materials []int32 // by slot
	Tree      bvh.Tree
}

// QueryBoxes visits the slot of each static box that filter selects and whose AABB overlaps aabb, in
// ascending order.
func (g *Geometry) QueryBoxes(aabb *compiled.AABB, filter QueryFilter, visit func(slot int)) {
	g.Boxes.Tree.QueryAABB(aabb, func(slot int) {
		if g.Materials[g.Boxes.Materials[slot]].Matches(filter) {
			visit(slot)
		}
	})
}

// Material holds the surface properties and the collision filter of a static collider.
type Material struct {
	compiled.Material
	Friction, Restitution float32
}

// QueryFilter selects the static colliders that a body or a ray can hit.
type QueryFilter struct{ Mask, Room int32 }

// BodyFilter returns the QueryFilter of the body in lane.
func BodyFilter(status *data.Status, lane int) QueryFilter {
	return QueryFilter{int32(uint32(status.Filter[lane]) >> 16), status.Room[lane]}
}

// Matches reports whether filter selects the material.
func (m *Material) Matches(filter QueryFilter) bool {
	return m.Layers&filter.Mask != 0 && m.Room == filter.Room
}

// Triangle is one lane of data.Triangles.
type Triangle struct {
	Vertices [3]fixed.Point
	Flags    int32
}

// Store writes the triangle to a lane of block.
func (t *Triangle) Store(block *data.Triangles, lane int) {
	for i, vertex := range t.Vertices {
		block.Vertices[i].SetLane(lane, vertex)
	}
	block.Flags[lane] = t.Flags
}

func (t *Triangle) computeAABB() (aabb compiled.AABB) {
	for axis := range 3 {
		a, b, c := t.Vertices[0][axis], t.Vertices[1][axis], t.Vertices[2][axis]
		aabb.Min[axis], aabb.Max[axis] = min(a, b, c), max(a, b, c)
	}
	return aabb
}

// MaterialIndex returns the index of the material of the triangle in lane.
func MaterialIndex(block *data.Triangles, lane int) int32 {
	return block.Flags[lane] >> data.MaterialShift
}
