package host

import (
	"sync"
	"time"
)

// waitCounter counts tasks in progress. Unlike a sync.WaitGroup, it can be read, waited for with
// a deadline, and incremented during a wait.
type waitCounter struct {
	mutex       sync.Mutex
	count       int
	reachedZero chan struct{} // nil unless a goroutine has waited since the count was last zero
}

func (c *waitCounter) add(delta int) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.count += delta; c.count == 0 && c.reachedZero != nil {
		close(c.reachedZero)
		c.reachedZero = nil
	}
}

func (c *waitCounter) load() int {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.count
}

// waitForZero reports whether the count reached zero before deadline.
func (c *waitCounter) waitForZero(deadline time.Time) bool {
	c.mutex.Lock()
	if c.count == 0 {
		c.mutex.Unlock()
		return true
	}
	if c.reachedZero == nil {
		c.reachedZero = make(chan struct{})
	}
	reachedZero := c.reachedZero
	c.mutex.Unlock()
	select {
	case <-reachedZero:
		return true
	case <-time.After(time.Until(deadline)):
		return false
	}
}
