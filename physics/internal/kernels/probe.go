package kernels

import (
	"github.com/slipstream/slipstream/physics/body"
	"github.com/slipstream/slipstream/physics/internal/data"
	k "github.com/slipstream/slipstream/simd/kernel"
)

const (
	// minGroundCosine is the lowest cosine between a probe and a surface normal that counts as a hit, so
	// that a wheel does not stand on a wall.
	minGroundCosine = 0.25
	// maxProbeDepth in metres is how far below a plane or a heightfield a probe can start and still hit
	// it, at distance 0.
	maxProbeDepth = 0.5
)

// ClearProbeHits sets the result of every probe to a miss.
func ClearProbeHits(probes *body.Probes, ground *body.Ground) {
	for i := range ground.Hits {
		ground.Hits[i] = body.Hit{Distance: probes.Length, Normal: k.Vec3{Y: k.Const(1)}}
	}
}

// keepClosestHit replaces hit if a surface is closer. height is the distance in metres from the surface to
// the probe's mount, along normal.
func keepClosestHit(hit *body.Hit, valid k.Mask, height k.Float, normal, up k.Vec3, material data.Material) {
	cosine := normal.Dot(up)
	distance := height.Div(cosine.AtLeast(minGroundCosine)).AtLeast(0)
	closer := valid.And(cosine.Above(minGroundCosine)).And(height.Above(-maxProbeDepth)).And(distance.Less(hit.Distance))
	*hit = body.Hit{
		Distance: closer.Select(distance, hit.Distance),
		Normal:   closer.SelectVec3(normal, hit.Normal),
		Grip:     closer.Select(material.Grip, hit.Grip),
		Rolling:  closer.Select(material.Rolling, hit.Rolling),
	}
}

// ProbePlane casts a body's probes at a plane.
func ProbePlane(motion *body.Motion, status *data.Status, probes *body.Probes, ground *body.Ground, plane data.Plane) {
	axes, height := motion.Rotation.Basis(), heightAbovePlane(plane, motion.Position)
	localNormal := axes.In(plane.Normal)
	for i, mount := range probes.Mounts {
		keepClosestHit(&ground.Hits[i], matchesFilter(status, plane.Material), height.Add(localNormal.Dot(mount)), plane.Normal, axes.Y, plane.Material)
	}
}

// ProbeHeightfield casts a body's probes at a heightfield. Each probe is intersected with the plane of the
// triangle under its expected contact point.
//
// heights interleaves each sample with the one in the next row, so that a cell's four samples are adjacent.
func ProbeHeightfield(motion *body.Motion, status *data.Status, probes *body.Probes, ground *body.Ground, grid data.Grid, material data.Material, heights k.Words) {
	const expectedContactFraction = 0.8 // of a probe's length
	axes := motion.Rotation.Basis()
	column, offsetX := locateCell(grid, motion.Position.X, grid.Origin.X)
	row, offsetZ := locateCell(grid, motion.Position.Z, grid.Origin.Z)
	mountToPoint := axes.Y.Scale(probes.Length.Times(-expectedContactFraction))
	for i, mount := range probes.Mounts {
		point := axes.Out(mount).Add(mountToPoint)
		x, z := offsetX.Add(point.X.Mul(grid.CellsPerMetre)), offsetZ.Add(point.Z.Mul(grid.CellsPerMetre))
		cellX, cellZ := column.Add(x.Floor().Round()), row.Add(z.Floor().Round())
		x, z = x.Sub(x.Floor()), z.Sub(z.Floor())

		// The digits in these names are the sample's offsets along X and Z.
		samples := heights.At(cellZ.Mul(grid.Columns.Plus(1)).Add(cellX).ShiftLeft(1))
		h00, h01, h10, h11 := samples[0], samples[1], samples[2], samples[3]
		onXSide := x.Greater(z) // of the diagonal from h00 to h11
		riseX := onXSide.Select(h10.Sub(h00), h11.Sub(h01))
		riseZ := onXSide.Select(h11.Sub(h10), h01.Sub(h00))
		pointHeight := heightAboveGrid(grid, motion.Position).Add(point.Y).Sub(h00.Add(riseX.Mul(x)).Add(riseZ.Mul(z)))

		riseToNormal := grid.CellsPerMetre.Neg()
		normal := k.Vec3{X: riseX.Mul(riseToNormal), Y: k.Const(1), Z: riseZ.Mul(riseToNormal)}.Normalize()
		valid := isInRange(cellX, grid.Columns).And(isInRange(cellZ, grid.Rows)).And(matchesFilter(status, material))
		keepClosestHit(&ground.Hits[i], valid, pointHeight.Mul(normal.Y).Sub(normal.Dot(mountToPoint)), normal, axes.Y, material)
	}
}

// LocateProbeCells finds the cell of each probe, in the mesh tile under its body.
func LocateProbeCells(motion *body.Motion, probes *body.Probes, cells *data.ProbeCells, size data.TileTableSize, tiles k.Table[data.Tile]) {
	tile, valid := findTile(size, motion.Position, tiles)
	axes, cellsPerSide := motion.Rotation.Basis(), k.ConstInt(data.ProbeCellsPerSide)
	halfRay := axes.Y.Scale(probes.Length.Times(-0.5))
	valid = valid.And(halfRay.X.Abs().Max(halfRay.Z.Abs()).Below(data.CellMargin))
	offset := body.Between(tile.Origin, motion.Position).Add(halfRay)
	for i, mount := range probes.Mounts {
		midpoint := offset.Add(axes.Out(mount))
		x, z := midpoint.X.Plus(data.TileBorder).Floor().Round(), midpoint.Z.Plus(data.TileBorder).Floor().Round()
		valid, cells.Cells[i] = valid.And(isInRange(x, cellsPerSide)).And(isInRange(z, cellsPerSide)), z.Mul(cellsPerSide).Add(x)
	}
	cells.Valid, cells.Tile = valid, tile.Index
}

// BuildProbeQueries writes the ProbeQuery of each body.
func BuildProbeQueries(motion *body.Motion, probes *body.Probes, queries k.Rows[data.ProbeQuery]) {
	axes := motion.Rotation.Basis()
	q := data.ProbeQuery{Position: motion.Position, Direction: axes.Y.Neg()}
	for i, mount := range probes.Mounts {
		q.Origins[i] = axes.Out(mount)
	}
	low, high := q.Origins[0], q.Origins[0]
	for _, origin := range q.Origins[1:] {
		low = k.Vec3{X: low.X.Min(origin.X), Y: low.Y.Min(origin.Y), Z: low.Z.Min(origin.Z)}
		high = k.Vec3{X: high.X.Max(origin.X), Y: high.Y.Max(origin.Y), Z: high.Z.Max(origin.Z)}
	}
	half, ray := k.Const(0.5), q.Direction.Scale(probes.Length)
	q.AABB = newAABB(motion.Position, low.Add(high).Add(ray).Scale(half), high.Sub(low).Add(ray.Abs()).Scale(half))
	queries.Store(q)
}

// ProbeTriangles casts one body's probes at 16 triangles.
func ProbeTriangles(triangles *data.Triangles, hits *data.ProbeHits, q data.ProbeQuery) {
	var probeBits k.Int
	for i, origin := range q.Origins {
		hit, distance, normal := intersectTriangle(triangles, q.Position, origin, q.Direction)
		probeBits, hits.Distance[i], hits.Normal = probeBits.Or(hit.SelectInt(k.ConstInt(1<<i), k.Int{})), distance, normal
	}
	hits.ProbeBits, hits.Hit = probeBits, probeBits.Greater(k.Int{}).And(hits.Normal.Dot(q.Direction).Below(-minGroundCosine))
}
