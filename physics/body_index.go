package physics

import "math/bits"

// bodyIndex maps ids to bodies. Ids are mostly sequential, so their low bits rarely collide. A direct-mapped
// table takes a third of the memory of a map, and sequential ids access it sequentially.
type bodyIndex struct {
	buckets  []bodyLocation // The length is a power of two, and at least count.
	overflow map[ID]bodyLocation
	count    int
}

type bodyLocation struct {
	group int32 // the group's index plus 1; 0 in an empty bucket
	slot  int32
}

func newBodyIndex() bodyIndex {
	return bodyIndex{buckets: make([]bodyLocation, 1), overflow: map[ID]bodyLocation{}}
}

func (x *bodyIndex) bucket(id ID) *bodyLocation { return &x.buckets[id&ID(len(x.buckets)-1)] }

func (x *bodyIndex) find(groups []*Group, id ID) Body {
	location := *x.bucket(id)
	if location.group == 0 || ID(groups[location.group-1].set.Store.ID(int(location.slot))) != id {
		if location = x.overflow[id]; location.group == 0 {
			return Body{}
		}
	}
	g := groups[location.group-1]
	return Body{g, g.set.Store.Handle(int(location.slot))}
}

// insert adds the body in slot of g. Its store must already contain it.
func (x *bodyIndex) insert(g *Group, slot int) {
	if x.count++; x.count > len(x.buckets) {
		x.rebuild(g.world.groups)
		return
	}
	id, location := ID(g.set.Store.ID(slot)), bodyLocation{int32(g.index + 1), int32(slot)}
	if bucket := x.bucket(id); bucket.group == 0 {
		*bucket = location
	} else {
		x.overflow[id] = location
	}
}

func (x *bodyIndex) remove(id ID) {
	if _, found := x.overflow[id]; found {
		delete(x.overflow, id)
	} else {
		*x.bucket(id) = bodyLocation{}
	}
	x.count--
}

func (x *bodyIndex) rebuild(groups []*Group) {
	bodyCount := 0
	for _, g := range groups {
		bodyCount += g.set.Store.Len()
	}
	if bodyCount > len(x.buckets) {
		x.buckets = make([]bodyLocation, 1<<bits.Len(uint(bodyCount-1)))
	}
	clear(x.buckets)
	clear(x.overflow)
	x.count = 0
	for _, g := range groups {
		for slot := range g.set.Store.Slots() {
			x.insert(g, slot)
		}
	}
}
