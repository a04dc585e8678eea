// Package inputs chooses each entity's input for a tick: on a server from its driver's input buffer,
// and on a client from its own input queues or by prediction.
package inputs

import (
	"unsafe"

	"github.com/slipstream/slipstream/predict/internal/entity"
)

// Policy is how one kind's missing inputs are replaced.
type Policy[I any] struct {
	Table   *entity.Table
	Parts   entity.Inputs[I]
	Neutral I
	// Gather returns the server's own input. If it is nil, that is Neutral.
	Gather func(slot int) I
	// Extrapolate returns the input for a tick that has had no real one for age ticks. If it is nil,
	// the previous input is held.
	Extrapolate func(slot int, previous I, age int) I
}

// extrapolate turns the previous tick's input into a substitute for a missing one. Without an
// Extrapolate, the input becomes Neutral after holdTicks. One-shot buttons are never pressed.
func (p *Policy[I]) extrapolate(slot int, input *I, age, holdTicks int) {
	format := p.Table.Kind.Input
	format.ClearOneShots(unsafe.Pointer(input))
	if p.Extrapolate != nil {
		*input = p.Extrapolate(slot, *input, age)
		format.Quantize(unsafe.Pointer(input))
		format.ClearOneShots(unsafe.Pointer(input))
	} else if age > holdTicks {
		*input = p.Neutral
	}
}
