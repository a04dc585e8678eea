package serverconn

import (
	"cmp"
	"slices"

	"github.com/slipstream/slipstream/driver"
	"github.com/slipstream/slipstream/internal/codec/bitio"
	"github.com/slipstream/slipstream/internal/prefetch"
	"github.com/slipstream/slipstream/predict/internal/entity"
	"github.com/slipstream/slipstream/predict/internal/handover"
	"github.com/slipstream/slipstream/predict/internal/stream"
	"github.com/slipstream/slipstream/predict/internal/wire"
)

// LateInput is a message for ServerSettings.OnLateInput.
type LateInput struct {
	ID      entity.ID
	Message []byte
}

// router is the state of receiving packets.
type router struct {
	seatInputs     []stream.SeatInputs
	payloads       [stream.MaxPacketBytes]byte
	lateInputs     []LateInput
	prefetchedTick driver.Tick
	malformedCount int
}

// MalformedPacketCount returns the number of packets that did not decode.
func (s *Set) MalformedPacketCount() int { return s.router.malformedCount }

// TakeLateInputs returns the inputs that have arrived for exported entities since the last call.
func (s *Set) TakeLateInputs() (late []LateInput) {
	if len(s.router.lateInputs) > 0 {
		late, s.router.lateInputs = s.router.lateInputs, nil
	}
	return late
}

// Receive takes a packet from a client. If its fingerprint differs, the error is a wire.Mismatch.
func (s *Set) Receive(from driver.ClientID, packet []byte) (err error) {
	s.prefetchConnections()
	c, router := s.byClient[from], &s.router
	if c == nil {
		return ErrNotConnected
	}
	r := bitio.NewReader(packet[:min(len(packet), stream.MaxPacketBytes)])
	header := stream.ReadClientHeader(&r)
	// The rest of another wire version's header need not decode.
	if part, differs := header.Fingerprint.Compare(s.config.Fingerprint); header.IsHello && differs && (!r.Failed() || part == wire.WireVersion && header.Fingerprint[part] != 0) {
		c.replica.Stream.Refuse(&header, part)
		return part
	}
	router.seatInputs = stream.ReadSeatInputs(&r, router.seatInputs[:0], router.payloads[:])
	if r.Failed() || len(packet) > stream.MaxPacketBytes {
		router.malformedCount++
		return wire.ErrMalformed
	}
	isCurrent, isNew := c.replica.Stream.Accept(&header, s.config.Sim.Tick)
	if !isCurrent {
		return nil
	}
	if isNew {
		s.config.Replication.Restart(&c.replica)
	}
	c.lastReceiveAt = s.simulatedTicks
	for _, seatInputs := range router.seatInputs {
		err = cmp.Or(err, s.bufferInputs(from, c.driven, seatInputs))
	}
	if err != nil {
		router.malformedCount++
	}
	return err
}

// ReceiveForwarded takes inputs that reached an entity's previous server. Their client need not be connected.
func (s *Set) ReceiveForwarded(late handover.LateInput) error {
	return s.bufferInputs(late.Client, s.appendDrivenSeats(nil, late.Client), late.Inputs)
}

// bufferInputs ignores inputs for an entity that the client does not drive, unless that entity was exported.
func (s *Set) bufferInputs(from driver.ClientID, driven []drivenSeat, seatInputs stream.SeatInputs) error {
	if i := slices.IndexFunc(driven, func(d drivenSeat) bool { return d.inputToken == seatInputs.InputToken }); i >= 0 {
		return driven[i].buffer.Receive(seatInputs.Payload, s.config.Sim.Tick)
	}
	if export, exists := s.config.Epochs.FindExport(handover.Driver{Client: from, InputToken: seatInputs.InputToken}); exists {
		message := handover.LateInput{ID: export.ID, Epoch: export.Epoch, Client: from, Inputs: seatInputs}.Encode()
		s.router.lateInputs = append(s.router.lateInputs, LateInput{export.ID, message})
	}
	return nil
}

// prefetchConnections loads a large set into the CPU cache, on the first packet after a tick. Each
// connection is several small allocations, and missing the cache on each in turn takes an eighth of a large
// server's tick.
func (s *Set) prefetchConnections() {
	const minConnectionCount = 128
	if s.router.prefetchedTick == s.config.Sim.Tick || len(s.connections) < minConnectionCount {
		return
	}
	s.router.prefetchedTick = s.config.Sim.Tick
	for _, c := range s.connections {
		prefetch.Value(c)
	}
	for _, c := range s.connections {
		prefetch.Slice(c.driven)
		c.replica.Prefetch()
	}
	for _, c := range s.connections {
		for _, driven := range c.driven {
			driven.buffer.Prefetch()
		}
	}
}
