package main

import (
	"net"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/quic-go/quic-go/testutils/simnet"
	"github.com/stretchr/testify/require"
)

func TestRacesWaitForLoadingAndReuseConnections(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var router simnet.PerfectRouter
		port := 0
		newSocket := func() net.PacketConn {
			port++
			socket := simnet.NewSimConn(&net.UDPAddr{IP: net.IPv4(127, 0, 0, 1), Port: port}, &router)
			t.Cleanup(func() { _ = socket.Close() })
			return socket
		}
		// The fast bot loads for so long that it wins only if the race waits for it.
		bots := []*bot{{name: "slow", throttle: 0.4}, {name: "fast", throttle: 1, loadDuration: 10 * time.Second}}
		var output strings.Builder
		runSeries(bots, newSocket, &output)

		for _, b := range bots {
			var lines []string
			for line := range strings.SplitSeq(output.String(), "\n") {
				if text, found := strings.CutPrefix(line, b.name+": "); found {
					lines = append(lines, text)
				}
			}
			require.Equal(t, []string{"loading tarmac", "results: fast, slow", "loading gravel", "results: fast, slow"}, lines)
			require.Nil(t, b.conn.Client())
			require.Len(t, b.clients, raceCount)
			for _, client := range b.clients {
				require.Equal(t, b.conn.ID(), client.ID())
				require.Zero(t, client.Stats().Divergences+client.Stats().MalformedPackets)
			}
		}
	})
}
