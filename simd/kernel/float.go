package kernel

import (
	"math"
	"unsafe"

	"github.com/slipstream/slipstream/simd"
	"github.com/slipstream/slipstream/simd/kernel/internal/ir"
)

// Float is a float32 in each lane. The zero Float is 0.
type Float [simd.Lanes]float32

// Const returns c broadcast to every lane.
func Const(c float32) (f Float) {
	for lane := range f {
		f[lane] = c
	}
	return f
}

func (a Float) operand() ir.Operand {
	return ir.Operand{Type: ir.Float, Value: *(*ir.Value)(unsafe.Pointer(&a))}
}

func applyFloatOp(op ir.Op, operands ...ir.Operand) Float {
	result := ir.Apply(ir.Node{Op: op, Type: ir.Float}, operands...)
	return *(*Float)(unsafe.Pointer(&result))
}

// Add returns a + b.
func (a Float) Add(b Float) Float { return applyFloatOp(ir.Add, a.operand(), b.operand()) }

// Sub returns a - b.
func (a Float) Sub(b Float) Float { return applyFloatOp(ir.Sub, a.operand(), b.operand()) }

// Mul returns a * b. It is never fused with an addition.
func (a Float) Mul(b Float) Float { return applyFloatOp(ir.Mul, a.operand(), b.operand()) }

// Div returns a / b, correctly rounded.
func (a Float) Div(b Float) Float { return applyFloatOp(ir.Div, a.operand(), b.operand()) }

// Plus returns a + c.
func (a Float) Plus(c float32) Float { return a.Add(Const(c)) }

// Times returns a * c.
func (a Float) Times(c float32) Float { return a.Mul(Const(c)) }

// Square returns a * a.
func (a Float) Square() Float { return a.Mul(a) }

// Inverse returns the reciprocal, 1 / a.
func (a Float) Inverse() Float { return Const(1).Div(a) }

// Sqrt returns the square root of a, correctly rounded.
func (a Float) Sqrt() Float { return applyFloatOp(ir.Sqrt, a.operand()) }

// Neg returns -a.
func (a Float) Neg() Float { return applyFloatOp(ir.Neg, a.operand()) }

// Abs returns the absolute value of a.
func (a Float) Abs() Float { return applyFloatOp(ir.Abs, a.operand()) }

// Floor returns the greatest integer value less than or equal to a.
func (a Float) Floor() Float { return applyFloatOp(ir.Floor, a.operand()) }

// Min returns a if a < b, and otherwise b. It returns b if either is NaN.
func (a Float) Min(b Float) Float { return applyFloatOp(ir.Min, a.operand(), b.operand()) }

// Max returns a if a > b, and otherwise b. It returns b if either is NaN.
func (a Float) Max(b Float) Float { return applyFloatOp(ir.Max, a.operand(), b.operand()) }

// AtLeast returns a.Max(Const(c)).
func (a Float) AtLeast(c float32) Float { return a.Max(Const(c)) }

// AtMost returns a.Min(Const(c)).
func (a Float) AtMost(c float32) Float { return a.Min(Const(c)) }

// Clamp limits a to the range [low, high]. It returns low if a is NaN.
func (a Float) Clamp(low, high Float) Float { return a.Max(low).Min(high) }

// Within clamps a to the range [-limit, limit].
func (a Float) Within(limit Float) Float { return a.Clamp(limit.Neg(), limit) }

// Saturate clamps a to the range [0, 1].
func (a Float) Saturate() Float { return a.AtLeast(0).AtMost(1) }

// Lerp interpolates linearly from a at t = 0 to b at t = 1.
func (a Float) Lerp(b, t Float) Float { return a.Add(b.Sub(a).Mul(t)) }

// Sign returns -1 if a < 0, and otherwise 1.
func (a Float) Sign() Float { return a.Below(0).Select(Const(-1), Const(1)) }

// Flush returns 0 if a is NaN or its magnitude is at most threshold, and otherwise a. Use it
// to flush decaying values to zero, because denormals are slow on many CPUs.
func (a Float) Flush(threshold float32) Float { return a.Abs().Above(threshold).Keep(a) }

// Less returns a < b.
func (a Float) Less(b Float) Mask { return applyMaskOp(ir.Less, a.operand(), b.operand()) }

// LessEq returns a <= b.
func (a Float) LessEq(b Float) Mask { return applyMaskOp(ir.LessEq, a.operand(), b.operand()) }

// Greater returns a > b.
func (a Float) Greater(b Float) Mask { return b.Less(a) }

// Equal returns a == b.
func (a Float) Equal(b Float) Mask { return applyMaskOp(ir.Equal, a.operand(), b.operand()) }

// Below returns a < c.
func (a Float) Below(c float32) Mask { return a.Less(Const(c)) }

// Above returns a > c.
func (a Float) Above(c float32) Mask { return a.Greater(Const(c)) }

// Round converts a to the nearest Int, with ties to even. Out-of-range values saturate, and
// NaN converts to math.MinInt32.
func (a Float) Round() Int {
	const maxConvertible = 1<<31 - 128 // the largest float32 below 2^31
	return applyIntOp(ir.Round, a.AtLeast(math.MinInt32).AtMost(maxConvertible).operand())
}

// Bits returns the IEEE 754 representation of a, with every NaN canonicalised to 0x7fc00000.
func (a Float) Bits() Int {
	const quietNaN = 0x7fc00000
	return a.Equal(a).SelectInt(applyIntOp(ir.Bitcast, a.operand()), ConstInt(quietNaN)) //nolint:gocritic // NaN is unequal to itself
}
