package kernels

import (
	"github.com/slipstream/slipstream/physics/body"
	"github.com/slipstream/slipstream/physics/internal/data"
	k "github.com/slipstream/slipstream/simd/kernel"
)

// This file locates a body relative to static geometry, for the probe and midphase kernels.

// matchesFilter reports whether a body can collide with static geometry that has material.
func matchesFilter(status *data.Status, material data.Material) k.Mask {
	return status.Filter.ShiftRightUnsigned(16).And(material.Layers).Greater(k.Int{}).And(status.Room.Equal(material.Room))
}

// heightAbovePlane returns the signed distance in metres from plane to position. Far from the origin,
// floats would resolve only millimetres. Near the plane, the high half of each coordinate is therefore
// summed in integers, whose overflow cancels.
func heightAbovePlane(plane data.Plane, position k.IntVec3) k.Float {
	approximate := body.Between(k.IntVec3{}, position).Dot(plane.Normal).Sub(plane.Offset)
	high, low := k.Int{}.Sub(plane.FixedOffset), k.Float{}
	for axis, coordinate := range position.Array() {
		high = high.Add(coordinate.ShiftRight(16).Mul(plane.FixedNormal.Array()[axis]))
		low = low.Add(coordinate.And(k.ConstInt(1<<16 - 1)).Float().Mul(plane.Normal.Array()[axis]))
	}
	precise := high.Float().Times(1.0 / 256).Add(low).Times(1.0 / body.UnitsPerMetre)
	return approximate.Abs().Below(256).Select(precise, approximate)
}

// locateCell returns the index of the cell that contains coordinate, or of an adjacent one, and the offset
// from the start of that cell, in cells. The offset is computed in integers, so its precision is the same
// across the whole grid.
func locateCell(grid data.Grid, coordinate, origin k.Int) (cell k.Int, offset k.Float) {
	units, cellsPerUnit := coordinate.Sub(origin), grid.CellsPerMetre.Times(1.0/body.UnitsPerMetre)
	cell = units.Float().Mul(cellsPerUnit).Floor().Round()
	return cell, units.Sub(cell.Mul(grid.CellSize)).Float().Mul(cellsPerUnit)
}

// heightAboveGrid returns the height of position in metres above the grid's origin.
func heightAboveGrid(grid data.Grid, position k.IntVec3) k.Float {
	return position.Y.Sub(grid.Origin.Y).Float().Times(1.0 / body.UnitsPerMetre)
}

func isInRange(index, count k.Int) k.Mask {
	return index.Greater(k.ConstInt(-1)).And(index.Less(count))
}

// findTile returns the mesh tile under position, if the table has it.
func findTile(size data.TileTableSize, position k.IntVec3, tiles k.Table[data.Tile]) (tile data.Tile, found k.Mask) {
	column, row := position.X.ShiftRight(data.TileShift), position.Z.ShiftRight(data.TileShift)
	tile = tiles.At(row.And(size.Rows.Plus(-1)).Mul(size.Columns).Add(column.And(size.Columns.Plus(-1))))
	return tile, tile.Origin.X.Equal(column.ShiftLeft(data.TileShift)).And(tile.Origin.Z.Equal(row.ShiftLeft(data.TileShift)))
}
