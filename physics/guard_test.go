package physics_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/internal/access"
	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/simd"
)

var errRefused = errors.New("refused by the guard")

// recordingGuard logs each check, and returns err from it.
type recordingGuard struct {
	checks []string
	err    error
}

func (g *recordingGuard) CheckStructuralChange(call string) error {
	g.checks = append(g.checks, "structure "+call)
	return g.err
}

func (g *recordingGuard) CheckEdit(call string, group *physics.Group, slot int) error {
	g.checks = append(g.checks, fmt.Sprintf("edit %s of body %d", call, group.Body(slot).ID()))
	return g.err
}

// callbackModel is a Model that calls a function in each step.
type callbackModel struct{ simulate func() }

func (m *callbackModel) Simulate(*physics.Batch) { m.simulate() }
func (*callbackModel) Reset(int)                 {}

// guardFixture is a world with one falling body, and a snapshot from before its spawn.
type guardFixture struct {
	world      *physics.World
	group      *physics.Group
	emptyGroup *physics.Group
	body       physics.Body
	model      *callbackModel
	snapshot   physics.Snapshot
}

func newGuardFixture() *guardFixture {
	f := &guardFixture{world: must.Get(physics.NewWorld(physics.DefaultSettings(nil))), model: &callbackModel{func() {}}}
	f.group, f.emptyGroup = f.world.NewGroup(physics.Colliding), f.world.NewGroup(physics.Manual)
	f.group.SetModel(f.model)
	f.world.Save(&f.snapshot)
	f.body = must.Get(f.group.Spawn(7, boxDef(), stateAt(0, 5, 0)))
	return f
}

// errIgnored stands for the refusal of a call that has no error result.
var errIgnored = fmt.Errorf("the call was ignored: %w", errRefused)

func ignoredIf(unchanged bool) error {
	if unchanged {
		return errIgnored
	}
	return nil
}

var structuralCalls = map[string]func(*guardFixture) error{
	"World.Step":    func(f *guardFixture) error { return f.world.Step() },
	"World.Restore": func(f *guardFixture) error { return f.world.Restore(&f.snapshot) },
	"World.Spawn":   func(f *guardFixture) error { return errorOf(f.world.Spawn(8, boxDef(), stateAt(9, 9, 9))) },
	"World.NewGroup": func(f *guardFixture) error {
		return errorOf(f.world.NewGroup(physics.Solitary).Spawn(8, boxDef(), stateAt(9, 9, 9)))
	},
	"Group.Spawn":     func(f *guardFixture) error { return errorOf(f.group.Spawn(8, boxDef(), stateAt(9, 9, 9))) },
	"Group.AddProbes": func(f *guardFixture) error { return errorOf(f.emptyGroup.AddProbes()) },
	"Group.SetModel": func(f *guardFixture) error {
		f.group.SetModel(nil)
		return ignoredIf(f.group.Model() != nil)
	},
	"Body.Despawn":  func(f *guardFixture) error { return f.body.Despawn() },
	"Body.Enter":    func(f *guardFixture) error { return f.body.Enter(physics.Frame{Room: 1}, stateAt(1, 2, 3)) },
	"Store.Spawn":   func(f *guardFixture) error { return ignoredIf(f.group.Store().Spawn(8) == simd.Handle{}) },
	"Store.Despawn": func(f *guardFixture) error { return f.group.Store().Despawn(f.group.Store().Handle(0)) },
	"Store.Restore": func(f *guardFixture) error { return f.group.Store().Restore(&simd.Snapshot{}) },
	"AddRecords":    func(f *guardFixture) error { return errorOf(simd.AddRecords[int32](f.emptyGroup.Store(), simd.State)) },
	"Data.WriteState": func(f *guardFixture) error {
		store, hash := f.group.Store(), f.world.Hash()
		store.WriteState(make([]uint64, len(store.StateFields())), 0)
		return ignoredIf(f.world.Hash() == hash)
	},
}

var editCalls = map[string]func(physics.Body) error{
	"Body.Wake":           physics.Body.Wake,
	"Body.Move":           func(b physics.Body) error { return b.Move(stateAt(1, 2, 3)) },
	"Body.Teleport":       func(b physics.Body) error { return b.Teleport(stateAt(1, 2, 3)) },
	"Body.Respawn":        func(b physics.Body) error { return b.Respawn(stateAt(1, 2, 3)) },
	"Body.SetVelocity":    func(b physics.Body) error { return b.SetVelocity(vec{1, 0, 0}, vec{}) },
	"Body.ApplyImpulse":   func(b physics.Body) error { return b.ApplyImpulse(vec{1, 0, 0}, vec{}) },
	"Body.ApplyImpulseAt": func(b physics.Body) error { return b.ApplyImpulseAt(vec{1, 0, 0}, vec{}) },
	"Body.ApplyForce":     func(b physics.Body) error { return b.ApplyForce(vec{1, 0, 0}, vec{}) },
	"Body.SetFilter":      func(b physics.Body) error { return b.SetFilter(4, 4) },
}

func TestGuardRefusesStructuralChanges(t *testing.T) {
	for name, call := range structuralCalls {
		t.Run(name, func(t *testing.T) {
			f, guard := newGuardFixture(), &recordingGuard{err: errRefused}
			access.Internal(f.world).SetGuard(guard)
			hash := f.world.Hash()
			require.ErrorIs(t, call(f), errRefused)
			require.Equal(t, []string{"structure " + name}, guard.checks)
			require.Equal(t, hash, f.world.Hash())
			require.NoError(t, access.Internal(f.world).Restore(&f.snapshot), "the layout is unchanged")
		})
	}
}

func TestGuardIsConsultedOnceForEachEdit(t *testing.T) {
	for name, call := range editCalls {
		t.Run(name, func(t *testing.T) {
			f, guard := newGuardFixture(), &recordingGuard{err: errRefused}
			access.Internal(f.world).SetGuard(guard)
			group, hash := access.Internal(f.group), f.world.Hash()
			group.ClearEdited()
			require.ErrorIs(t, call(f.body), errRefused)
			require.Equal(t, hash, f.world.Hash())
			require.False(t, group.IsEdited(f.body.Slot()))

			guard.err, guard.checks = nil, nil
			require.NoError(t, call(f.body))
			require.Equal(t, []string{"edit " + name + " of body 7"}, guard.checks)
			require.True(t, group.IsEdited(f.body.Slot()))
			require.ErrorIs(t, call(physics.Body{}), physics.ErrNoBody)
		})
	}
}

func TestInternalAPIBypassesGuard(t *testing.T) {
	f, guard := newGuardFixture(), &recordingGuard{err: errRefused}
	world := access.Internal(f.world)
	world.SetGuard(guard)
	spawned := must.Get(access.Internal(f.group).Spawn(8, boxDef(), stateAt(9, 9, 9)))
	require.NoError(t, world.Enter(spawned, physics.Frame{Room: 2}, physics.State{Position: vec{4, 0, 0}, Velocity: vec{0, 0, 3}}))
	require.NoError(t, world.StepSolitary(nil))
	require.Equal(t, physics.Frame{Room: 2}, spawned.Frame())
	require.InDelta(t, 4, readState(spawned).Position[0], 0)
	require.Equal(t, vec{0, 0, 3}, readState(spawned).Velocity)

	data := &f.group.Store().Data
	access.Internal(data).WriteState(data.ReadState(nil, spawned.Slot()), f.body.Slot())
	require.Equal(t, readState(spawned), readState(f.body))
	require.NoError(t, world.Step(nil))
	require.NoError(t, world.Despawn(spawned))
	require.Equal(t, 1, f.world.Len())
	require.NoError(t, world.Restore(&f.snapshot))
	require.Zero(t, f.world.Len())
	require.Empty(t, guard.checks)
}

func TestModelCannotMakeStructuralChanges(t *testing.T) {
	reference := newGuardFixture()
	require.NoError(t, reference.world.Step())
	for name, call := range structuralCalls {
		t.Run(name, func(t *testing.T) {
			f := newGuardFixture()
			var err error
			f.model.simulate = func() { err = call(f) }
			require.NoError(t, f.world.Step())
			if !errors.Is(err, errIgnored) {
				require.ErrorContains(t, err, name+" called from a Model")
			}
			require.Equal(t, reference.world.Hash(), f.world.Hash())
		})
	}
}

func TestWorldIsUsableAfterModelPanics(t *testing.T) {
	f := newGuardFixture()
	f.model.simulate = func() { panic("model failure") }
	require.Panics(t, func() { _ = f.world.Step() })
	require.NoError(t, f.world.Restore(&f.snapshot))
}

func TestGroupStoreRefusesDirectStructuralChanges(t *testing.T) {
	f := newGuardFixture()
	require.ErrorIs(t, structuralCalls["Store.Spawn"](f), errIgnored)
	require.ErrorContains(t, structuralCalls["Store.Despawn"](f), "belongs to a physics.Group")
	require.ErrorContains(t, structuralCalls["Store.Restore"](f), "belongs to a physics.Group")
	require.Equal(t, 1, f.group.Store().Len())
}

func TestNilArgumentsDoNotPanic(t *testing.T) {
	f := newGuardFixture()
	require.ErrorContains(t, f.world.Restore(nil), "nil")
	require.ErrorContains(t, f.body.ReadState(nil), "nil")
	require.ErrorContains(t, errorOf(physics.NewScenery((*physics.Mesh)(nil))), "nil")
	require.ErrorContains(t, errorOf(physics.NewScenery(physics.Interior{Room: 1, Pieces: []physics.Piece{nil}})), "nil")
	require.ErrorContains(t, errorOf(simd.AddRecords[int32](nil, simd.State)), "nil")
	require.ErrorContains(t, new(simd.Store).Restore(nil), "nil")
	require.NotPanics(t, func() { f.world.Save(nil); f.group.Store().Save(nil) })
	require.Zero(t, physics.StateOf(nil, 0))
	require.False(t, f.group.Body(-1).Exists() || f.group.Body(99).Exists())

	var scenery *physics.Scenery
	require.Zero(t, scenery.Hash())
	require.False(t, must.Get(scenery.CastRay(physics.Ray{Direction: vec{1, 0, 0}, Length: 1})).Found)
}
