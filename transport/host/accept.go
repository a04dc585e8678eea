package host

import (
	"context"
	"encoding/json"
	"errors"
	"sync"

	"github.com/quic-go/quic-go"

	"github.com/slipstream/slipstream/transport"
	"github.com/slipstream/slipstream/transport/internal/claims"
	"github.com/slipstream/slipstream/transport/internal/session"
	"github.com/slipstream/slipstream/transport/token"
)

const (
	// maxReceiveQueueBytes limits the messages of one client that wait for its room.
	maxReceiveQueueBytes = 1 << 20
	// notRefused is the result of an admission check that passed. It is not a valid reason.
	notRefused = transport.Reasons
)

// endPendingJoinKey is the context key of the function that removes a connection from pendingJoinCount.
type endPendingJoinKey struct{}

// beginPendingJoin runs when a handshake starts, and refuses it if MaxPending joins are in progress.
func (h *Host) beginPendingJoin(ctx context.Context, _ *quic.ClientInfo) (context.Context, error) {
	if h.pendingJoinCount.Add(1) > int64(h.settings.MaxPending) {
		h.pendingJoinCount.Add(-1)
		h.metrics.countDisconnect(transport.Busy)
		return nil, &transport.DisconnectError{Reason: transport.Busy}
	}
	endPendingJoin := sync.OnceFunc(func() { h.pendingJoinCount.Add(-1) })
	context.AfterFunc(ctx, endPendingJoin)
	return context.WithValue(ctx, endPendingJoinKey{}, endPendingJoin), nil
}

func (h *Host) acceptConnections(ctx context.Context) error {
	for {
		conn, err := h.listener.Accept(ctx)
		if err != nil {
			return err
		}
		go h.serveConnection(conn)
	}
}

// serveConnection authenticates conn, passes it to its room, and frees its slot once it has closed.
func (h *Host) serveConnection(conn *quic.Conn) {
	ctx, cancel := context.WithTimeout(conn.Context(), h.settings.JoinTimeout)
	defer cancel()
	stream, err := conn.AcceptStream(ctx)
	if err != nil {
		session.CloseWithReason(conn, transport.JoinTimedOut, "")
		h.logDisconnect(conn, token.Pass{}, session.ReasonFromError(context.Cause(conn.Context()), false))
		return
	}
	c := newConnection(session.Start(conn, stream, session.Options{
		MaxMessageBytes: session.MaxClientMessageBytes, MaxReceiveQueueBytes: maxReceiveQueueBytes,
		MaxPacketsPerSecond: h.settings.MaxPacketsPerSecond, MaxMessagesPerSecond: h.settings.MaxMessagesPerSecond,
	}))
	refusal := h.authenticate(ctx, c)
	isAuthenticated := refusal == notRefused
	if isAuthenticated {
		h.connections.add(1)
		refusal = h.registry.enqueueJoin(c)
	}
	if refusal != notRefused {
		c.reject(refusal)
	}
	if endPendingJoin, ok := conn.Context().Value(endPendingJoinKey{}).(func()); ok {
		endPendingJoin()
	}
	<-c.session.Done()
	h.logDisconnect(conn, c.pass, c.session.Err())
	if isAuthenticated {
		h.connections.add(-1)
		c.waitUntilSlotUnused()
		h.registry.freeSlot(c)
	}
}

// authenticate reads the Hello, and sets c.pass and c.tokenTimes from its token. It returns notRefused on success.
func (h *Host) authenticate(ctx context.Context, c *connection) transport.Reason {
	message, ok := c.session.WaitForMessage(ctx)
	if !ok {
		if closeError := c.session.Err(); closeError != nil {
			return closeError.Reason
		}
		return transport.JoinTimedOut
	}
	var hello session.HelloMessage
	if message.Type != session.Hello || json.Unmarshal(message.Body, &hello) != nil {
		return transport.BadBytes
	}
	var payload claims.Claims
	var err error
	if c.pass, err = h.settings.Key.Verify(hello.Token); err == nil {
		payload, err = claims.Decode(hello.Token)
	}
	switch {
	case errors.Is(err, token.ErrExpired):
		return transport.TokenExpired
	case err != nil:
		return transport.BadToken
	case c.pass.Room != hello.Room:
		return transport.WrongRoom
	}
	c.tokenTimes = tokenTimes{issuedAt: payload.IssuedAt, expiresAt: claims.UnixSeconds(payload.ExpiresAt.Time)}
	return notRefused
}

func (h *Host) logDisconnect(conn *quic.Conn, pass token.Pass, closeError *transport.DisconnectError) {
	h.metrics.countDisconnect(closeError.Reason)
	h.settings.Log.Info("disconnected", "room", pass.Room, "player", pass.Player, "from", conn.RemoteAddr().String(),
		"reason", closeError.Reason.String(), "detail", closeError.Detail)
}
