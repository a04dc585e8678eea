package session

import (
	"context"
	"time"

	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/transport"
)

const (
	// maxReceivedDatagrams holds one second of datagrams at the highest tick rate.
	maxReceivedDatagrams = 256

	// A restarted host sends a stateless reset only in response to a packet of over 42 bytes, and a
	// keep-alive is smaller. So a client that has received nothing for probeInterval sends probeBytes zeros.
	probeInterval = 500 * time.Millisecond
	probeBytes    = 32
)

// Datagram is a received prediction packet.
type Datagram struct {
	ArrivalTime time.Time
	// WorldTag is the low byte of the id of the world that Packet belongs to. It is 0 in a probe.
	WorldTag byte
	Packet   []byte
}

// ReceivedDatagramCount returns the number of datagrams that wait to be taken. When the queue is
// full, the oldest is dropped.
func (s *Session) ReceivedDatagramCount() int { return len(s.receivedDatagrams) }

// TakeDatagram returns the oldest received datagram, and false if there is none.
func (s *Session) TakeDatagram() (Datagram, bool) {
	select {
	case datagram := <-s.receivedDatagrams:
		return datagram, true
	default:
		return Datagram{}, false
	}
}

// EnqueueDatagram copies packet into the batch that FlushDatagrams sends. Only one goroutine may call the two.
func (s *Session) EnqueueDatagram(worldTag byte, packet []byte) {
	s.outgoingDatagrams.enqueue(worldTag, packet)
}

// FlushDatagrams starts sending the enqueued batch, and returns the number of older, unsent datagrams that it replaced.
func (s *Session) FlushDatagrams() (droppedCount int) { return s.outgoingDatagrams.flush() }

func (s *Session) readDatagrams() {
	limiter := newPacketLimiter(s.options.MaxPacketsPerSecond, time.Now())
	for {
		data, err := s.conn.ReceiveDatagram(context.Background())
		now := time.Now()
		switch {
		case err != nil:
			return
		case len(data) == 0:
			s.Abort(transport.BadBytes, "")
		case len(data) > 1+predict.MaxPacketBytes:
			s.Abort(transport.TooLarge, "")
		case !limiter.allow(now):
			s.Abort(transport.TooManyPackets, "")
		default:
			if s.ReceivedDatagramCount() == maxReceivedDatagrams {
				s.TakeDatagram()
			}
			s.receivedDatagrams <- Datagram{ArrivalTime: now, WorldTag: data[0], Packet: data[1:]}
		}
	}
}

// writeDatagrams ignores errors from SendDatagram, since the protocol tolerates any lost datagram.
func (s *Session) writeDatagrams() {
	var batch datagramBatch
	var probeTimes <-chan time.Time
	var lastPacketCount uint64
	if s.options.ProbeForReset {
		probeTimes = time.Tick(probeInterval)
	}
	for {
		select {
		case <-s.Done():
			return
		case <-probeTimes:
			packetCount := s.ReceivedPacketCount()
			if packetCount == lastPacketCount {
				_ = s.conn.SendDatagram(make([]byte, probeBytes))
			}
			lastPacketCount = packetCount
		case <-s.outgoingDatagrams.flushed:
			s.outgoingDatagrams.takeBatch(&batch)
			start := 0
			for _, end := range batch.endOffsets {
				_ = s.conn.SendDatagram(batch.data[start:end])
				start = end
			}
		}
	}
}
