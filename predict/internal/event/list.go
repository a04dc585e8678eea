package event

import (
	"cmp"
	"slices"

	"github.com/slipstream/slipstream/predict/internal/entity"
)

// Event is one server event in a [List].
type Event struct {
	Entity     entity.ID
	TypeHash   uint32
	start, end int // the range of its value in the list's bytes
}

// List holds events in the order of posting or, after Sort, by entity.
type List struct {
	events []Event
	values []byte
}

// Len returns the number of events.
func (l *List) Len() int { return len(l.events) }

// All returns the events.
func (l *List) All() []Event { return l.events }

// Clear empties the list and keeps its memory.
func (l *List) Clear() { l.events, l.values = l.events[:0], l.values[:0] }

// Add appends an event, and copies its value.
func (l *List) Add(id entity.ID, typeHash uint32, value []byte) {
	l.events = append(l.events, Event{id, typeHash, len(l.values), len(l.values) + len(value)})
	l.values = append(l.values, value...)
}

// Sort orders the events by entity, and each entity's in the order of posting.
func (l *List) Sort() {
	slices.SortStableFunc(l.events, func(a, b Event) int { return cmp.Compare(a.Entity, b.Entity) })
}

// Of returns one entity's events from a sorted list.
func (l *List) Of(id entity.ID) []Event {
	return entity.EqualRange(l.events, id, func(e Event) entity.ID { return e.Entity })
}

// Value returns the encoded value of one of the list's events.
func (l *List) Value(e Event) []byte { return l.values[e.start:e.end] }

// Queue holds a server's events until the next whole tick.
type Queue struct {
	pending List
	counts  map[entity.ID]int
}

// Count returns the number of events that are queued for an entity.
func (q *Queue) Count(id entity.ID) int { return q.counts[id] }

// Add queues an event.
func (q *Queue) Add(id entity.ID, typeHash uint32, value []byte) {
	if q.counts == nil {
		q.counts = map[entity.ID]int{}
	}
	q.counts[id]++
	q.pending.Add(id, typeHash, value)
}

// Extract removes one entity's events from the queue, and returns them.
func (q *Queue) Extract(id entity.ID) (extracted List) {
	q.pending.events = slices.DeleteFunc(q.pending.events, func(e Event) bool {
		if e.Entity == id {
			extracted.Add(id, e.TypeHash, q.pending.Value(e))
		}
		return e.Entity == id
	})
	delete(q.counts, id)
	return extracted
}

// MoveTo empties the queue into a tick's list, and sorts that.
func (q *Queue) MoveTo(list *List) {
	*list, q.pending = q.pending, *list
	q.pending.Clear()
	clear(q.counts)
	list.Sort()
}
