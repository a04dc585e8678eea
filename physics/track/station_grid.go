package track

import (
	"fmt"
	"math"

	"github.com/go-gl/mathgl/mgl64"
)

const (
	cellSize = 32 // m
	// maxStationsPerCell bounds the cost of queries on a line that overlaps itself many times.
	// One road through a cell has about 15 stations in it.
	maxStationsPerCell = 400
)

// stationGrid is a spatial hash from a horizontal cell to the indices of the stations in it.
type stationGrid map[[2]int32][]int32

func toCellCoordinate(coordinate float64) int32 { return int32(math.Floor(coordinate / cellSize)) }

func newStationGrid(stations []Station) (stationGrid, error) {
	grid := stationGrid{}
	for i := range stations {
		position := stations[i].Position
		cell := [2]int32{toCellCoordinate(position[0]), toCellCoordinate(position[2])}
		if grid[cell] = append(grid[cell], int32(i)); len(grid[cell]) > maxStationsPerCell {
			return nil, fmt.Errorf("the line passes %s too many times; it must be one lap, with its points in order", formatMapPosition(position))
		}
	}
	return grid, nil
}

// forEachNear calls visit for every station within a horizontal radius of centre. It is
// conservative, so it also visits some stations that are further away.
func (g stationGrid) forEachNear(centre mgl64.Vec3, radius float64, visit func(stationIndex int)) {
	for x := toCellCoordinate(centre[0] - radius); x <= toCellCoordinate(centre[0]+radius); x++ {
		for z := toCellCoordinate(centre[2] - radius); z <= toCellCoordinate(centre[2]+radius); z++ {
			for _, stationIndex := range g[[2]int32{x, z}] {
				visit(int(stationIndex))
			}
		}
	}
}

// formatMapPosition formats a world position in the default coordinates of a centre-line file.
func formatMapPosition(position mgl64.Vec3) string {
	return fmt.Sprintf("x = %.0f, y = %.0f", position[0], 0-position[2])
}
