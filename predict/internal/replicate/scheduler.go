package replicate

import (
	"cmp"
	"math"
	"slices"
)

// urgentDeadline is the deadline of a state that is sent whatever the bandwidth.
const urgentDeadline = math.MinInt64

// sendQueueEntry is a state that waits for a client's bandwidth.
type sendQueueEntry struct {
	deadline int64 // ticks from now
	island   int32 // noNode if it is in none
	index    int32 // a view index or, past the replicated entities, an index among the entering ones
}

// sendQueue orders states earliest deadline first, so one that has waited a second is behind no newcomer.
type sendQueue []sendQueueEntry

// add queues the state of a dirty entity.
func (q *sendQueue) add(s *Shared, entry viewEntry, details *viewEntryDetails, index int, isUrgent bool) {
	queued := sendQueueEntry{deadline: int64(entry.maxDelay)*int64(s.sim.Rate)>>8 - int64(s.frameNumber-details.dirtySinceFrame), index: int32(index)}
	if entry.maxDelay == 0 || isUrgent {
		queued.deadline = urgentDeadline
	}
	if details.islandFrame == s.frameNumber {
		queued.island = details.island
	}
	*q = append(*q, queued)
}

// sort orders the queue, with the members of each island together at the earliest of their deadlines.
func (q sendQueue) sort() {
	if len(q) < 2 {
		return
	}
	slices.SortFunc(q, func(a, b sendQueueEntry) int {
		return cmp.Or(cmp.Compare(a.island, b.island), cmp.Compare(a.deadline, b.deadline))
	})
	for i := range q {
		if q.continuesIsland(i) {
			q[i].deadline = q[i-1].deadline
		}
	}
	slices.SortFunc(q, func(a, b sendQueueEntry) int {
		return cmp.Or(cmp.Compare(a.deadline, b.deadline), cmp.Compare(a.island, b.island), cmp.Compare(a.index, b.index))
	})
}

// continuesIsland reports whether an entry is in the same island as the one before it.
func (q sendQueue) continuesIsland(index int) bool {
	return index > 0 && q[index].island != noNode && q[index].island == q[index-1].island
}
