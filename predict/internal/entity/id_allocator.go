package entity

// An id is a server's number above a counter. Ids with the top bit set are reserved for entities that
// clients predict.
const (
	counterBits     = 48
	MaxServerNumber = 1<<15 - 1
)

// IDAllocator allocates one server's ids, in ascending order.
type IDAllocator struct {
	serverNumber int
	next         ID
}

// NewIDAllocator returns an allocator for a server number of up to MaxServerNumber.
func NewIDAllocator(serverNumber int) IDAllocator {
	return IDAllocator{serverNumber, ID(serverNumber)<<counterBits + 1}
}

// Next returns the lowest id above every used one, unless the counter is exhausted.
func (a *IDAllocator) Next() (id ID, isAvailable bool) { return a.next, a.owns(a.next) }

// MarkUsed must follow each spawn, that of an imported entity too.
func (a *IDAllocator) MarkUsed(id ID) {
	if a.owns(id) {
		a.next = max(a.next, id+1)
	}
}

func (a *IDAllocator) owns(id ID) bool { return int(id>>counterBits) == a.serverNumber }
