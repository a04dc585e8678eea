package host_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/transport/host"
)

func TestLoadingRoomIsHealthy(t *testing.T) {
	const loadTime = 40 * time.Second
	build := func() { time.Sleep(loadTime) }
	for name, customize := range map[string]func(*host.Room, *host.Game, func()){
		"in open": func(*host.Room, *host.Game, func()) { build() },
		"in a lobby": func(room *host.Room, game *host.Game, load func()) {
			room.Unload()
			game.OnMessage = func(*host.Player, []byte) { build(); load() }
		},
		"after Unload": func(room *host.Room, game *host.Game, load func()) {
			game.OnMessage = func(*host.Player, []byte) { room.Unload(); build(); load() }
		},
		"after Load": func(_ *host.Room, game *host.Game, load func()) {
			game.OnMessage = func(*host.Player, []byte) { load(); build() }
		},
		"in OnClose": func(room *host.Room, game *host.Game, _ func()) {
			game.OnMessage, game.OnClose = func(*host.Player, []byte) { room.Close() }, build
		},
	} {
		t.Run(name, func(t *testing.T) {
			runWithFixture(t, host.Settings{}, func(t *testing.T, f *fixture) {
				f.customizeGame = func(room *host.Room, game *host.Game) {
					customize(room, game, func() { must.Get(room.Load(nil, f.rules, f.rules.ServerSettings())) })
				}
				joinResult := make(chan error, 1)
				go func() {
					conn, err := f.Dial(f.Settings(f.host, "a", "red"))
					if err == nil {
						err = conn.Send([]byte("build"))
					}
					joinResult <- err
				}()
				for range loadTime/time.Second + 1 {
					time.Sleep(time.Second)
					require.Equal(t, http.StatusOK, f.httpGet("/healthz").Code)
				}
				require.NoError(t, <-joinResult)
			})
		})
	}
}

func TestRoomThatNeverOpensIsUnhealthy(t *testing.T) {
	runWithFixture(t, host.Settings{}, func(t *testing.T, f *fixture) {
		unblock := make(chan struct{})
		defer close(unblock)
		f.customizeGame = func(*host.Room, *host.Game) { <-unblock }
		_, err := f.Dial(f.Settings(f.host, "a", "red"))
		require.ErrorContains(t, err, "deadline")
		time.Sleep(time.Second)
		require.Equal(t, http.StatusServiceUnavailable, f.httpGet("/healthz").Code)
	})
}
