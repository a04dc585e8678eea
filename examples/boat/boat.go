// Package boat implements a custom vehicle as a SIMD kernel. Package model is its source, which
// go generate compiles for each instruction set. The command in directory demo drives it.
package boat

import (
	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/examples/boat/compiled"
	"github.com/slipstream/slipstream/examples/boat/model"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/simd"
)

//go:generate go run ./gen

// Input is what a player sends.
type Input struct {
	Throttle, Rudder float32 `slipstream:"min=-1,max=1,bits=7"`
}

// Register adds the boat to a game's rules.
func Register(rules *predict.Rules) (*predict.Kind[Input, predict.None], error) {
	def := predict.Define[Input, predict.None](rules, "boat", predict.PhysicsStepped{})
	def.Bodies[0] = physics.DefaultBodyDef(physics.Box(mgl64.Vec3{2, 1, 5}), 800)
	def.Bodies[0].SleepAfter = 0
	def.Exact = true // Kernels are deterministic.
	def.Kernel = func(group *physics.Group) (predict.Kernel[Input], error) {
		controls, err := simd.AddColumns[model.Helm](group.Store(), simd.State)
		k := &boatKernel{&group.Store().Data, controls}
		group.SetModel(k)
		return k, err
	}
	return def.Register()
}

// boatKernel steps all the boats of one server or client.
type boatKernel struct {
	data     *simd.Data
	controls simd.Part[model.Helm]
}

func (*boatKernel) Fit(int, int) {} // Boats have no tuning.
func (*boatKernel) Reset(int)    {} // Boats have no state to clear on a respawn.

// Control copies each boat's input into its SIMD lane.
func (k *boatKernel) Control(inputs []Input) {
	controls := k.controls.In(k.data)
	for slot, in := range inputs {
		block, lane := simd.Locate(slot)
		controls[block].Throttle[lane], controls[block].Rudder[lane] = in.Throttle, in.Rudder
	}
}

// Simulate runs the compiled kernel on one batch of boats.
func (k *boatKernel) Simulate(b *physics.Batch) {
	compiled.Sail(b.Lanes, b.Motion, b.Shape, k.controls.In(k.data)[b.FirstBlock:], &compiled.Step{Seconds: b.Seconds})
}
