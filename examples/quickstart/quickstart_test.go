package main

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"net"
	"os"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/quic-go/quic-go/testutils/simnet"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/transport/host"
	"github.com/slipstream/slipstream/transport/join"
)

func TestClientsJoinWithDefaultSettings(t *testing.T) {
	configDirectory := t.TempDir() // The loopback key is created here.
	for _, name := range []string{"XDG_CONFIG_HOME", "HOME", "AppData"} {
		t.Setenv(name, configDirectory)
	}
	synctest.Test(t, func(t *testing.T) {
		var router simnet.PerfectRouter
		newSocket := func(port int) net.PacketConn {
			socket := simnet.NewSimConn(&net.UDPAddr{IP: net.IPv4(127, 0, 0, 1), Port: port}, &router)
			t.Cleanup(func() { _ = socket.Close() })
			return socket
		}
		socket := newSocket(1)
		var running sync.WaitGroup
		serving, stop := context.WithCancel(t.Context())
		running.Go(func() {
			assert.NoError(t, serve(serving, host.Settings{Socket: socket, Log: slog.New(slog.DiscardHandler)}))
		})
		runClient := func(port int, duration time.Duration) (maxPoseCount int, lastPoses []predict.Pose) {
			ctx, cancel := context.WithTimeout(t.Context(), duration)
			defer cancel()
			assert.NoError(t, play(ctx, join.Settings{Address: socket.LocalAddr().String(), Socket: newSocket(port)},
				func(poses []predict.Pose) { maxPoseCount, lastPoses = max(maxPoseCount, len(poses)), poses }))
			return maxPoseCount, lastPoses
		}
		running.Go(func() { runClient(2, 2*time.Second) })
		maxPoseCount, lastPoses := runClient(3, 4*time.Second)
		stop()
		running.Wait()
		require.Equal(t, 2, maxPoseCount)
		require.Len(t, lastPoses, 1, "the car of the client that left must be despawned")
		require.Greater(t, lastPoses[0].Position.Z(), 50.0)
	})
}

func TestREADMEListingMatchesSource(t *testing.T) {
	if _, err := os.Stat("../../predict"); errors.Is(err, fs.ErrNotExist) {
		t.Skip("the example was copied out of the Slipstream repository")
	}
	require.Contains(t, string(must(os.ReadFile("../../README.md"))), "```go\n"+string(must(os.ReadFile("main.go")))+"```")
}
