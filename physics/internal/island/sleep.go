package island

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/slipstream/slipstream/internal/aligned"
	"github.com/slipstream/slipstream/physics/internal/bodies"
	"github.com/slipstream/slipstream/physics/internal/data"
	"github.com/slipstream/slipstream/physics/internal/proxy"
	"github.com/slipstream/slipstream/simd"
)

// UpdateSleep decides which bodies sleep in this step, and removes their contacts. IntegrateVelocities has
// marked each body whose sleep timer has expired as asleep. Such a body wakes again if its island has an
// awake body or touches a moving kinematic one, or if it has lost a contact.
func (is *Islands) UpdateSleep(contacts []data.Contact, sets []*bodies.Set, table *proxy.Table) []data.Contact {
	if !canAnySleep(sets) {
		return contacts
	}
	is.wakeOnLostContact(contacts, sets, table)

	islands := is.Find(contacts, table.Proxies)
	is.isAwake = aligned.Resize(is.isAwake, len(table.Proxies))
	clear(is.isAwake)
	for i, c := range contacts {
		if isActive(table, c.A) || isActive(table, c.B) {
			is.isAwake[islands[i]] = true
		}
	}
	awakeContacts := contacts[:0]
	for i, c := range contacts {
		if is.isAwake[islands[i]] {
			awakeContacts = append(awakeContacts, c)
			wake(table, c.A)
			wake(table, c.B)
		}
	}
	return awakeContacts
}

func canAnySleep(sets []*bodies.Set) bool {
	for _, set := range sets {
		for block := range set.BlockCount() {
			if canSleepLanes(set, block) != 0 {
				return true
			}
		}
	}
	return false
}

func canSleepLanes(set *bodies.Set, block int) uint16 {
	return set.Flags[block].CanSleep.Bits() & set.Store.Live(block)
}

// wakeOnLostContact wakes each body that touches fewer bodies than in the previous step, because its support
// may have been despawned or moved.
func (is *Islands) wakeOnLostContact(contacts []data.Contact, sets []*bodies.Set, table *proxy.Table) {
	is.contactCounts = aligned.Resize(is.contactCounts, len(table.Proxies))
	clear(is.contactCounts)
	for _, c := range contacts {
		if c.Material == data.NoMaterial {
			is.contactCounts[c.A]++
			is.contactCounts[c.B]++
		}
	}
	for setIndex, set := range sets {
		for block, firstRow := range table.FirstRows(setIndex)[:set.BlockCount()] {
			status := &set.Status[block]
			for lane := range simd.EachLane(canSleepLanes(set, block)) {
				var contactCount int32
				if firstRow != 0 {
					contactCount = is.contactCounts[int(firstRow)+lane]
				}
				if contactCount < status.Supports[lane] {
					status.Rest[lane], status.Asleep[lane] = 0, 0
				}
				status.Supports[lane] = contactCount
			}
		}
	}
}

// isActive reports whether row is an awake dynamic body or a moving kinematic one.
func isActive(table *proxy.Table, row int32) bool {
	if !proxy.IsDynamic(&table.Proxies[row]) {
		return table.Velocities[row].Linear != mgl32.Vec3{} || table.Velocities[row].Angular != mgl32.Vec3{}
	}
	return *asleepFlag(table, row) == 0
}

func wake(table *proxy.Table, row int32) {
	if proxy.IsDynamic(&table.Proxies[row]) {
		*asleepFlag(table, row) = 0
	}
}

func asleepFlag(table *proxy.Table, row int32) *int32 {
	set, slot := table.Locate(row)
	block, lane := simd.Locate(slot)
	return &set.Status[block].Asleep[lane]
}
