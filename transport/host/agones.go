package host

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"strings"
	"time"
)

const (
	// healthPingInterval is well within the 15 s without a ping that Agones allows by default.
	healthPingInterval = 2 * time.Second
	// agonesPollInterval is how soon a state change is reported, or a failed call is retried.
	agonesPollInterval = 250 * time.Millisecond
)

// agonesClient calls the REST API of the Agones SDK server, which is a sidecar in the same pod.
type agonesClient struct {
	baseURL    string
	httpClient http.Client
	log        *slog.Logger
	isFailing  map[string]bool // by path
}

// runAgonesLifecycle sends health pings, and reports the host as ready, as allocated when the first player
// joins, and as shut down when it has been allocated and idle for AgonesIdleTimeout, or when ctx ends.
func (h *Host) runAgonesLifecycle(ctx context.Context) {
	port := os.Getenv("AGONES_SDK_HTTP_PORT")
	if port == "" {
		return
	}
	agones := &agonesClient{
		baseURL: "http://" + net.JoinHostPort("localhost", port), log: h.settings.Log, isFailing: map[string]bool{},
		httpClient: http.Client{Timeout: healthPingInterval, Transport: &http.Transport{}},
	}
	defer agones.httpClient.CloseIdleConnections()
	var isReady, isAllocated, isShutDown bool
	var lastPingTime, idleSince time.Time
	for idleTimeout := h.settings.AgonesIdleTimeout; ctx.Err() == nil; {
		if time.Since(lastPingTime) >= healthPingInterval && h.isHealthy() && agones.post(ctx, "/health") {
			lastPingTime = time.Now()
		}
		switch {
		case !isReady:
			isReady = !h.registry.isDraining.Load() && agones.post(ctx, "/ready")
		case !isAllocated:
			isAllocated = h.hasHadPlayer.Load() && agones.post(ctx, "/allocate") || agones.isAllocated(ctx)
			idleSince = time.Now()
		case h.activeRooms.load()+h.connections.load() > 0:
			idleSince = time.Now()
		// The registry also knows of a room that opened and closed between two polls.
		case !isShutDown && time.Since(idleSince) >= idleTimeout && h.registry.startDrainingIfEmptyFor(idleTimeout):
			isShutDown = agones.post(ctx, "/shutdown") // Agones then sends SIGTERM.
		}
		select {
		case <-ctx.Done():
		case <-time.After(agonesPollInterval):
		}
	}
	if !isShutDown {
		agones.post(context.WithoutCancel(ctx), "/shutdown")
	}
}

// isAllocated reports whether an allocator has given this host to a match.
func (c *agonesClient) isAllocated(ctx context.Context) bool {
	var gameServer struct {
		Status struct {
			State string `json:"state"`
		} `json:"status"`
	}
	body, err := c.sendRequest(ctx, http.MethodGet, "/gameserver", nil)
	if err == nil {
		err = json.Unmarshal(body, &gameServer)
	}
	c.logFailure(ctx, "/gameserver", err)
	return gameServer.Status.State == "Allocated"
}

// post reports whether the sidecar accepted the call.
func (c *agonesClient) post(ctx context.Context, path string) bool {
	_, err := c.sendRequest(ctx, http.MethodPost, path, strings.NewReader("{}"))
	c.logFailure(ctx, path, err)
	if err == nil && path != "/health" {
		c.log.Info("reported to Agones", "call", path)
	}
	return err == nil
}

func (c *agonesClient) sendRequest(ctx context.Context, method, path string, body io.Reader) ([]byte, error) {
	const maxResponseBytes = 2 << 20 // Kubernetes stores no larger object.
	request, err := http.NewRequestWithContext(ctx, method, c.baseURL+path, body)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := c.httpClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close() //nolint:errcheck // The body is only read.
	content, err := io.ReadAll(io.LimitReader(response.Body, maxResponseBytes))
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s %s returned %s", method, path, response.Status)
	}
	return content, err
}

// logFailure logs only the first of consecutive failures of path, since the sidecar may start after the game.
func (c *agonesClient) logFailure(ctx context.Context, path string, err error) {
	if err != nil && !c.isFailing[path] && ctx.Err() == nil {
		c.log.Warn("a request to the Agones sidecar failed", "error", err)
	}
	c.isFailing[path] = err != nil
}
