//go:build cgo

package clib

// #include <stdint.h>
// static uintptr_t current_thread_id(void) {
//   static _Thread_local char marker;
//   return (uintptr_t)&marker;
// }
import "C"

import (
	"sync"
	"sync/atomic"
)

// clientLock serialises the calls for one client. It detects a re-entrant call, which the game's
// Go code can make through C, and which would deadlock on a plain mutex.
//
// A goroutine that C has called stays on the calling thread, so the thread identifies the owner.
type clientLock struct {
	mutex       sync.Mutex
	ownerThread atomic.Uintptr // 0 unless the owner has called recordOwner
}

// acquire waits for the lock. It returns false at once if the calling thread already holds it.
func (l *clientLock) acquire() bool {
	if owner := l.ownerThread.Load(); owner != 0 && owner == uintptr(C.current_thread_id()) {
		return false
	}
	l.mutex.Lock()
	return true
}

// recordOwner must precede any game code under the lock. It is separate from acquire because it
// costs a cgo call.
func (l *clientLock) recordOwner() { l.ownerThread.Store(uintptr(C.current_thread_id())) }

func (l *clientLock) release() {
	l.ownerThread.Store(0)
	l.mutex.Unlock()
}
