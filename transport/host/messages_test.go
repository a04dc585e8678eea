package host_test

import (
	"fmt"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/internal/testnet"
	"github.com/slipstream/slipstream/transport"
	"github.com/slipstream/slipstream/transport/host"
	"github.com/slipstream/slipstream/transport/join"
)

// countNumberedMessages makes rooms count their messages, which must be "0", "1", "2" and so on.
func (f *fixture) countNumberedMessages() *atomic.Int64 {
	var count atomic.Int64
	f.customizeGame = func(_ *host.Room, game *host.Game) {
		game.OnMessage = func(_ *host.Player, message []byte) {
			assert.Equal(f.t, strconv.FormatInt(count.Add(1)-1, 10), string(message))
		}
	}
	return &count
}

func TestBurstOfSmallMessagesReachesClient(t *testing.T) {
	const messageCount = 20_000
	runWithFixture(t, host.Settings{}, func(t *testing.T, f *fixture) {
		var expected []string
		for i := range messageCount {
			expected = append(expected, strconv.Itoa(i))
		}
		f.customizeGame = func(_ *host.Room, game *host.Game) {
			game.OnJoin = func(p *host.Player) {
				for _, message := range expected {
					must.Do(p.Send([]byte(message)))
				}
			}
		}
		p := f.joinAsDriver("a", "red")
		f.waitUntil(5*time.Second, func() bool { return len(p.messages) == messageCount })
		require.Equal(t, expected, p.messages)
		require.NoError(t, p.err)
	})
}

func TestBurstFromClientIsRateLimitedAndSurvivesClose(t *testing.T) {
	runWithFixture(t, host.Settings{}, func(t *testing.T, f *fixture) {
		receivedCount := f.countNumberedMessages()
		p := f.joinAsDriver("a", "red")
		for i := range 1000 {
			require.NoError(t, p.Send([]byte(strconv.Itoa(i))))
		}
		f.runFor(2 * time.Second)
		require.InDelta(t, 295, receivedCount.Load(), 10, "a burst of 100, then 100 a second")
		require.True(t, f.isInputApplied(p))
		p.Close()
		f.waitUntil(8*time.Second, func() bool { return f.hasEvent("red: a left with 1 seats") })
		require.EqualValues(t, 1000, receivedCount.Load())
	})
}

func TestFullSendQueueOfClientIsAnErrorAndKeepsConnection(t *testing.T) {
	runWithFixture(t, host.Settings{}, func(t *testing.T, f *fixture) {
		var receivedCount atomic.Int64
		f.customizeGame = func(_ *host.Room, game *host.Game) {
			game.OnMessage = func(*host.Player, []byte) { receivedCount.Add(1) }
		}
		p := f.joinAsDriver("a", "red")
		var err error
		for i := 0; err == nil; i++ {
			require.Less(t, i, 2100)
			err = p.Send(make([]byte, join.MaxMessageBytes))
		}
		require.ErrorContains(t, err, "send queue is full")
		f.runFor(time.Second)
		require.NoError(t, p.err)
		require.NoError(t, p.Send(nil))
		require.Positive(t, receivedCount.Load())
		f.Cut(p.settings.Socket, true)
		closeStart := time.Now()
		p.Close()
		require.LessOrEqual(t, time.Since(closeStart), 2*time.Second, "Close does not wait for an unreachable host")
	})
}

func TestBacklogAfterOutageKeepsPlayer(t *testing.T) {
	for _, isBuffered := range []bool{false, true} {
		t.Run(fmt.Sprint("buffered=", isBuffered), func(t *testing.T) {
			// The client sends 60 packets and 60 messages a second.
			runWithFixture(t, host.Settings{MaxPacketsPerSecond: 100}, func(t *testing.T, f *fixture) {
				const outage = 6 * time.Second
				receivedCount := f.countNumberedMessages()
				p := f.joinAsDriver("a", "red")
				if isBuffered {
					f.SetImpairment(testnet.Impairment{StallUntil: time.Now().Add(outage)})
				} else {
					f.Cut(p.settings.Socket, true)
					time.AfterFunc(outage, func() { f.Cut(p.settings.Socket, false) })
				}
				const messageCount = 8 * 60
				for i := range messageCount {
					require.NoError(t, p.Send([]byte(strconv.Itoa(i))))
					f.runFrame()
				}
				f.waitUntil(8*time.Second, func() bool { return receivedCount.Load() == messageCount && f.isInputApplied(p) })
				require.NoError(t, p.err)
			})
		})
	}
}

func TestLastMessageArrivesOnLossyLink(t *testing.T) {
	const messageBytes = 2 << 20
	for name, testCase := range map[string]struct {
		reason     transport.Reason
		disconnect func(*host.Room, *host.Player)
		isDraining bool
	}{
		"Room.Close":              {transport.RoomClosed, func(room *host.Room, _ *host.Player) { room.Close() }, false},
		"Room.Close during drain": {transport.RoomClosed, func(room *host.Room, _ *host.Player) { room.Close() }, true},
		"Player.Kick":             {transport.Kicked, func(_ *host.Room, p *host.Player) { p.Kick("") }, false},
	} {
		t.Run(name, func(t *testing.T) {
			runWithFixture(t, host.Settings{DrainTimeout: 2 * time.Minute}, func(t *testing.T, f *fixture) {
				f.customizeGame = func(room *host.Room, game *host.Game) {
					game.OnMessage = func(p *host.Player, _ []byte) {
						must.Do(p.Send(make([]byte, messageBytes)))
						testCase.disconnect(room, p)
					}
				}
				p := f.joinAsDriver("a", "red")
				f.SetImpairment(testnet.Impairment{LossRate: 0.1})
				if testCase.isDraining {
					go f.stopHost()
				}
				require.NoError(t, p.Send(nil))
				for p.Err() == nil {
					time.Sleep(time.Second)
				}
				f.runFrame()
				requireReason(t, testCase.reason, p.err)
				require.Len(t, p.messages, 1)
				require.Len(t, p.messages[0], messageBytes)
			})
		})
	}
}
