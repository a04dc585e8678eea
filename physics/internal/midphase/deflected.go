package midphase

import (
	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/internal/aligned"
	"github.com/slipstream/slipstream/physics/internal/compiled"
	"github.com/slipstream/slipstream/physics/internal/data"
	"github.com/slipstream/slipstream/physics/internal/proxy"
	"github.com/slipstream/slipstream/simd"
)

// maxDeflection in metres is how far the solver can move a body from its swept path before static geometry
// is queried again.
const maxDeflection = 0.1

// FindDeflectedPairs queries static geometry again for each body that the solver deflected from its swept
// path, so that an impact cannot push a body through a wall within one step. solved holds, by row, the
// velocities by which the bodies would move. The next call of a Find method reuses the results.
func (m *Midphase) FindDeflectedPairs(contacts []data.Contact, solved []compiled.BodyVelocityRow) (*proxy.Pairs, *proxy.TrianglePairs) {
	initial := m.table.Velocities
	deflectedLanes := aligned.Resize(m.deflectedLanes, len(initial)/simd.Lanes)
	m.deflectedLanes = deflectedLanes
	clear(deflectedLanes)
	maxChange := exact.Mul(maxDeflection, m.step.Rate)
	for i := range contacts {
		for _, row := range [2]int32{contacts[i].A, contacts[i].B} {
			before, after := &initial[row].Linear, &solved[row].Linear
			x, y, z := after[0]-before[0], after[1]-before[1], after[2]-before[2]
			if exact.Mul(x, x)+exact.Mul(y, y)+exact.Mul(z, z) > exact.Mul(maxChange, maxChange) {
				deflectedLanes[row/simd.Lanes] |= 1 << (row % simd.Lanes)
			}
		}
	}
	m.boxPairs.Clear()
	m.trianglePairs.Clear()
	for rowBlock, lanes := range deflectedLanes {
		if lanes != 0 {
			m.requeryStatic(int32(rowBlock*simd.Lanes), lanes, solved)
		}
	}
	return &m.boxPairs, &m.trianglePairs
}

// requeryStatic sweeps lanes of the rows from firstRow on with their solved velocities.
func (m *Midphase) requeryStatic(firstRow int32, lanes uint16, solved []compiled.BodyVelocityRow) {
	set, firstSlot := m.table.Locate(firstRow)
	b := &bodyBlock{set: set, block: firstSlot / simd.Lanes, motion: m.motion}
	b.motion[0] = set.Motion[b.block]
	for lane := range simd.EachLane(lanes) {
		velocity := &solved[int(firstRow)+lane]
		b.motion[0].Velocity.SetLane(lane, velocity.Linear)
		b.motion[0].Spin.SetLane(lane, velocity.Angular)
	}
	b.firstRow = m.table.AddCopy(firstRow, b.motion)
	m.visitQueries(b, lanes, func(q bodyQuery) {
		for i := range m.geometry.Planes {
			m.queryPlane(&q, &m.geometry.Planes[i])
		}
		for i := range m.geometry.Heightfields {
			m.queryHeightfield(&q, &m.geometry.Heightfields[i])
		}
		m.geometry.QueryBoxes(&q.bounds.AABB, q.filter, func(boxSlot int) {
			m.boxPairs.Add(m.table, q.row, m.table.EnsureStaticBoxRow(boxSlot))
		})
	})
	if !m.geometry.Mesh.IsEmpty() {
		m.queryMesh(b, lanes)
	}
}
