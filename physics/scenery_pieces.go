package physics

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/internal/fixed"
	"github.com/slipstream/slipstream/internal/validate"
	"github.com/slipstream/slipstream/physics/internal/compiled"
	"github.com/slipstream/slipstream/physics/internal/static"
)

// This file implements Piece for each type. The order of the writes to the hasher is a stored format.

func (Interior) prepare(*pieceHasher) (addFunc, error) {
	return nil, errors.New("an Interior must be passed by value, and cannot be inside another Interior")
}

func (p Plane) prepare(hasher *pieceHasher) (addFunc, error) {
	p.Normal = cmp.Or(p.Normal, mgl64.Vec3{0, 1, 0})
	err := cmp.Or(checkPosition(p.Point), validate.Range("the length of Normal", exact.Len(p.Normal), 1e-9, 1e9), p.Surface.validate())
	hasher.writeString("plane")
	hasher.writePose(p.Point, mgl64.Quat{V: p.Normal})
	hasher.writeMaterial(p.Surface, p.Layers)
	return func(b *sceneryBuilder) {
		geometry, material := &b.scenery.geometry, b.internMaterial(p.Surface, p.Layers)
		geometry.Planes = append(geometry.Planes, static.NewPlane(p.Point, p.Normal, material, geometry.Materials[material]))
	}, err
}

func (h Heightfield) prepare(hasher *pieceHasher) (addFunc, error) {
	switch {
	case len(h.Heights) > MaxSamples:
		return nil, fmt.Errorf("%d samples; the limit is %d", len(h.Heights), MaxSamples)
	case h.Width < 2 || len(h.Heights)%h.Width != 0 || len(h.Heights) < 2*h.Width:
		return nil, fmt.Errorf("%d heights do not make two or more rows of Width %d, which must be 2 or more", len(h.Heights), h.Width)
	}
	size := exact.Scale(mgl64.Vec3{float64(h.Width - 1), 0, float64(len(h.Heights)/h.Width - 1)}, h.Spacing)
	err := cmp.Or(validate.Range("Spacing", h.Spacing, 0.05, 1000), checkPosition(h.Origin), checkPosition(h.Origin.Add(size)),
		validate.Range("the length of the longer side", max(size[0], size[2]), 0, Reach), h.Surface.validate())
	if err != nil {
		return nil, err
	}
	hasher.writeMaterial(h.Surface, h.Layers)
	hasher.writeString("heightfield")
	hasher.writeFloats(h.Origin[0], h.Origin[1], h.Origin[2], h.Spacing, float64(h.Width))
	for i, height := range h.Heights {
		if !(height >= -MaxEdge/2 && height <= MaxEdge/2) {
			return nil, validate.Range(fmt.Sprint("height ", i), float64(height), -MaxEdge/2, MaxEdge/2)
		}
		hasher.writeFloats(float64(height))
	}
	return func(b *sceneryBuilder) {
		heightfield := static.NewHeightfield(fixed.FromVec(h.Origin), fixed.FromMetres(h.Spacing), h.Width, h.Heights, b.internMaterial(h.Surface, h.Layers))
		b.scenery.geometry.Heightfields = append(b.scenery.geometry.Heightfields, heightfield)
	}, nil
}

func (box Block) prepare(hasher *pieceHasher) (addFunc, error) {
	err := cmp.Or(checkPosition(box.Centre), checkRotation(box.Rotation), checkSize(box.Size, MaxEdge), box.Surface.validate())
	box.Rotation = exact.NormalizeQuat(box.Rotation)
	hasher.writeMaterial(box.Surface, box.Layers)
	hasher.writeString("block")
	hasher.writePose(box.Centre, box.Rotation)
	hasher.writeFloats(box.Size[:]...)
	return func(b *sceneryBuilder) {
		b.boxes = append(b.boxes, staticBox{box, b.internMaterial(box.Surface, box.Layers)})
	}, err
}

func (g Gate) prepare(hasher *pieceHasher) (addFunc, error) {
	err := cmp.Or(checkPosition(g.Centre), checkRotation(g.Rotation), checkSize(mgl64.Vec3{g.Width, g.Height, 1}, MaxEdge))
	g.Rotation, g.Layers = exact.NormalizeQuat(g.Rotation), cmp.Or(g.Layers, SceneryLayer)
	hasher.writeString("gate")
	hasher.writePose(g.Centre, g.Rotation)
	hasher.writeFloats(float64(g.Number), g.Width, g.Height, float64(g.Layers))
	return func(b *sceneryBuilder) {
		g.room = b.room
		b.scenery.gates = append(b.scenery.gates, g)
	}, err
}

func (g Gate) computeAABB() compiled.AABB {
	return computeBoxAABB(g.Centre, g.Rotation, mgl64.Vec3{g.Width, g.Height, 0})
}

func (m Mesh) prepare(hasher *pieceHasher) (addFunc, error) {
	if hasher.triangleCount += len(m.Triangles); hasher.triangleCount > MaxTriangles || len(m.Vertices) > 3*MaxTriangles {
		return nil, fmt.Errorf("%d triangles and %d vertices; the limit is %d triangles", hasher.triangleCount, len(m.Vertices), MaxTriangles)
	}
	if len(m.Surfaces) == 0 {
		m.Surfaces = []Surface{{}}
	}
	if err := checkPosition(m.Origin); err != nil {
		return nil, err
	}
	hasher.writeString("mesh")
	hasher.writeFloats(m.Origin[0], m.Origin[1], m.Origin[2], float64(len(m.Surfaces)), float64(len(m.Vertices)))
	for _, surface := range m.Surfaces {
		if err := surface.validate(); err != nil {
			return nil, err
		}
		hasher.writeMaterial(surface, m.Layers)
	}
	for i, vertex := range m.Vertices {
		if err := cmp.Or(checkPosition(vertex), checkPosition(m.Origin.Add(vertex))); err != nil {
			return nil, fmt.Errorf("vertex %d: %w", i, err)
		}
		hasher.writeFloats(vertex[:]...)
	}
	for i, t := range m.Triangles {
		if err := m.validateTriangle(t); err != nil {
			return nil, fmt.Errorf("triangle %d: %w", i, err)
		}
		hasher.writeFloats(float64(t.Corners[0]), float64(t.Corners[1]), float64(t.Corners[2]), float64(t.Surface))
	}
	return func(b *sceneryBuilder) { b.addMesh(&m) }, nil
}

func (m *Mesh) validateTriangle(t Triangle) error {
	if t.Surface < 0 || int(t.Surface) >= len(m.Surfaces) {
		return fmt.Errorf("there is no surface %d; the mesh has %d", t.Surface, len(m.Surfaces))
	}
	for _, index := range t.Corners {
		if index < 0 || int(index) >= len(m.Vertices) {
			return fmt.Errorf("there is no vertex %d; the mesh has %d", index, len(m.Vertices))
		}
	}
	for i, index := range t.Corners {
		if edge := m.Vertices[index].Sub(m.Vertices[t.Corners[(i+1)%3]]); exact.Dot(edge, edge) > MaxEdge*MaxEdge {
			return fmt.Errorf("an edge is %g m long; the limit is %d m", exact.Len(edge), MaxEdge)
		}
	}
	return nil
}
