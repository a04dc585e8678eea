package host_test

import (
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/transport"
	"github.com/slipstream/slipstream/transport/host"
	"github.com/slipstream/slipstream/transport/join"
)

// A callbackInstaller makes one callback of a room call run.
type callbackInstaller func(game *host.Game, settings *predict.ServerSettings, run func())

var roomCallbacks = map[string]callbackInstaller{
	"OnJoin":   func(g *host.Game, _ *predict.ServerSettings, run func()) { g.OnJoin = func(*host.Player) { run() } },
	"OnRejoin": func(g *host.Game, _ *predict.ServerSettings, run func()) { g.OnRejoin = func(*host.Player) { run() } },
	"OnLoaded": func(g *host.Game, _ *predict.ServerSettings, run func()) { g.OnLoaded = func(*host.Player) { run() } },
	"OnMessage": func(g *host.Game, _ *predict.ServerSettings, run func()) {
		g.OnMessage = func(*host.Player, []byte) { run() }
	},
	"OnLeave": func(g *host.Game, _ *predict.ServerSettings, run func()) {
		g.OnLeave = func(*host.Player, transport.Reason) { run() }
	},
	"OnTick":     func(g *host.Game, _ *predict.ServerSettings, run func()) { g.OnTick = run },
	"BeforeTick": func(_ *host.Game, s *predict.ServerSettings, run func()) { s.BeforeTick = func(predict.Tick) { run() } },
	"AfterTick":  func(_ *host.Game, s *predict.ServerSettings, run func()) { s.AfterTick = func(predict.Tick) { run() } },
	"OnDriverChanged": func(_ *host.Game, s *predict.ServerSettings, run func()) {
		s.OnDriverChanged = func(predict.EntityID, predict.ClientID, predict.ClientID) { run() }
	},
	// Interest runs inside a step, like a kind's code.
	"Interest": func(_ *host.Game, s *predict.ServerSettings, run func()) {
		s.Interest = func(predict.Sighting) float64 { run(); return 1 }
	},
}

func TestEveryRoomCallFromEveryCallback(t *testing.T) {
	requireConnected := func(t *testing.T, p *testPlayer) {
		require.NoError(t, p.err)
		require.Zero(t, p.client.Stats().Divergences+p.client.Stats().MalformedPackets)
	}
	requireMessage := func(t *testing.T, p *testPlayer) {
		requireConnected(t, p)
		require.Equal(t, []string{"text"}, p.messages)
	}
	calls := map[string]struct {
		call   func(*fixture, *host.Room, *host.Player)
		verify func(*testing.T, *testPlayer)
	}{
		"Load": {
			func(f *fixture, room *host.Room, _ *host.Player) {
				server := must.Get(room.Load(nil, f.rules, f.rules.ServerSettings()))
				assert.Same(f.t, server, room.Server())
				for i := range 3 {
					must.Get(f.cars.Spawn(server, physics.State{Position: [3]float64{4 * float64(i), 0.5, 0}}))
				}
			},
			func(t *testing.T, p *testPlayer) { requireConnected(t, p); require.Equal(t, 3, p.client.World().Len()) },
		},
		"Unload": {
			func(_ *fixture, room *host.Room, _ *host.Player) { room.Unload() },
			func(t *testing.T, p *testPlayer) { requireConnected(t, p); require.Nil(t, p.Client()) },
		},
		"Close": {
			func(_ *fixture, room *host.Room, _ *host.Player) { room.Close() },
			func(t *testing.T, p *testPlayer) { requireReason(t, transport.RoomClosed, p.err) },
		},
		"Kick": {
			func(_ *fixture, _ *host.Room, p *host.Player) { p.Kick("") },
			func(t *testing.T, p *testPlayer) { requireReason(t, transport.Kicked, p.err) },
		},
		"Send":      {func(_ *fixture, _ *host.Room, p *host.Player) { must.Do(p.Send([]byte("text"))) }, requireMessage},
		"Broadcast": {func(_ *fixture, room *host.Room, _ *host.Player) { must.Do(room.Broadcast([]byte("text"))) }, requireMessage},
		"getters and errors": {
			func(f *fixture, room *host.Room, p *host.Player) {
				assert.True(f.t, p.Connected() && p.Loaded() && !room.Draining() && room.Loading() <= 1 && room.Stats().Ticks > 0)
				assert.ErrorContains(f.t, f.host.Run(f.t.Context()), "Host.Run called a second time, or from a room's callback")
				_, err := room.Load(nil, nil, predict.ServerSettings{})
				assert.ErrorContains(f.t, err, "Room.Load: rules is nil")
				must.Do(p.Send([]byte("text")))
			},
			requireMessage,
		},
	}
	for callbackName, install := range roomCallbacks {
		for callName, testCase := range calls {
			t.Run(callName+" from "+callbackName, func(t *testing.T) {
				runWithFixture(t, host.Settings{}, func(t *testing.T, f *fixture) {
					f.customizeGame = func(room *host.Room, game *host.Game) {
						settings := f.rules.ServerSettings()
						*game = host.Game{}
						hasCalled := false
						install(game, &settings, func() {
							if !hasCalled && time.Since(f.startTime) > 400*time.Millisecond {
								hasCalled = true
								testCase.call(f, room, room.Players()[0])
							}
						})
						server := must.Get(room.Load(nil, f.rules, settings))
						car := must.Get(f.cars.Spawn(server, physics.State{Position: [3]float64{0, 0.5, 0}}))
						if game.OnMessage == nil {
							game.OnMessage = func(p *host.Player, _ []byte) { must.Do(server.SetDriver(car, p.ID())) }
						}
					}
					observer, trigger := f.newPlayer(), f.newPlayer()
					f.connect(observer, f.Settings(f.host, "observer", "red"))
					f.runFor(400 * time.Millisecond)
					// The second player causes every callback, for as long as the room is open.
					for range 2 {
						settings := f.Settings(f.host, "trigger", "red")
						settings.Load = func(join.World) (*predict.Client, error) { return trigger.client, nil }
						if conn, err := f.Dial(settings); err == nil {
							trigger.Conn = conn
							_ = conn.Send(nil) // The room may have closed.
							f.runFor(100 * time.Millisecond)
						}
					}
					trigger.Close()
					f.runFor(300 * time.Millisecond)
					testCase.verify(t, observer)
					observer.Close()
					require.Contains(t, f.httpGet("/metrics").Body.String(), "slipstream_room_panics_total 0\n")
				})
			})
		}
	}
}

func TestEveryRoomCallFromOpenAndOnClose(t *testing.T) {
	runWithFixture(t, host.Settings{}, func(t *testing.T, f *fixture) {
		f.customizeGame = func(room *host.Room, game *host.Game) {
			callAll := func() {
				room.Unload()
				must.Get(room.Load(nil, f.rules, f.rules.ServerSettings()))
				must.Do(room.Broadcast(nil))
				room.Close()
				f.recordEvent(room, "called")
			}
			callAll()
			game.OnClose = callAll
		}
		f.requireRefused(transport.RoomClosed, f.Settings(f.host, "a", "red"))
		require.Equal(t, []string{"red: called", "red: called"}, f.takeEvents())
	})
}

func TestTickHooksStopWhenWorldEnds(t *testing.T) {
	runWithFixture(t, host.Settings{}, func(t *testing.T, f *fixture) {
		f.customizeGame = func(room *host.Room, game *host.Game) {
			settings := f.rules.ServerSettings()
			settings.AfterTick = func(tick predict.Tick) {
				if tick == 10 {
					time.Sleep(100 * time.Millisecond) // The next Advance has five overdue ticks.
				} else if tick > 10 {
					f.recordEvent(room, "race over")
					room.Unload()
				}
			}
			*game = host.Game{}
			must.Get(room.Load(nil, f.rules, settings))
		}
		must.Get(f.Dial(f.Settings(f.host, "a", "red")))
		time.Sleep(time.Second)
		require.Equal(t, []string{"red: race over"}, f.takeEvents())
	})
}

func TestServerLeaveFromCallbackKeepsPlayer(t *testing.T) {
	runWithFixture(t, host.Settings{}, func(t *testing.T, f *fixture) {
		f.customizeGame = func(room *host.Room, game *host.Game) {
			game.OnMessage = func(p *host.Player, _ []byte) { must.Do(room.Server().Leave(p.ID())) }
		}
		p := f.joinAsDriver("a", "red")
		require.NoError(t, p.Send(nil))
		f.runFor(time.Second)
		require.NoError(t, p.err)
		require.Empty(t, p.client.Driving(nil))
	})
}

func TestEveryConnCallFromEveryCallback(t *testing.T) {
	callbacks := map[string]func(*join.Settings, *predict.ClientSettings, func()){
		"Load": func(s *join.Settings, _ *predict.ClientSettings, run func()) {
			load := s.Load
			s.Load = func(world join.World) (*predict.Client, error) { client, err := load(world); run(); return client, err }
		},
		"OnUnload":  func(s *join.Settings, _ *predict.ClientSettings, run func()) { s.OnUnload = run },
		"OnMessage": func(s *join.Settings, _ *predict.ClientSettings, run func()) { s.OnMessage = func([]byte) { run() } },
		"BeforeTick": func(_ *join.Settings, s *predict.ClientSettings, run func()) {
			s.BeforeTick = func(predict.Tick) { run() }
		},
		"AfterTick": func(_ *join.Settings, s *predict.ClientSettings, run func()) {
			s.AfterTick = func(predict.Tick) { run() }
		},
		"OnEnter": func(_ *join.Settings, s *predict.ClientSettings, run func()) {
			s.OnEnter = func(predict.EntityID) { run() }
		},
		"OnDriverChanged": func(_ *join.Settings, s *predict.ClientSettings, run func()) {
			s.OnDriverChanged = func(predict.EntityID, predict.ClientID, predict.ClientID) { run() }
		},
	}
	for callbackName, install := range callbacks {
		for _, callName := range []string{"Advance", "Enter", "Send", "Simulate", "Close"} {
			t.Run(callName+" from "+callbackName, func(t *testing.T) {
				runWithFixture(t, host.Settings{}, func(t *testing.T, f *fixture) {
					// The room sends two worlds with a lobby between them, and two messages, all at once.
					f.customizeGame = func(room *host.Room, game *host.Game) {
						game.OnJoin = func(p *host.Player) {
							room.Unload()
							must.Get(room.Load(nil, f.rules, f.rules.ServerSettings()))
							must.Do(p.Send(nil))
							must.Do(p.Send(nil))
						}
						game.OnLoaded = func(p *host.Player) {
							car := must.Get(f.cars.Spawn(room.Server(), physics.State{Position: [3]float64{0, 0.5, 0}}))
							must.Do(room.Server().SetDriver(car, p.ID()))
						}
						game.OnMessage = func(_ *host.Player, message []byte) { f.recordEvent(room, string(message)) }
					}
					p, replacement := f.newPlayer(), must.Get(predict.NewClient(f.rules, f.rules.ClientSettings()))
					var world join.World
					settings, clientSettings, callCount := f.Settings(f.host, "a", "red"), f.rules.ClientSettings(), 0
					settings.Load = func(next join.World) (*predict.Client, error) { world = next; return p.client, nil }
					install(&settings, &clientSettings, sync.OnceFunc(func() {
						switch callCount++; callName {
						case "Advance":
							require.Regexp(t, "Conn.Advance called from .*"+callbackName, p.Advance(time.Since(f.startTime)).Error())
						case "Enter":
							p.Enter(world, replacement)
						case "Send":
							require.NoError(t, p.Send([]byte("text")))
						case "Simulate":
							require.NoError(t, p.Simulate(transport.Conditions{RoundTrip: 20 * time.Millisecond}))
						case "Close":
							p.Close()
						}
					}))
					p.client = must.Get(predict.NewClient(f.rules, clientSettings))
					p.Conn = must.Get(f.Dial(settings))
					f.runFor(600 * time.Millisecond)

					require.Equal(t, 1, callCount)
					require.Equal(t, callName == "Send", f.hasEvent("red: text"))
					if callName == "Close" {
						requireReason(t, transport.Left, p.err)
						return
					}
					require.NoError(t, p.err)
					// From Load and OnUnload, Enter names the first world, which the room has left.
					require.Equal(t, callName == "Enter" && callbackName != "Load" && callbackName != "OnUnload", p.Client() == replacement)
					require.Len(t, p.Client().Driving(nil), 1)
					require.Zero(t, p.Client().Stats().Divergences+p.Client().Stats().MalformedPackets)
				})
			})
		}
	}
}
