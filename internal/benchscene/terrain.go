package benchscene

import (
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/physics"
)

func newHillsLayout(carCount int) (Layout, error) {
	heightfield, states := NewHills(carCount)
	return Layout{Pieces: []physics.Piece{heightfield}, InitialStates: states, Tuning: newBoxCarTuning(), DriverMode: DriveInCircle}, nil
}

func newFlatLayout(carCount int) (Layout, error) {
	states := placeCarsOnGrid(carCount, func(_, _ float64) float64 { return 0 })
	return Layout{Pieces: []physics.Piece{physics.Plane{}}, InitialStates: states, Tuning: newBoxCarTuning(), DriverMode: DriveInCircle}, nil
}

// NewHills returns the heightfield of the scene hills, centred on the origin, and the initial
// states of carCount cars on it, 30 m apart.
func NewHills(carCount int) (physics.Heightfield, []physics.State) {
	width := (gridWidth(carCount)*15 + 28) / 8 * 8 // In samples, 2 m apart.
	minCoordinate := float64(1 - width)
	heightfield := physics.Heightfield{Origin: mgl64.Vec3{minCoordinate, 0, minCoordinate}, Spacing: 2, Width: width, Heights: make([]float32, width*width)}
	for i := range heightfield.Heights {
		heightfield.Heights[i] = float32(hillHeight(minCoordinate+float64(i%width*2), minCoordinate+float64(i/width*2)))
	}
	return heightfield, placeCarsOnGrid(carCount, hillHeight)
}

// hillHeight returns the terrain height in m: a product of sinusoids with an amplitude of 0.5 m.
func hillHeight(x, z float64) float64 {
	const radiansPerMetre = 2 * math.Pi / 60
	sin, _ := exact.SinCos(exact.Mul(x, radiansPerMetre))
	_, cos := exact.SinCos(exact.Mul(z, 0.93*radiansPerMetre))
	return exact.Mul(exact.Mul(sin, cos), 0.5)
}

// placeCarsOnGrid puts each car in a 30 m grid cell, offset so that its turning circle is centred on the cell.
func placeCarsOnGrid(carCount int, groundHeight func(x, z float64) float64) (states []physics.State) {
	for i := range carCount {
		rotation := initialRotation(i)
		position := cellCentre(i, carCount, 30).Add(exact.Rotate(rotation, mgl64.Vec3{-6, 0, 0}))
		position[1] = spawnHeight + groundHeight(position[0], position[2])
		states = append(states, physics.State{Position: position, Rotation: rotation})
	}
	return states
}
