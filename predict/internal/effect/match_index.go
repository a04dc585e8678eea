package effect

import (
	"slices"

	"github.com/slipstream/slipstream/driver"
)

// matchIndex finds a subset of the entries by key and tick, in constant time.
type matchIndex struct {
	isValid bool
	heads   map[bucket]int32 // the first entry of each bucket
	next    []int32          // by entry: the next in its bucket, or noEntry
}

type bucket struct {
	Key
	tick driver.Tick
}

const noEntry = -1

// update rebuilds an invalid index from the entries that isIncluded accepts.
func (m *matchIndex) update(entries []entry, isIncluded func(*entry) bool) {
	if m.isValid {
		return
	}
	if m.heads == nil {
		m.heads = map[bucket]int32{}
	}
	clear(m.heads)
	m.isValid, m.next = true, slices.Grow(m.next[:0], len(entries))[:len(entries)]
	for i := len(entries) - 1; i >= 0; i-- {
		if e := &entries[i]; isIncluded(e) {
			head, exists := m.heads[bucket{e.Key, e.tick}]
			if !exists {
				head = noEntry
			}
			m.next[i], m.heads[bucket{e.Key, e.tick}] = head, int32(i)
		}
	}
}

// take removes and returns the entry with the key that is nearest to tick, within window ticks and
// not after lastTick.
func (m *matchIndex) take(key Key, tick, window, lastTick driver.Tick) (index int, found bool) {
	for attempt := driver.Tick(0); attempt <= 2*window && len(m.heads) > 0; attempt++ {
		offset := attempt / 2 // 0, -1, 1, -2, 2 and so on
		if attempt%2 == 1 {
			offset = -offset - 1
		}
		candidate := bucket{key, tick + offset}
		if head, exists := m.heads[candidate]; exists && head != noEntry && candidate.tick <= lastTick {
			m.heads[candidate] = m.next[head]
			return int(head), true
		}
	}
	return 0, false
}
