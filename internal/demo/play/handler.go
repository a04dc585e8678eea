// Package play lets a person drive in a browser. The page only renders and reads input. Each
// browser tab has its own predicting client in this process, connected to a host over QUIC.
package play

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"slices"
	"sync"

	"github.com/coder/websocket"

	"github.com/slipstream/slipstream/internal/demo/live"
	"github.com/slipstream/slipstream/transport"
	"github.com/slipstream/slipstream/transport/join"
	"github.com/slipstream/slipstream/transport/token"
)

//go:embed page
var pageFiles embed.FS

// maxSessions limits the number of tabs that can be connected at once. Each is a separate player.
const maxSessions = 8

// Config selects the host and the room that the page's players join.
type Config struct {
	Server     live.Server
	Room, Name string
	// Token, if set, is used instead of a token issued with Server.Key.
	Token string
	// Link holds the initial conditions of the simulated link.
	Link transport.Conditions
}

// Handler serves the page and its WebSocket. It has no authentication, so serve it only on loopback.
type Handler struct {
	config Config
	ctx    context.Context
	mux    *http.ServeMux

	sessions  sync.WaitGroup
	mutex     sync.Mutex // mutex guards slotInUse.
	slotInUse [maxSessions]bool
}

// NewHandler returns a Handler whose sessions end when ctx is done.
func NewHandler(ctx context.Context, config Config) (*Handler, error) {
	h := &Handler{config: config, ctx: ctx, mux: http.NewServeMux()}
	if _, err := h.newJoinSettings(0); err != nil { // An invalid name or room is reported at start-up.
		return nil, err
	}
	staticFiles, err := fs.Sub(pageFiles, "page")
	h.mux.Handle("GET /", http.FileServerFS(staticFiles))
	h.mux.HandleFunc("GET /drive", h.serveWebSocket)
	return h, err
}

// Wait blocks until every session has ended.
func (h *Handler) Wait() { h.sessions.Wait() }

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// This check prevents DNS rebinding: another site could resolve its own name to loopback, and pass the origin check.
	if hostname := (&url.URL{Host: r.Host}).Hostname(); hostname != "localhost" && !net.ParseIP(hostname).IsLoopback() {
		http.Error(w, "the Host header must be localhost or a loopback address", http.StatusForbidden)
		return
	}
	w.Header().Set("Content-Security-Policy", "default-src 'self'; frame-ancestors 'none'")
	w.Header().Set("Cache-Control", "no-cache")
	h.mux.ServeHTTP(w, r)
}

// newJoinSettings returns the settings of the session in slot. After slot 0, a number makes the player's name unique.
func (h *Handler) newJoinSettings(slot int) (join.Settings, error) {
	config := &h.config
	if config.Token != "" {
		return config.Server.JoinSettingsWithToken(config.Room, config.Token), nil
	}
	claims := token.Pass{Player: config.Name, Room: config.Room}
	if slot > 0 {
		claims.Player += fmt.Sprint(" ", slot+1)
	}
	return config.Server.NewJoinSettings(claims)
}

// acquireSlot reserves the lowest free session slot, if there is one.
func (h *Handler) acquireSlot() (slot int, ok bool) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if slot = slices.Index(h.slotInUse[:], false); slot < 0 {
		return 0, false
	}
	h.slotInUse[slot] = true
	h.sessions.Add(1)
	return slot, true
}

func (h *Handler) releaseSlot(slot int) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.slotInUse[slot] = false
	h.sessions.Done()
}

func (h *Handler) serveWebSocket(w http.ResponseWriter, r *http.Request) {
	conn, err := websocket.Accept(w, r, nil) // Accept rejects cross-origin requests.
	if err != nil {
		return
	}
	defer conn.CloseNow() //nolint:errcheck // The connection may already be closed.
	socket := pageSocket{conn}
	slot, ok := h.acquireSlot()
	if !ok {
		socket.closeWithError(h.ctx, fmt.Errorf("the limit of %d connected tabs has been reached", maxSessions))
		return
	}
	defer h.releaseSlot(slot)
	settings, err := h.newJoinSettings(slot)
	if err == nil {
		err = newSession(socket, h.config.Link).run(h.ctx, settings)
	}
	socket.closeWithError(h.ctx, err)
}
