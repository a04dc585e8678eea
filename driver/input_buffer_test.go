package driver_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/slipstream/slipstream/driver"
	"github.com/slipstream/slipstream/internal/access"
	"github.com/slipstream/slipstream/internal/testkit"
)

func TestConstructorsRejectInvalidArguments(t *testing.T) {
	_, capacityErr := driver.NewInputBuffer[testInput](4097, 0)
	_, stringErr := driver.NewInputBuffer[struct{ Name string }](1, 0)
	_, rangeErr := driver.NewInputBuffer[struct {
		Gear uint8 `slipstream:"min=-1,max=6"`
	}](1, 0)
	_, tagErr := driver.NewInputBuffer[struct {
		Fire bool `slipstream:"one-shot"`
	}](1, 0)
	_, sizeErr := driver.NewInputBuffer[struct{ Path [20]float64 }](1, 0)
	for expected, err := range map[string]error{
		"capacity is 4097": capacityErr, "Name is a string": stringErr, "Gear needs a min": rangeErr, `"one-shot"`: tagErr, "Path[7] is past": sizeErr,
	} {
		require.ErrorContains(t, err, "driver.NewInputBuffer: ")
		require.ErrorContains(t, err, expected)
	}
	_, err := driver.NewInputQueue(1, struct{ Name string }{})
	require.ErrorContains(t, err, "driver.NewInputQueue: struct { Name string }: field Name is a string")
}

func TestInputsBeyondCapacityAreRejectedWithoutEviction(t *testing.T) {
	buffer := newBuffer(-1)
	require.True(t, buffer.Offer(0, testInput{Gear: 1}))
	require.True(t, buffer.Offer(63, testInput{Gear: 2}))
	for tick := driver.Tick(64); tick < 1000; tick++ {
		require.False(t, buffer.Offer(tick, testInput{Gear: 3}))
	}
	require.Equal(t, 1000-64, buffer.Refused)
	require.Equal(t, 2, buffer.Depth())
	require.Equal(t, testInput{Gear: 1}, takeInput(buffer, 0))
	require.Equal(t, testInput{Gear: 2}, takeInput(buffer, 63))
}

func TestPayloadIsBufferedAtomically(t *testing.T) {
	buffer := newBuffer(9)
	payload := encodePayload(10, testInput{Gear: 1}, testInput{Gear: 2, Aim: 0.3}, testInput{Gear: 3})
	for length := range payload {
		require.ErrorIs(t, buffer.Receive(payload[:length]), driver.ErrMalformed)
	}
	require.ErrorIs(t, buffer.Receive(append(payload, 0)), driver.ErrMalformed)
	require.Equal(t, driver.BufferCounters{Malformed: len(payload) + 1}, buffer.BufferCounters)
	require.Zero(t, buffer.Depth())

	require.NoError(t, buffer.Receive(payload))
	require.Equal(t, testInput{Gear: 1}, takeInput(buffer, 10))
	require.Equal(t, testInput{Gear: 2, Aim: 0.3}, takeInput(buffer, 11))
	buffer.Clear()
	require.Zero(t, takeInput(buffer, 12))
}

func TestMissingInputRepeatsWithoutOneShots(t *testing.T) {
	buffer := newBuffer(0)
	buffer.Offer(1, testInput{Steer: 1, Fire: true})
	require.Equal(t, testInput{Steer: 1, Fire: true}, takeInput(buffer, 1))
	input, isOnTime := buffer.Take(2)
	require.False(t, isOnTime)
	require.Equal(t, testInput{Steer: 1}, input)
}

func TestOfferClampsInputAndZeroesNonFiniteValues(t *testing.T) {
	buffer := newBuffer(0)
	buffer.Offer(1, testInput{Steer: 7, Gear: -9, Aim: math.Inf(1)})
	buffer.Offer(2, testInput{Steer: float32(math.NaN()), Gear: 100, Aim: math.NaN()})
	require.Equal(t, testInput{Steer: 1, Gear: -1}, takeInput(buffer, 1))
	require.Equal(t, testInput{Gear: 6}, takeInput(buffer, 2))
}

func TestCorruptPayloadNeverYieldsInputOutOfRange(t *testing.T) {
	testkit.CheckProperty(t, func(t *rapid.T) {
		payload := encodePayload(1, testInput{Steer: 0.5, Gear: 2, Aim: math.MaxFloat64}, testInput{Steer: 1, Gear: 6})
		payload[rapid.IntRange(2, len(payload)-1).Draw(t, "byteIndex")] ^= rapid.Byte().Draw(t, "flipMask")
		buffer := newBuffer(0)
		if buffer.Receive(payload) != nil {
			require.Zero(t, buffer.Depth())
		}
		for tick := range driver.Tick(3) {
			requireInputInRange(t, takeInput(buffer, tick+1))
		}
	})
}

func TestBufferCountsInputsByOutcome(t *testing.T) {
	buffer := newBuffer(0)
	_, hasNewest := buffer.Newest()
	_, hasAcknowledged := buffer.Acknowledged()
	require.False(t, hasNewest || hasAcknowledged)

	buffer.Offer(1, testInput{Gear: 1})
	buffer.Offer(1, testInput{Gear: 2})
	buffer.Offer(4, testInput{})
	require.Equal(t, testInput{Gear: 1}, takeInput(buffer, 1), "a duplicate does not replace the first copy")
	takeInput(buffer, 2)
	buffer.Offer(1, testInput{})
	buffer.Offer(2, testInput{})
	buffer.Offer(2, testInput{})
	require.Equal(t, driver.BufferCounters{Used: 1, Waited: 1, Starved: 1, Late: 1, Duplicate: 2}, buffer.BufferCounters)
	newestTick, _ := buffer.Newest()
	acknowledgedTick, _ := buffer.Acknowledged()
	require.Equal(t, []driver.Tick{4, 4}, []driver.Tick{newestTick, acknowledgedTick})
	require.Equal(t, 1, buffer.Depth())
	require.Equal(t, driver.Health{Arrived: true, Lead: 0, Starved: true}, buffer.Health())
}

func TestInputOlderThanRingCountsAsLateOrDuplicate(t *testing.T) {
	buffer := newBuffer(0)
	for tick := driver.Tick(1); tick <= 1000; tick++ {
		if tick > 500 {
			buffer.Offer(tick, testInput{})
		}
		takeInput(buffer, tick)
	}
	buffer.Offer(1, testInput{})
	buffer.Offer(501, testInput{})
	require.Equal(t, driver.BufferCounters{Used: 500, Waited: 500, Late: 1, Duplicate: 1}, buffer.BufferCounters)
}

func TestInputLeadMinCoversFirstArrivalsOfOnePeriod(t *testing.T) {
	buffer := newBuffer(10)
	_, arrived := buffer.InputLeadMin()
	require.False(t, arrived)
	require.True(t, buffer.Offer(11, testInput{}))
	require.False(t, buffer.Offer(10, testInput{}), "an input with a lead of 0 is late")
	lead, _ := buffer.TakeInputLead()
	require.Zero(t, lead)

	buffer.Offer(11, testInput{})
	_, arrived = buffer.InputLeadMin()
	require.False(t, arrived, "a duplicate does not count as an arrival")
	buffer.Offer(110, testInput{})
	lead, _ = buffer.InputLeadMin()
	require.Equal(t, 100, lead, "the lead of a refused input is reported")
}

func TestPeekInputKeepsInputAndSkipThroughDiscardsIt(t *testing.T) {
	buffer := newBuffer(0)
	buffer.Offer(2, testInput{Gear: 2})
	buffer.Offer(3, testInput{Gear: 3})
	input, ok := access.Internal(buffer).PeekInput(2)
	require.True(t, ok)
	require.Equal(t, testInput{Gear: 2}, input)
	require.Equal(t, 2, buffer.Depth())

	access.Internal(buffer).SkipThrough(2)
	_, ok = access.Internal(buffer).PeekInput(2)
	require.False(t, ok)
	require.Equal(t, 1, buffer.Depth())
	require.Zero(t, buffer.BufferCounters)
}
