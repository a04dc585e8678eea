package physics

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/internal/access"
	"github.com/slipstream/slipstream/internal/fixed"
	"github.com/slipstream/slipstream/internal/validate"
	"github.com/slipstream/slipstream/physics/body"
	"github.com/slipstream/slipstream/physics/internal/bvh"
	"github.com/slipstream/slipstream/physics/internal/compiled"
	"github.com/slipstream/slipstream/physics/internal/data"
	"github.com/slipstream/slipstream/physics/internal/query"
	"github.com/slipstream/slipstream/physics/internal/static"
	"github.com/slipstream/slipstream/simd"
)

// MaxRayLength is the limit on Ray.Length, in metres.
const MaxRayLength = 30_000

// Ray describes a ray cast. The ray misses any body or [Block] that contains its origin.
type Ray struct {
	Origin    mgl64.Vec3
	Direction mgl64.Vec3 // of any length except 0
	Length    float64    // m
	Skip      Layers     // The ray ignores whatever is only on these layers.
	Ignore    ID         // The ray ignores this body.
	Frame     Frame
}

// Hit is the closest intersection of a ray.
type Hit struct {
	Found    bool
	Body     ID       // 0 for scenery
	Surface  *Surface // of the scenery, and read-only; nil for a body
	Distance float64  // m
	Point    mgl64.Vec3
	Normal   mgl64.Vec3
}

// CastRay returns the closest hit of ray on the scenery. Nil scenery is empty.
func (s *Scenery) CastRay(ray Ray) (Hit, error) {
	err := cmp.Or(checkPosition(ray.Origin), validate.Range("the length of Direction", exact.Len(ray.Direction), 1e-100, 1e100),
		validate.Range("Length", ray.Length, 0, MaxRayLength))
	if err != nil {
		return Hit{}, fmt.Errorf("physics: CastRay: ray: %w", err)
	}
	if s == nil {
		return Hit{}, nil
	}
	cast := static.RayCast{Ray: ray.toUniform(), Filter: static.QueryFilter{Mask: int32(^ray.Skip), Room: int32(ray.Frame.Room)}}
	s.geometry.CastRay(&cast)
	if !cast.Found {
		return Hit{}, nil
	}
	hit := ray.newHit(cast.Ray.Length, fixed.Widen(cast.Normal))
	hit.Surface = &s.surfaces[cast.Material]
	return hit, nil
}

func (r Ray) toUniform() compiled.Ray {
	return compiled.Ray{Origin: fixed.FromVec(r.Origin), Direction: fixed.Narrow(exact.Normalize(r.Direction)), Length: float32(r.Length)}
}

func (r Ray) newHit(distance float32, normal mgl64.Vec3) Hit {
	point := exact.AddScaled(r.Origin, exact.Normalize(r.Direction), float64(distance))
	return Hit{Found: true, Distance: float64(distance), Point: point, Normal: normal}
}

// CastRay returns the closest hit of ray on a body or on the scenery.
func (w *World) CastRay(ray Ray) (Hit, error) {
	hit, err := w.settings.Scenery.CastRay(ray)
	if err != nil {
		return hit, err
	}
	for _, g := range w.nonEmptyGroups() {
		g.castRay(ray, g.currentQueryIndex(), g.set.Motion, func(slot int) bool { return g.Body(slot).Frame() == ray.Frame }, &hit)
	}
	return hit, nil
}

// groupQueries holds a group's acceleration structures for queries.
type groupQueries struct {
	current      query.Index   // of the group's own motion
	writeVersion uint64        // of the store, when current was last used
	history      []query.Index // of past motion, by the caller's history index
	scratch      query.Scratch
}

// currentQueryIndex returns the index of the group's own motion.
func (g *Group) currentQueryIndex() *query.Index {
	if version := access.Internal(&g.set.Store.Data).WriteVersion(); version != g.queries.writeVersion {
		g.queries.writeVersion = version
		g.queries.current.Invalidate()
	}
	return &g.queries.current
}

// castRay casts a valid ray at the group's bodies, with the poses in motion, which index must belong to. It
// replaces closest if a body that include accepts is closer. The lower id wins a tie.
func (g *Group) castRay(ray Ray, index *query.Index, motion []body.Motion, include func(slot int) bool, closest *Hit) {
	var hits [1]data.RayHits
	uniform := ray.toUniform()
	index.VisitCandidates(&g.set, motion, &g.queries.scratch, nil, &uniform, func(block int, lanes uint16) {
		compiled.CastRayAtBodies(simd.Lanes, motion[block:], g.set.Shape[block:], hits[:], &uniform)
		for lane := range simd.EachLane(hits[0].Hit.Bits() & lanes) {
			slot := block*simd.Lanes + lane
			id, distance := ID(g.set.Store.ID(slot)), hits[0].Distance[lane]
			closer := !closest.Found || cmp.Or(cmp.Compare(float64(distance), closest.Distance), cmp.Compare(id, closest.Body)) < 0
			if closer && id != ray.Ignore && g.layers(block, lane)&^ray.Skip != 0 && include(slot) {
				*closest = ray.newHit(distance, fixed.Widen(hits[0].Normal.Lane(lane)))
				closest.Body = id
			}
		}
	})
}

func (g *Group) layers(block, lane int) Layers { return Layers(g.set.Status[block].Filter[lane]) }

// Volume describes an overlap query.
type Volume struct {
	Shape    Shape
	Centre   mgl64.Vec3
	Rotation mgl64.Quat // Zero means the identity.
	Skip     Layers     // The query ignores bodies that are only on these layers.
	Frame    Frame
}

// Overlap appends to ids the ids of the bodies that overlap v, in ascending order.
func (w *World) Overlap(ids []ID, v Volume) ([]ID, error) {
	if err := cmp.Or(checkPosition(v.Centre), checkRotation(v.Rotation), checkSize(v.Shape.size, MaxEdge)); err != nil {
		return ids, fmt.Errorf("physics: World.Overlap: volume: %w", err)
	}
	halfExtents, radius := v.Shape.extents()
	volume := compiled.Proxy{
		Position: fixed.FromVec(v.Centre), Rotation: fixed.NarrowQuat(exact.NormalizeQuat(v.Rotation)),
		HalfExtents: fixed.Narrow(halfExtents), Radius: float32(radius),
	}
	oldLength, aabb := len(ids), bvh.SphereAABB(volume.Position, fixed.FromMetres(exact.Len(halfExtents)+radius))
	var result [1]data.HitMask
	for _, g := range w.nonEmptyGroups() {
		g.currentQueryIndex().VisitCandidates(&g.set, g.set.Motion, &g.queries.scratch, &aabb, nil, func(block int, lanes uint16) {
			compiled.OverlapBodies(simd.Lanes, g.set.Motion[block:], g.set.Shape[block:], result[:], &volume)
			for lane := range simd.EachLane(result[0].Hit.Bits() & lanes) {
				if b := g.Body(block*simd.Lanes + lane); g.layers(block, lane)&^v.Skip != 0 && b.Frame() == v.Frame {
					ids = append(ids, b.ID())
				}
			}
		})
	}
	slices.Sort(ids[oldLength:])
	return ids, nil
}
