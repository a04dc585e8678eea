package predict

import (
	"fmt"
	"slices"
	"testing"
	"time"
	"unsafe"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/internal/testkit"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/physics/body"
	"github.com/slipstream/slipstream/predict/internal/inputs"
	"github.com/slipstream/slipstream/simd"
)

type benchInput struct {
	Steer    float32 `slipstream:"min=-1,max=1,bits=8"`
	Throttle float32 `slipstream:"min=0,max=1,bits=6"`
	Fire     bool    `slipstream:"oneshot"`
}

type benchState struct {
	Fuel, Heat float32
	Lap, Ticks int32
}

// forEachEntityCount runs a benchmark on a server with a plain Go kind that only increments a counter.
func forEachEntityCount(b *testing.B, run func(b *testing.B, server *Server, ids []EntityID)) {
	for _, count := range []int{32, 10_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			rules := NewRules(physics.DefaultSettings(nil))
			def := Define[benchInput, benchState](rules, "plain", Pure{})
			def.RenderBetweenTicks, def.Simulate = true, func(_ *Step, _ benchInput, s *benchState) { s.Ticks++ }
			kind := must.Get(def.Register())
			server := must.Get(NewServer(rules, rules.ServerSettings()))
			var ids []EntityID
			for i := range count {
				ids = append(ids, must.Get(kind.Spawn(server, physics.State{Position: mgl64.Vec3{float64(i), 0, 0}})))
			}
			run(b, server, ids)
		})
	}
}

func runBenchmarkLoop(b *testing.B, entityCount int, runIteration func(iteration int)) {
	b.ReportAllocs()
	for iteration := 0; b.Loop(); iteration++ {
		runIteration(iteration)
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*entityCount), "ns/entity")
}

// BenchmarkPlainKind measures a server's whole tick, with history.
func BenchmarkPlainKind(b *testing.B) {
	for _, name := range []string{"undriven", "driven"} {
		b.Run(name, func(b *testing.B) {
			forEachEntityCount(b, func(b *testing.B, server *Server, ids []EntityID) {
				var driven []EntityID
				if name == "driven" {
					driven = ids
				}
				for i, id := range driven {
					must.Do(server.SetDriver(id, ClientID(i+1)))
				}
				runBenchmarkLoop(b, len(ids), func(iteration int) {
					if len(driven) > 0 && iteration%32 == 0 { // Receiving inputs is not part of the tick.
						b.StopTimer()
						for slot := range driven {
							for ahead := range Tick(32) {
								inputs.Offer(server.inputs[0], slot, server.Tick()+1+ahead, benchInput{Steer: float32(ahead) / 32})
							}
						}
						b.StartTimer()
					}
					must.Do(server.Advance(time.Duration(iteration)*time.Second/60, nil))
				})
			})
		})
	}
}

func BenchmarkHistory(b *testing.B) {
	forEachEntityCount(b, func(b *testing.B, server *Server, ids []EntityID) {
		buffer := &server.history[0]
		b.Run("record", func(b *testing.B) {
			runBenchmarkLoop(b, len(ids), func(iteration int) { buffer.Record(Tick(iteration)) })
		})
		b.Run("copy", func(b *testing.B) {
			size := simd.BlocksFor(len(ids)) * int(unsafe.Sizeof(body.Motion{}))
			source, ring := slices.Repeat([]byte{1}, size), make([]byte, size*DefaultWindowTicks)
			runBenchmarkLoop(b, len(ids), func(iteration int) { copy(ring[iteration%DefaultWindowTicks*size:], source) })
		})
	})
}

// BenchmarkSmoothing measures the smoothing kernels of a render frame that has a rollback.
func BenchmarkSmoothing(b *testing.B) {
	forEachEntityCount(b, func(b *testing.B, server *Server, ids []EntityID) {
		client := must.Get(NewClient(server.rules, server.rules.ClientSettings()))
		table, smoother := client.sim.Entities.Tables[0], client.smoother
		for _, id := range ids {
			smoother.ClearOffset(must.Get(client.sim.Entities.Spawn(table, id, 0, must.Get(server.Body(id).State()))))
		}
		smoother.SavePreviousMotion(table)
		testkit.ForEachInstructionSet(b, func(b *testing.B) {
			runBenchmarkLoop(b, len(ids), func(iteration int) {
				smoother.BeginReplay(0.4)
				smoother.EndReplay(0.4)
				smoother.Draw(time.Duration(iteration)*time.Second/144, 0.4)
			})
		})
	})
}
