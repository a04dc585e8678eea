package host_test

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/internal/testnet"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/transport"
	"github.com/slipstream/slipstream/transport/host"
	"github.com/slipstream/slipstream/transport/join"
)

func TestPathWithMinimumIPv6MTU(t *testing.T) {
	const mtu, headerBytes = 1280, 40 + 8
	runWithFixture(t, host.Settings{}, func(t *testing.T, f *fixture) {
		f.SetImpairment(testnet.Impairment{MaxPayloadBytes: mtu - headerBytes})
		f.customizeGame = func(room *host.Room, _ *host.Game) {
			for i := range 40 { // Their states fill several packets of the largest size.
				must.Get(f.cars.Spawn(room.Server(), physics.State{Position: [3]float64{4.1 * float64(i), 0.5, 20}}))
			}
		}
		p := f.joinAsDriver("a", "red")
		require.NoError(t, p.Send(make([]byte, join.MaxMessageBytes)))
		f.waitUntil(time.Second, func() bool { return len(p.messages) == 1 })
		require.Equal(t, 41, p.client.World().Len())
		require.Greater(t, p.TakeTraffic().Largest, predict.MaxPacketBytes-20)
	})
}

func TestReconnectToFullHost(t *testing.T) {
	runWithFixture(t, host.Settings{MaxConnections: 2, Grace: 20 * time.Second}, func(t *testing.T, f *fixture) {
		a, b := f.joinAsDriver("a", "red"), f.joinAsDriver("b", "red")
		// The host notices a lost link after 10 s, so the first reconnect finds the old connection open.
		for _, outage := range []time.Duration{0, 12 * time.Second} {
			f.Cut(a.settings.Socket, true)
			f.runFor(outage)
			f.requireRefused(transport.HostFull, f.Settings(f.host, "c", "red"))
			f.connect(a, f.Settings(f.host, "a", "red"))
			f.waitUntil(time.Second, func() bool { return f.isInputApplied(a) })
			require.EqualValues(t, 1, a.ID())
		}
		f.Cut(b.settings.Socket, true)
		f.waitUntil(35*time.Second, func() bool { return f.hasEvent("red: b link_lost with 1 seats") })
		f.joinAsDriver("c", "red")
	})
}

func TestRepeatedJoinsWithOneTokenHoldOneConnection(t *testing.T) {
	runWithFixture(t, host.Settings{}, func(t *testing.T, f *fixture) {
		f.customizeGame = func(*host.Room, *host.Game) { time.Sleep(5 * time.Second) }
		results := make(chan error, 4)
		for range cap(results) {
			go func() { _, err := f.Dial(f.Settings(f.host, "a", "red")); results <- err }()
			time.Sleep(time.Second / 2)
		}
		require.Contains(t, f.httpGet("/metrics").Body.String(), "slipstream_connections 1\n")
		for range cap(results) - 1 {
			requireReason(t, transport.Replaced, <-results)
		}
		require.NoError(t, <-results)
	})
}

func TestClientThatNeverLoadsTimesOut(t *testing.T) {
	for name, settings := range map[string]host.Settings{
		"Grace by default": {Grace: 8 * time.Second},
		"LoadTimeout":      {Grace: time.Second, LoadTimeout: 8 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			runWithFixture(t, settings, func(t *testing.T, f *fixture) {
				f.customizeGame = func(room *host.Room, game *host.Game) {
					room.Unload()
					game.OnMessage = func(*host.Player, []byte) { must.Get(room.Load(nil, f.rules, f.rules.ServerSettings())) }
					game.OnLoaded = nil
				}
				hung, slow := must.Get(f.Dial(f.Settings(f.host, "hung", "red"))), f.newPlayer()
				f.connect(slow, f.Settings(f.host, "slow", "red"))
				time.Sleep(20 * time.Second) // Time in a lobby does not count.
				require.NoError(t, slow.Send(nil))
				time.Sleep(7 * time.Second)
				require.NoError(t, hung.Err())
				f.runFor(2 * time.Second)
				requireReason(t, transport.Silent, hung.Err())
				require.NoError(t, slow.err)

				rejoined := must.Get(f.Dial(f.Settings(f.host, "slow", "red")))
				time.Sleep(9 * time.Second)
				requireReason(t, transport.Silent, rejoined.Err())
			})
		})
	}
}

func TestKickRevokesEarlierTokens(t *testing.T) {
	for name, addIssueTime := range map[string]func(jwt.MapClaims){
		"Key.Issue":                nil,
		"issuer without iat":       func(jwt.MapClaims) {},
		"issuer with a fast clock": func(claims jwt.MapClaims) { claims["iat"] = time.Now().Add(30 * time.Second).Unix() },
	} {
		t.Run(name, func(t *testing.T) {
			runWithFixture(t, host.Settings{}, func(t *testing.T, f *fixture) {
				newSettings := func() join.Settings {
					settings := f.Settings(f.host, "a", "red")
					if addIssueTime != nil {
						claims := jwt.MapClaims{"sub": "a", "room": "red", "aud": "slipstream", "exp": time.Now().Add(time.Minute).Unix()}
						addIssueTime(claims)
						settings.Token = must.Get(jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString([]byte(testnet.Secret)))
					}
					return settings
				}
				spare, p := newSettings(), f.newPlayer()
				f.connect(p, newSettings())
				require.NoError(t, p.Send([]byte("kick")))
				f.waitUntil(time.Second, func() bool { return f.hasEvent("red: closed") })

				reused := p.settings
				reused.Socket = f.Socket()
				f.requireRefused(transport.Kicked, reused)
				f.requireRefused(transport.Kicked, spare)
				f.joinAsDriver("a", "blue")
				f.connect(p, newSettings())
			})
		})
	}
}

func TestRoomCloseRevokesNoToken(t *testing.T) {
	runWithFixture(t, host.Settings{}, func(t *testing.T, f *fixture) {
		p := f.joinAsDriver("a", "red")
		require.NoError(t, p.Send([]byte("close")))
		f.waitUntil(time.Second, func() bool { return p.err != nil })
		reused := p.settings
		reused.Socket = f.Socket()
		f.connect(p, reused)
	})
}

func TestClientDetectsRestartedHost(t *testing.T) {
	for _, isInLobby := range []bool{false, true} {
		t.Run(fmt.Sprint("lobby=", isInLobby), func(t *testing.T) {
			runWithFixture(t, host.Settings{}, func(t *testing.T, f *fixture) {
				if isInLobby {
					f.customizeGame = func(room *host.Room, _ *host.Game) { room.Unload() }
				}
				address := &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1), Port: 7777}
				socket := f.SocketAt(address)
				crashing := must.Get(host.Listen(host.Settings{Socket: socket, Key: f.Key, Log: slog.New(slog.DiscardHandler)}, f.openRoom))
				runResult := make(chan error)
				go func() { runResult <- crashing.Run(context.Background()) }()
				p := f.newPlayer()
				f.connect(p, f.Settings(crashing, "a", "red"))
				f.runFor(3 * time.Second)

				require.NoError(t, socket.Close())
				require.ErrorIs(t, <-runResult, net.ErrClosed)
				f.runFor(2 * time.Second)
				require.NoError(t, p.err)
				f.Host(host.Settings{Socket: f.SocketAt(address)}, f.openRoom)
				f.waitUntil(1100*time.Millisecond, func() bool { return p.err != nil })
				requireReason(t, transport.LinkLost, p.err)
			})
		})
	}
}

func TestOtherWireOrSimulationVersionIsRefusedByName(t *testing.T) {
	// A client's first packet has 13 bits, and then the 32-bit parts of the fingerprint.
	for part, bitIndex := range map[string]int{"wire version": 13 + 8, "simulation version": 13 + 32 + 8} {
		t.Run(part, func(t *testing.T) {
			runWithFixture(t, host.Settings{}, func(t *testing.T, f *fixture) {
				f.joinAsDriver("good", "red")
				mismatched := f.joinRawClient()
				client := must.Get(predict.NewClient(f.rules, f.rules.ClientSettings()))
				require.NoError(t, client.Advance(0, func(packet []byte) {
					datagram := append([]byte{mismatched.worldTag}, packet...)
					datagram[1+bitIndex/8] ^= 1 << (bitIndex % 8)
					must.Do(mismatched.SendDatagram(datagram))
				}))
				require.Equal(t, string([]byte{byte(transport.RulesDiffer)})+part, string(mismatched.readUntilGoodbye().Body))
				require.False(t, f.hasEvent("red: raw loaded"))
			})
		})
	}
}
