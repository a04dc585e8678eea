package game

import (
	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/physics/track"
)

// storedMesh is the JSON form of Setup.Mesh.
type storedMesh struct {
	// Materials are names for track.SurfaceNamed.
	Materials []string     `json:"materials"`
	Vertices  []mgl64.Vec3 `json:"vertices"`
	// Triangles has three vertex indices and a material index for each triangle.
	Triangles [][4]int32 `json:"triangles"`
}

func newStoredMesh(mesh *physics.Mesh) *storedMesh {
	if mesh == nil {
		return nil
	}
	stored := &storedMesh{Vertices: mesh.Vertices}
	for _, surface := range mesh.Surfaces {
		stored.Materials = append(stored.Materials, surface.Name)
	}
	for _, triangle := range mesh.Triangles {
		stored.Triangles = append(stored.Triangles, [4]int32{triangle.Corners[0], triangle.Corners[1], triangle.Corners[2], triangle.Surface})
	}
	return stored
}

func (s *storedMesh) toMesh() *physics.Mesh {
	if s == nil {
		return nil
	}
	mesh := &physics.Mesh{Vertices: s.Vertices}
	for _, name := range s.Materials {
		mesh.Surfaces = append(mesh.Surfaces, track.SurfaceNamed(name))
	}
	for _, triangle := range s.Triangles {
		mesh.Triangles = append(mesh.Triangles, physics.Triangle{Corners: [3]int32(triangle[:3]), Surface: triangle[3]})
	}
	return mesh
}
