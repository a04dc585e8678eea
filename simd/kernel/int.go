package kernel

import (
	"unsafe"

	"github.com/slipstream/slipstream/simd"
	"github.com/slipstream/slipstream/simd/kernel/internal/ir"
)

// Int is an int32 in each lane. Arithmetic wraps. The zero Int is 0.
type Int [simd.Lanes]int32

// ConstInt returns c broadcast to every lane.
func ConstInt(c int32) (i Int) {
	for lane := range i {
		i[lane] = c
	}
	return i
}

func (a Int) operand() ir.Operand {
	return ir.Operand{Type: ir.Int, Value: *(*ir.Value)(unsafe.Pointer(&a))}
}

func applyIntNode(n ir.Node, operands ...ir.Operand) Int {
	n.Type = ir.Int
	result := ir.Apply(n, operands...)
	return *(*Int)(unsafe.Pointer(&result))
}

func applyIntOp(op ir.Op, operands ...ir.Operand) Int {
	return applyIntNode(ir.Node{Op: op}, operands...)
}

func (a Int) shift(op ir.Op, count uint) Int {
	if count%32 == 0 {
		return a
	}
	return applyIntNode(ir.Node{Op: op, Imm: uint32(count % 32)}, a.operand())
}

// Add returns a + b.
func (a Int) Add(b Int) Int { return applyIntOp(ir.IntAdd, a.operand(), b.operand()) }

// Sub returns a - b.
func (a Int) Sub(b Int) Int { return applyIntOp(ir.IntSub, a.operand(), b.operand()) }

// Mul returns the low 32 bits of a * b.
func (a Int) Mul(b Int) Int { return applyIntOp(ir.IntMul, a.operand(), b.operand()) }

// Plus returns a + c.
func (a Int) Plus(c int32) Int { return a.Add(ConstInt(c)) }

// Min returns the lesser of a and b.
func (a Int) Min(b Int) Int { return applyIntOp(ir.IntMin, a.operand(), b.operand()) }

// Max returns the greater of a and b.
func (a Int) Max(b Int) Int { return applyIntOp(ir.IntMax, a.operand(), b.operand()) }

// Clamp limits a to the range [low, high].
func (a Int) Clamp(low, high Int) Int { return a.Max(low).Min(high) }

// And returns a & b.
func (a Int) And(b Int) Int { return applyIntOp(ir.And, a.operand(), b.operand()) }

// Or returns a | b.
func (a Int) Or(b Int) Int { return applyIntOp(ir.Or, a.operand(), b.operand()) }

// Xor returns a ^ b.
func (a Int) Xor(b Int) Int { return applyIntOp(ir.Xor, a.operand(), b.operand()) }

// ShiftLeft returns a << count, for a count taken modulo 32.
func (a Int) ShiftLeft(count uint) Int { return a.shift(ir.ShiftLeft, count) }

// ShiftRight returns the arithmetic shift a >> count, for a count taken modulo 32.
func (a Int) ShiftRight(count uint) Int { return a.shift(ir.ShiftRightSigned, count) }

// ShiftRightUnsigned returns the logical shift a >> count, for a count taken modulo 32.
func (a Int) ShiftRightUnsigned(count uint) Int { return a.shift(ir.ShiftRight, count) }

// Greater returns a > b.
func (a Int) Greater(b Int) Mask { return applyMaskOp(ir.IntGreater, a.operand(), b.operand()) }

// Less returns a < b.
func (a Int) Less(b Int) Mask { return b.Greater(a) }

// Equal returns a == b.
func (a Int) Equal(b Int) Mask { return applyMaskOp(ir.IntEqual, a.operand(), b.operand()) }

// Is returns a == c.
func (a Int) Is(c int32) Mask { return a.Equal(ConstInt(c)) }

// Has reports whether all of the given bits are set in a.
func (a Int) Has(bits int32) Mask { return a.And(ConstInt(bits)).Is(bits) }

// Float converts a to the nearest Float.
func (a Int) Float() Float { return applyFloatOp(ir.ToFloat, a.operand()) }

// AsFloat reinterprets a as the IEEE 754 representation of a Float.
func (a Int) AsFloat() Float { return applyFloatOp(ir.Bitcast, a.operand()) }
