package transport_test

import (
	"encoding/binary"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/transport"
)

const ms = time.Millisecond

// sendNumberedPackets sends one packet per millisecond, and returns the sequence number and
// delay of each packet that arrives, in order of arrival.
func sendNumberedPackets(conditions transport.Conditions, seed uint64, packetCount int) (sequenceNumbers []uint32, delays []time.Duration) {
	link, packet := must.Get(transport.NewLink(conditions, seed)), make([]byte, 4)
	for i := range packetCount + 1000 {
		if i < packetCount {
			binary.LittleEndian.PutUint32(packet, uint32(i))
			link.Send(time.Duration(i)*ms, packet)
		}
		link.Deliver(time.Duration(i)*ms, func(arrival time.Duration, packet []byte) {
			sequenceNumber := binary.LittleEndian.Uint32(packet)
			sequenceNumbers, delays = append(sequenceNumbers, sequenceNumber), append(delays, arrival-time.Duration(sequenceNumber)*ms)
		})
	}
	return sequenceNumbers, delays
}

func TestLinkDelaysReordersDropsAndDuplicates(t *testing.T) {
	conditions := transport.Conditions{RoundTrip: 100 * ms, Jitter: 20 * ms, Loss: 0.1, Duplicates: 0.05}
	sequenceNumbers, delays := sendNumberedPackets(conditions, 1, 20000)
	require.InDelta(t, 50*ms, slices.Min(delays), float64(ms)/10)
	require.InDelta(t, 70*ms, slices.Max(delays), float64(ms)/10)
	require.False(t, slices.IsSorted(sequenceNumbers))
	require.InEpsilon(t, 20000*1.05*0.9, len(sequenceNumbers), 0.01)
	require.InEpsilon(t, 20000*(1-0.1*0.955), len(slices.Compact(slices.Sorted(slices.Values(sequenceNumbers)))), 0.01)

	sameSeed, _ := sendNumberedPackets(conditions, 1, 20000)
	otherSeed, _ := sendNumberedPackets(conditions, 2, 20000)
	require.Equal(t, sequenceNumbers, sameSeed)
	require.NotEqual(t, sequenceNumbers, otherSeed)

	_, err := transport.NewLink(transport.Conditions{Loss: 2}, 1)
	require.ErrorContains(t, err, "from 0 to 1")
}
