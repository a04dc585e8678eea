package predict_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/gametest"
	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict"
)

// fakeEngine is a predict.Engine whose bodies move at constant velocity.
type fakeEngine struct {
	bodies     map[predict.EntityID]physics.State
	writeCount int
}

func (e *fakeEngine) Add(id predict.EntityID, _ physics.BodyDef) error {
	e.bodies[id] = physics.State{}
	return nil
}

func (e *fakeEngine) Remove(id predict.EntityID) { delete(e.bodies, id) }

func (e *fakeEngine) Write(id predict.EntityID, motion physics.State) {
	e.bodies[id] = motion
	e.writeCount++
}

func (e *fakeEngine) Read(id predict.EntityID) physics.State { return e.bodies[id] }

func (e *fakeEngine) Step(seconds float64) {
	for id, motion := range e.bodies {
		motion.Position = motion.Position.Add(motion.Velocity.Mul(seconds))
		e.bodies[id] = motion
	}
}

// newEngineRules returns rules that use a fakeEngine, and an unregistered physics-stepped kind.
func newEngineRules(t *testing.T) (*predict.Rules, *fakeEngine, *predict.Definition[predict.None, predict.None]) {
	engine := &fakeEngine{bodies: map[predict.EntityID]physics.State{}}
	rules := predict.NewRules(physics.DefaultSettings(nil))
	require.NoError(t, rules.UseEngine(func() (predict.Engine, error) { return engine, nil }))
	return rules, engine, predict.Define[predict.None, predict.None](rules, "rigid body", predict.PhysicsStepped{})
}

// newEngineFixture spawns a body that a fakeEngine moves along X at 6 m/s.
func newEngineFixture(t *testing.T) (*fixture, *fakeEngine, predict.EntityID) {
	rules, engine, def := newEngineRules(t)
	rigidBodies := must.Get(def.Register())
	f := &fixture{t: t, rules: rules, Match: must.Get(gametest.NewMatch(rules, rules.ServerSettings()))}
	return f, engine, must.Get(rigidBodies.Spawn(f.Server, physics.State{Velocity: vec3{6, 0, 0}}))
}

func TestExternalEngineRejectsExactKind(t *testing.T) {
	t.Parallel()
	_, _, def := newEngineRules(t)
	def.Exact = true
	require.ErrorContains(t, extractError(def.Register()), "never exact")
	def.Exact = false
	require.NoError(t, extractError(def.Register()))
}

func TestExternalEngineMirrorsSpawnEditAndDespawn(t *testing.T) {
	t.Parallel()
	f, engine, id := newEngineFixture(t)
	f.runTicks(10)
	f.displaceEntity(id, vec3{0, 0, 2})
	f.runTicks(10)
	require.Equal(t, vec3{2, 0, 2}, readMotion(f.Server, id).Position, "the built-in physics must not apply gravity")
	require.Equal(t, 2, engine.writeCount, "only the spawn and the edit must call Write")
	f.requireNoError(f.Server.Despawn(id))
	f.runTicks(1)
	require.Empty(t, engine.bodies)
}

func TestNaNFromExternalEngineIsReportedAndStopsTheBody(t *testing.T) {
	t.Parallel()
	f, engine, id := newEngineFixture(t)
	f.runTicks(20)
	engine.bodies[id] = physics.State{Position: vec3{math.NaN(), 0, 0}}
	require.ErrorContains(t, f.Run(1), "body 1")
	f.runTicks(1)
	require.Equal(t, vec3{2, 0, 0}, readMotion(f.Server, id).Position)
}
