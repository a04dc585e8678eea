package kernel

import (
	"github.com/slipstream/slipstream/simd"
	"github.com/slipstream/slipstream/simd/kernel/internal/ir"
)

// Mask is a boolean in each lane. The zero Mask is false.
//
// A Mask field of a block is an output from a kernel to scalar code, which reads it with
// [Mask.Bits]. Kernels cannot load it, and it cannot be simulation state: use an Int for that.
type Mask [simd.Lanes]uint32

// Bits returns the mask as a bit set, with lane 0 in the least significant bit. It is for
// scalar code. The bits of lanes past the kernel call's lane count are undefined.
func (m *Mask) Bits() uint16 { return uint16(m[0]) }

func (m Mask) operand() ir.Operand { return ir.Operand{Type: ir.Mask, Value: m} }

func applyMaskOp(op ir.Op, operands ...ir.Operand) Mask {
	return ir.Apply(ir.Node{Op: op, Type: ir.Mask}, operands...)
}

// And returns m && n.
func (m Mask) And(n Mask) Mask { return applyMaskOp(ir.And, m.operand(), n.operand()) }

// Or returns m || n.
func (m Mask) Or(n Mask) Mask { return applyMaskOp(ir.Or, m.operand(), n.operand()) }

// Xor returns m != n.
func (m Mask) Xor(n Mask) Mask { return applyMaskOp(ir.Xor, m.operand(), n.operand()) }

// Not returns !m.
func (m Mask) Not() Mask { return m.Xor(Mask{0: 1<<simd.Lanes - 1}) }

// Select returns ifTrue in the lanes where m is true, and ifFalse in the others.
func (m Mask) Select(ifTrue, ifFalse Float) Float {
	return applyFloatOp(ir.Select, m.operand(), ifTrue.operand(), ifFalse.operand())
}

// Keep returns value in the lanes where m is true, and 0 in the others.
func (m Mask) Keep(value Float) Float { return m.Select(value, Float{}) }

// SelectInt is Select for Int.
func (m Mask) SelectInt(ifTrue, ifFalse Int) Int {
	return applyIntOp(ir.Select, m.operand(), ifTrue.operand(), ifFalse.operand())
}

// SelectVec3 is Select for Vec3.
func (m Mask) SelectVec3(ifTrue, ifFalse Vec3) Vec3 {
	return Vec3{m.Select(ifTrue.X, ifFalse.X), m.Select(ifTrue.Y, ifFalse.Y), m.Select(ifTrue.Z, ifFalse.Z)}
}

// SelectIntVec3 is Select for IntVec3.
func (m Mask) SelectIntVec3(ifTrue, ifFalse IntVec3) IntVec3 {
	return IntVec3{m.SelectInt(ifTrue.X, ifFalse.X), m.SelectInt(ifTrue.Y, ifFalse.Y), m.SelectInt(ifTrue.Z, ifFalse.Z)}
}

// SelectQuat is Select for Quat.
func (m Mask) SelectQuat(ifTrue, ifFalse Quat) Quat {
	return Quat{m.Select(ifTrue.W, ifFalse.W), m.SelectVec3(ifTrue.V, ifFalse.V)}
}
