package driver_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/driver"
)

func FuzzReceive(f *testing.F) {
	input := testInput{Steer: 0.5, Gear: 4, Aim: 3, Fire: true}
	f.Add(encodePayload(1, input, input))
	f.Fuzz(func(t *testing.T, payload []byte) {
		buffer := newBuffer(0)
		if buffer.Receive(payload) != nil {
			require.Equal(t, driver.BufferCounters{Malformed: 1}, buffer.BufferCounters)
			require.Zero(t, buffer.Depth())
		}
		for tick := range driver.Tick(driver.DefaultCapacity) {
			requireInputInRange(t, takeInput(buffer, tick+1))
		}
	})
}
