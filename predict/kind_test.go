package predict_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict"
)

// registerKind registers a kind named "example" in new rules, and returns the error.
func registerKind[I, S any](option func(*predict.Definition[I, S])) error {
	def := predict.Define[I, S](predict.NewRules(physics.DefaultSettings(nil)), "example", predict.Pure{})
	applyOption(option, def)
	_, err := def.Register()
	return err
}

func TestRegisterNamesUnsupportedField(t *testing.T) {
	t.Parallel()
	type nestedPointerState struct{ Items [2]struct{ Owner *int } }
	type sliceInput struct{ Path []float32 }
	type stateWithInputTag struct {
		Boost float32 `slipstream:"min=0,max=1"`
	}
	for expected, err := range map[string]error{
		"field Items[0].Owner is a *int": registerKind[predict.None, nestedPointerState](nil),
		"field Path is a []float32":      registerKind[sliceInput, predict.None](nil),
		"field Boost has a tag":          registerKind[predict.None, stateWithInputTag](nil),
	} {
		require.ErrorContains(t, err, `kind "example"`)
		require.ErrorContains(t, err, expected)
	}
}

func TestRegisterNamesInvalidSetting(t *testing.T) {
	t.Parallel()
	type definition = predict.Definition[predict.None, predict.None]
	for expected, err := range map[string]error{
		"HeadingTolerance is -1": registerKind(func(def *definition) { def.HeadingTolerance = -1 }),
		"Mass is 0":              registerKind(func(def *definition) { def.Bodies[0].Mass = 0 }),
	} {
		require.ErrorContains(t, err, `kind "example"`)
		require.ErrorContains(t, err, expected)
	}
}

func TestFieldInheritsTheTagsOfItsStruct(t *testing.T) {
	t.Parallel()
	type taggedState struct {
		Local struct {
			Count int32 `slipstream:"history"`
			Heat  int32 `slipstream:"tolerance=1"`
		} `slipstream:"local"`
		Replicated struct {
			Fuel float32 `slipstream:"tolerance=1"`
		} `slipstream:"history"`
	}
	type taggedInput struct {
		Stick struct {
			Axis   float32 `slipstream:"oneshot"`
			Button bool    `slipstream:"oneshot"`
		} `slipstream:"min=-1,max=1"`
	}
	var kind *predict.Kind[taggedInput, taggedState]
	f := newFixture(t, fixtureOptions{rules: func(rules *predict.Rules) {
		kind = must.Get(predict.Define[taggedInput, taggedState](rules, "tagged", predict.Bodiless{}).Register())
	}})
	var initialState taggedState
	initialState.Local.Count, initialState.Local.Heat, initialState.Replicated.Fuel = 1, 2, 3
	id := must.Get(kind.SpawnWith(f.Server, 0, physics.State{}, initialState))
	player := f.joinAsDriver(id, stableLink)
	require.Equal(t, taggedState{Replicated: initialState.Replicated}, must.Get(kind.State(player, id)))
	pastState := must.Get(kind.StateAt(f.Server, id, f.Server.Tick()-5)).Game
	require.Equal(t, int32(1), pastState.Local.Count, "a bodiless entity must have history too")
	require.Zero(t, pastState.Local.Heat)
	require.InDelta(t, 3, pastState.Replicated.Fuel, 0)
	require.InDelta(t, 1, must.Get(f.rules.Schema()).Kinds[0].Input[0].Max, 0)
}

func BenchmarkEmptyKinds(b *testing.B) {
	for _, kindCount := range []int{0, 4000} {
		b.Run(fmt.Sprint("kinds=", kindCount), func(b *testing.B) {
			f := newFixture(b, fixtureOptions{rules: func(rules *predict.Rules) {
				for i := range kindCount {
					must.Get(predict.Define[predict.None, predict.None](rules, fmt.Sprint("empty", i), predict.PhysicsStepped{}).Register())
				}
			}})
			player := f.joinAsDriver(f.spawnCar(0, 0), stableLink)
			for b.Loop() {
				player.ReplayNext()
				must.Do(f.Run(1))
			}
		})
	}
}
