package predict

import (
	"cmp"

	"github.com/slipstream/slipstream/driver"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict/internal/callback"
	"github.com/slipstream/slipstream/predict/internal/entity"
	"github.com/slipstream/slipstream/predict/internal/inputs"
	"github.com/slipstream/slipstream/simd"
)

// tableOperations is a *typedTable with any type arguments.
type tableOperations interface {
	newServerInputs() inputs.ServerTable
	newClientInputs() inputs.ClientTable
}

// typedTable runs one kind's game code on one peer. It implements entity.Code.
type typedTable[I, S any] struct {
	entity.Records[I, S]
	peer   *peer
	def    *Definition[I, S]
	kernel Kernel[I]
}

func (k *Kind[I, S]) addTable(p *peer) (tableOperations, error) {
	t, table := &typedTable[I, S]{peer: p, def: &k.def}, p.sim.AddTable(k.descriptor, k.def.Kernel != nil)
	var kernelErr, recordsErr error
	if k.def.Kernel != nil {
		t.kernel, kernelErr = k.def.Kernel(table.Group)
	}
	t.Records, recordsErr = entity.NewRecords[I, S](table)
	table.Code = t
	return t, cmp.Or(kernelErr, recordsErr)
}

// gameState returns the present game state of a slot.
func (t *typedTable[I, S]) gameState(slot int) *S { return &t.Game.In(t.Table.Data)[slot] }

// beginStep returns the Step for a call to game code.
func (t *typedTable[I, S]) beginStep(slot int) *Step {
	t.peer.sim.BeginGameCode(t.Table, slot)
	return &t.peer.step
}

func (t *typedTable[I, S]) InitializeSlot(slot, variant int) {
	if callbacks := &t.peer.sim.Callbacks; t.kernel != nil {
		defer callbacks.Exit(callbacks.Enter(callback.Kernel))
		t.kernel.Fit(slot, variant)
	}
	t.Inputs.Applied.In(t.Table.Data)[slot] = t.def.NeutralInput
}

func (t *typedTable[I, S]) Simulate() {
	applied := t.ApplyInputs()
	if t.kernel != nil {
		t.kernel.Control(applied)
	}
	if simulate, callbacks := t.def.Simulate, &t.peer.sim.Callbacks; simulate != nil {
		defer callbacks.Exit(callbacks.Enter(callback.Simulate))
		states, sources := t.Game.In(t.Table.Data), t.Table.Sources()
		for slot := range t.Table.Data.Slots() {
			if sources[slot].Source != driver.NotStepped {
				simulate(t.beginStep(slot), applied[slot], &states[slot])
			}
		}
	}
}

func (t *typedTable[I, S]) AfterStep() {
	if afterStep, callbacks := t.def.AfterStep, &t.peer.sim.Callbacks; afterStep != nil {
		defer callbacks.Exit(callbacks.Enter(callback.AfterStep))
		states, sources := t.Game.In(t.Table.Data), t.Table.Sources()
		for slot := range t.Table.Data.Slots() {
			if sources[slot].Source != driver.NotStepped {
				afterStep(t.beginStep(slot), &states[slot])
			}
		}
	}
}

func (t *typedTable[I, S]) CorrectionSpeed(data *simd.Data, slot int, motion physics.State) float64 {
	callbacks := &t.peer.sim.Callbacks
	if t.def.CorrectionSpeed == nil {
		return motion.Speed()
	} else if callbacks.Current() == callback.CorrectionSpeed { // It has called CorrectionStats.
		return 0
	}
	defer callbacks.Exit(callbacks.Enter(callback.CorrectionSpeed))
	if speed := t.def.CorrectionSpeed(motion, t.Game.In(data)[slot]); speed > 0 { // NaN is not.
		return min(speed, physics.MaxSpeed)
	}
	return 0
}

func (t *typedTable[I, S]) inputPolicy() inputs.Policy[I] {
	policy := inputs.Policy[I]{Table: t.Table, Parts: t.Inputs, Neutral: t.def.NeutralInput}
	if t.def.GatherServerInput != nil {
		policy.Gather = t.gatherInput
	}
	if t.def.GuessInput != nil {
		policy.Extrapolate = t.extrapolateInput
	}
	return policy
}

func (t *typedTable[I, S]) gatherInput(slot int) I {
	defer t.peer.sim.Callbacks.Exit(t.peer.sim.Callbacks.Enter(callback.GatherServerInput))
	return t.def.GatherServerInput(t.beginStep(slot), *t.gameState(slot))
}

func (t *typedTable[I, S]) extrapolateInput(slot int, previous I, age int) I {
	defer t.peer.sim.Callbacks.Exit(t.peer.sim.Callbacks.Enter(callback.GuessInput))
	return t.def.GuessInput(t.beginStep(slot), previous, age)
}

func (t *typedTable[I, S]) newServerInputs() inputs.ServerTable {
	return inputs.NewServerTable(t.inputPolicy())
}

func (t *typedTable[I, S]) newClientInputs() inputs.ClientTable {
	return inputs.NewClientTable(t.inputPolicy())
}
