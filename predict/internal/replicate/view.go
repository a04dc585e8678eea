package replicate

import (
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/driver"
	"github.com/slipstream/slipstream/predict/internal/entity"
	"github.com/slipstream/slipstream/predict/internal/wire"
	"github.com/slipstream/slipstream/simd"
)

// typicalViewSize is the number of entities that a view reserves memory for, so that one which grows and
// shrinks in play allocates nothing.
const typicalViewSize = 128

// View is the relevant set of one client or recording: the entities that are replicated to it.
type View struct {
	replicated entityList // by view index
	entering   entityList // They are relevant, and wait for bandwidth.

	isStarted        bool
	hasDirtyEntities bool

	includesEverything bool // as for a recording
	isRelevancyDue     bool
	relevancyPhase     driver.Tick // It spreads the clients' relevancy updates over ticks.
	structureVersion   uint64      // The registry had this version at the last frame.
	watched            entity.ID
	viewpoints         []mgl64.Vec3 // They are kept when the client has no seat left.
}

// NewFullView returns a view to which every entity is relevant.
func NewFullView() View { return View{includesEverything: true} }

// InvalidateRelevancy has the relevant set updated in the next frame.
func (v *View) InvalidateRelevancy() { v.isRelevancyDue = true }

// Watch makes an entity a viewpoint, besides the client's seats. Id 0 ends that.
func (v *View) Watch(id entity.ID) { v.watched, v.isRelevancyDue = id, true }

// WatchFrom sets the viewpoint of a client that has no seat, in world space.
func (v *View) WatchFrom(position mgl64.Vec3) {
	v.Watch(0)
	v.viewpoints = append(v.viewpoints[:0], position)
}

func (v *View) reset() {
	v.replicated.clear()
	v.entering.clear()
	v.isStarted = false
}

// viewEntry is the part of an entity in a view that every tick reads, so it is small.
type viewEntry struct {
	slot int32
	kind uint16
	// maxDelay, in 256ths of a second, is how long its states give way to others. With 0, they never wait for bandwidth.
	maxDelay uint8
	// isDirty is set if the client cannot reproduce the entity, and must be sent its state.
	isDirty bool
}

// viewEntryDetails is the rest of an entity in a view.
type viewEntryDetails struct {
	id              entity.ID
	handle          simd.Handle
	variant         int32
	dirtySinceFrame uint32
	reason          wire.Reason
	// island is the root of the entities that it touched before frame islandFrame, if they are all dirty.
	island      int32
	islandFrame uint32
}

// entityList is a list of entities, as two parallel arrays.
type entityList struct {
	entries []viewEntry
	details []viewEntryDetails
}

func (l *entityList) add(entry viewEntry, details viewEntryDetails) {
	l.entries, l.details = append(l.entries, entry), append(l.details, details)
}

func (l *entityList) clear() {
	l.entries, l.details = slices.Grow(l.entries[:0], typicalViewSize), slices.Grow(l.details[:0], typicalViewSize)
}

// swapRemove replaces the entity at index by the last one, as the client does.
func (l *entityList) swapRemove(index int) {
	last := len(l.entries) - 1
	l.entries[index], l.details[index] = l.entries[last], l.details[last]
	l.entries, l.details = l.entries[:last], l.details[:last]
}

func (l *entityList) markDirty(index int, reason wire.Reason, frameNumber uint32) {
	entry, details := &l.entries[index], &l.details[index]
	if !entry.isDirty {
		entry.isDirty, details.dirtySinceFrame, details.reason = true, frameNumber, reason
	}
	details.reason = max(details.reason, reason)
}
