package session

import "sync"

// minMessageCost is the least that a message counts against a queue's limit, in bytes. It
// covers the queue's own entry, so that empty messages cannot exhaust memory.
const minMessageCost = 128

// messageQueue is a FIFO queue for one producer and one consumer. It is bounded in bytes and not
// in messages, so that a burst of small messages fits.
type messageQueue struct {
	maxBytes       int
	pushed, popped signal

	mutex     sync.Mutex
	messages  []Message
	usedBytes int
}

func newMessageQueue(maxBytes int) *messageQueue {
	return &messageQueue{maxBytes: maxBytes, pushed: newSignal(), popped: newSignal()}
}

func (m Message) queueCost() int { return max(len(m.Body), minMessageCost) }

// tryPush appends message, and returns false if it does not fit. A Goodbye always fits, since it
// is small and is the last message.
func (q *messageQueue) tryPush(message Message) bool {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	if q.usedBytes+message.queueCost() > q.maxBytes && message.Type != Goodbye {
		return false
	}
	q.messages, q.usedBytes = append(q.messages, message), q.usedBytes+message.queueCost()
	q.pushed.notify()
	return true
}

// push blocks until message fits, and returns false if cancel is closed first.
func (q *messageQueue) push(message Message, cancel <-chan struct{}) bool {
	for !q.tryPush(message) {
		select {
		case <-q.popped:
		case <-cancel:
			return false
		}
	}
	return true
}

// tryPop removes the oldest message, and returns false if the queue is empty.
func (q *messageQueue) tryPop() (Message, bool) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	if len(q.messages) == 0 {
		return Message{}, false
	}
	message := q.messages[0]
	q.messages[0] = Message{} // The array must not keep the body alive.
	q.messages, q.usedBytes = q.messages[1:], q.usedBytes-message.queueCost()
	q.popped.notify()
	return message, true
}

// pop blocks until there is a message, and returns false if cancel is closed while the queue is empty.
func (q *messageQueue) pop(cancel <-chan struct{}) (Message, bool) {
	for {
		if message, ok := q.tryPop(); ok {
			return message, true
		}
		select {
		case <-q.pushed:
		case <-cancel:
			return q.tryPop()
		}
	}
}

func (q *messageQueue) length() int {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	return len(q.messages)
}
