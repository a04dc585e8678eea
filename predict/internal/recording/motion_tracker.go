package recording

import (
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/physics"
)

// minJumpMetres is the displacement in one tick below which motion is always continuous. It
// equals the default snap distance of a live client.
const minJumpMetres = 3

// BodyMotion is the world-space motion of an entity after a tick.
type BodyMotion struct {
	Pose
	Velocity mgl64.Vec3 // m/s
	// TeleportCount changes whenever the body is teleported.
	TeleportCount int32
}

// motionTracker compares the bodies of consecutive ticks to find discontinuities.
type motionTracker struct {
	previous, current []BodyMotion
	indexByID         map[physics.ID]int // It indexes previous, on ticks that change the set of bodies.
	discontinuities   Discontinuities
}

func (t *motionTracker) beginTick() { t.current = t.current[:0] }

func (t *motionTracker) add(body BodyMotion) { t.current = append(t.current, body) }

// endTick returns the discontinuities since the previous tick, and makes this tick the previous one.
func (t *motionTracker) endTick(tickRate int) *Discontinuities {
	t.discontinuities.reset()
	if slices.EqualFunc(t.previous, t.current, func(a, b BodyMotion) bool { return a.ID == b.ID }) {
		for i := range t.current {
			t.detectTeleport(&t.previous[i], &t.current[i], tickRate)
		}
	} else {
		t.matchByID(tickRate)
	}
	t.previous, t.current = t.current, t.previous
	return &t.discontinuities
}

func (t *motionTracker) matchByID(tickRate int) {
	if t.indexByID == nil {
		t.indexByID = map[physics.ID]int{}
	}
	for i := range t.previous {
		t.indexByID[t.previous[i].ID] = i
	}
	for i := range t.current {
		if index, existed := t.indexByID[t.current[i].ID]; existed {
			t.detectTeleport(&t.previous[index], &t.current[i], tickRate)
			delete(t.indexByID, t.current[i].ID)
		} else {
			t.discontinuities.After = append(t.discontinuities.After, t.current[i].Pose)
		}
	}
	for i := range t.previous {
		if _, isDespawned := t.indexByID[t.previous[i].ID]; isDespawned {
			t.discontinuities.Before = append(t.discontinuities.Before, t.previous[i].Pose)
		}
	}
	clear(t.indexByID)
}

// detectTeleport also treats a move that the velocity cannot explain as a teleport, because
// Simulate can move its entity anywhere without changing TeleportCount.
func (t *motionTracker) detectTeleport(before, after *BodyMotion, tickRate int) {
	distance := exact.Len(after.Position.Sub(before.Position))
	isJump := distance > minJumpMetres && distance > 2*max(exact.Len(before.Velocity), exact.Len(after.Velocity))/float64(tickRate)
	if d := &t.discontinuities; isJump || before.TeleportCount != after.TeleportCount {
		d.Teleports, d.Before, d.After = append(d.Teleports, after.ID), append(d.Before, before.Pose), append(d.After, after.Pose)
	}
}
