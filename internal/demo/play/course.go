package play

import (
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/internal/demo/game"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/physics/track"
	"github.com/slipstream/slipstream/transport"
)

const (
	// A circuit's mesh is a sequence of cross-sections. Consecutive cross-sections are joined by
	// one quad, of two triangles, between each pair of adjacent vertices.
	verticesPerSection = 8
	quadsPerSection    = verticesPerSection - 1
	leftKerbQuad       = 2
	// maxTerrainSamples limits the number of heights along each axis of a terrain.
	maxTerrainSamples = 512
)

// courseDescription is the static data that the page receives once for each world.
type courseDescription struct {
	CrossSections []crossSection `json:"crossSections"` // It is empty in an open world.
	Terrain       *terrain       `json:"terrain"`       // It is nil on a circuit.
	GroundHeight  float64        `json:"groundHeight"`  // m

	VehicleSize    mgl64.Vec3 `json:"vehicleSize"` // m
	RideHeight     float64    `json:"rideHeight"`  // m
	IsCraft        bool       `json:"isCraft"`
	RedlineRPM     float64    `json:"redlineRpm"`
	TickRate       int        `json:"tickRate"`
	DebugCommands  bool       `json:"pranks"`
	InitialOptions options    `json:"initialOptions"` // Only the link's sliders are set.
}

type crossSection struct {
	// Vertices run from the top of the left wall to the top of the right wall.
	Vertices [verticesPerSection]mgl32.Vec3 `json:"vertices"`
	HasKerbs bool                           `json:"hasKerbs"`
}

// terrain is a square heightfield in row-major order.
type terrain struct {
	Origin  float64   `json:"origin"`  // It is both the X and the Z of the first sample, in metres.
	Spacing float64   `json:"spacing"` // m
	Width   int       `json:"width"`   // samples
	Heights []float32 `json:"heights"` // m
}

func describeCourse(course *game.Course, link transport.Conditions) *courseDescription {
	description := &courseDescription{
		CrossSections: []crossSection{}, VehicleSize: course.VehicleSize, RideHeight: course.RideHeight, IsCraft: course.Craft,
		TickRate: course.TickRate, DebugCommands: course.DebugCommands,
		InitialOptions: options{
			RoundTrip: float64(link.RoundTrip / time.Millisecond), Jitter: float64(link.Jitter / time.Millisecond), Loss: 100 * link.Loss,
		},
	}
	if torqueCurve := course.Tuning.Engine.Torque; len(torqueCurve) > 0 {
		description.RedlineRPM = torqueCurve[len(torqueCurve)-1].RPM
	}
	if course.OpenWorld {
		description.Terrain, description.GroundHeight = downsampleTerrain(course.Terrain), -1
	} else {
		description.CrossSections, description.GroundHeight = extractCrossSections(&course.Circuit.Mesh), course.Circuit.Ground.Point[1]
	}
	return description
}

func extractCrossSections(mesh *physics.Mesh) []crossSection {
	sections := make([]crossSection, len(mesh.Vertices)/verticesPerSection)
	for i := range sections {
		for j, vertex := range mesh.Vertices[i*verticesPerSection:][:verticesPerSection] {
			sections[i].Vertices[j] = mgl32.Vec3{float32(vertex[0]), float32(vertex[1]), float32(vertex[2])}
		}
		kerbTriangle := mesh.Triangles[2*(i*quadsPerSection+leftKerbQuad)]
		sections[i].HasKerbs = mesh.Surfaces[kerbTriangle.Surface] == track.DefaultLayout().KerbSurface
	}
	return sections
}

// downsampleTerrain keeps every third sample of heightfield, or fewer if that exceeds maxTerrainSamples.
func downsampleTerrain(heightfield physics.Heightfield) *terrain {
	stride := max(3, (heightfield.Width+maxTerrainSamples-1)/maxTerrainSamples)
	result := &terrain{Origin: heightfield.Origin[0], Spacing: heightfield.Spacing * float64(stride), Width: (heightfield.Width + stride - 1) / stride}
	for row := range result.Width {
		for column := range result.Width {
			result.Heights = append(result.Heights, heightfield.Heights[(row*heightfield.Width+column)*stride])
		}
	}
	return result
}
