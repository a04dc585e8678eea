package physics

import (
	"cmp"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/physics/internal/data"
	"github.com/slipstream/slipstream/physics/internal/pipeline"
)

// Contact reports two shapes that touched in the last tick. A body on a mesh has one for each triangle, and
// a tick with substeps has one for each substep.
type Contact struct {
	A, B    ID         // B is 0 for scenery.
	Surface *Surface   // of the scenery, and read-only; nil between bodies
	Point   mgl64.Vec3 // on A, at its pose at the start of the step
	Normal  mgl64.Vec3 // from A to B
	Impulse float64    // N s, along Normal
}

// Contacts returns the contacts of the last tick, ordered by A and then by B. Sleeping bodies have none. The
// next step reuses the slice.
func (w *World) Contacts() []Contact {
	w.collectContacts()
	return w.contacts
}

// collectContacts copies pending contacts from the pipelines. It runs lazily, so that a game that reads no
// contacts does not pay for them.
func (w *World) collectContacts() {
	for i := range w.partitions {
		if p := &w.partitions[i]; p.contactsPending {
			p.contactsPending = false
			w.appendContacts(p.pipeline)
		}
	}
}

func (w *World) appendContacts(p *pipeline.Pipeline) {
	w.contacts, w.contactPairs = slices.Grow(w.contacts, p.ContactCapacity()), slices.Grow(w.contactPairs, p.ContactCapacity())
	p.VisitTouchingContacts(func(c pipeline.TouchingContact) {
		contact := Contact{A: ID(c.A), B: ID(c.B), Point: c.Point, Normal: c.Normal, Impulse: c.Impulse}
		if c.Material != data.NoMaterial {
			contact.Surface = &w.settings.Scenery.surfaces[c.Material]
		}
		w.contacts = append(w.contacts, contact)
	})
	slices.SortStableFunc(w.contacts, func(a, b Contact) int { return cmp.Or(cmp.Compare(a.A, b.A), cmp.Compare(a.B, b.B)) })
	p.VisitContactPairs(func(a, b uint64) { w.contactPairs = append(w.contactPairs, [2]ID{ID(a), ID(b)}) })
}
