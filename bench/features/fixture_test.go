package features

import (
	"fmt"
	"runtime"
	"testing"
	"time"

	"github.com/slipstream/slipstream/internal/benchscene"
	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/vehicles"
)

var circleInput = vehicles.Input{Steer: -1, Throttle: 0.5}

// maxShortCarCount is the largest size that runs under -short.
const maxShortCarCount = 1024

func runForEachSize(b *testing.B, carCounts []int, benchmark func(b *testing.B, carCount int)) {
	for _, carCount := range carCounts {
		if testing.Short() && carCount > maxShortCarCount {
			continue
		}
		b.Run(fmt.Sprint(carCount), func(b *testing.B) { benchmark(b, carCount) })
	}
}

// timePerItem benchmarks operation, which processes itemCount items per call, and reports ns/item.
func timePerItem(b *testing.B, itemCount int, operation func(iteration int)) {
	b.ReportAllocs()
	for iteration := 0; b.Loop(); iteration++ {
		operation(iteration)
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*itemCount), "ns/item")
}

// scatterIndex maps iteration to an index below count by a multiplicative hash, which defeats the hardware prefetcher.
func scatterIndex(iteration, count int) int {
	return int(uint32(iteration) * 2654435761 % uint32(count))
}

func measureHeapBytes() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

// worldFixture is a physics world with cars and no server.
type worldFixture struct {
	*physics.World
	benchscene.Layout
	fleet *vehicles.Fleet
	cars  []vehicles.Car
}

func newHillsLayout(carCount int) benchscene.Layout {
	return must.Get(benchscene.NewLayout("hills", carCount))
}

func newEmptyWorldFixture(layout benchscene.Layout) *worldFixture {
	world := must.Get(physics.NewWorld(physics.DefaultSettings(must.Get(physics.NewScenery(layout.Pieces...)))))
	return &worldFixture{world, layout, must.Get(vehicles.NewFleet(world)), make([]vehicles.Car, len(layout.InitialStates))}
}

func newWorldFixture(layout benchscene.Layout) *worldFixture {
	f := newEmptyWorldFixture(layout)
	f.spawnAndWarmUp()
	return f
}

func (f *worldFixture) spawnAndWarmUp() {
	for i := range f.cars {
		f.spawnCar(i, f.Tuning)
	}
	f.stepTicks(120)
}

func (f *worldFixture) spawnCar(i int, tuning vehicles.Tuning) {
	f.cars[i] = must.Get(f.fleet.Spawn(physics.ID(i+1), tuning, f.InitialStates[i]))
	must.Do(f.cars[i].SetInput(circleInput))
}

func (f *worldFixture) stepTicks(tickCount int) {
	for range tickCount {
		must.Do(f.Step())
	}
}

type hitEvent struct{ Damage int32 }

// gameFixture defines a game on the scene hills. The server drives each car that has no driver in a circle.
type gameFixture struct {
	benchscene.Layout
	rules     *predict.Rules
	carKind   *predict.Kind[vehicles.Input, predict.None]
	hitEvents *predict.EventType[hitEvent]
}

func newGameFixture(carCount, historyTicks int) *gameFixture {
	g := &gameFixture{Layout: newHillsLayout(carCount)}
	g.rules = predict.NewRules(physics.DefaultSettings(must.Get(physics.NewScenery(g.Pieces...))))
	definition := must.Get(vehicles.DefineCar[vehicles.Input, predict.None](g.rules, "car", func(in *vehicles.Input) *vehicles.Input { return in }, g.Tuning))
	definition.Exact, definition.WindowTicks = true, historyTicks
	definition.GatherServerInput = func(step *predict.Step, _ predict.None) vehicles.Input {
		return vehicles.Input{Steer: -1, Throttle: float32(step.Tick()%16+24) / 64}
	}
	g.carKind, g.hitEvents = must.Get(definition.Register()), must.Get(predict.RegisterEvent[hitEvent](g.rules, "hit"))
	return g
}

func (g *gameFixture) spawnCars(s *predict.Server) (ids []predict.EntityID) {
	for _, state := range g.InitialStates {
		ids = append(ids, must.Get(g.carKind.Spawn(s, state)))
	}
	return ids
}

// serverFixture is a server after 120 warm-up ticks: its cars are moving and its history buffer is full.
type serverFixture struct {
	*predict.Server
	*gameFixture
	ids []predict.EntityID
}

func newServerFixture(carCount int) *serverFixture {
	return newGameFixture(carCount, predict.DefaultWindowTicks).startServer()
}

func (g *gameFixture) startServer() *serverFixture {
	s := &serverFixture{Server: must.Get(predict.NewServer(g.rules, g.rules.ServerSettings())), gameFixture: g}
	s.ids = g.spawnCars(s.Server)
	for range 120 {
		s.advanceTick()
	}
	return s
}

func (s *serverFixture) advanceTick() {
	must.Do(s.Advance(time.Duration(s.Tick()+1)*time.Second/60, nil))
}

func (s *serverFixture) pickEntity(iteration int) predict.EntityID {
	return s.ids[scatterIndex(iteration, len(s.ids))]
}
