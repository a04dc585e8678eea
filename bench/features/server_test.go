package features

import (
	"bytes"
	"io"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict"
)

func runForEachServerSize(b *testing.B, benchmark func(b *testing.B, server *serverFixture)) {
	runForEachSize(b, worldSizes, func(b *testing.B, carCount int) { benchmark(b, newServerFixture(carCount)) })
}

// BenchmarkServerTick times a tick with history and a new input for each car. In "gathered", the server
// generates the inputs. In "seated", each input goes through OfferInput and the input buffer, as a
// player's does. The metric tick-ns excludes the OfferInput calls.
func BenchmarkServerTick(b *testing.B) {
	b.Run("gathered", func(b *testing.B) {
		runForEachServerSize(b, func(b *testing.B, server *serverFixture) {
			timePerItem(b, len(server.ids), func(int) { server.advanceTick() })
		})
	})
	b.Run("seated", func(b *testing.B) {
		runForEachServerSize(b, func(b *testing.B, server *serverFixture) {
			for i, id := range server.ids {
				must.Do(server.SetDriver(id, predict.ClientID(i+1)))
			}
			var tickDuration time.Duration
			timePerItem(b, len(server.ids), func(int) {
				for _, id := range server.ids {
					must.Do(server.carKind.OfferInput(server.Server, id, circleInput))
				}
				start := time.Now()
				server.advanceTick()
				tickDuration += time.Since(start)
			})
			b.ReportMetric(float64(tickDuration)/float64(b.N*len(server.ids)), "tick-ns")
		})
	})
}

// BenchmarkServerMemory reports the heap bytes per car of a server, without history and per tick of history.
func BenchmarkServerMemory(b *testing.B) {
	runForEachSize(b, []int{1024, 10_000, 100_000}, func(b *testing.B, carCount int) {
		measureBytesPerCar := func(historyTicks int) float64 {
			game := newGameFixture(carCount, historyTicks)
			before := measureHeapBytes()
			server := game.startServer()
			server.ids = nil
			return (measureHeapBytes() - before) / float64(server.World().Len())
		}
		for b.Loop() {
			bytesWithoutHistory := measureBytesPerCar(0)
			b.ReportMetric(bytesWithoutHistory, "B/car")
			b.ReportMetric((measureBytesPerCar(predict.DefaultWindowTicks)-bytesWithoutHistory)/predict.DefaultWindowTicks, "B/car/tick")
		}
	})
}

func BenchmarkServerSpawnAndDespawn(b *testing.B) {
	runForEachServerSize(b, func(b *testing.B, server *serverFixture) {
		timePerItem(b, 1, func(iteration int) {
			i := scatterIndex(iteration, len(server.ids))
			must.Do(server.Despawn(server.ids[i]))
			server.ids[i] = must.Get(server.carKind.Spawn(server.Server, server.InitialStates[i]))
		})
	})
}

func BenchmarkStateAt(b *testing.B) {
	runForEachServerSize(b, func(b *testing.B, server *serverFixture) {
		timePerItem(b, 1, func(iteration int) {
			must.Get(server.carKind.StateAt(server.Server, server.pickEntity(iteration), server.Tick()-predict.Tick(iteration%30)))
		})
	})
}

// BenchmarkCastRayAt casts one lag-compensated ray per car per tick, 3 to 10 ticks in the past. The time includes the tick.
func BenchmarkCastRayAt(b *testing.B) {
	runForEachServerSize(b, func(b *testing.B, server *serverFixture) {
		timePerItem(b, len(server.ids), func(int) {
			server.advanceTick()
			for i, id := range server.ids {
				state := must.Get(server.Body(id).State())
				ray := physics.Ray{Origin: state.Position.Add(mgl64.Vec3{0, 0.3, 0}), Direction: state.Forward(), Length: 50, Ignore: id}
				must.Get(server.CastRayAt(server.Tick()-predict.Tick(3+i%8), ray))
			}
		})
	})
}

// BenchmarkEvents posts one server event per car per tick, in scattered order. The time includes the tick.
func BenchmarkEvents(b *testing.B) {
	runForEachServerSize(b, func(b *testing.B, server *serverFixture) {
		timePerItem(b, len(server.ids), func(int) {
			for i := range server.ids {
				must.Do(server.hitEvents.PostServerEvent(server.Server, server.ids[i*7919%len(server.ids)], hitEvent{1}))
			}
			server.advanceTick()
		})
	})
}

func BenchmarkTakeSeat(b *testing.B) {
	runForEachServerSize(b, func(b *testing.B, server *serverFixture) {
		for i, id := range server.ids {
			must.Do(server.SetDriver(id, predict.ClientID(i+1)))
		}
		timePerItem(b, 1, func(iteration int) {
			must.Do(server.TakeSeat(predict.ClientID(1+iteration%len(server.ids)), predict.Seat{Entity: server.pickEntity(iteration / 3)}))
		})
	})
}

func BenchmarkExportAndImport(b *testing.B) {
	runForEachServerSize(b, func(b *testing.B, server *serverFixture) {
		servers, ownerIndices := [2]*predict.Server{server.Server, must.Get(predict.NewServer(server.rules, server.rules.ServerSettings()))}, make([]int, len(server.ids))
		for servers[1].Tick() < server.Tick() {
			must.Do(servers[1].Advance(servers[1].NextTickTime(), nil))
		}
		timePerItem(b, 1, func(iteration int) {
			i := scatterIndex(iteration, len(server.ids))
			ownerIndices[i] ^= 1
			must.Get(servers[ownerIndices[i]].Import(must.Get(servers[ownerIndices[i]^1].Export(server.ids[i]))))
		})
	})
}

// BenchmarkRecording times recording and playback per car per tick. The time includes the tick.
func BenchmarkRecording(b *testing.B) {
	carCounts := []int{17, 1024, 10_000}
	b.Run("write", func(b *testing.B) {
		runForEachSize(b, carCounts, func(b *testing.B, carCount int) {
			server := newServerFixture(carCount)
			recorder := must.Get(server.Record(io.Discard, nil))
			server.advanceTick()
			timePerItem(b, carCount, func(int) { server.advanceTick() })
			must.Do(recorder.Close())
		})
	})
	b.Run("play", func(b *testing.B) {
		runForEachSize(b, carCounts, func(b *testing.B, carCount int) {
			const tickCount = 600
			server, recording := newServerFixture(carCount), new(bytes.Buffer)
			recorder := must.Get(server.Record(recording, nil))
			for range tickCount {
				server.advanceTick()
			}
			must.Do(recorder.Close())
			timePerItem(b, carCount*tickCount, func(int) {
				must.Get(must.Get(predict.OpenRecording(bytes.NewReader(recording.Bytes()))).Play(server.rules, predict.Playback{}))
			})
		})
	})
}
