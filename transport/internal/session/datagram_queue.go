package session

import "sync"

// datagramQueue passes batches of datagrams to a sending goroutine that congestion control may block.
// It keeps only the newest batch, since the contents of an older one are either stale or retransmitted.
type datagramQueue struct {
	building datagramBatch // Only the producer accesses it.
	flushed  signal

	mutex   sync.Mutex
	pending datagramBatch
}

// datagramBatch stores datagrams back to back in one reusable buffer.
type datagramBatch struct {
	data       []byte
	endOffsets []int
}

func (b *datagramBatch) reset() { b.data, b.endOffsets = b.data[:0], b.endOffsets[:0] }

func (q *datagramQueue) enqueue(worldTag byte, packet []byte) {
	q.building.data = append(append(q.building.data, worldTag), packet...)
	q.building.endOffsets = append(q.building.endOffsets, len(q.building.data))
}

// flush replaces the pending batch with the enqueued datagrams, if there are any, and returns how many it dropped.
func (q *datagramQueue) flush() (droppedCount int) {
	if len(q.building.endOffsets) == 0 {
		return 0
	}
	q.mutex.Lock()
	q.building, q.pending = q.pending, q.building
	q.mutex.Unlock()
	droppedCount = len(q.building.endOffsets)
	q.building.reset()
	q.flushed.notify()
	return droppedCount
}

// takeBatch moves the pending datagrams into batch, and reuses the previous memory of batch.
func (q *datagramQueue) takeBatch(batch *datagramBatch) {
	batch.reset()
	q.mutex.Lock()
	*batch, q.pending = q.pending, *batch
	q.mutex.Unlock()
}
