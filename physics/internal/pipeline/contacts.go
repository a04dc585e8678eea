package pipeline

import (
	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/internal/fixed"
	"github.com/slipstream/slipstream/physics/internal/data"
)

// touchingSeparation in metres is the separation below which a contact with no impulse is reported.
const touchingSeparation = 0.02

// TouchingContact is a contact of the last step, between the bodies with ids A and B. B is 0 for static geometry.
type TouchingContact struct {
	A, B          uint64
	Material      int32 // or data.NoMaterial
	Point, Normal mgl64.Vec3
	Impulse       float64
}

// VisitTouchingContacts visits the contacts of the last step in which the shapes touched. No body may have
// been spawned since that step.
func (p *Pipeline) VisitTouchingContacts(visit func(TouchingContact)) {
	for i, c := range p.contacts {
		manifold := &p.narrowPhase.Manifolds[c.Manifold]
		impulse, frictionCentre := p.solver.ContactResult(i)
		if impulse > 0 || manifold.Points[0].Separation < touchingSeparation {
			var idB uint64
			if c.Material == data.NoMaterial {
				idB = p.bodyID(c.B)
			}
			point := fixed.ToVec(p.table.Proxies[c.A].Position).Add(fixed.Widen(frictionCentre))
			visit(TouchingContact{p.bodyID(c.A), idB, c.Material, point, fixed.Widen(manifold.Normal), float64(impulse)})
		}
	}
}

// VisitContactPairs visits the ids of each pair of bodies that had a contact in the last step, including
// speculative and sleeping contacts. No body may have been spawned since that step.
func (p *Pipeline) VisitContactPairs(visit func(a, b uint64)) {
	for _, c := range p.pairContacts {
		if c.Material == data.NoMaterial {
			visit(p.bodyID(c.A), p.bodyID(c.B))
		}
	}
}

func (p *Pipeline) bodyID(row int32) uint64 {
	set, slot := p.table.Locate(row)
	return set.Store.ID(slot)
}
