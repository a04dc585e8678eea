package driver_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/slipstream/slipstream/driver"
	"github.com/slipstream/slipstream/internal/testkit"
)

func TestQueueLatchesOneShotsUntilCommit(t *testing.T) {
	queue := newQueue()
	queue.Set(testInput{Fire: true})
	queue.Set(testInput{Steer: 0.5})
	require.Equal(t, testInput{Steer: 64.0 / 127, Fire: true}, queue.Commit(1), "the client predicts with the quantized input")
	require.Equal(t, testInput{Steer: 64.0 / 127}, queue.Commit(2))
}

func TestQueueRetainsInputsUntilConfirmed(t *testing.T) {
	queue, buffer := newQueue(), newBuffer(0)
	for tick := range driver.Tick(3) {
		queue.Commit(tick + 1)
	}
	require.NoError(t, buffer.Receive(queue.Payload(2)))
	require.Equal(t, 2, buffer.Depth())
	require.Equal(t, 3, queue.Len(), "Payload removes no input")
	queue.Confirm(2)
	_, isRetained := queue.At(2)
	require.False(t, isRetained)
	require.Equal(t, 1, queue.Len())
}

func TestPayloadOmitsOldestInputsThatDoNotFit(t *testing.T) {
	inputs := make([]testInput, 60)
	for i := range inputs {
		inputs[i].Aim = float64(i + 1)
	}
	payload, buffer := encodePayload(1, inputs...), newBuffer(0)
	require.LessOrEqual(t, len(payload), driver.MaxPayloadBytes)
	require.NoError(t, buffer.Receive(payload))
	require.Equal(t, (8*driver.MaxPayloadBytes-22)/70, buffer.Depth(), "the header takes 22 bits, and each input 70")
	require.Equal(t, testInput{Aim: 60}, takeInput(buffer, 60))
}

func TestServerDecodesClientsQuantizedInput(t *testing.T) {
	testkit.CheckProperty(t, func(t *rapid.T) {
		firstTick := driver.Tick(rapid.Int64Range(-1<<40, 1<<40).Draw(t, "firstTick"))
		queue, buffer := newQueue(), newBuffer(firstTick-1)
		var committedInputs []testInput
		for i, input := range rapid.SliceOfN(rapid.Make[testInput](), 1, 20).Draw(t, "inputs") {
			queue.Set(input)
			committedInputs = append(committedInputs, queue.Commit(firstTick+driver.Tick(i)))
		}
		require.NoError(t, buffer.Receive(queue.Payload(firstTick)))
		for i, expected := range committedInputs {
			require.Equal(t, expected, takeInput(buffer, firstTick+driver.Tick(i)))
		}
	})
}
