package ir

import "fmt"

// Value is the memory of a kernel.Float, Int or Mask. It holds either 16 concrete lanes or,
// during tracing, a symbol: a Ref followed by symbolMarker. One struct type can therefore be
// both the memory layout of a block and its symbolic form.
type Value = [Lanes]uint32

// symbolMarker tags a Value as symbolic. Its 128 arbitrary bits make an accidental match
// negligible.
var symbolMarker = [4]uint32{0x7fa5_11b5, 0x7fb7_4ea3, 0xffa1_ca75, 0x7f9e_c0de}

func newSymbol(ref Ref) Value {
	v := Value{0: uint32(ref)}
	copy(v[1:], symbolMarker[:])
	return v
}

func isSymbol(v Value) bool { return [4]uint32(v[1:]) == symbolMarker }

// readLane returns lane i of the concrete value v. A mask is packed into its first word, one
// bit per lane, which is the form that scalar code reads.
func readLane(v *Value, t Type, i int) uint32 {
	if t == Mask {
		return selectBits(v[0]>>i&1 != 0, True, 0)
	}
	return v[i]
}

// Operand is a value with its type.
type Operand struct {
	Type  Type
	Value Value
}

// Apply evaluates the arithmetic node n immediately if all operands are concrete. Otherwise it
// appends n to the program being traced, and returns a symbol.
func Apply(n Node, operands ...Operand) Value {
	for _, operand := range operands {
		if isSymbol(operand.Value) {
			return newSymbol(traceNode(n, operands...))
		}
	}
	var result Value
	for i := range Lanes {
		var args [3]uint32
		for j := range operands {
			args[j] = readLane(&operands[j].Value, operands[j].Type, i)
		}
		if bits := Eval(n.Op, n.Imm, args[0], args[1], args[2]); n.Type == Mask {
			result[0] |= bits & (1 << i)
		} else {
			result[i] = bits
		}
	}
	return result
}

func traceNode(n Node, operands ...Operand) Ref {
	if activeProgram == nil {
		panic("kernel: a Table, Rows, Words or symbolic value was used outside generate.Write")
	}
	args := make([]Ref, len(operands))
	for i, operand := range operands {
		args[i] = resolveOperand(operand)
	}
	return activeProgram.Add(n.WithArgs(args...))
}

// resolveOperand returns the node of a symbolic operand, or a Const node for a concrete one.
func resolveOperand(operand Operand) Ref {
	if isSymbol(operand.Value) {
		return Ref(operand.Value[0])
	}
	bits := readLane(&operand.Value, operand.Type, 0)
	for i := range Lanes {
		if readLane(&operand.Value, operand.Type, i) != bits {
			panic(usageError{fmt.Errorf("a constant differs between lanes 0 and %d, so results would depend on the slot index", i)})
		}
	}
	return activeProgram.Add(Node{Op: Const, Type: operand.Type, Imm: bits})
}
