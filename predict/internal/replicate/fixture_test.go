package replicate

import (
	"reflect"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/driver"
	"github.com/slipstream/slipstream/internal/codec/input"
	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict/internal/callback"
	"github.com/slipstream/slipstream/predict/internal/entity"
	"github.com/slipstream/slipstream/predict/internal/entity/entitytest"
	"github.com/slipstream/slipstream/predict/internal/ruleset"
	"github.com/slipstream/slipstream/predict/internal/seat"
	"github.com/slipstream/slipstream/predict/internal/simulation"
	"github.com/slipstream/slipstream/predict/internal/stream"
	"github.com/slipstream/slipstream/predict/internal/wire"
)

// The kinds of the fixture.
const (
	exactKind = iota
	inexactKind
)

// testCode is the code of a kind whose entities only read each other.
type testCode struct {
	*entitytest.Code
	fixture *fixture
}

func (c *testCode) Simulate() {
	sim := c.fixture.sim
	defer sim.Callbacks.Exit(sim.Callbacks.Enter(callback.Simulate))
	for slot := range c.Table.Data.Slots() {
		if target, reads := c.fixture.readTargets[c.Table.At(slot).ID()]; reads {
			sim.BeginGameCode(c.Table, slot)
			sim.RecordRead(target)
		}
	}
}

// fixture is a simulation of spheres without gravity, and its replication. It has no network and no client.
type fixture struct {
	sim         *simulation.Simulation
	seats       seat.Index
	shared      *Shared
	worker      *Worker
	clients     []*Client
	readTargets map[entity.ID]entity.ID
	lastID      entity.ID
}

func newFixture(t *testing.T, config Config) *fixture {
	t.Helper()
	rules := &ruleset.Ruleset{Physics: physics.DefaultSettings(nil)}
	rules.Physics.Gravity = mgl64.Vec3{}
	f := &fixture{sim: must.Get(simulation.New(rules, simulation.Server)), readTargets: map[entity.ID]entity.ID{}}
	for index := range 2 {
		table := f.sim.AddTable(&entity.Kind{
			Index: index, IsExact: index == exactKind, Input: must.Get(input.FormatOf(reflect.TypeFor[bool]())),
			Bodies: []physics.BodyDef{physics.DefaultBodyDef(physics.Sphere(0.5), 1)},
		}, false)
		table.Code = &testCode{entitytest.AddCode(table), f}
	}
	if config.BytesPerSecond == 0 {
		config.BytesPerSecond = 1_000_000
	}
	config.IsExported = func(entity.ID) bool { return false }
	f.seats.OnChange = func(driver.ClientID) {}
	f.shared = NewShared(f.sim, f.sim.WireLayout(), &f.seats, config)
	f.worker = f.shared.NewWorker()
	return f
}

func (f *fixture) spawn(kindIndex int, x float64) entity.Ref {
	f.lastID++
	e := must.Get(f.sim.Entities.Spawn(f.sim.Entities.Tables[kindIndex], f.lastID, 0, physics.State{Position: mgl64.Vec3{x, 0, 0}}))
	f.shared.OnSpawn(e)
	return e
}

// addClient adds a client that looks from the origin, and whose every frame has a checksum.
func (f *fixture) addClient() *Client {
	c := f.shared.NewClient(driver.ClientID(len(f.clients)+1), &stream.ServerConfig{Rate: f.sim.Rate, SendInterval: 1}, 0)
	c.Stream.Accept(&stream.ClientHeader{IsHello: true}, f.sim.Tick)
	f.shared.Restart(&c)
	c.View.WatchFrom(mgl64.Vec3{})
	f.clients = append(f.clients, &c)
	return &c
}

// frameSummary is the entities that a frame removes, and those whose state it has.
type frameSummary struct{ removed, sent []entity.ID }

// runTick returns the summary of the last client's frame.
func (f *fixture) runTick() (summary frameSummary) {
	var views []*View
	f.sim.BeginTick(f.sim.Tick + 1)
	f.shared.Prepare(true, true)
	for _, c := range f.clients {
		f.worker.EncodeFrame(c, false)
		views = append(views, &c.View)
	}
	f.shared.Merge(f.worker)
	must.Do(f.sim.Step(false))
	f.shared.FinishTick(views)
	return summarize(&f.worker.frame)
}

func summarize(frame *wire.Frame) (summary frameSummary) {
	for _, removal := range frame.Removals {
		summary.removed = append(summary.removed, entity.ID(removal.ID))
	}
	for _, state := range frame.States {
		summary.sent = append(summary.sent, entity.ID(state.ID))
	}
	slices.Sort(summary.sent)
	return summary
}

func moveTo(e entity.Ref, x float64) {
	must.Do(e.Body().Move(physics.State{Position: mgl64.Vec3{x, 0, 0}}))
}

func idsOf(entities ...entity.Ref) (ids []entity.ID) {
	for _, e := range entities {
		ids = append(ids, e.ID())
	}
	return ids
}
