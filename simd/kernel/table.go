package kernel

import "github.com/slipstream/slipstream/simd/kernel/internal/ir"

// Table is a read-only kernel parameter from which each lane gathers a record by index. T is a
// struct of Float and Int values; only the fields that the kernel uses are loaded. The
// compiled kernel panics if the table is empty.
type Table[T any] struct {
	_       [0]T
	binding ir.ParamBinding
}

// At returns the record at index. An out-of-range index, including a negative one, selects the
// last record.
func (t Table[T]) At(index Int) T { return ir.GatherRecord[T](t.binding, index.operand().Value) }

// ParamKind identifies the parameter type to the compiler. Kernels do not call it.
func (Table[T]) ParamKind(ir.ParamBinding) ir.ParamKind { return ir.TableParam }

// Words is a read-only kernel parameter of at least four floats, from which each lane gathers
// four consecutive values. It suits grids in which adjacent cells share vertices.
type Words struct{ binding ir.ParamBinding }

// At returns the four floats that start at index, or the last four if any of them is out of
// range.
func (w Words) At(index Int) [4]Float {
	return ir.GatherRecord[[4]Float](w.binding, index.operand().Value)
}

// ParamKind identifies the parameter type to the compiler. Kernels do not call it.
func (Words) ParamKind(ir.ParamBinding) ir.ParamKind { return ir.WordsParam }

// Rows is a kernel parameter with one record per lane, in lane order. It converts between
// structure-of-arrays blocks and the array-of-structures layout that scalar code and tables
// use. The length of its slice must be rounded up to whole blocks. A kernel may either load it
// or store it once, but not both.
type Rows[T any] struct {
	_       [0]T
	binding ir.ParamBinding
}

// Load returns the lane's record.
func (r Rows[T]) Load() T { return ir.LoadRecord[T](r.binding) }

// Store sets the lane's record.
func (r Rows[T]) Store(record T) { ir.StoreRecord(r.binding, record) }

// ParamKind identifies the parameter type to the compiler. Kernels do not call it.
func (Rows[T]) ParamKind(ir.ParamBinding) ir.ParamKind { return ir.RowsParam }
