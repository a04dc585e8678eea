package join_test

import (
	"context"
	"log/slog"
	"net"
	"net/netip"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/internal/testnet"
	"github.com/slipstream/slipstream/transport/host"
	"github.com/slipstream/slipstream/transport/join"
	"github.com/slipstream/slipstream/transport/token"
)

var loopbackIPs = []net.IPAddr{{IP: net.IPv6loopback}, {IP: net.IPv4(127, 0, 0, 1)}}

func openEmptyRoom(*host.Room) (host.Game, error) { return host.Game{}, nil }

// This test uses real loopback sockets. The other family's address belongs to a socket that never responds.
func TestDialFallsBackToOtherAddressFamily(t *testing.T) {
	for hostIndex, hostIP := range loopbackIPs {
		t.Run(hostIP.String(), func(t *testing.T) {
			hostSocket, err := net.ListenUDP("udp", &net.UDPAddr{IP: hostIP.IP})
			if err != nil {
				t.Skipf("this machine lacks the address: %v", err)
			}
			defer hostSocket.Close() //nolint:errcheck // Nothing is buffered.
			port := int(netip.MustParseAddrPort(hostSocket.LocalAddr().String()).Port())
			silentSocket, err := net.ListenUDP("udp", &net.UDPAddr{IP: loopbackIPs[1-hostIndex].IP, Port: port})
			if err != nil {
				t.Skipf("the other family's address is unavailable: %v", err)
			}
			defer silentSocket.Close() //nolint:errcheck // Nothing is buffered.

			key := token.NewKey()
			h := must.Get(host.Listen(host.Settings{Socket: hostSocket, Key: key, Log: slog.New(slog.DiscardHandler)}, openEmptyRoom))
			ctx, cancel := context.WithCancel(t.Context())
			runResult := make(chan error)
			go func() { runResult <- h.Run(ctx) }()
			defer func() { cancel(); require.NoError(t, <-runResult) }()

			issued := must.Get(key.Issue(token.Pass{Player: "a", Room: "1"}, time.Minute))
			settings := join.Settings{Address: "localhost:0", Room: "1", Token: issued, Fingerprint: h.Fingerprint()}
			conn, err := join.DialIPs(ctx, settings, loopbackIPs, port)
			require.NoError(t, err)
			conn.Close()

			settings.Fingerprint = "00"
			_, err = join.DialIPs(ctx, settings, loopbackIPs, port)
			require.ErrorContains(t, err, "fingerprint", "the host's response outranks the other address's timeout")
		})
	}
}

func TestDialTriesEachAddressOnGivenSocket(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		network := testnet.New(t)
		h, _ := network.Host(host.Settings{Socket: network.SocketAt(&net.UDPAddr{IP: net.IPv6loopback, Port: 7777})}, openEmptyRoom)
		conn, err := join.DialIPs(t.Context(), network.Settings(h, "a", "red"), loopbackIPs, 7777)
		require.NoError(t, err)
		conn.Close()
		_, err = join.DialIPs(t.Context(), network.Settings(h, "a", "red"), loopbackIPs, 7778)
		require.ErrorContains(t, err, "no host answered")
	})
}
