package session

import (
	"bufio"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/quic-go/quic-go"
	"golang.org/x/time/rate"

	"github.com/slipstream/slipstream/transport"
)

const (
	// MaxSendQueueBytes limits the messages that wait to be written.
	MaxSendQueueBytes = 2 * MaxHostMessageBytes
	// writeChunkBytes is the unit in which the progress of a large write is measured.
	writeChunkBytes = 16 << 10
	// messageBurstSeconds is how many seconds of Options.MaxMessagesPerSecond may arrive at once. It is
	// well above the backlog of the longest outage that a connection survives.
	messageBurstSeconds = 60
)

// SendMessage queues message, whose body must not change afterwards. It returns false if that would
// exceed MaxSendQueueBytes. Once the session is closing, it discards message and returns true.
func (s *Session) SendMessage(message Message) bool {
	return s.closeError.Load() != nil || s.sendQueue.tryPush(message)
}

// ReceivedMessageCount returns the number of messages that wait to be taken.
func (s *Session) ReceivedMessageCount() int { return s.receiveQueue.length() }

// TakeMessage returns the oldest received message, and false if there is none.
func (s *Session) TakeMessage() (Message, bool) { return s.receiveQueue.tryPop() }

// WaitForMessage is TakeMessage, but blocks until a message arrives, the connection closes or ctx ends.
func (s *Session) WaitForMessage(ctx context.Context) (Message, bool) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.conn.Context(), cancel)()
	return s.receiveQueue.pop(ctx.Done())
}

func newMessageLimiter(messagesPerSecond int) *rate.Limiter {
	if messagesPerSecond == 0 {
		return rate.NewLimiter(rate.Inf, 0)
	}
	return rate.NewLimiter(rate.Limit(messagesPerSecond), messagesPerSecond*messageBurstSeconds)
}

func (s *Session) readMessages() {
	reader, limiter := bufio.NewReader(s.stream), newMessageLimiter(s.options.MaxMessagesPerSecond)
	for {
		message, err := ReadMessage(reader, s.options.MaxMessageBytes)
		switch {
		case errors.Is(err, ErrTooLarge):
			s.Abort(transport.TooLarge, "")
		case errors.Is(err, ErrMalformed), errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), errors.As(err, new(*quic.StreamError)):
			s.Abort(transport.BadBytes, "")
		case err != nil: // The connection has closed.
		case message.Type == Goodbye && s.options.TrustPeerReason:
			s.Abort(transport.Reason(message.Body[0]), string(message.Body[1:]))
		case message.Type == Goodbye:
			s.Abort(transport.Left, "")
		case !limiter.Allow():
			s.Abort(transport.TooManyMessages, "")
		case s.receiveQueue.push(message, s.Done()):
			continue
		}
		return
	}
}

func (s *Session) writeMessages() {
	for {
		message, ok := s.sendQueue.pop(s.Done())
		if !ok || s.writeChunks(message.encodeHeader()) != nil || s.writeChunks(message.Body) != nil {
			return // If the peer has only cancelled the stream, the send queue fills and SendMessage fails.
		}
	}
}

// writeChunks blocks until QUIC has accepted data, and signals writeProgress after each chunk.
func (s *Session) writeChunks(data []byte) error {
	for chunk := range slices.Chunk(data, writeChunkBytes) {
		if _, err := s.stream.Write(chunk); err != nil {
			return err
		}
		s.writeProgress.notify()
	}
	return nil
}
