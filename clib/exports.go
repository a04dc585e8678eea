//go:build cgo

package clib

// #define SLIPSTREAM_TYPES_ONLY
// #include "include/slipstream.h"
import "C"

import (
	"cmp"
	"crypto/x509"
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/transport/join"
)

// These functions are documented in include/slipstream.h.

//export slipstream_create
func slipstream_create(layout C.uint32_t, handle *C.slipstream_client) C.int32_t {
	if _, err := sliceFromC(handle, 1); err != nil {
		return setGlobalError(err)
	}
	switch *handle = 0; {
	case registeredGame.err != nil || unsafe.Sizeof(0) != 8:
		return setGlobalError(cmp.Or(registeredGame.err, errors.New("the library supports only 64-bit platforms")))
	case uint32(layout) != computeLayoutChecksum(registeredGame.types):
		return setGlobalError(fmt.Errorf("%w: layout %#x is from the header of another build of the game; generate it again", errBadArgument, uint32(layout)))
	}
	*handle = C.slipstream_client(lastHandle.Add(1))
	clientsByHandle.Store(uint64(*handle), &client{})
	return 0
}

//export slipstream_destroy
func slipstream_destroy(handle C.slipstream_client) C.int32_t {
	c, code := lockClient(handle)
	if c == nil {
		return code
	}
	defer c.lock.release()
	clientsByHandle.Delete(uint64(handle))
	c.destroyed = true
	c.disconnect()
	return 0
}

//export slipstream_last_error
func slipstream_last_error(handle C.slipstream_client, text *C.char, capacity C.int32_t) C.int32_t {
	buffer, err := sliceFromC((*byte)(unsafe.Pointer(text)), capacity)
	if err != nil {
		return errorCodeOf(err)
	}
	message := *cmp.Or(globalError.Load(), new(""))
	if c := findClient(handle); c != nil {
		if c.lock.acquire() { // Otherwise this thread already holds the lock.
			defer c.lock.release()
		}
		message = c.lastError
	}
	if len(buffer) > 0 {
		buffer[copy(buffer[:len(buffer)-1], message)] = 0
	}
	return C.int32_t(len(message))
}

//export slipstream_connect
func slipstream_connect(handle C.slipstream_client, parameters *C.slipstream_join) C.int32_t {
	return callWithRecover(handle, func(c *client) (int, error) {
		if _, err := sliceFromC(parameters, 1); err != nil {
			return 0, err
		}
		settings := join.Settings{
			Address: C.GoString(parameters.address), Room: C.GoString(parameters.room), Token: C.GoString(parameters.token),
			Player: C.GoString(parameters.player), Fingerprint: C.GoString(parameters.fingerprint),
		}
		if roots := C.GoString(parameters.roots); roots != "" {
			if settings.Roots = x509.NewCertPool(); !settings.Roots.AppendCertsFromPEM([]byte(roots)) {
				return 0, fmt.Errorf("%w: join.roots contains no PEM certificate", errBadArgument)
			}
		}
		c.connect(settings)
		return 0, nil
	})
}

//export slipstream_send
func slipstream_send(handle C.slipstream_client, message unsafe.Pointer, size C.int32_t) C.int32_t {
	return callWithRecover(handle, func(c *client) (int, error) {
		bytes, err := sliceFromC((*byte)(message), size)
		switch {
		case err != nil:
			return 0, err
		case len(bytes) > join.MaxMessageBytes:
			return 0, fmt.Errorf("%w: size is %d; the maximum for a message is %d bytes", errBadArgument, size, join.MaxMessageBytes)
		case c.conn == nil:
			return 0, errDisconnected
		}
		return 0, c.conn.Send(bytes)
	})
}

//export slipstream_load
func slipstream_load(handle C.slipstream_client, description unsafe.Pointer, size C.int32_t) C.int32_t {
	return callWithRecover(handle, func(c *client) (int, error) {
		bytes, err := sliceFromC((*byte)(description), size)
		if err == nil {
			c.lock.recordOwner()
			err = c.load(0, slices.Clone(bytes))
		}
		if err == nil {
			c.disconnect()
		}
		return 0, err
	})
}

//export slipstream_receive
func slipstream_receive(handle C.slipstream_client, seconds C.double, packet unsafe.Pointer, size C.int32_t) C.int32_t {
	return callWithRecover(handle, func(c *client) (int, error) {
		bytes, err := sliceFromC((*byte)(packet), size)
		now, timeErr := durationFromSeconds(seconds)
		if err = cmp.Or(err, timeErr); err != nil || c.world == nil {
			return 0, cmp.Or(err, errNoWorld)
		}
		if c.conn != nil {
			return 0, errConnected
		}
		return 0, c.world.Receive(now, bytes)
	})
}

//export slipstream_next_packet
func slipstream_next_packet(handle C.slipstream_client, packet unsafe.Pointer, capacity C.int32_t) C.int32_t {
	return callWithRecover(handle, func(c *client) (int, error) {
		buffer, err := sliceFromC((*byte)(packet), capacity)
		if err != nil || c.nextPacketIndex == c.packetCount {
			return 0, err
		} else if len(buffer) < len(c.outgoingPackets[c.nextPacketIndex]) {
			return 0, errTooSmall
		}
		c.nextPacketIndex++
		return copy(buffer, c.outgoingPackets[c.nextPacketIndex-1]), nil
	})
}

//export slipstream_set_input
func slipstream_set_input(handle C.slipstream_client, entity C.slipstream_entity, input unsafe.Pointer, size C.int32_t) C.int32_t {
	return callWithRecover(handle, func(c *client) (int, error) {
		if _, err := sliceFromC((*byte)(input), size); err != nil || c.world == nil {
			return 0, cmp.Or(err, errNoWorld)
		}
		kind, _ := c.world.lookUpKind(predict.EntityID(entity))
		if kind < 0 {
			return 0, predict.ErrNoEntity
		} else if expectedSize := registeredGame.Kinds[kind].input.Size(); uintptr(size) != expectedSize {
			return 0, fmt.Errorf("%w: the input of kind %q has %d bytes, but size is %d", errBadArgument, registeredGame.Kinds[kind].name, expectedSize, size)
		}
		return 0, c.world.kinds[kind].setInput(c.world.Client, predict.EntityID(entity), input)
	})
}

//export slipstream_advance
func slipstream_advance(handle C.slipstream_client, seconds C.double) C.int32_t {
	return callWithRecover(handle, func(c *client) (int, error) {
		now, err := durationFromSeconds(seconds)
		if err != nil {
			return 0, err
		}
		c.lock.recordOwner()
		return 0, c.advance(now)
	})
}

//export slipstream_poll
func slipstream_poll(handle C.slipstream_client, event *C.slipstream_event, data unsafe.Pointer, capacity C.int32_t) C.int32_t {
	return callWithRecover(handle, func(c *client) (int, error) {
		_, eventErr := sliceFromC(event, 1)
		buffer, err := sliceFromC((*byte)(data), capacity)
		if err = cmp.Or(eventErr, err); err != nil || len(c.events.queued) == 0 {
			return 0, err
		}
		next := &c.events.queued[0]
		if *event = next.event; data != nil && len(buffer) < len(next.data) {
			return 0, errTooSmall
		}
		copy(buffer, next.data)
		c.events.pop()
		return 1, nil
	})
}
