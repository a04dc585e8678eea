package host_test

import (
	"log/slog"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/transport"
	"github.com/slipstream/slipstream/transport/host"
	"github.com/slipstream/slipstream/transport/join"
	"github.com/slipstream/slipstream/vehicles"
)

func TestRoomsOpenOnDemandAndCloseWhenEmpty(t *testing.T) {
	runWithFixture(t, host.Settings{}, func(t *testing.T, f *fixture) {
		a, b, c := f.joinAsDriver("a", "red"), f.joinAsDriver("b", "red"), f.joinAsDriver("c", "blue")
		for _, message := range []string{"one", "", "three"} {
			require.NoError(t, a.Send([]byte(message)))
		}
		require.ErrorContains(t, a.Send(make([]byte, join.MaxMessageBytes+1)), "limit")
		f.runFor(time.Second)
		require.Equal(t, [][]string{{"one", "", "three"}, {"one", "", "three"}, nil}, [][]string{a.messages, b.messages, c.messages})
		require.Equal(t, []int{2, 1}, []int{a.client.World().Len(), c.client.World().Len()})
		require.Zero(t, a.client.Stats().Divergences)

		a.Close()
		require.NoError(t, b.Send([]byte("kick")))
		f.runFor(time.Second)
		require.Equal(t, &transport.DisconnectError{Reason: transport.Kicked, Detail: "requested by the test"}, b.err)
		require.Equal(t, "final message", b.messages[3])
		require.NoError(t, c.Send([]byte("close")))
		f.runFor(time.Second)
		requireReason(t, transport.RoomClosed, c.err)
		require.Equal(t, []string{
			"red: a joined as 1", "red: a loaded", "red: b joined as 2", "red: b loaded", "blue: c joined as 1", "blue: c loaded",
			"red: a left with 1 seats", "red: b kicked with 1 seats", "red: closed", "blue: c room_closed with 1 seats", "blue: closed",
		}, f.takeEvents())

		metrics := f.httpGet("/metrics").Body.String()
		require.Contains(t, metrics, "slipstream_rooms 0\n")
		require.Contains(t, metrics, "slipstream_connections 0\n")
		for _, name := range []string{"tick_seconds_count", "ticks_total", `inputs_total\{result="used"\}`, `bytes_total\{direction="in"\}`, `bytes_total\{direction="out"\}`} {
			require.Regexp(t, "\nslipstream_"+name+" [1-9]", metrics)
		}
	})
}

func TestClientRegainsControlAfterReconnectOrHostChange(t *testing.T) {
	runWithFixture(t, host.Settings{}, func(t *testing.T, f *fixture) {
		p := f.joinAsDriver("a", "red")
		id, car := p.ID(), p.client.Driving(nil)
		f.Cut(p.settings.Socket, true)
		f.runFor(20 * time.Second)
		requireReason(t, transport.LinkLost, p.err)

		reconnectAndRequireControl := func(settings join.Settings) {
			p.input.Handbrake = !p.input.Handbrake
			start := time.Now()
			f.connect(p, settings)
			f.waitUntil(500*time.Millisecond-time.Since(start), func() bool { return f.isInputApplied(p) })
		}
		reconnectAndRequireControl(f.Settings(f.host, "a", "red"))
		require.Equal(t, id, p.ID())
		require.Equal(t, car, p.client.Driving(nil))
		require.Equal(t, []string{"red: a joined as 1", "red: a loaded", "red: a rejoined"}, f.takeEvents())

		// The previous connection is still open, and its client still sends different inputs.
		old := *p
		p.client, old.input = must.Get(predict.NewClient(f.rules, f.rules.ClientSettings())), vehicles.Input{Brake: 1}
		f.players = append(f.players, &old)
		reconnectAndRequireControl(f.Settings(f.host, "a", "red"))
		for range 60 {
			f.runFrame()
			require.True(t, f.isInputApplied(p))
		}
		requireReason(t, transport.Replaced, old.err)

		oldHostTick := p.client.Tick()
		p.Close()
		f.runFor(time.Second)
		f.host, _ = f.Host(host.Settings{}, f.openRoom)
		reconnectAndRequireControl(f.Settings(f.host, "a", "red"))
		require.Less(t, p.client.Tick(), oldHostTick-1000)
		require.Zero(t, p.client.Stats().Divergences)
	})
}

func TestDisconnectedOrSilentPlayerKeepsSeatDuringGrace(t *testing.T) {
	runWithFixture(t, host.Settings{Grace: 15 * time.Second}, func(t *testing.T, f *fixture) {
		lost, silent, active := f.joinAsDriver("lost", "red"), f.joinAsDriver("silent", "red"), f.joinAsDriver("active", "red")
		f.takeEvents()
		f.Cut(lost.settings.Socket, true)
		silent.isFrozen = true
		f.runFor(14 * time.Second)
		require.Empty(t, f.takeEvents())
		f.runFor(14 * time.Second)
		require.Equal(t, []string{"red: silent silent with 1 seats", "red: lost link_lost with 1 seats"}, f.takeEvents())
		require.Empty(t, active.client.SeatsOf(lost.ID(), active.client.SeatsOf(silent.ID(), nil)))
		require.True(t, f.isInputApplied(active))
		require.Contains(t, f.httpGet("/metrics").Body.String(), "slipstream_ticks_late_total 0\n")
	})
}

func TestRulesMismatchNamesDifferingPart(t *testing.T) {
	runWithFixture(t, host.Settings{}, func(t *testing.T, f *fixture) {
		p := f.newPlayer()
		rules, _ := newRules(vehicles.Van())
		p.client = must.Get(predict.NewClient(rules, rules.ClientSettings()))
		f.connect(p, f.Settings(f.host, "a", "red"))
		f.runFor(time.Second)
		require.Equal(t, &transport.DisconnectError{Reason: transport.RulesDiffer, Detail: "tuning"}, p.err)
		require.False(t, f.hasEvent("red: a loaded"))
	})
}

func TestPanicClosesOnlyItsRoom(t *testing.T) {
	runWithFixture(t, host.Settings{}, func(t *testing.T, f *fixture) {
		a, b, c := f.joinAsDriver("a", "red"), f.joinAsDriver("b", "red"), f.joinAsDriver("c", "blue")
		require.NoError(t, a.Send([]byte("panic")))
		f.runFor(time.Second)
		requireReason(t, transport.RoomFailed, a.err)
		require.Equal(t, &transport.DisconnectError{Reason: transport.RoomFailed}, b.err, "the panic value must not reach clients")
		require.True(t, f.isInputApplied(c))
		require.Contains(t, f.httpGet("/metrics").Body.String(), "slipstream_room_panics_total 1\n")
		require.Equal(t, predict.ClientID(1), f.joinAsDriver("d", "red").ID(), "a new room opens under the same name")
	})
}

func TestStuckRoomFailsHealthCheckAndDelaysNoOtherRoom(t *testing.T) {
	runWithFixture(t, host.Settings{}, func(t *testing.T, f *fixture) {
		a, b := f.joinAsDriver("a", "red"), f.joinAsDriver("b", "blue")
		require.NoError(t, a.Send([]byte("hang")))
		f.runFor(4 * time.Second)
		require.Equal(t, http.StatusOK, f.httpGet("/healthz").Code)
		f.runFor(2 * time.Second)
		require.Equal(t, http.StatusServiceUnavailable, f.httpGet("/healthz").Code)
		require.True(t, f.isInputApplied(b))
		f.runFor(4 * time.Second)
		require.Equal(t, http.StatusOK, f.httpGet("/healthz").Code)
		require.True(t, f.isInputApplied(a))
		require.Regexp(t, `slipstream_ticks_late_total 4[78]\d\n(?s:.*)slipstream_ticks_skipped_total 46\d\n`, f.httpGet("/metrics").Body.String())
	})
}

func TestDrainRefusesNewPlayersAndAllowsReconnects(t *testing.T) {
	runWithFixture(t, host.Settings{DrainTimeout: 20 * time.Second}, func(t *testing.T, f *fixture) {
		a, b := f.joinAsDriver("a", "red"), f.joinAsDriver("b", "blue")
		stopped := make(chan struct{})
		go func() { f.stopHost(); close(stopped) }()
		f.runFor(time.Second)
		require.Equal(t, []int{http.StatusOK, http.StatusServiceUnavailable}, []int{f.httpGet("/healthz").Code, f.httpGet("/readyz").Code})
		f.requireRefused(transport.ShuttingDown, f.Settings(f.host, "c", "red"))
		f.requireRefused(transport.ShuttingDown, f.Settings(f.host, "c", "green"))
		f.connect(a, f.Settings(f.host, "a", "red"))
		b.Close()
		f.runFor(10 * time.Second)
		require.True(t, f.isInputApplied(a), "existing players continue, and may reconnect")
		f.runFor(6 * time.Second)
		requireReason(t, transport.ShuttingDown, a.err)
		require.True(t, f.hasEvent("red: a shutting_down with 1 seats") && f.hasEvent("red: closed"))
		<-stopped
	})
}

func TestEmptyHostStopsImmediately(t *testing.T) {
	runWithFixture(t, host.Settings{}, func(t *testing.T, f *fixture) {
		f.stopHost()
		require.Less(t, time.Since(f.startTime), 100*time.Millisecond)
	})
}

func TestIgnoredSeatGraceIsLogged(t *testing.T) {
	for seatGrace, expectsWarning := range map[time.Duration]bool{time.Minute: false, 20 * time.Second: false, time.Second: true} {
		var log strings.Builder
		runWithFixture(t, host.Settings{Grace: 20 * time.Second, Log: slog.New(slog.NewTextHandler(&log, nil))}, func(t *testing.T, f *fixture) {
			f.customizeGame = func(room *host.Room, game *host.Game) {
				settings := f.rules.ServerSettings()
				settings.SeatGrace, game.OnLoaded = seatGrace, nil
				settings.OnTimedOut = func(predict.ClientID) { t.Error("OnTimedOut ran in a room") }
				must.Get(room.Load(nil, f.rules, settings))
			}
			f.connect(f.newPlayer(), f.Settings(f.host, "a", "red"))
			f.runFor(time.Second)
			time.Sleep(5 * time.Second)
		})
		require.Equal(t, expectsWarning, strings.Contains(log.String(), "SeatGrace is ignored"), "SeatGrace = %v", seatGrace)
	}
}
