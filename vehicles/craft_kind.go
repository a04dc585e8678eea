package vehicles

import (
	"errors"
	"fmt"
	"slices"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/physics/body"
	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/simd"
	"github.com/slipstream/slipstream/vehicles/internal/compiled"
	"github.com/slipstream/slipstream/vehicles/internal/kernels"
)

// RegisterCraft registers the built-in craft in rules as the exact (deterministic) kind "craft".
// Each tuning is a variant.
func RegisterCraft(rules *predict.Rules, tunings ...CraftTuning) (*predict.Kind[CraftInput, predict.None], error) {
	def, err := DefineCraft[CraftInput, predict.None](rules, "craft", func(input *CraftInput) *CraftInput { return input }, tunings...)
	if err != nil {
		return nil, err
	}
	def.Exact = true
	return def.Register()
}

// DefineCraft is [DefineCar] for the craft. The kind is predict.Pure: it collides with static
// geometry, passes through other entities, and is stepped through ticks that the server skips.
func DefineCraft[I, S any](rules *predict.Rules, name string, controls func(*I) *CraftInput, tunings ...CraftTuning) (*predict.Definition[I, S], error) {
	if err := validateKindArguments(rules, controls, len(tunings)); err != nil {
		return nil, fmt.Errorf("vehicles: craft kind %q: %w", name, err)
	}
	def := predict.Define[I, S](rules, name, predict.Pure{StepSkippedServerTicks: true})
	def.Bodies, def.RenderBetweenTicks, def.Tuning = nil, true, hashCraftVariants(tunings)
	controls(&def.NeutralInput).Brake = 1
	for i, tuning := range tunings {
		if err := tuning.Validate(); err != nil {
			return nil, fmt.Errorf("vehicles: craft kind %q: tuning %d: %w", name, i, err)
		}
		const mass = 1000 // kg; it affects only impulses from game code
		hull := physics.DefaultBodyDef(physics.Box(mgl64.Vec3{tuning.Width, tuning.Height, tuning.Length}), mass)
		hull.Friction, hull.SleepAfter, hull.AngularDamping = 0.05, 0, 0
		def.Bodies = append(def.Bodies, hull)
	}
	variants := slices.Clone(tunings)
	def.Kernel = func(group *physics.Group) (predict.Kernel[I], error) {
		k := &craftKernel[I]{group: group, data: &group.Store().Data, variants: variants, selectInput: controls}
		var errs [3]error
		// Control overwrites the controls before every step, from inputs that predict replicates.
		k.controls, errs[0] = simd.AddColumns[kernels.CraftControls](group.Store(), simd.Scratch)
		k.tuning, errs[1] = simd.AddColumns[kernels.CraftTuning](group.Store(), simd.Fixed)
		k.probes, errs[2] = group.AddProbes()
		group.SetModel(k)
		return k, errors.Join(errs[:]...)
	}
	return def, nil
}

// craftKernel is the predict.Kernel and the physics.Model of a craft kind.
type craftKernel[I any] struct {
	group       *physics.Group
	data        *simd.Data
	variants    []CraftTuning
	selectInput func(*I) *CraftInput
	controls    simd.Part[kernels.CraftControls]
	tuning      simd.Part[kernels.CraftTuning]
	probes      simd.Part[body.Probes]
}

// Fit sets the tuning and the hover pads of the craft that has just been spawned in slot.
func (k *craftKernel[I]) Fit(slot, variant int) {
	block, lane := simd.Locate(slot)
	tuning, out, probes := k.variants[min(variant, len(k.variants)-1)], &k.tuning.In(k.data)[block], &k.probes.In(k.data)[block]
	out.Thrust[lane], out.Brake[lane], out.Grip[lane] = float32(tuning.Thrust), float32(tuning.Brake), float32(tuning.Grip)
	out.DragCoefficient[lane], out.HoverHeight[lane] = float32(tuning.Thrust/(tuning.TopSpeed*tuning.TopSpeed)), float32(tuning.HoverHeight)
	out.MaxAngularVelocity.SetLane(lane, mgl32.Vec3{float32(tuning.PitchRate), float32(tuning.YawRate), float32(tuning.RollRate)})
	out.Gravity[lane] = float32(exact.Len(k.group.World().Settings().Gravity))
	probes.Length[lane] = float32(3 * tuning.HoverHeight)
	for i := range probes.Mounts {
		signX, signZ := float64(1-i%2*2), float64(1-i/2*2)
		probes.Mounts[i].SetLane(lane, mgl32.Vec3{float32(tuning.Width * 0.4 * signX), 0, float32(tuning.Length * 0.4 * signZ)})
	}
}

// Control copies the tick's inputs to the controls.
func (k *craftKernel[I]) Control(inputs []I) {
	blocks := k.controls.In(k.data)
	for slot := range inputs {
		block, lane := simd.Locate(slot)
		input, controls := k.selectInput(&inputs[slot]), &blocks[block]
		controls.Steer[lane], controls.Pitch[lane], controls.Roll[lane] = input.Steer, input.Pitch, input.Roll
		controls.Throttle[lane], controls.Brake[lane] = input.Throttle, input.Brake
	}
}

// Simulate runs the craft kernel on batch.
func (k *craftKernel[I]) Simulate(batch *physics.Batch) {
	step, first := timeStepOf(batch), batch.FirstBlock
	compiled.StepCraft(batch.Lanes, batch.Motion, batch.Probes, batch.Ground, k.controls.In(k.data)[first:], k.tuning.In(k.data)[first:], &step)
}

// Reset does nothing, because a craft has no state but that of its rigid body.
func (*craftKernel[I]) Reset(int) {}
