package predict_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/gametest"
	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/transport"
)

func TestInputLeadAdaptsToLatencyWithoutBiasingServerTickEstimate(t *testing.T) {
	t.Parallel()
	f := newFixture(t, fixtureOptions{})
	id := f.spawnPuck()
	player := f.joinAsDriver(id, stableLink)
	measureLead := func() float64 { return float64(player.Tick() - f.Server.Tick()) }
	baselineLead := measureLead()
	player.Up.Conditions.RoundTrip = 500 * time.Millisecond // The one-way delay increases by 12 ticks.
	f.runTicks(60)
	require.InDelta(t, baselineLead+12, measureLead(), 1.5)
	f.runTicks(120)
	missedInputs := f.countMissedInputs(id)
	player.Up.Conditions = stableLink
	f.runTicks(90)
	require.Greater(t, measureLead(), baselineLead+10, "the lead must decrease slowly after the latency drops")
	estimatedServerTick, _ := player.ServerTick(f.Now)
	require.InDelta(t, float64(f.Server.Tick()), estimatedServerTick, 1.5)
	f.runTicks(400)
	require.InDelta(t, baselineLead, measureLead(), 1.5)
	require.Equal(t, missedInputs, f.countMissedInputs(id))
}

func TestInputLeadIsStableUnderClockDrift(t *testing.T) {
	t.Parallel()
	f := newFixture(t, fixtureOptions{})
	var players []*gametest.Player
	ids := []predict.EntityID{f.spawnPuck(), f.spawnPuck()}
	for i, id := range ids {
		player := f.join(transport.Conditions{RoundTrip: 110 * time.Millisecond})
		player.Drift = 0.001 * float64(1-2*i) // One clock runs 0.1% fast, and the other 0.1% slow.
		players = append(players, player)
		f.requireNoError(f.Server.SetDriver(id, player.Number))
	}
	f.runTicks(300)
	missedInputs := f.countMissedInputs(ids[0]) + f.countMissedInputs(ids[1])
	for range 300 { // In these five minutes, each client clock drifts by 18 ticks.
		f.runTicks(60)
		for _, player := range players {
			require.InDelta(t, 5.5, float64(player.Tick()-f.Server.Tick()), 1.5)
		}
	}
	require.Equal(t, missedInputs, f.countMissedInputs(ids[0])+f.countMissedInputs(ids[1]))
}

func TestInputBufferDepthIsMaximumOfServerAndClientTargetDepth(t *testing.T) {
	t.Parallel()
	for _, test := range []struct{ serverDepth, clientDepth, expectedDepth int }{{0, 2, 2}, {6, 2, 6}, {3, 8, 8}} {
		f := newFixture(t, fixtureOptions{server: func(settings *predict.ServerSettings) { settings.TargetDepth = test.serverDepth }})
		id := f.spawnPuck()
		f.joinAsDriver(id, stableLink, func(settings *predict.ClientSettings) { settings.TargetDepth = test.clientDepth })
		f.runTicks(300)
		status := must.Get(f.Server.InputStatus(id))
		require.True(t, status.Health.Arrived)
		require.Equal(t, test.expectedDepth, status.InputLeadMin)
	}
}

func TestTimeOfConvertsTickToClientTime(t *testing.T) {
	t.Parallel()
	f := newFixture(t, fixtureOptions{})
	player := f.joinAsDriver(f.spawnPuck(), stableLink)
	futureTick := f.Server.Tick() + 180
	expectedTime, isKnown := player.TimeOf(futureTick)
	require.True(t, isKnown)
	f.runUntil(200, func() bool { return player.Tick() >= futureTick })
	require.InDelta(t, expectedTime.Seconds(), f.Now.Seconds(), 0.02)
}

func TestClientClockJumpCausesFewMissedInputs(t *testing.T) {
	t.Parallel()
	for _, clockJump := range []time.Duration{
		-time.Hour, -1500 * time.Millisecond, -200 * time.Millisecond,
		200 * time.Millisecond, 1500 * time.Millisecond, 5 * time.Second, time.Hour,
	} {
		for _, jumpFrame := range []int{2, 200} { // during the handshake, and in steady state
			t.Run(fmt.Sprint(clockJump, " at frame ", jumpFrame), func(t *testing.T) {
				f := newFixture(t, fixtureOptions{})
				id, client := f.spawnPuck(), must.Get(predict.NewClient(f.rules, f.rules.ClientSettings()))
				uplink, downlink := must.Get(transport.NewLink(stableLink, 1)), must.Get(transport.NewLink(stableLink, 2))
				f.requireNoError(f.Server.Connect(1))
				f.requireNoError(f.Server.SetDriver(id, 1))
				clockOffset := 2 * time.Hour
				for frame := range 600 {
					now := time.Duration(frame) * time.Second / 60
					if frame == jumpFrame {
						clockOffset += clockJump
					}
					uplink.Deliver(now, func(_ time.Duration, packet []byte) { f.requireNoError(f.Server.Receive(1, packet)) })
					f.requireNoError(f.Server.Advance(now, func(_ predict.ClientID, packet []byte) { downlink.Send(now, packet) }))
					downlink.Deliver(now, func(arrivalTime time.Duration, packet []byte) {
						f.requireNoError(client.Receive(arrivalTime+clockOffset, packet))
					})
					previousTick := client.Tick()
					f.requireNoError(client.Advance(now+clockOffset, func(packet []byte) { uplink.Send(now, packet) }))
					require.GreaterOrEqual(t, client.Tick(), previousTick)
				}
				require.Less(t, f.countMissedInputs(id), 30)
				require.Zero(t, client.Stats().Resyncs)
				require.InDelta(t, 0.1, client.Stats().RoundTrip.Seconds(), 0.03)
				tickTime, _ := client.TimeOf(client.Tick())
				require.InDelta(t, (10*time.Second + clockOffset).Seconds(), tickTime.Seconds(), 0.05)
				serverTick, _ := client.ServerTick(10*time.Second + clockOffset)
				require.InDelta(t, 600, serverTick, 2)
			})
		}
	}
}

func TestServerKeepsTickingAfterBackwardClockJump(t *testing.T) {
	t.Parallel()
	f := newFixture(t, fixtureOptions{})
	f.requireNoError(f.Server.Advance(time.Hour, nil))
	for frame := range 61 {
		f.requireNoError(f.Server.Advance(time.Duration(frame)*time.Second/60, nil))
	}
	require.Equal(t, predict.Tick(60), f.Server.Tick())
}
