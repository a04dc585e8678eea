package host_test

import (
	"bufio"
	"context"
	"crypto/tls"
	"encoding/binary"
	"encoding/json"
	"net"
	"testing"
	"time"

	"github.com/quic-go/quic-go"
	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/transport"
	"github.com/slipstream/slipstream/transport/host"
	"github.com/slipstream/slipstream/transport/internal/session"
	"github.com/slipstream/slipstream/transport/join"
)

// rawClient is a bare QUIC connection to the fixture's host, for tests that violate the session protocol.
// Its send methods ignore errors, since the host may have closed the connection.
type rawClient struct {
	*quic.Conn
	stream   *quic.Stream
	worldTag byte
}

func (f *fixture) dialRawClient() *rawClient {
	tlsConfig := &tls.Config{InsecureSkipVerify: true, NextProtos: []string{session.Protocol}}
	address := must.Get(net.ResolveUDPAddr("udp", f.host.Address()))
	conn := must.Get(quic.Dial(context.Background(), f.Socket(), address, tlsConfig, session.NewQUICConfig()))
	f.t.Cleanup(func() { _ = conn.CloseWithError(0, "") })
	return &rawClient{Conn: conn, stream: must.Get(conn.OpenStream()), worldTag: 1}
}

// joinRawClient joins room "red" as its second player, named "raw".
func (f *fixture) joinRawClient() *rawClient {
	c := f.dialRawClient()
	c.sendMessage(session.Hello, must.Get(json.Marshal(session.HelloMessage{Room: "red", Token: f.Settings(f.host, "raw", "red").Token})))
	f.waitUntil(time.Second, func() bool { return f.hasEvent("red: raw joined as 2") })
	return c
}

func (c *rawClient) sendMessage(messageType session.MessageType, body []byte) {
	_, _ = c.stream.Write(append(binary.LittleEndian.AppendUint32([]byte{byte(messageType)}, uint32(len(body))), body...))
}

func (c *rawClient) sendCommand(command string) { c.sendMessage(session.Game, []byte(command)) }

func (c *rawClient) sendZeroPackets(packetCount, packetBytes int) {
	for range packetCount {
		_ = c.SendDatagram(append([]byte{c.worldTag}, make([]byte, packetBytes)...))
	}
}

func (c *rawClient) readUntilGoodbye() session.Message {
	for reader := bufio.NewReader(c.stream); ; {
		if message := must.Get(session.ReadMessage(reader, session.MaxHostMessageBytes)); message.Type == session.Goodbye {
			return message
		}
	}
}

func (c *rawClient) requireClosedWith(t *testing.T, expected transport.Reason) {
	t.Helper()
	require.Error(t, c.Context().Err(), "the connection is still open")
	requireReason(t, expected, session.ReasonFromError(context.Cause(c.Context()), true))
}

func TestPendingJoinsAreLimitedAndTimeOut(t *testing.T) {
	runWithFixture(t, host.Settings{MaxPending: 2}, func(t *testing.T, f *fixture) {
		withoutHello, withPartialHello := f.dialRawClient(), f.dialRawClient()
		must.Get(withPartialHello.stream.Write([]byte{byte(session.Hello)}))
		f.requireRefused(transport.Busy, f.Settings(f.host, "a", "red"))
		f.runFor(4 * time.Second)
		withoutHello.requireClosedWith(t, transport.JoinTimedOut)
		withPartialHello.requireClosedWith(t, transport.JoinTimedOut)
		f.joinAsDriver("a", "red")
	})
}

func TestProtocolViolationDisconnectsOnlyThatClient(t *testing.T) {
	for name, testCase := range map[string]struct {
		expected  transport.Reason
		misbehave func(*rawClient)
	}{
		"oversized packet":      {transport.TooLarge, func(c *rawClient) { c.sendZeroPackets(1, 1101) }},
		"oversized message":     {transport.TooLarge, func(c *rawClient) { c.sendMessage(session.Game, make([]byte, join.MaxMessageBytes+1)) }},
		"malformed packets":     {transport.BadBytes, func(c *rawClient) { c.sendZeroPackets(20, 1) }},
		"unknown message type":  {transport.BadBytes, func(c *rawClient) { c.sendMessage(99, nil) }},
		"host-only type":        {transport.BadBytes, func(c *rawClient) { c.sendMessage(session.Lobby, nil) }},
		"closed stream":         {transport.BadBytes, func(c *rawClient) { must.Do(c.stream.Close()) }},
		"unread large messages": {transport.TooSlow, func(c *rawClient) { c.sendCommand("flood") }},
		"unread small messages": {transport.TooSlow, func(c *rawClient) { c.sendCommand("flood small") }},
		"packet flood":          {transport.TooManyPackets, func(c *rawClient) { c.worldTag = 9; c.sendZeroPackets(2000, 10) }},
		"spoofed reason":        {transport.Left, func(c *rawClient) { c.sendMessage(session.Goodbye, []byte{byte(transport.RoomFailed)}) }},
		"message flood": {transport.TooManyMessages, func(c *rawClient) {
			for range 7000 { // This is over a minute's worth at the default rate.
				c.sendMessage(session.Game, nil)
			}
		}},
	} {
		t.Run(name, func(t *testing.T) {
			runWithFixture(t, host.Settings{}, func(t *testing.T, f *fixture) {
				good := f.joinAsDriver("good", "red")
				bad := f.joinRawClient()
				f.runFor(time.Second)
				go testCase.misbehave(bad)
				for range 120 {
					f.runFrame()
					require.True(t, f.isInputApplied(good))
				}
				bad.requireClosedWith(t, testCase.expected)
				f.requireDisconnectCounted(testCase.expected)
				require.True(t, f.hasEvent("red: raw "+testCase.expected.String()+" with 0 seats"))
			})
		})
	}
}

func TestKickedClientThatIgnoresGoodbyeIsClosed(t *testing.T) {
	runWithFixture(t, host.Settings{}, func(t *testing.T, f *fixture) {
		f.joinAsDriver("good", "red")
		bad := f.joinRawClient()
		bad.sendCommand("kick")
		time.Sleep(16 * time.Second)
		bad.requireClosedWith(t, transport.Kicked)
	})
}
