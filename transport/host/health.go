package host

import (
	"io"
	"net/http"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/slipstream/slipstream/transport/internal/session"
)

// livenessTimeout is how long a room that has a world may go without a tick before it counts as stuck.
const livenessTimeout = 5 * time.Second

// Handler serves /metrics for Prometheus, /healthz and /readyz. /healthz fails while any room has not
// ticked for 5 s, or for 2 minutes if it is loading or has no world. /readyz also fails once the host is draining.
func (h *Host) Handler() http.Handler {
	newCheckHandler := func(failWhenDraining bool) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			switch {
			case !h.isHealthy():
				http.Error(w, "a room is stuck", http.StatusServiceUnavailable)
			case failWhenDraining && h.registry.isDraining.Load():
				http.Error(w, "draining", http.StatusServiceUnavailable)
			default:
				_, _ = io.WriteString(w, "ok\n") // The HTTP client may have disconnected.
			}
		}
	}
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(h.metrics.registry, promhttp.HandlerOpts{}))
	mux.Handle("GET /healthz", newCheckHandler(false))
	mux.Handle("GET /readyz", newCheckHandler(true))
	return mux
}

func (h *Host) isHealthy() bool { return !slices.ContainsFunc(h.registry.listRooms(), (*Room).isStuck) }

func (r *Room) isStuck() bool { return r.now() > time.Duration(r.livenessDeadline.Load()) }

// resetLivenessDeadline runs at the start of each tick. A lobby gets longer, since its callbacks may build a world.
func (r *Room) resetLivenessDeadline(tickStart time.Duration) {
	if r.world == nil {
		r.extendLivenessDeadline()
	} else {
		r.livenessDeadline.Store(int64(tickStart + livenessTimeout))
	}
}

// extendLivenessDeadline allows for slow work that is no fault, such as building a world, until the next tick starts.
func (r *Room) extendLivenessDeadline() {
	r.livenessDeadline.Store(int64(r.now() + session.RoomLoadTimeout))
}
