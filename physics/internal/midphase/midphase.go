// Package midphase finds the static triangles that each body may touch within a step.
package midphase

import (
	"github.com/slipstream/slipstream/internal/aligned"
	"github.com/slipstream/slipstream/physics/body"
	"github.com/slipstream/slipstream/physics/internal/bodies"
	"github.com/slipstream/slipstream/physics/internal/bvh"
	"github.com/slipstream/slipstream/physics/internal/compiled"
	"github.com/slipstream/slipstream/physics/internal/data"
	"github.com/slipstream/slipstream/physics/internal/proxy"
	"github.com/slipstream/slipstream/physics/internal/static"
	"github.com/slipstream/slipstream/simd"
)

// Midphase holds the candidate pairs of a step and the memory for finding them.
type Midphase struct {
	geometry *static.Geometry
	table    *proxy.Table
	step     compiled.StepParams

	candidateLanes []candidateLanes // by index of the body set
	trianglePairs  proxy.TrianglePairs
	boxPairs       proxy.Pairs // of deflected bodies
	deflectedLanes []uint16    // by block of proxy rows

	// The rest is aligned scratch memory for kernels.
	motion      []body.Motion
	sweptBounds []compiled.SweptBoundsRow
	triangles   []data.Triangles
	hitMasks    []data.HitMask
	meshQueries bvh.Batch
}

// candidateLanes holds the output of CullStatic for one body set, with a bit for each lane.
type candidateLanes struct {
	heightfields []uint16 // by block and then by heightfield
	mesh         []uint16 // by block
}

// bodyQuery is one body's search for static triangles.
type bodyQuery struct {
	setIndex, slot int
	row            int32 // 0 until the first candidate is found, since a row is built on demand
	bounds         *compiled.SweptBounds
	filter         static.QueryFilter
}

// New returns a midphase that builds its rows in table.
func New(geometry *static.Geometry, table *proxy.Table, step compiled.StepParams) *Midphase {
	m := &Midphase{geometry: geometry, table: table, step: step}
	m.motion, m.sweptBounds = aligned.Resize(m.motion, 1), aligned.Resize(m.sweptBounds, simd.Lanes)
	m.triangles, m.hitMasks = aligned.Resize(m.triangles, 1), aligned.Resize(m.hitMasks, 1)
	if !geometry.Mesh.IsEmpty() {
		m.meshQueries.Reserve(bvh.TypicalMatchCount)
		m.hitMasks = aligned.Resize(m.hitMasks, bvh.TypicalMatchCount)
	}
	return m
}

// Reserve allocates memory for the given numbers of proxy rows, static box pairs and box-triangle pairs.
func (m *Midphase) Reserve(rowCount, boxPairCount, trianglePairCount int) {
	aligned.Reserve(&m.deflectedLanes, simd.BlocksFor(rowCount))
	m.boxPairs.Reserve(boxPairCount)
	aligned.Reserve(&m.trianglePairs[proxy.Box].Blocks, simd.BlocksFor(trianglePairCount))
}

// BeginStep sizes the output of CullStatic for sets.
func (m *Midphase) BeginStep(sets []*bodies.Set) {
	for len(m.candidateLanes) < len(sets) {
		m.candidateLanes = append(m.candidateLanes, candidateLanes{})
	}
	for i, set := range sets {
		lanes := &m.candidateLanes[i]
		lanes.heightfields = aligned.Resize(lanes.heightfields, len(set.Motion)*len(m.geometry.Heightfields))
		lanes.mesh = aligned.Resize(lanes.mesh, len(set.MeshCaches))
	}
}

// CullStatic records which of laneCount bodies from firstBlock on may touch a heightfield or the mesh. Call
// it for every body immediately after IntegrateVelocities, while the body is in the CPU cache. Calls for
// disjoint blocks can run concurrently.
func (m *Midphase) CullStatic(set *bodies.Set, setIndex, firstBlock, laneCount int) {
	lanes, heightfields, endBlock := &m.candidateLanes[setIndex], m.geometry.Heightfields, firstBlock+simd.BlocksFor(laneCount)
	for i := range heightfields {
		h := &heightfields[i]
		compiled.MayTouchHeightfield(laneCount, set.Motion[firstBlock:], set.Shape[firstBlock:], set.Flags[firstBlock:], &h.CoarseGrid, h.HeightBounds, &m.step)
		for block := firstBlock; block < endBlock; block++ {
			lanes.heightfields[block*len(heightfields)+i] = mayTouchLanes(set, block)
		}
	}
	if grid := &m.geometry.Mesh.Grid; !m.geometry.Mesh.IsEmpty() {
		compiled.MayTouchMesh(laneCount, set.Motion[firstBlock:], set.Shape[firstBlock:], set.Flags[firstBlock:], &grid.TableSize, grid.Tiles, grid.HeightBounds, grid.WallPlanes, &m.step)
		for block := firstBlock; block < endBlock; block++ {
			lanes.mesh[block] = mayTouchLanes(set, block)
		}
	}
}

// mayTouchLanes returns the live lanes of block that the last MayTouch kernel flagged.
func mayTouchLanes(set *bodies.Set, block int) uint16 {
	return set.Flags[block].MayTouchStatic.Bits() & set.Store.Live(block)
}

// FindTrianglePairs returns the triangles of planes, heightfields and the mesh that each awake dynamic body
// may touch. The next call of a Find method reuses the result.
func (m *Midphase) FindTrianglePairs(sets []*bodies.Set) *proxy.TrianglePairs {
	m.trianglePairs.Clear()
	for setIndex, set := range sets {
		lanes, blockCount := &m.candidateLanes[setIndex], set.BlockCount()
		for i := range m.geometry.Planes {
			plane := &m.geometry.Planes[i]
			compiled.MayTouchPlane(set.Store.Extent(), set.Motion, set.Shape, set.Status, set.Flags, &plane.Uniform, &m.step)
			for block := range blockCount {
				if candidates := mayTouchLanes(set, block); candidates != 0 {
					m.visitQueries(storedBlock(set, setIndex, block), candidates, func(q bodyQuery) { m.queryPlane(&q, plane) })
				}
			}
		}
		heightfields := m.geometry.Heightfields
		for i := range heightfields {
			for block := range blockCount {
				if candidates := lanes.heightfields[block*len(heightfields)+i]; candidates != 0 {
					m.visitQueries(storedBlock(set, setIndex, block), candidates, func(q bodyQuery) { m.queryHeightfield(&q, &heightfields[i]) })
				}
			}
		}
		for block := 0; !m.geometry.Mesh.IsEmpty() && block < blockCount; block++ {
			if candidates := lanes.mesh[block]; candidates != 0 {
				m.queryMesh(storedBlock(set, setIndex, block), candidates)
			}
		}
	}
	return &m.trianglePairs
}
