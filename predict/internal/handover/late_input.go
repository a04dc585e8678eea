package handover

import (
	"github.com/slipstream/slipstream/driver"
	"github.com/slipstream/slipstream/internal/codec/bitio"
	"github.com/slipstream/slipstream/predict/internal/entity"
	"github.com/slipstream/slipstream/predict/internal/stream"
	"github.com/slipstream/slipstream/predict/internal/wire"
)

// LateInput is a payload of inputs that reached an entity's old server.
type LateInput struct {
	ID     entity.ID
	Epoch  uint32
	Client driver.ClientID
	Inputs stream.SeatInputs
}

// Encode returns the message that the game forwards to the new server.
func (l LateInput) Encode() []byte {
	var w bitio.Writer
	w.WriteBits(uint64(l.ID), 64)
	w.WriteBits(uint64(l.Epoch), 32)
	w.WriteBits(uint64(l.Client), 32)
	l.Inputs.Write(&w)
	return w.Finish()
}

// DecodeLateInput is the inverse of Encode.
func DecodeLateInput(message []byte) (LateInput, error) {
	r := bitio.NewReader(message[:min(len(message), stream.MaxPacketBytes)])
	late := LateInput{ID: entity.ID(r.ReadBits(64)), Epoch: uint32(r.ReadBits(32)), Client: driver.ClientID(r.ReadBits(32))}
	seats := stream.ReadSeatInputs(&r, nil, make([]byte, len(r.RemainingBytes())))
	if r.Failed() || len(seats) != 1 {
		return late, wire.ErrMalformed
	}
	late.Inputs = seats[0]
	return late, nil
}
