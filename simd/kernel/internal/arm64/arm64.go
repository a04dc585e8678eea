// Package arm64 is the kernel compiler's back end for NEON.
package arm64

import (
	"fmt"

	"github.com/slipstream/slipstream/simd/kernel/internal/ir"
	"github.com/slipstream/slipstream/simd/kernel/internal/vector"
)

// R0 to R7 hold the parameter pointers, R8 is the lane counter and R9 the lane count. R10
// points to the spill slots and R11 to the constant pool. R12 to R15 and V31 are scratch.
const (
	laneCount       = 4 // per vector register
	scratchRegister = 31
)

// CompileNEON returns the assembly for p as the function symbol, with 4 lanes per iteration.
func CompileNEON(p *ir.Program, symbol string) string {
	t := &target{vector.Assembly{Program: p, Symbol: symbol, PoolEntryWords: laneCount}}
	t.WriteInstruction("MOVD lanes+0(FP), R9")
	t.WriteInstruction("ADD $16, RSP, R10")
	t.WriteInstruction("MOVD $%s(SB), R11", t.PoolSymbol())
	for i, param := range p.Params {
		t.WriteInstruction("MOVD %s, R%d", t.PointerOperand(i), i)
		if param.IsIndexed() {
			t.WriteInstruction("MOVD %s, R12", t.MaxIndexOperand(i))
			t.WriteInstruction("MOVW R12, %s", formatSpillSlot(i, 0))
		}
	}
	t.WriteInstruction("MOVD ZR, R8")
	t.WriteLabel("loop")
	slotCount := vector.Compile(p, t)
	t.WriteInstruction("ADD $%d, R8", laneCount)
	t.AdvancePointers(laneCount, func(param, bytes int) { t.WriteInstruction("ADD $%d, R%d", bytes, param) }, "TST $15, R8", "BNE next")
	t.WriteInstruction("CMP R9, R8")
	t.WriteInstruction("BLT loop")
	t.WriteInstruction("RET")
	return t.FormatFunction(slotCount*4*laneCount + 16)
}

type target struct{ vector.Assembly }

func (*target) Properties() vector.Properties {
	return vector.Properties{VectorRegisterCount: 31, SchedulingWindow: 200}
}

func (*target) CanFoldLoad(ir.Node, int, vector.Location) bool { return false }

func formatSpillSlot(index, lane int) string { return fmt.Sprintf("%d(R10)", 4*(index*laneCount+lane)) }

func formatParamWord(param, index int) string { return fmt.Sprintf("%d(R%d)", 4*index, param) }

func (t *target) Load(register int, source vector.Location) {
	switch n := source.Node; {
	case source.SpillSlot != vector.None:
		t.WriteInstruction("FMOVQ %s, F%d", formatSpillSlot(source.SpillSlot, 0), register)
	case n.Op == ir.Const:
		t.WriteInstruction("FMOVQ %d(R11), F%d", t.InternConstant(n.Imm), register)
	case n.Op == ir.Column:
		t.WriteInstruction("FMOVQ %s, F%d", formatParamWord(n.Param, int(n.Imm)), register)
	case n.Op == ir.MaxIndex:
		t.emitBroadcast(register, formatSpillSlot(n.Param, 0))
	default:
		t.emitBroadcast(register, formatParamWord(n.Param, int(n.Imm)))
	}
}

func (t *target) emitBroadcast(register int, source string) {
	t.WriteInstruction("FMOVS %s, F%d", source, register)
	t.WriteInstruction("VDUP V%d.S[0], V%[1]d.S4", register)
}

func (t *target) Spill(v vector.Location) {
	t.WriteInstruction("FMOVQ F%d, %s", v.Register, formatSpillSlot(v.SpillSlot, 0))
}

func (t *target) Emit(n ir.Node, result int, args []vector.Location) {
	address := formatParamWord(n.Param, int(n.Imm))
	if n.Op == ir.LoadQuad || n.Op == ir.StoreQuad {
		address = formatParamWord(n.Param, n.Lane*t.Program.Params[n.Param].WordCount+int(n.Imm))
	}
	switch n.Op {
	case ir.GatherQuad:
		t.WriteInstruction("MOVWU %s, R12", formatSpillSlot(args[0].SpillSlot, n.Lane))
		t.WriteInstruction("ADD R12<<2, R%d, R12", n.Param)
		t.WriteInstruction("FMOVQ %d(R12), F%d", 4*n.Imm, result)
	case ir.LoadQuad:
		t.WriteInstruction("FMOVQ %s, F%d", address, result)
	case ir.StoreColumn, ir.StoreQuad:
		t.WriteInstruction("FMOVQ F%d, %s", args[0].Register, address)
	case ir.StoreMask:
		t.emitStoreMask(n, args[0].Register)
	default:
		var registers [3]int
		for i, arg := range args {
			registers[i] = arg.Register
		}
		t.emitArithmetic(n, result, registers[0], registers[1], registers[2])
	}
}

// emitStoreMask emits a read-modify-write of this vector's 4 bits in the block's 16-bit mask.
func (t *target) emitStoreMask(n ir.Node, register int) {
	t.WriteInstruction("FMOVQ %d(R11), F%d", t.InternWords(1, 2, 4, 8), scratchRegister)
	t.emitBinary(encodings[ir.And], scratchRegister, scratchRegister, register)
	t.WriteInstruction("VADDV V%d.S4, V%[1]d", scratchRegister)
	t.WriteInstruction("FMOVS F%d, R12", scratchRegister)
	t.WriteInstruction("AND $15, R8, R13")
	t.WriteInstruction("SUB R13<<2, R%d, R14", n.Param)
	t.WriteInstruction("LSL R13, R12")
	t.WriteInstruction("MOVD $15, R15")
	t.WriteInstruction("LSL R13, R15")
	t.WriteInstruction("MOVHU %d(R14), R13", 4*n.Imm)
	t.WriteInstruction("BIC R15, R13")
	t.WriteInstruction("ORR R12, R13")
	t.WriteInstruction("MOVH R13, %d(R14)", 4*n.Imm)
}
