package entity

import (
	"cmp"
	"unsafe"

	"github.com/slipstream/slipstream/simd"
)

// Inputs are the keys to a table's arrays of input type I.
type Inputs[I any] struct {
	Applied simd.Part[I] // State: the input of the last tick.
	Next    simd.Part[I] // Scratch: the input for the current tick.
}

// Records are the arrays of a table that depend on its input type I and state type S. They
// implement the accessors of [Code].
type Records[I, S any] struct {
	Table  *Table
	Inputs Inputs[I]
	Game   simd.Part[S]
}

// NewRecords completes a table's state layout. Call it after the kind's kernel has added its own parts.
func NewRecords[I, S any](t *Table) (Records[I, S], error) {
	r, store := Records[I, S]{Table: t}, t.Group.Store()
	var errs [4]error
	errs[0] = t.addParts()
	r.Inputs.Applied, errs[1] = simd.AddRecords[I](store, simd.State)
	r.Inputs.Next, errs[2] = simd.AddRecords[I](store, simd.Scratch)
	t.FirstGameField = len(store.StateFields())
	r.Game, errs[3] = simd.AddRecords[S](store, simd.State)
	t.Fields = store.StateFields()
	return r, cmp.Or(errs[:]...)
}

// NextInput implements [Code].
func (r *Records[I, S]) NextInput(slot int) unsafe.Pointer {
	return unsafe.Pointer(&r.Inputs.Next.In(r.Table.Data)[slot])
}

// AppliedInput implements [Code].
func (r *Records[I, S]) AppliedInput(data *simd.Data, slot int) unsafe.Pointer {
	return unsafe.Pointer(&r.Inputs.Applied.In(data)[slot])
}

// GameState implements [Code].
func (r *Records[I, S]) GameState(data *simd.Data, slot int) unsafe.Pointer {
	return unsafe.Pointer(&r.Game.In(data)[slot])
}

// ApplyInputs makes the current tick's inputs the applied ones, and returns them by slot.
func (r *Records[I, S]) ApplyInputs() []I {
	data := r.Table.Data
	applied := r.Inputs.Applied.In(data)[:data.Extent()]
	copy(applied, r.Inputs.Next.In(data))
	return applied
}
