// Package join connects a client to a room on a host, over QUIC. Call [Dial], and then
// [Conn.Advance] once a frame.
package join

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"slices"

	"github.com/quic-go/quic-go"

	"github.com/slipstream/slipstream/transport"
	"github.com/slipstream/slipstream/transport/internal/session"
)

// Dial connects to a host and joins a room. It waits up to 2 minutes for the room to open. If the
// host refuses, the error wraps a *[transport.DisconnectError].
func Dial(ctx context.Context, settings Settings) (*Conn, error) {
	if ctx == nil {
		return nil, errors.New("join: Dial: ctx is nil")
	}
	settings.Address, settings.Room = cmp.Or(settings.Address, transport.DefaultAddress), cmp.Or(settings.Room, "1")
	ctx, cancel := context.WithTimeout(ctx, session.RoomLoadTimeout)
	defer cancel()
	addresses, err := resolveAddresses(ctx, settings.Address)
	var conn *Conn
	if err == nil {
		conn, err = settings.dialAddresses(ctx, addresses)
	}
	if err != nil {
		return nil, fmt.Errorf("joining %s: %w", settings.Address, err)
	}
	return conn, nil
}

func (s *Settings) dialAddresses(ctx context.Context, addresses []*net.UDPAddr) (*Conn, error) {
	if s.Token == "" {
		// A token from the loopback key must not leave this machine.
		addresses = slices.DeleteFunc(addresses, func(address *net.UDPAddr) bool { return !address.IP.IsLoopback() })
		if len(addresses) == 0 {
			return nil, errors.New("a host that is not on loopback needs a token, but Settings.Token is empty")
		}
		if err := s.issueLoopbackToken(); err != nil {
			return nil, err
		}
	}
	quicConn, err := s.connectToFirstResponder(ctx, addresses)
	if err != nil {
		return nil, err
	}
	return s.joinRoom(ctx, quicConn)
}

// joinRoom starts a session on quicConn, sends the Hello and waits for the Welcome.
func (s *Settings) joinRoom(ctx context.Context, quicConn *quic.Conn) (*Conn, error) {
	stream, err := quicConn.OpenStreamSync(ctx)
	if err != nil {
		session.CloseWithReason(quicConn, transport.Left, "")
		return nil, session.ReasonFromError(err, true)
	}
	c := &Conn{settings: *s, session: session.Start(quicConn, stream, session.Options{
		MaxMessageBytes: session.MaxHostMessageBytes, MaxReceiveQueueBytes: session.MaxSendQueueBytes, TrustPeerReason: true, ProbeForReset: true,
	})}
	hello, _ := json.Marshal(session.HelloMessage{Room: s.Room, Token: s.Token}) // Encoding strings cannot fail.
	c.session.SendMessage(session.Message{Type: session.Hello, Body: hello})
	reply, hasReply := c.session.WaitForMessage(ctx)
	switch {
	case hasReply && reply.Type == session.Welcome && json.Unmarshal(reply.Body, &c.welcome) == nil:
		return c, nil
	case hasReply:
		c.session.Abort(transport.BadBytes, "")
	case c.session.Err() == nil:
		c.session.Abort(transport.Left, "")
		return nil, ctx.Err()
	}
	return nil, c.session.Err()
}
