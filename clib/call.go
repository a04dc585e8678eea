//go:build cgo

package clib

// #define SLIPSTREAM_TYPES_ONLY
// #include "include/slipstream.h"
import "C"

import (
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/slipstream/slipstream/internal/validate"
	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/transport"
)

var (
	errBadHandle    = errors.New("the handle does not refer to a client")
	errBadArgument  = errors.New("bad argument")
	errNoWorld      = errors.New("no world is loaded")
	errDisconnected = errors.New("not connected")
	errTooSmall     = errors.New("the buffer is too small")

	errReentrantCall = errors.New("the call was made from the game's Go code, inside slipstream_advance or slipstream_load of the same client")
	errConnected     = errors.New("slipstream_receive is for a custom transport, but the client has a connection from slipstream_connect; call slipstream_load first")
)

var (
	clientsByHandle sync.Map // maps uint64 to *client
	lastHandle      atomic.Uint64
	// globalError is the text of the last error that is not associated with a client.
	globalError atomic.Pointer[string]
)

func errorCodeOf(err error) C.int32_t {
	switch {
	case errors.Is(err, errBadHandle):
		return C.SLIPSTREAM_BAD_HANDLE
	case errors.Is(err, errBadArgument):
		return C.SLIPSTREAM_BAD_ARGUMENT
	case errors.Is(err, errNoWorld):
		return C.SLIPSTREAM_NO_WORLD
	case errors.Is(err, predict.ErrNoEntity), errors.Is(err, predict.ErrNotDriver):
		return C.SLIPSTREAM_NO_ENTITY
	case errors.Is(err, errDisconnected), errors.As(err, new(*transport.DisconnectError)):
		return C.SLIPSTREAM_DISCONNECTED
	case errors.Is(err, errTooSmall):
		return C.SLIPSTREAM_TOO_SMALL
	}
	return C.SLIPSTREAM_FAILED
}

// setGlobalError stores err in globalError and returns its code.
func setGlobalError(err error) C.int32_t {
	globalError.Store(new(err.Error()))
	return errorCodeOf(err)
}

func findClient(handle C.slipstream_client) *client {
	found, _ := clientsByHandle.Load(uint64(handle))
	c, _ := found.(*client)
	return c
}

// lockClient returns the client with that handle, locked, or else nil and an error code.
func lockClient(handle C.slipstream_client) (*client, C.int32_t) {
	c := findClient(handle)
	if c == nil {
		return nil, setGlobalError(errBadHandle)
	}
	if !c.lock.acquire() {
		return nil, c.recordError(errReentrantCall)
	}
	if c.destroyed { // Another thread destroyed it while this one waited for the lock.
		c.lock.release()
		return nil, setGlobalError(errBadHandle)
	}
	return c, 0
}

// callWithRecover runs call under the lock of the client with that handle. It returns the count
// that call returns, or the code of its error or panic.
func callWithRecover(handle C.slipstream_client, call func(*client) (int, error)) (result C.int32_t) {
	c, code := lockClient(handle)
	if c == nil {
		return code
	}
	defer c.lock.release()
	if c.panicked {
		return C.SLIPSTREAM_PANICKED
	}
	defer func() {
		if cause := recover(); cause != nil {
			c.panicked, c.lastError, result = true, fmt.Sprintf("panic: %v\n%s", cause, debug.Stack()), C.SLIPSTREAM_PANICKED
		}
	}()
	count, err := call(c)
	if err != nil {
		return c.recordError(err)
	}
	return C.int32_t(count)
}

// recordError stores err for slipstream_last_error and returns its code. The calling thread must hold c.lock.
func (c *client) recordError(err error) C.int32_t {
	c.lastError = err.Error()
	return errorCodeOf(err)
}

// sliceFromC returns the count elements of C memory at first as a slice.
func sliceFromC[T any](first *T, count C.int32_t) ([]T, error) {
	switch {
	case count < 0:
		return nil, fmt.Errorf("%w: the size or capacity %d is negative", errBadArgument, count)
	case first == nil && count > 0:
		return nil, fmt.Errorf("%w: the pointer to %d elements is null", errBadArgument, count)
	}
	return unsafe.Slice(first, count), nil
}

func durationFromSeconds(seconds C.double) (time.Duration, error) {
	const maxSeconds = 9e9 // about the range of time.Duration
	if err := validate.Range("seconds", float64(seconds), 0, maxSeconds); err != nil {
		return 0, fmt.Errorf("%w: %w", errBadArgument, err)
	}
	return time.Duration(float64(seconds) * float64(time.Second)), nil
}
