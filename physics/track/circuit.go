package track

import (
	"fmt"
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/physics"
)

const (
	kerbWidth = 1 // m
	// maxKerbRadius is the largest corner radius, in metres, that has kerbs.
	maxKerbRadius = 200
	maxWallHeight = 4 // m
	maxGateCount  = 1000
	// gridSlotSpacing is the distance in metres between consecutive slots of the starting grid,
	// which are on alternate sides of the road.
	gridSlotSpacing = 5
	// sectionVertexCount is the number of vertices in a cross-section of a circuit's mesh.
	sectionVertexCount = 8
)

// Indices into the Surfaces of a circuit's mesh.
const (
	roadSurface = iota
	kerbSurface
	runOffSurface
	wallSurface
)

// Layout has the parameters with which [NewCircuit] builds a circuit. Start from [DefaultLayout].
type Layout struct {
	// RunOff is the distance in metres from the edge of the road to the wall, up to MaxRunOff.
	// It is reduced in tight corners and beside another part of the road.
	RunOff float64
	// WallHeight is in metres, up to 4. With 0 there are no walls.
	WallHeight float64
	// Gates is the number of trigger planes, evenly spaced around the lap. Gate 0 is the finish
	// line. With fewer than 3, driving back and forth could count as a lap.
	Gates int

	RoadSurface, KerbSurface, RunOffSurface, WallSurface physics.Surface
}

// DefaultLayout returns tarmac with kerbs in the corners, 6 m of grass, and walls.
func DefaultLayout() Layout {
	return Layout{
		RunOff: 6, WallHeight: 2, Gates: 3,
		RoadSurface: physics.Tarmac(), KerbSurface: physics.Kerb(), RunOffSurface: physics.Grass(), WallSurface: physics.Wall(),
	}
}

// Circuit is a centre line and the static geometry that is generated from it.
type Circuit struct {
	*Line
	Mesh   physics.Mesh  // The road, kerbs, run-off and walls.
	Ground physics.Plane // Below the mesh, so that a body that passes over a wall does not fall forever.
	Gates  []physics.Gate
}

// NewCircuit generates the mesh, ground plane and gates along line.
func NewCircuit(line *Line, layout Layout) (*Circuit, error) {
	if !(layout.RunOff >= 0 && layout.RunOff <= MaxRunOff && layout.WallHeight >= 0 && layout.WallHeight <= maxWallHeight) || layout.Gates < 0 || layout.Gates > maxGateCount {
		return nil, fmt.Errorf("track.NewCircuit: layout has RunOff %g, WallHeight %g and Gates %d; expected 0 to %d m, 0 to %d m and 0 to %d",
			layout.RunOff, layout.WallHeight, layout.Gates, MaxRunOff, maxWallHeight, maxGateCount)
	}
	c := &Circuit{Line: line, Ground: physics.Plane{Point: mgl64.Vec3{0, math.Inf(1), 0}, Surface: layout.RunOffSurface}}
	c.Mesh.Surfaces = []physics.Surface{
		roadSurface: layout.RoadSurface, kerbSurface: layout.KerbSurface, runOffSurface: layout.RunOffSurface, wallSurface: layout.WallSurface,
	}
	for i := range line.stations {
		section := c.computeCrossSection(i, layout)
		c.Mesh.Vertices = append(c.Mesh.Vertices, section[:]...)
		c.appendSegmentTriangles(i)
		for _, vertex := range section {
			c.Ground.Point[1] = min(c.Ground.Point[1], vertex[1]-0.1)
		}
	}
	for gateNumber := range layout.Gates {
		stationIndex := gateNumber * len(line.stations) / layout.Gates
		station, section := &line.stations[stationIndex], c.computeCrossSection(stationIndex, layout)
		leftWallBase, rightWallBase := section[1], section[sectionVertexCount-2]
		c.Gates = append(c.Gates, physics.Gate{
			Number:   gateNumber,
			Centre:   exact.AddScaled(exact.Scale(leftWallBase.Add(rightWallBase), 0.5), station.Up(), minVerticalClearance/2-0.5),
			Rotation: exact.Look(station.Forward, station.Up()),
			Width:    exact.Len(leftWallBase.Sub(rightWallBase)), Height: minVerticalClearance,
		})
	}
	return c, nil
}

// computeCrossSection returns the vertices at a station, from the top of the left wall to the
// top of the right wall.
func (c *Circuit) computeCrossSection(stationIndex int, layout Layout) (section [sectionVertexCount]mgl64.Vec3) {
	station := &c.stations[stationIndex]
	for side, width := range [2]float64{leftSide: station.Left, rightSide: station.Right} {
		sign, wallDistance := float64(1-2*side), min(width+layout.RunOff, c.clearances[stationIndex][side])
		wallBase := station.Beside(exact.Mul(sign, wallDistance))
		wallTop := wallBase.Add(mgl64.Vec3{0, layout.WallHeight, 0})
		kerbEdge, roadEdge := station.Beside(exact.Mul(sign, min(width+kerbWidth, wallDistance))), station.Beside(exact.Mul(sign, width))
		for i, vertex := range [...]mgl64.Vec3{wallTop, wallBase, kerbEdge, roadEdge} {
			section[[2]int{leftSide: i, rightSide: sectionVertexCount - 1 - i}[side]] = vertex
		}
	}
	return section
}

// appendSegmentTriangles adds the triangles between the cross-section at stationIndex and the
// next one. physics.NewScenery discards those that are degenerate.
func (c *Circuit) appendSegmentTriangles(stationIndex int) {
	edgeSurface := int32(runOffSurface)
	if math.Abs(c.stations[stationIndex].Curvature) > 1.0/maxKerbRadius {
		edgeSurface = kerbSurface
	}
	for strip, surface := range [...]int32{wallSurface, runOffSurface, edgeSurface, roadSurface, edgeSurface, runOffSurface, wallSurface} {
		current, next := int32(sectionVertexCount*stationIndex+strip), int32(sectionVertexCount*c.wrapIndex(stationIndex+1)+strip)
		c.Mesh.Triangles = append(c.Mesh.Triangles,
			physics.Triangle{Corners: [3]int32{current, current + 1, next}, Surface: surface},
			physics.Triangle{Corners: [3]int32{next, current + 1, next + 1}, Surface: surface})
	}
}

// Pieces returns the mesh, the ground plane and the gates, as arguments for physics.NewScenery.
func (c *Circuit) Pieces() []physics.Piece {
	pieces := []physics.Piece{c.Mesh, c.Ground}
	for _, gate := range c.Gates {
		pieces = append(pieces, gate)
	}
	return pieces
}

// GridSize returns the number of starting-grid slots that fit in one lap. Further slots overlap them.
func (l *Line) GridSize() int { return int(l.Length()/gridSlotSpacing) - 2 }

// GridSlot returns the track coordinates of a slot on the starting grid, which is behind the
// finish line. Slot 0 is pole position.
func (l *Line) GridSlot(slot int) Place {
	distance := -exact.Mul(gridSlotSpacing, float64(slot+1))
	station := l.At(distance)
	stagger := min((station.Left+station.Right)/4, 2.5)
	return Place{Distance: distance, Offset: exact.Mul(station.Left-station.Right, 0.5) + exact.Mul(stagger, float64(1-slot%2*2))}
}

// Pose returns the state of a body at rest at the track coordinates p, facing along the line.
func (l *Line) Pose(p Place) physics.State {
	station := l.At(p.Distance)
	return physics.State{Position: exact.AddScaled(station.Beside(p.Offset), station.Up(), p.Height), Rotation: exact.Look(station.Forward, station.Up())}
}
