package kernels

import (
	"github.com/slipstream/slipstream/physics/body"
	"github.com/slipstream/slipstream/physics/internal/data"
	k "github.com/slipstream/slipstream/simd/kernel"
)

// minClearance returns a lower bound on the distance between a body and a plane during the step. height is
// that of the centre of mass. Both it and the result are multiplied by the length of normal.
func minClearance(motion *body.Motion, shape *body.Shape, height k.Float, normal k.Vec3, step data.StepParams) k.Float {
	localNormal := motion.Rotation.Basis().In(normal)
	lowestPoint := height.Add(localNormal.Dot(shape.Centre)).Sub(localNormal.Abs().Dot(shape.Half))
	padding := shape.Radius.Add(speculativeMargin(motion, shape, step)).Plus(baseMargin).Mul(normal.Len())
	return lowestPoint.Sub(padding).Add(normal.Dot(motion.Velocity).Mul(step.Seconds).AtMost(0))
}

// mayTouchHeightBound reports whether a body may reach bound. position is in metres from the origin of the
// bound's cell.
func mayTouchHeightBound(bound data.HeightBound, motion *body.Motion, shape *body.Shape, position k.Vec3, step data.StepParams) k.Mask {
	slopeX := bound.SlopeX.Add(bound.CurvatureX.Mul(position.X)).Add(bound.CurvatureXZ.Mul(position.Z))
	slopeZ := bound.SlopeZ.Add(bound.CurvatureZ.Mul(position.Z)).Add(bound.CurvatureXZ.Mul(position.X))
	radius := sweptRadius(motion, shape, step)
	// Within radius, the quadric is below its tangent plane raised by MaxCurvature * radius^2 / 2.
	rise := bound.SlopeX.Add(slopeX).Mul(position.X).Add(bound.SlopeZ.Add(slopeZ).Mul(position.Z)).Add(bound.MaxCurvature.Mul(radius.Square())).Times(0.5)
	normal := k.Vec3{X: slopeX.Neg(), Y: k.Const(1), Z: slopeZ.Neg()}
	return minClearance(motion, shape, position.Y.Sub(bound.Height.Add(rise)), normal, step).Below(0).Or(radius.Above(data.HeightBoundMargin))
}

// MayTouchPlane flags the bodies that may touch a plane.
func MayTouchPlane(motion *body.Motion, shape *body.Shape, status *data.Status, flags *data.StepFlags, plane data.Plane, step data.StepParams) {
	flags.MayTouchStatic = minClearance(motion, shape, heightAbovePlane(plane, motion.Position), plane.Normal, step).Below(0).And(matchesFilter(status, plane.Material))
}

// MayTouchHeightfield flags all bodies except those that stay above the height bound of their coarse cell.
func MayTouchHeightfield(motion *body.Motion, shape *body.Shape, flags *data.StepFlags, grid data.Grid, bounds k.Table[data.HeightBound], step data.StepParams) {
	locateClosestCell := func(coordinate, origin, cellCount k.Int) (index k.Int, metres k.Float) {
		cell, offset := locateCell(grid, coordinate, origin)
		clamped := cell.Clamp(k.Int{}, cellCount.Plus(-1))
		return clamped, offset.Add(cell.Sub(clamped).Float()).Div(grid.CellsPerMetre)
	}
	column, x := locateClosestCell(motion.Position.X, grid.Origin.X, grid.Columns)
	row, z := locateClosestCell(motion.Position.Z, grid.Origin.Z, grid.Rows)
	bound := bounds.At(row.Mul(grid.Columns).Add(column))
	flags.MayTouchStatic = mayTouchHeightBound(bound, motion, shape, k.Vec3{X: x, Y: heightAboveGrid(grid, motion.Position), Z: z}, step)
}

// MayTouchMesh flags all bodies except those that are over a tile, and stay above the height bound and in
// front of the wall plane of their coarse cell.
func MayTouchMesh(motion *body.Motion, shape *body.Shape, flags *data.StepFlags, size data.TileTableSize, tiles k.Table[data.Tile], bounds k.Table[data.HeightBound], walls k.Table[data.WallPlane], step data.StepParams) {
	tile, hasTile := findTile(size, motion.Position, tiles)
	inTile, cellsPerSide, cellMask := motion.Position.Sub(tile.Origin), k.ConstInt(data.CoarseCellsPerSide), k.ConstInt(1<<data.CoarseCellShift-1)
	cell := tile.Index.Mul(cellsPerSide).Add(inTile.Z.ShiftRight(data.CoarseCellShift)).Mul(cellsPerSide).Add(inTile.X.ShiftRight(data.CoarseCellShift))
	bound, wall := bounds.At(cell), walls.At(cell)
	inCell := body.Between(k.IntVec3{}, k.IntVec3{X: inTile.X.And(cellMask), Y: inTile.Y, Z: inTile.Z.And(cellMask)})
	wallNormal := k.Vec3{X: wall.NormalX, Z: wall.NormalZ}
	inFrontOfWall := minClearance(motion, shape, wall.Distance.Add(wallNormal.Dot(inCell)), wallNormal, step).Above(0)
	flags.MayTouchStatic = mayTouchHeightBound(bound, motion, shape, inCell, step).Or(hasTile.And(inFrontOfWall).Not())
}

// ComputeSweptBounds writes the SweptBounds of each body.
func ComputeSweptBounds(motion *body.Motion, shape *body.Shape, output k.Rows[data.SweptBounds], step data.StepParams) {
	axes := motion.Rotation.Basis()
	halfDisplacement := motion.Velocity.Scale(step.Seconds.Times(0.5))
	padding := shape.Radius.Add(speculativeMargin(motion, shape, step)).Plus(baseMargin)
	halfExtents := shape.Half.Add(axes.In(halfDisplacement).Abs()).Add(k.Vec3{X: padding, Y: padding, Z: padding})
	centre := axes.Out(shape.Centre).Add(halfDisplacement)
	output.Store(data.SweptBounds{
		AABB:     newAABB(motion.Position, centre, rotatedHalfExtents(axes, halfExtents)),
		Position: motion.Position, Axes: axes, Centre: centre, HalfExtents: halfExtents,
	})
}

// MayTouchTriangles flags the triangles that no face axis separates from one body's swept bounds.
func MayTouchTriangles(triangles *data.Triangles, result *data.HitMask, bounds data.SweptBounds) {
	vertex, edge1, edge2 := relativeTriangle(triangles, bounds.Position)
	vertex, edge1, edge2 = bounds.Axes.In(vertex.Sub(bounds.Centre)), bounds.Axes.In(edge1), bounds.Axes.In(edge2)
	normal := edge1.Cross(edge2)
	result.Hit = normal.Dot(vertex).Abs().Less(normal.Abs().Dot(bounds.HalfExtents)) // false for an empty lane
	for axis, halfExtent := range bounds.HalfExtents.Array() {
		start, a, b := vertex.Array()[axis], edge1.Array()[axis], edge2.Array()[axis]
		low, high := start.Add(a.Min(b).AtMost(0)), start.Add(a.Max(b).AtLeast(0))
		result.Hit = result.Hit.And(low.Max(high.Neg()).Less(halfExtent))
	}
}
