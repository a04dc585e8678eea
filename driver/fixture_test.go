package driver_test

import (
	"math"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/driver"
	"github.com/slipstream/slipstream/internal/must"
)

type testInput struct {
	Steer float32 `slipstream:"min=-1,max=1,bits=8"`
	Gear  int8    `slipstream:"min=-1,max=6"`
	Aim   float64
	Fire  bool `slipstream:"oneshot"`
}

func newBuffer(lastSimulatedTick driver.Tick) *driver.InputBuffer[testInput] {
	return must.Get(driver.NewInputBuffer[testInput](driver.DefaultCapacity, lastSimulatedTick))
}

func newQueue() *driver.InputQueue[testInput] {
	return must.Get(driver.NewInputQueue(100, testInput{}))
}

// encodePayload returns a payload of inputs for consecutive ticks from firstTick.
func encodePayload(firstTick driver.Tick, inputs ...testInput) []byte {
	queue := newQueue()
	for i, input := range inputs {
		queue.Set(input)
		queue.Commit(firstTick + driver.Tick(i))
	}
	return queue.Payload(firstTick)
}

func takeInput(buffer *driver.InputBuffer[testInput], tick driver.Tick) testInput {
	input, _ := buffer.Take(tick)
	return input
}

func requireInputInRange(t require.TestingT, input testInput) {
	isInRange := input.Steer >= -1 && input.Steer <= 1 && input.Gear >= -1 && input.Gear <= 6 && math.Abs(input.Aim) <= math.MaxFloat64
	require.True(t, isInRange, "%+v", input)
}
