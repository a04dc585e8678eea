package benchscene

import (
	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/physics"
)

const arenaSpacing = 50 // Distance between the centres of adjacent arenas, in m.

// newArenaLayout puts each group of 32 cars in its own walled arena, 40 m square.
func newArenaLayout(carCount int) (Layout, error) {
	layout := Layout{Pieces: []physics.Piece{physics.Plane{}}, Tuning: newBoxCarTuning(), DriverMode: DriveRandomly}
	arenaCount := countGroups(carCount)
	wallSurface := physics.Surface{Name: "wall", Grip: 1, Friction: 0.3}
	for arenaIndex := range arenaCount {
		centre := cellCentre(arenaIndex, arenaCount, arenaSpacing)
		for _, wallOffset := range []float64{-20.5, 20.5} {
			layout.Pieces = append(layout.Pieces,
				physics.Block{Centre: centre.Add(mgl64.Vec3{wallOffset, 1.5, 0}), Size: mgl64.Vec3{1, 3, 42}, Surface: wallSurface},
				physics.Block{Centre: centre.Add(mgl64.Vec3{0, 1.5, wallOffset}), Size: mgl64.Vec3{42, 3, 1}, Surface: wallSurface})
		}
	}
	for i := range carCount {
		offset := mgl64.Vec3{exact.Mul(float64(i%8)-3.5, 4.8), spawnHeight, exact.Mul(float64(i%carsPerGroup/8)-1.5, 9)}
		position := cellCentre(i/carsPerGroup, arenaCount, arenaSpacing).Add(offset)
		layout.InitialStates = append(layout.InitialStates, physics.State{Position: position, Rotation: initialRotation(i)})
	}
	return layout, nil
}
