package features

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/gametest"
	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/transport"
)

var relevantSetSizes = []int{17, 256, predict.MaxInView}

// matchFixture is a match with one client, which drives one car and has every car in its relevant set.
type matchFixture struct {
	*gametest.Match
	*gameFixture
	player *gametest.Player
}

func newMatchFixture(carCount int, roundTrip time.Duration) *matchFixture {
	game := newGameFixture(carCount, predict.DefaultWindowTicks)
	settings := game.rules.ServerSettings()
	settings.BytesPerSecond = 100_000_000
	match := &matchFixture{Match: must.Get(gametest.NewMatch(game.rules, settings)), gameFixture: game}
	ids := game.spawnCars(match.Server)
	match.player = must.Get(match.Join(transport.Conditions{RoundTrip: roundTrip}, game.rules.ClientSettings()))
	must.Do(match.Server.SetDriver(ids[0], match.player.Number))
	must.Do(match.Run(180))
	return match
}

// BenchmarkReplication times the server and the client separately, per car per tick. The server's time includes
// encoding. The client's includes decoding, rollback and resimulation.
func BenchmarkReplication(b *testing.B) {
	for _, roundTrip := range []time.Duration{100 * time.Millisecond, 300 * time.Millisecond} {
		b.Run(roundTrip.String(), func(b *testing.B) {
			runForEachSize(b, relevantSetSizes, func(b *testing.B, carCount int) {
				match := newMatchFixture(carCount, roundTrip)
				player, durations := match.player, map[string]time.Duration{}
				timeCall := func(unit string, operation func()) {
					start := time.Now()
					operation()
					durations[unit] += time.Since(start)
				}
				var poses []predict.Pose
				timePerItem(b, carCount, func(iteration int) {
					now := match.Now + time.Duration(iteration+1)*time.Second/60
					timeCall("server-ns", func() {
						player.Up.Deliver(now, func(_ time.Duration, packet []byte) { must.Do(match.Server.Receive(player.Number, packet)) })
						must.Do(match.Server.Advance(now, func(_ predict.ClientID, packet []byte) { player.Down.Send(now, packet) }))
					})
					timeCall("client-ns", func() {
						player.Down.Deliver(now, func(arrivalTime time.Duration, packet []byte) { must.Do(player.Receive(arrivalTime, packet)) })
						must.Do(player.Advance(now, func(packet []byte) { player.Up.Send(now, packet) }))
					})
					timeCall("draw-ns", func() {
						player.Draw(now)
						poses = player.DrawnPoses(poses[:0])
					})
				})
				require.Len(b, poses, carCount)
				for unit, total := range durations {
					b.ReportMetric(float64(total)/float64(b.N*carCount), unit)
				}
			})
		})
	}
}

// BenchmarkJoin times the server and a new client until every car is replicated to the client, per car.
func BenchmarkJoin(b *testing.B) {
	runForEachSize(b, relevantSetSizes, func(b *testing.B, carCount int) {
		match := newMatchFixture(carCount, 0)
		timePerItem(b, carCount, func(int) {
			must.Do(match.Server.Leave(match.player.Number))
			match.Players = nil
			match.player = must.Get(match.Join(transport.Conditions{}, match.rules.ClientSettings()))
			for match.player.World().Len() < carCount {
				must.Do(match.Run(1))
			}
		})
	})
}
