package host_test

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/internal/testkit"
	"github.com/slipstream/slipstream/transport"
	"github.com/slipstream/slipstream/transport/host"
	"github.com/slipstream/slipstream/transport/join"
)

const readyCall, allocateCall, shutdownCall = "POST /ready {}", "POST /allocate {}", "POST /shutdown {}"

// fakeSidecar implements the part of the Agones REST API that a host uses. It fails its first three requests.
type fakeSidecar struct {
	mutex          sync.Mutex
	failedCount    int
	state          string
	hasHealthPing  bool
	lifecycleCalls []string
}

func (s *fakeSidecar) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	switch call := r.Method + " " + r.URL.Path + " " + string(must.Get(io.ReadAll(r.Body))); {
	case s.failedCount < 3:
		s.failedCount++
		w.WriteHeader(http.StatusServiceUnavailable)
	case call == "GET /gameserver ":
		must.Get(fmt.Fprintf(w, `{"object_meta": {"name": "slipstream-1"}, "status": {"state": %q}}`, s.state))
	case call == "POST /health {}":
		s.hasHealthPing = true
	default:
		s.lifecycleCalls = append(s.lifecycleCalls, call)
	}
}

func (s *fakeSidecar) setState(state string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.state = state
}

func (s *fakeSidecar) waitForCalls(t *testing.T, expected ...string) {
	t.Helper()
	require.EventuallyWithT(t, func(t *assert.CollectT) {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		assert.Equal(t, expected, slices.Clone(s.lifecycleCalls))
		assert.True(t, s.hasHealthPing)
	}, 20*time.Second, 10*time.Millisecond)
}

// startUnderAgones runs a host on real loopback sockets. terminate stops it, as SIGTERM does.
func startUnderAgones(t *testing.T, idleTimeout time.Duration) (h *host.Host, sidecar *fakeSidecar, terminate func() error) {
	testkit.Home(t)
	sidecar = &fakeSidecar{state: "Ready"}
	server := httptest.NewServer(sidecar)
	t.Cleanup(server.Close)
	_, port, _ := net.SplitHostPort(server.Listener.Addr().String())
	t.Setenv("AGONES_SDK_HTTP_PORT", port)

	settings := host.Settings{Address: "127.0.0.1:0", AgonesIdleTimeout: idleTimeout, Log: slog.New(slog.DiscardHandler)}
	h = must.Get(host.Listen(settings, func(*host.Room) (host.Game, error) { return host.Game{}, nil }))
	ctx, cancel := context.WithCancel(t.Context())
	runResult := make(chan error, 1)
	go func() { runResult <- h.Run(ctx) }()
	sidecar.waitForCalls(t, readyCall)
	return h, sidecar, func() error { cancel(); return <-runResult }
}

func TestAgonesHostWaitsForSecondPlayer(t *testing.T) {
	h, sidecar, terminate := startUnderAgones(t, 2*time.Second)
	first := must.Get(join.Dial(t.Context(), join.Settings{Address: h.Address()}))
	sidecar.waitForCalls(t, readyCall, allocateCall)
	first.Close()
	time.Sleep(600 * time.Millisecond)
	must.Get(join.Dial(t.Context(), join.Settings{Address: h.Address()})).Close()
	sidecar.waitForCalls(t, readyCall, allocateCall, shutdownCall)

	_, err := join.Dial(t.Context(), join.Settings{Address: h.Address()})
	requireReason(t, transport.ShuttingDown, err) // It still listens, until SIGTERM.
	require.NoError(t, terminate())
	sidecar.waitForCalls(t, readyCall, allocateCall, shutdownCall)
}

func TestAgonesHostWithoutPlayersShutsDownOnlyOnceAllocated(t *testing.T) {
	_, sidecar, terminate := startUnderAgones(t, time.Millisecond)
	time.Sleep(600 * time.Millisecond)
	sidecar.waitForCalls(t, readyCall)
	sidecar.setState("Allocated")
	sidecar.waitForCalls(t, readyCall, shutdownCall)
	require.NoError(t, terminate())
}
