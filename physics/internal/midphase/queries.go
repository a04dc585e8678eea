package midphase

import (
	"github.com/slipstream/slipstream/internal/aligned"
	"github.com/slipstream/slipstream/physics/body"
	"github.com/slipstream/slipstream/physics/internal/bodies"
	"github.com/slipstream/slipstream/physics/internal/compiled"
	"github.com/slipstream/slipstream/physics/internal/data"
	"github.com/slipstream/slipstream/physics/internal/static"
	"github.com/slipstream/slipstream/simd"
)

// bodyBlock is a block of bodies to be swept against static geometry.
type bodyBlock struct {
	set      *bodies.Set
	setIndex int
	block    int
	motion   []body.Motion // starts at the block
	firstRow int32         // of rows that were built from motion; 0 to use the bodies' own rows, by setIndex
}

// storedBlock returns a block with the motion that its set holds.
func storedBlock(set *bodies.Set, setIndex, block int) *bodyBlock {
	return &bodyBlock{set: set, setIndex: setIndex, block: block, motion: set.Motion[block:]}
}

func (b *bodyBlock) isAwakeAndDynamic(lane int) bool {
	return b.set.Status[b.block].Asleep[lane] == 0 && b.set.Shape[b.block].InverseMass[lane] > 0
}

// newQuery returns the query of the body in lane. It requires computeSweptBounds for the same block.
func (m *Midphase) newQuery(b *bodyBlock, lane int) bodyQuery {
	q := bodyQuery{
		setIndex: b.setIndex, slot: b.block*simd.Lanes + lane,
		bounds: (*compiled.SweptBounds)(&m.sweptBounds[lane]), filter: static.BodyFilter(&b.set.Status[b.block], lane),
	}
	if b.firstRow != 0 {
		q.row = b.firstRow + int32(lane)
	}
	return q
}

func (m *Midphase) computeSweptBounds(b *bodyBlock) {
	compiled.ComputeSweptBounds(b.set.LaneCount(b.block), b.motion, b.set.Shape[b.block:], m.sweptBounds, &m.step)
}

// visitQueries visits the query of each awake dynamic body in lanes.
func (m *Midphase) visitQueries(b *bodyBlock, lanes uint16, visit func(bodyQuery)) {
	m.computeSweptBounds(b)
	for lane := range simd.EachLane(lanes) {
		if b.isAwakeAndDynamic(lane) {
			visit(m.newQuery(b, lane))
		}
	}
}

func (m *Midphase) queryPlane(q *bodyQuery, plane *static.Plane) {
	triangle := plane.CoveringTriangle(&q.bounds.AABB)
	triangle.Store(&m.triangles[0], 0)
	m.addTrianglePair(q, &m.triangles[0], 0)
}

func (m *Midphase) queryHeightfield(q *bodyQuery, heightfield *static.Heightfield) {
	heightfield.VisitTriangles(&q.bounds.AABB, &m.triangles[0], func(triangleCount int) {
		compiled.MayTouchTriangles(triangleCount, m.triangles, m.hitMasks, q.bounds)
		for lane := range simd.EachLane(m.hitMasks[0].Hit.Bits() & simd.FirstLanes(triangleCount)) {
			m.addTrianglePair(q, &m.triangles[0], lane)
		}
	})
}

// queryMesh batches the queries of lanes, so that their cache misses overlap.
func (m *Midphase) queryMesh(b *bodyBlock, lanes uint16) {
	mesh := &m.geometry.Mesh
	m.computeSweptBounds(b)
	for lane := range simd.EachLane(lanes) {
		if b.isAwakeAndDynamic(lane) {
			m.meshQueries.AddQuery(&mesh.Tree, lane, &m.sweptBounds[lane].AABB, &b.set.MeshCaches[b.block][lane])
		}
	}
	matches := m.meshQueries.CollectResults(&mesh.Tree)
	m.hitMasks = aligned.Resize(m.hitMasks, max(len(matches), 1))
	mesh.Prefetch(matches)
	for i, match := range matches {
		compiled.MayTouchTriangles(simd.Lanes, mesh.Blocks[match.Item:], m.hitMasks[i:], (*compiled.SweptBounds)(&m.sweptBounds[match.Query]))
	}
	for i, match := range matches {
		for triangleLane := range simd.EachLane(m.hitMasks[i].Hit.Bits()) {
			q := m.newQuery(b, int(match.Query))
			m.addTrianglePair(&q, &mesh.Blocks[match.Item], triangleLane)
		}
	}
}

func (m *Midphase) addTrianglePair(q *bodyQuery, triangles *data.Triangles, triangleLane int) {
	material := &m.geometry.Materials[static.MaterialIndex(triangles, triangleLane)]
	if !material.Matches(q.filter) {
		return
	}
	if q.row == 0 {
		q.row = m.table.EnsureRow(q.setIndex, q.slot)
	}
	m.trianglePairs.Add(m.table, q.row, triangles, triangleLane, material)
}
