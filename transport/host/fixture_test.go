package host_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/internal/testnet"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/transport"
	"github.com/slipstream/slipstream/transport/host"
	"github.com/slipstream/slipstream/transport/join"
	"github.com/slipstream/slipstream/vehicles"
)

type carKind = *predict.Kind[vehicles.Input, predict.None]

func newRules(tuning vehicles.Tuning) (*predict.Rules, carKind) {
	rules := predict.NewRules(physics.DefaultSettings(must.Get(physics.NewScenery(physics.Plane{}))))
	return rules, must.Get(vehicles.RegisterCar(rules, tuning))
}

// fixture is a host in virtual time. Its rooms give each player a car, log events, and run the commands of handleCommand.
type fixture struct {
	*testnet.Network
	t         *testing.T
	host      *host.Host
	stopHost  func()
	rules     *predict.Rules
	cars      carKind
	startTime time.Time
	players   []*testPlayer
	// customizeGame, if set before a room opens, may change its Game.
	customizeGame func(*host.Room, *host.Game)

	mutex         sync.Mutex
	events        []string
	appliedInputs map[string]vehicles.Input // by player name: the driver's own input that the last tick used
}

func runWithFixture(t *testing.T, settings host.Settings, body func(*testing.T, *fixture)) {
	synctest.Test(t, func(t *testing.T) {
		f := &fixture{Network: testnet.New(t), t: t, startTime: time.Now(), appliedInputs: map[string]vehicles.Input{}}
		f.rules, f.cars = newRules(vehicles.GT())
		f.host, f.stopHost = f.Host(settings, f.openRoom)
		body(t, f)
	})
}

func (f *fixture) recordEvent(room *host.Room, event string) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.events = append(f.events, room.Name()+": "+event)
}

func (f *fixture) takeEvents() (events []string) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	events, f.events = f.events, nil
	return events
}

func (f *fixture) openRoom(room *host.Room) (host.Game, error) {
	if room.Name() == "locked" {
		return host.Game{}, errors.New("the room is locked")
	}
	server, err := room.Load([]byte("flat"), f.rules, f.rules.ServerSettings())
	game := host.Game{
		MaxPlayers: 3,
		OnJoin:     func(p *host.Player) { f.recordEvent(room, fmt.Sprint(p.Name(), " joined as ", p.ID())) },
		OnRejoin:   func(p *host.Player) { f.recordEvent(room, p.Name()+" rejoined") },
		OnLoaded: func(p *host.Player) {
			f.recordEvent(room, p.Name()+" loaded")
			must.Do(server.SetDriver(must.Get(f.cars.Spawn(server, physics.State{Position: [3]float64{4 * float64(p.ID()), 0.5, 0}})), p.ID()))
		},
		OnLeave: func(p *host.Player, reason transport.Reason) {
			f.recordEvent(room, fmt.Sprint(p.Name(), " ", reason, " with ", len(server.SeatsOf(p.ID(), nil)), " seats"))
		},
		OnMessage: func(p *host.Player, message []byte) { handleCommand(room, p, message) },
		OnTick:    func() { f.recordAppliedInputs(room) },
		OnClose:   func() { f.recordEvent(room, "closed") },
	}
	if f.customizeGame != nil {
		f.customizeGame(room, &game)
	}
	return game, err
}

// handleCommand runs the command that message names, and broadcasts any other message.
func handleCommand(room *host.Room, p *host.Player, message []byte) {
	switch string(message) {
	case "panic":
		panic("requested by the test")
	case "hang":
		time.Sleep(8 * time.Second)
	case "kick":
		must.Do(p.Send([]byte("final message")))
		p.Kick("requested by the test")
	case "close":
		room.Close()
	case "flood":
		for range 40 {
			must.Do(p.Send(make([]byte, 1<<20)))
		}
	case "flood small":
		for range 300_000 {
			must.Do(p.Send(nil))
		}
	default:
		must.Do(room.Broadcast(message))
	}
}

func (f *fixture) recordAppliedInputs(room *host.Room) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if room.Server() == nil {
		return
	}
	for _, p := range room.Players() {
		delete(f.appliedInputs, p.Name())
		for _, seat := range room.Server().SeatsOf(p.ID(), nil) {
			if must.Get(room.Server().InputStatus(seat.Entity)).ProcessedInputThisTick {
				f.appliedInputs[p.Name()] = must.Get(f.cars.Input(room.Server(), seat.Entity))
			}
		}
	}
}

// isInputApplied reports whether the server's last tick used the current input of p.
func (f *fixture) isInputApplied(p *testPlayer) bool {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	input, isApplied := f.appliedInputs[p.Name()]
	return isApplied && input == p.input
}

// testPlayer is a client that holds the throttle down. A frozen one stops calling Advance.
type testPlayer struct {
	*join.Conn
	settings join.Settings
	client   *predict.Client
	input    vehicles.Input
	isFrozen bool
	messages []string
	err      error
}

func (f *fixture) newPlayer() *testPlayer {
	p := &testPlayer{client: must.Get(predict.NewClient(f.rules, f.rules.ClientSettings())), input: vehicles.Input{Throttle: 1}}
	f.players = append(f.players, p)
	return p
}

func (f *fixture) joinAsDriver(name, room string) *testPlayer {
	p := f.newPlayer()
	f.connect(p, f.Settings(f.host, name, room))
	f.waitUntil(time.Second, func() bool { return f.isInputApplied(p) })
	return p
}

func (f *fixture) connect(p *testPlayer, settings join.Settings) {
	settings.Load = func(join.World) (*predict.Client, error) { return p.client, nil }
	settings.OnMessage = func(message []byte) { p.messages = append(p.messages, string(message)) }
	conn, err := f.Dial(settings)
	require.NoError(f.t, err)
	p.Conn, p.settings = conn, settings
}

func (f *fixture) runFrame() {
	for _, p := range f.players {
		if !p.isFrozen && p.Conn != nil {
			for _, id := range p.client.Driving(nil) {
				_ = f.cars.SetInput(p.client, id, p.input) // It fails in the test whose client has other rules.
			}
			p.err = p.Advance(time.Since(f.startTime))
		}
	}
	time.Sleep(time.Second / 60)
}

func (f *fixture) runFor(duration time.Duration) {
	for start := time.Now(); time.Since(start) < duration; {
		f.runFrame()
	}
}

func (f *fixture) waitUntil(timeout time.Duration, condition func() bool) {
	f.t.Helper()
	for start := time.Now(); !condition(); f.runFrame() {
		require.Less(f.t, time.Since(start), timeout)
	}
}

func requireReason(t *testing.T, expected transport.Reason, err error) {
	t.Helper()
	disconnect, ok := errors.AsType[*transport.DisconnectError](err)
	require.True(t, ok, "%v", err)
	require.Equal(t, expected.String(), disconnect.Reason.String())
}

func (f *fixture) requireRefused(expected transport.Reason, settings join.Settings) {
	f.t.Helper()
	_, err := f.Dial(settings)
	requireReason(f.t, expected, err)
	f.requireDisconnectCounted(expected)
}

func (f *fixture) requireDisconnectCounted(reason transport.Reason) {
	f.t.Helper()
	f.runFor(2 * time.Second)
	require.NotContains(f.t, f.httpGet("/metrics").Body.String(), fmt.Sprintf("slipstream_disconnects_total{reason=%q} 0\n", reason))
}

func (f *fixture) httpGet(path string) *httptest.ResponseRecorder {
	response := httptest.NewRecorder()
	f.host.Handler().ServeHTTP(response, httptest.NewRequest(http.MethodGet, path, nil))
	return response
}

func (f *fixture) hasEvent(event string) bool {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	return slices.Contains(f.events, event)
}
