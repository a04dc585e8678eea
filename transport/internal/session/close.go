package session

import (
	"context"
	"errors"
	"math"
	"strings"
	"time"

	"github.com/quic-go/quic-go"

	"github.com/slipstream/slipstream/transport"
)

const (
	// After Close, the connection stays open until the peer has read every message, unless it accepts
	// no chunk of writeChunkBytes for closeStallTimeout, or maxCloseDuration passes.
	closeStallTimeout = 15 * time.Second
	maxCloseDuration  = 10 * time.Minute

	// maxDetailBytes limits the text that accompanies a reason, so that it fits in one packet.
	maxDetailBytes = 512
)

// Close ends the session gracefully: the peer first receives every queued message, and then a Goodbye.
func (s *Session) Close(reason transport.Reason, detail string) {
	if s.setCloseError(reason, detail) {
		s.sendQueue.tryPush(Message{Goodbye, append([]byte{byte(reason)}, s.closeError.Load().Detail...)})
		go s.waitForPeerClose()
	}
}

// Abort ends the session immediately, and discards the queued messages.
func (s *Session) Abort(reason transport.Reason, detail string) {
	s.setCloseError(reason, detail)
	go s.forceClose()
}

// Done returns a channel that is closed when the connection has closed.
func (s *Session) Done() <-chan struct{} { return s.conn.Context().Done() }

// Err returns the reason once the session is closing or closed, and nil before that.
func (s *Session) Err() *transport.DisconnectError {
	if s.conn.Context().Err() != nil {
		closeError := ReasonFromError(context.Cause(s.conn.Context()), s.options.TrustPeerReason)
		s.setCloseError(closeError.Reason, closeError.Detail)
	}
	return s.closeError.Load()
}

// setCloseError records reason and detail unless an earlier call has, and reports whether it did.
func (s *Session) setCloseError(reason transport.Reason, detail string) bool {
	detail = strings.ToValidUTF8(detail[:min(len(detail), maxDetailBytes)], "")
	return s.closeError.CompareAndSwap(nil, &transport.DisconnectError{Reason: reason, Detail: detail})
}

// waitForPeerClose waits for the peer to close the connection on reading the Goodbye, and closes it on a timeout.
func (s *Session) waitForPeerClose() {
	defer s.forceClose()
	for deadline := time.After(maxCloseDuration); ; {
		select {
		case <-s.writeProgress:
			continue
		case <-s.Done():
		case <-time.After(closeStallTimeout):
		case <-deadline:
		}
		return
	}
}

func (s *Session) forceClose() {
	closeError := s.closeError.Load()
	CloseWithReason(s.conn, closeError.Reason, closeError.Detail)
}

// CloseWithReason closes conn with reason as its application error code. It blocks until QUIC has released conn.
func CloseWithReason(conn *quic.Conn, reason transport.Reason, detail string) {
	_ = conn.CloseWithError(quic.ApplicationErrorCode(reason), detail) // It never returns an error.
}

// ReasonFromError converts the error of a closed QUIC connection. A reason that the peer chose is
// used only if trustPeerReason is set.
func ReasonFromError(err error, trustPeerReason bool) *transport.DisconnectError {
	if applicationError, ok := errors.AsType[*quic.ApplicationError](err); ok {
		if applicationError.Remote && !trustPeerReason {
			return &transport.DisconnectError{Reason: transport.Left}
		}
		return &transport.DisconnectError{Reason: transport.Reason(min(applicationError.ErrorCode, math.MaxUint8)), Detail: applicationError.ErrorMessage}
	}
	if transportError, ok := errors.AsType[*quic.TransportError](err); ok && trustPeerReason && transportError.ErrorCode == quic.ConnectionRefused {
		return &transport.DisconnectError{Reason: transport.Busy}
	}
	return &transport.DisconnectError{Reason: transport.LinkLost, Detail: err.Error()}
}
