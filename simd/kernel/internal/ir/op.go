// Package ir is the kernel compiler's intermediate representation: straight-line SSA code in
// which every operation computes one value per lane.
package ir

import (
	"fmt"
	"math"
)

// Type is the element type of a value.
type Type uint8

// The element types. Each lane of a Mask is all ones or all zeros. A word is 32 bits.
const (
	Float Type = iota
	Int
	Mask
)

// Op is an opcode. In the comments below, Imm, Param, Args and Lane are fields of [Node].
type Op uint8

// Leaf operations have no arguments. Their values are in memory, and can be reloaded instead
// of spilled.
const (
	Const    Op = iota // the constant with bit pattern Imm
	Column             // word Imm of block parameter Param
	Uniform            // word Imm of uniform parameter Param
	MaxIndex           // the largest valid index of table parameter Param

	lastLeaf = MaxIndex
)

// Arithmetic operations. [Eval] defines their semantics.
const (
	Add Op = iota + lastLeaf + 1
	Sub
	Mul
	Div
	Sqrt
	Min
	Max
	Neg
	Abs
	Floor
	Less
	LessEq
	Equal
	Round // converts to Int; the argument must be in range
	ToFloat
	Bitcast // reinterprets the bits as another type
	IntAdd
	IntSub
	IntMul
	IntMin
	IntMax
	UintMin
	IntGreater
	IntEqual
	And
	Or
	Xor
	ShiftLeft // all three shifts are by Imm bits
	ShiftRight
	ShiftRightSigned
	Select

	lastArithmetic = Select
)

// Record loads, and stores.
const (
	Gather      Op = iota + lastArithmetic + 1 // loads word Args[0]+Imm of table Param
	LoadRow                                    // loads word Imm of the lane's record in Param
	StoreColumn                                // stores to word Imm of block Param
	StoreMask                                  // stores one bit per lane to word Imm of block Param
	StoreRow                                   // stores to word Imm of the lane's record in Param

	lastPortable = StoreRow
)

// Lowered operations, which only the vector back ends use. They move records in quads (four
// consecutive words, 128 bits) and transpose them. One vector holds the quad at word Imm of
// the records of lanes Lane, Lane+4, Lane+8 and Lane+12, as far as its width allows.
const (
	GatherQuad Op = iota + lastPortable + 1
	LoadQuad
	StoreQuad
	InterleaveLow // the four interleaves operate within each 128-bit segment
	InterleaveHigh
	InterleaveLowPairs
	InterleaveHighPairs
)

// IsLeaf reports whether op is a constant or a direct load from a parameter.
func (op Op) IsLeaf() bool { return op <= lastLeaf }

// IsStore reports whether op writes memory and produces no value.
func (op Op) IsStore() bool {
	return op == StoreColumn || op == StoreMask || op == StoreRow || op == StoreQuad
}

// IsCommutative reports whether the two arguments of op can be swapped. Min and Max are not
// commutative for NaN and -0.
func (op Op) IsCommutative() bool {
	switch op {
	case Add, Mul, Equal, IntAdd, IntMul, IntMin, IntMax, UintMin, IntEqual, And, Or, Xor:
		return true
	default:
		return false
	}
}

// SignBit is the sign bit of a float32.
const SignBit = 1 << 31

// True is the value of a true lane in a mask.
const True = math.MaxUint32

// Eval evaluates an arithmetic operation on one lane, with arguments a, b and c. It is the
// reference semantics: every back end is bit-identical to it, except for the sign and payload
// of a NaN.
func Eval(op Op, imm, a, b, c uint32) uint32 {
	x, y := math.Float32frombits(a), math.Float32frombits(b)
	switch op {
	case Add:
		return math.Float32bits(x + y)
	case Sub:
		return math.Float32bits(x - y)
	case Mul:
		return math.Float32bits(x * y)
	case Div:
		return math.Float32bits(x / y)
	case Sqrt:
		return math.Float32bits(float32(math.Sqrt(float64(x))))
	case Min:
		return selectBits(x < y, a, b)
	case Max:
		return selectBits(x > y, a, b)
	case Neg:
		return a ^ SignBit
	case Abs:
		return a &^ SignBit
	case Floor:
		return math.Float32bits(float32(math.Floor(float64(x))))
	case Less:
		return selectBits(x < y, True, 0)
	case LessEq:
		return selectBits(x <= y, True, 0)
	case Equal:
		return selectBits(x == y, True, 0)
	case Round:
		return uint32(int32(math.RoundToEven(float64(x))))
	case ToFloat:
		return math.Float32bits(float32(int32(a)))
	case Select:
		return selectBits(a != 0, b, c)
	default:
		return evalInt(op, imm, a, b)
	}
}

func evalInt(op Op, imm, a, b uint32) uint32 {
	switch op {
	case Bitcast:
		return a
	case IntAdd:
		return a + b
	case IntSub:
		return a - b
	case IntMul:
		return a * b
	case IntMin:
		return uint32(min(int32(a), int32(b)))
	case IntMax:
		return uint32(max(int32(a), int32(b)))
	case UintMin:
		return min(a, b)
	case IntGreater:
		return selectBits(int32(a) > int32(b), True, 0)
	case IntEqual:
		return selectBits(a == b, True, 0)
	case And:
		return a & b
	case Or:
		return a | b
	case Xor:
		return a ^ b
	case ShiftLeft:
		return a << imm
	case ShiftRight:
		return a >> imm
	case ShiftRightSigned:
		return uint32(int32(a) >> imm)
	default:
		panic(fmt.Sprintf("ir.Eval: op %d is not arithmetic", op))
	}
}

func selectBits(condition bool, ifTrue, ifFalse uint32) uint32 {
	if condition {
		return ifTrue
	}
	return ifFalse
}
