// Package session is one QUIC connection as both the host and the client use it: unreliable
// datagrams for prediction packets, and one stream of reliable messages. Only WaitForMessage and
// CloseWithReason block.
package session

import (
	"sync/atomic"
	"time"

	"github.com/quic-go/quic-go"

	"github.com/slipstream/slipstream/transport"
)

// Protocol is the ALPN name. Its number versions every format in this package.
const Protocol = "slipstream/1"

// RoomLoadTimeout is how long a room may take to open or to build a world.
const RoomLoadTimeout = 2 * time.Minute

const (
	idleTimeout     = 10 * time.Second
	keepAlivePeriod = 2 * time.Second
	// udpPayloadBytes is the minimum that QUIC allows. With IPv6 and UDP headers it fits an MTU of 1,280 bytes.
	udpPayloadBytes = 1200
)

// NewQUICConfig returns the QUIC configuration of a client. A host must also allow one incoming stream.
func NewQUICConfig() *quic.Config {
	return &quic.Config{
		EnableDatagrams:         true,
		MaxIdleTimeout:          idleTimeout,
		KeepAlivePeriod:         keepAlivePeriod,
		MaxIncomingStreams:      -1,
		MaxIncomingUniStreams:   -1,
		DisablePathMTUDiscovery: true,
		InitialPacketSize:       udpPayloadBytes,
	}
}

// Options are the settings that differ between a host's and a client's end of a session.
type Options struct {
	// MaxMessageBytes limits the body of a received message.
	MaxMessageBytes int
	// MaxReceiveQueueBytes limits the received messages that have not been taken. Beyond it, flow
	// control blocks the peer.
	MaxReceiveQueueBytes int
	// MaxPacketsPerSecond and MaxMessagesPerSecond limit the peer's mean rates. 0 means unlimited.
	MaxPacketsPerSecond, MaxMessagesPerSecond int
	// TrustPeerReason accepts the reason that the peer gives for closing. Otherwise that reason is Left.
	TrustPeerReason bool
	// ProbeForReset makes the session detect a restarted peer within about a second.
	ProbeForReset bool
}

// Session is a QUIC connection and its message stream.
type Session struct {
	options Options
	conn    *quic.Conn
	stream  *quic.Stream

	receivedDatagrams chan Datagram
	outgoingDatagrams datagramQueue

	receiveQueue, sendQueue *messageQueue
	writeProgress           signal

	// closeError holds the first reason for ending the session, and is nil until there is one.
	closeError atomic.Pointer[transport.DisconnectError]
}

// Start returns a session whose goroutines run until conn closes.
func Start(conn *quic.Conn, stream *quic.Stream, options Options) *Session {
	s := &Session{
		options:           options,
		conn:              conn,
		stream:            stream,
		receivedDatagrams: make(chan Datagram, maxReceivedDatagrams),
		outgoingDatagrams: datagramQueue{flushed: newSignal()},
		receiveQueue:      newMessageQueue(options.MaxReceiveQueueBytes),
		sendQueue:         newMessageQueue(MaxSendQueueBytes),
		writeProgress:     newSignal(),
	}
	go s.readDatagrams()
	go s.readMessages()
	go s.writeDatagrams()
	go s.writeMessages()
	return s
}

// ReceivedPacketCount returns the number of QUIC packets received, including acknowledgements.
func (s *Session) ReceivedPacketCount() uint64 { return s.conn.ConnectionStats().PacketsReceived }

// signal wakes one waiting goroutine. Notifications that have not been received are merged.
type signal chan struct{}

func newSignal() signal { return make(signal, 1) }

func (s signal) notify() {
	select {
	case s <- struct{}{}:
	default:
	}
}
