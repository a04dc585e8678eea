package driver_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/driver"
	"github.com/slipstream/slipstream/internal/access"
)

func newSeat(lastSimulatedTick driver.Tick) *driver.Seat[testInput] {
	return &driver.Seat[testInput]{InputBuffer: newBuffer(lastSimulatedTick), TimeoutTicks: driver.DefaultTimeoutTicks}
}

func TestSeatStopsRepeatingAfterTimeout(t *testing.T) {
	seat := newSeat(0)
	seat.Offer(5, testInput{Gear: 2})
	seat.Offer(50, testInput{Gear: 3})
	for tick := driver.Tick(1); tick <= 50; tick++ {
		expected := driver.Gathered
		if tick == 5 || tick == 50 {
			expected = driver.Real
		} else if tick > 5 && tick <= 5+driver.DefaultTimeoutTicks {
			expected = driver.Repeated
		}
		_, source := seat.Next(tick)
		require.Equal(t, expected, source, "tick %d", tick)
		require.Equal(t, expected == driver.Real, seat.Status().ProcessedInputThisTick)
	}
	status := seat.Status()
	require.Equal(t, 30, status.InputsMissed)
	require.Equal(t, 18, status.FallbackTicks)
	require.Equal(t, driver.Tick(50), status.LastProcessedInputTick)
}

func TestSeatRepeatsNewestLateInputAndAppliesOneShotsOnce(t *testing.T) {
	tick := driver.Tick(100)
	seat := newSeat(tick)
	advanceTick := func() testInput {
		tick++
		input, source := seat.Next(tick)
		require.NotEqual(t, driver.Gathered, source)
		return input
	}
	require.NoError(t, seat.Receive(encodePayload(95, testInput{Gear: 1, Fire: true}, testInput{Gear: 2})))
	require.Equal(t, testInput{Gear: 2, Fire: true}, advanceTick())
	require.NoError(t, seat.Receive(encodePayload(95, testInput{Gear: 1, Fire: true})))
	require.Equal(t, testInput{Gear: 2}, advanceTick(), "a duplicate has no effect")

	seat.Offer(90, testInput{Gear: 3, Fire: true})
	seat.Offer(103, testInput{Gear: 4})
	require.Equal(t, testInput{Gear: 4, Fire: true}, advanceTick(), "an older input contributes only its one-shots")
	seat.Offer(60, testInput{Fire: true})
	require.Equal(t, testInput{Gear: 4}, advanceTick(), "a one-shot older than TimeoutTicks is discarded")

	for range 200 { // Each late input restarts the timeout.
		advanceTick()
		seat.Offer(tick-10, testInput{Gear: 5})
	}
	for range seat.TimeoutTicks {
		require.Equal(t, testInput{Gear: 5}, advanceTick())
	}
	_, source := seat.Next(tick + 1)
	require.Equal(t, driver.Gathered, source)
}

func TestBufferWithoutSeatDiscardsLateInput(t *testing.T) {
	buffer := newBuffer(10)
	buffer.Offer(9, testInput{Gear: 1, Fire: true})
	require.Zero(t, takeInput(buffer, 11))
}

func TestSeatAppliesOneShotsOfSkippedTicks(t *testing.T) {
	seat := newSeat(0)
	seat.Offer(2, testInput{Gear: 1, Fire: true})
	seat.Offer(5, testInput{Gear: 2})
	input, _ := seat.Next(5)
	require.Equal(t, testInput{Gear: 2, Fire: true}, input)
}

func TestResumedSeatContinuesTimeoutAndPendingOneShots(t *testing.T) {
	const repeatCount = 3
	exporter := newSeat(10)
	exporter.Offer(9, testInput{Gear: 2})
	for tick := range driver.Tick(repeatCount) {
		exporter.Next(11 + tick)
	}
	exporter.Offer(8, testInput{Fire: true})
	age, isInControl := exporter.Age()
	require.True(t, isInControl)
	require.Equal(t, repeatCount, age)

	importer := newSeat(13)
	access.Internal(importer).ResumeWithOneShots(access.Internal(exporter).NextRepeatedInput(), age)
	for tick := driver.Tick(14); tick < 50; tick++ {
		expectedInput, expectedSource := exporter.Next(tick)
		input, source := importer.Next(tick)
		require.Equal(t, tick == 14, input.Fire, "tick %d", tick)
		require.Equal(t, expectedInput, input, "tick %d", tick)
		require.Equal(t, expectedSource, source, "tick %d", tick)
	}
}
