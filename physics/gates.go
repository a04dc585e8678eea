package physics

import (
	"cmp"
	"math"
	"slices"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/internal/aligned"
	"github.com/slipstream/slipstream/internal/fixed"
	"github.com/slipstream/slipstream/physics/internal/bvh"
	"github.com/slipstream/slipstream/physics/internal/compiled"
	"github.com/slipstream/slipstream/physics/internal/static"
	"github.com/slipstream/slipstream/simd"
	"github.com/slipstream/slipstream/simd/kernel"
)

// Crossing reports a body that passed through a [Gate] in the last tick.
type Crossing struct {
	Body     ID
	Gate     int     // the gate's Number
	Forward  bool    // along the gate's local +Z
	Fraction float64 // the time of the crossing as a fraction of the tick, from 0 to 1
}

// Crossings returns the crossings of the last tick, ordered by body and then by time. A teleport crosses no
// gate. The next step reuses the slice.
func (w *World) Crossings() []Crossing { return w.crossings }

// gateTracker holds a group's data for finding crossings. It is empty if the scenery has no gates.
type gateTracker struct {
	pathStarts []kernel.IntVec3     // by block: the positions at the start of the tick, or after the last teleport
	caches     []bvh.TraversalCache // by slot, for the gates' BVH
}

func (t *gateTracker) resize(blockCount int) {
	t.pathStarts, t.caches = aligned.Resize(t.pathStarts, blockCount), aligned.Resize(t.caches, blockCount*simd.Lanes)
}

func (w *World) hasGates() bool { return len(w.settings.Scenery.gates) > 0 }

// beginGatePaths starts every body's path for this tick at its current position.
func (w *World) beginGatePaths() {
	if !w.hasGates() {
		return
	}
	for _, g := range w.nonEmptyGroups() {
		for block := range g.gates.pathStarts {
			g.gates.pathStarts[block] = g.set.Motion[block].Position
		}
	}
}

// resetGatePath restarts the path of the body in slot at its current position.
func (g *Group) resetGatePath(slot int) {
	if g.world.hasGates() {
		block, lane := simd.Locate(slot)
		g.gates.pathStarts[block].SetLane(lane, g.set.Motion[block].Position.Lane(lane))
	}
}

func (w *World) findCrossings() {
	if !w.hasGates() {
		return
	}
	for _, g := range w.nonEmptyGroups() {
		w.appendCrossings(g)
	}
	slices.SortStableFunc(w.crossings, func(a, b Crossing) int {
		return cmp.Or(cmp.Compare(a.Body, b.Body), cmp.Compare(a.Fraction, b.Fraction))
	})
}

func (w *World) appendCrossings(g *Group) {
	scenery, store := w.settings.Scenery, &g.set.Store
	w.gateQueries.Reserve(store.Len())
	w.crossings = slices.Grow(w.crossings, store.Len())
	for slot := range store.Slots() {
		block, lane := simd.Locate(slot)
		start, end := &g.gates.pathStarts[block], &g.set.Motion[block].Position
		var path compiled.AABB
		path.Min[0], path.Max[0] = min(start.X[lane], end.X[lane]), max(start.X[lane], end.X[lane])
		path.Min[1], path.Max[1] = min(start.Y[lane], end.Y[lane]), max(start.Y[lane], end.Y[lane])
		path.Min[2], path.Max[2] = min(start.Z[lane], end.Z[lane]), max(start.Z[lane], end.Z[lane])
		w.gateQueries.AddQuery(&scenery.gateTree, slot, &path, &g.gates.caches[slot])
	}
	for _, match := range w.gateQueries.CollectResults(&scenery.gateTree) {
		block, lane := simd.Locate(int(match.Query))
		gate, filter := &scenery.gates[match.Item], static.BodyFilter(&g.set.Status[block], lane)
		crossing, crossed := gate.intersectPath(g.gates.pathStarts[block].Lane(lane), g.set.Motion[block].Position.Lane(lane))
		if crossed && int32(gate.Layers)&filter.Mask != 0 && gate.room == int(filter.Room) {
			crossing.Body = ID(store.ID(int(match.Query)))
			w.crossings = append(w.crossings, crossing)
		}
	}
}

// intersectPath intersects the segment from start to end with the gate. It does not set Crossing.Body.
func (g *Gate) intersectPath(start, end fixed.Point) (crossing Crossing, crossed bool) {
	localStart := exact.Unrotate(g.Rotation, fixed.ToVec(start).Sub(g.Centre))
	localEnd := exact.Unrotate(g.Rotation, fixed.ToVec(end).Sub(g.Centre))
	if (localStart[2] < 0) == (localEnd[2] < 0) {
		return Crossing{}, false
	}
	fraction := localStart[2] / (localStart[2] - localEnd[2])
	point := exact.AddScaled(localStart, localEnd.Sub(localStart), fraction)
	crossed = math.Abs(point[0]+point[0]) <= g.Width && math.Abs(point[1]+point[1]) <= g.Height
	return Crossing{Gate: g.Number, Forward: localStart[2] < 0, Fraction: fraction}, crossed
}
