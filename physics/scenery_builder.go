package physics

import (
	"cmp"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/internal/aligned"
	"github.com/slipstream/slipstream/internal/fixed"
	"github.com/slipstream/slipstream/physics/internal/bvh"
	"github.com/slipstream/slipstream/physics/internal/compiled"
	"github.com/slipstream/slipstream/physics/internal/data"
	"github.com/slipstream/slipstream/physics/internal/static"
	"github.com/slipstream/slipstream/simd"
)

// sceneryBuilder holds the state of NewScenery.
type sceneryBuilder struct {
	scenery         *Scenery
	materialIndices map[materialKey]int32
	triangles       []static.Triangle
	boxes           []staticBox
	room            int // of the piece that is being added
}

type materialKey struct {
	surface Surface
	layers  Layers
	room    int
}

type staticBox struct {
	block    Block
	material int32
}

// internMaterial returns the index of a material, after adding it if it is new.
func (b *sceneryBuilder) internMaterial(surface Surface, layers Layers) int32 {
	surface, layers = cmp.Or(surface, Tarmac()), cmp.Or(layers, SceneryLayer)
	key := materialKey{surface, layers, b.room}
	index, found := b.materialIndices[key]
	if !found {
		s := b.scenery
		index = int32(len(s.surfaces))
		b.materialIndices[key], s.surfaces = index, append(s.surfaces, surface)
		s.geometry.Materials = append(s.geometry.Materials, static.Material{
			Material: compiled.Material{Grip: float32(surface.Grip), Rolling: float32(surface.RollingResistance), Layers: int32(layers), Room: int32(b.room)},
			Friction: float32(surface.Friction), Restitution: float32(surface.Restitution),
		})
	}
	return index
}

// addMesh welds the vertices of mesh, drops its degenerate triangles, and marks its active edges.
func (b *sceneryBuilder) addMesh(mesh *Mesh) {
	materials := make([]int32, len(mesh.Surfaces))
	for i, surface := range mesh.Surfaces {
		materials[i] = b.internMaterial(surface, mesh.Layers)
	}
	origin := fixed.FromVec(mesh.Origin)
	points, weldedIndices := make([]fixed.Point, len(mesh.Vertices)), make([]int32, len(mesh.Vertices))
	firstIndexAt := make(map[fixed.Point]int32, len(mesh.Vertices))
	for i, vertex := range mesh.Vertices {
		offset := fixed.FromVec(vertex)
		points[i] = fixed.Point{origin[0] + offset[0], origin[1] + offset[1], origin[2] + offset[2]}
		index, found := firstIndexAt[offset]
		if !found {
			index, firstIndexAt[offset] = int32(i), int32(i)
		}
		weldedIndices[i] = index
	}
	firstTriangle, indices := len(b.triangles), make([][3]int32, 0, len(mesh.Triangles))
	b.triangles = slices.Grow(b.triangles, len(mesh.Triangles))
	for _, t := range mesh.Triangles {
		i, j, k := weldedIndices[t.Corners[0]], weldedIndices[t.Corners[1]], weldedIndices[t.Corners[2]]
		start := fixed.ToVec(points[i])
		if exact.Cross(fixed.ToVec(points[j]).Sub(start), fixed.ToVec(points[k]).Sub(start)) == (mgl64.Vec3{}) {
			continue
		}
		indices = append(indices, [3]int32{i, j, k})
		b.triangles = append(b.triangles, static.Triangle{
			Vertices: [3]fixed.Point{points[i], points[j], points[k]}, Flags: materials[t.Surface] << data.MaterialShift,
		})
	}
	static.MarkActiveEdges(b.triangles[firstTriangle:], indices, len(points))
}

func (b *sceneryBuilder) buildStaticBoxes() {
	boxes := &b.scenery.geometry.Boxes
	boxes.Tree = sortAndBuildTree(b.boxes, func(box staticBox) compiled.AABB {
		return computeBoxAABB(box.block.Centre, box.block.Rotation, box.block.Size)
	})
	boxes.Motion = aligned.Resize(boxes.Motion, simd.BlocksFor(len(b.boxes)))
	boxes.Shape = aligned.Resize(boxes.Shape, len(boxes.Motion))
	for slot, box := range b.boxes {
		surface := b.scenery.surfaces[box.material]
		def := BodyDef{Shape: Box(box.block.Size), Kinematic: true, Friction: surface.Friction, Restitution: surface.Restitution}
		state := State{Position: box.block.Centre, Rotation: box.block.Rotation}
		block, lane := simd.Locate(slot)
		def.store(&boxes.Shape[block], lane, 0)
		state.store(&boxes.Motion[block], lane)
		boxes.Materials = append(boxes.Materials, box.material)
	}
}

// sortAndBuildTree sorts elements spatially, and returns a BVH whose items are their new indices.
func sortAndBuildTree[T any](elements []T, computeAABB func(T) compiled.AABB) (tree bvh.Tree) {
	items := make([]bvh.Item, len(elements))
	for i, element := range elements {
		items[i] = bvh.Item{Centre: computeAABB(element).Min, Index: int32(i)}
	}
	bvh.SortItems(items)
	unsorted, aabbs := slices.Clone(elements), make([]compiled.AABB, len(elements))
	for i, item := range items {
		elements[i] = unsorted[item.Index]
		aabbs[i] = computeAABB(elements[i])
	}
	tree.Build(aabbs)
	return tree
}

func computeBoxAABB(centre mgl64.Vec3, rotation mgl64.Quat, size mgl64.Vec3) compiled.AABB {
	const roundingMargin = 0.01 // m
	halfExtents := mgl64.Vec3{roundingMargin, roundingMargin, roundingMargin}
	for axis, length := range size {
		var halfEdge mgl64.Vec3
		halfEdge[axis] = exact.Mul(length, 0.5)
		for i, component := range exact.Rotate(rotation, halfEdge) {
			halfExtents[i] += math.Abs(component)
		}
	}
	return compiled.AABB{Min: fixed.FromVec(centre.Sub(halfExtents)), Max: fixed.FromVec(centre.Add(halfExtents))}
}
