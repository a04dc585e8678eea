//go:build cgo

package clib

// #define SLIPSTREAM_TYPES_ONLY
// #include "include/slipstream.h"
import "C"

// eventQueue is the bounded FIFO that slipstream_poll reads. When it is full, the oldest events are dropped.
type eventQueue struct {
	queued                  []queuedEvent
	byteCount, droppedCount int
}

type queuedEvent struct {
	event C.slipstream_event
	data  []byte
}

func (q *eventQueue) push(event C.slipstream_event, data []byte) {
	const maxEvents, maxBytes = 1 << 16, 64 << 20
	event.size = C.int32_t(len(data))
	q.queued, q.byteCount = append(q.queued, queuedEvent{event, data}), q.byteCount+len(data)
	for ; len(q.queued) > maxEvents || q.byteCount > maxBytes; q.droppedCount++ {
		q.pop()
	}
}

func (q *eventQueue) pop() {
	q.byteCount -= len(q.queued[0].data)
	q.queued[0], q.queued = queuedEvent{}, q.queued[1:]
}
