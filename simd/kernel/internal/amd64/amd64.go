// Package amd64 is the kernel compiler's back end for AVX-512 and AVX2.
package amd64

import (
	"fmt"

	"github.com/slipstream/slipstream/simd/kernel/internal/ir"
	"github.com/slipstream/slipstream/simd/kernel/internal/vector"
)

// paramRegisters holds the parameter pointers. BX points to the spill slots, CX is the lane
// counter, and AX and DX are scratch. R14 and R15 are reserved by the Go runtime and the
// dynamic linker.
var paramRegisters = [ir.MaxParams]string{"SI", "DI", "R8", "R9", "R10", "R11", "R12", "R13"}

// CompileAVX512 returns the assembly for p as the function symbol, with 16 lanes per
// iteration.
func CompileAVX512(p *ir.Program, symbol string) string {
	return (&target{Assembly: vector.Assembly{Program: p, Symbol: symbol, PoolEntryWords: 1}, laneCount: 16}).compileFunction()
}

// CompileAVX2 returns the assembly for p as the function symbol, with 8 lanes per iteration.
func CompileAVX2(p *ir.Program, symbol string) string {
	return (&target{Assembly: vector.Assembly{Program: p, Symbol: symbol, PoolEntryWords: 8}, laneCount: 8}).compileFunction()
}

type target struct {
	vector.Assembly
	laneCount int // per vector register
}

func (t *target) isAVX512() bool { return t.laneCount == 16 }

func (t *target) Properties() vector.Properties {
	if t.isAVX512() {
		return vector.Properties{VectorRegisterCount: 32, MaskRegisterCount: 7, SchedulingWindow: 400}
	}
	return vector.Properties{VectorRegisterCount: 16, SchedulingWindow: 200}
}

func (t *target) compileFunction() string {
	t.WriteInstruction("LEAQ 63(SP), BX")
	t.WriteInstruction("ANDQ $-64, BX")
	for i, p := range t.Program.Params {
		t.WriteInstruction("MOVQ %s, %s", t.PointerOperand(i), paramRegisters[i])
		if p.IsIndexed() {
			t.WriteInstruction("MOVQ %s, AX", t.MaxIndexOperand(i))
			t.WriteInstruction("MOVL AX, %s", t.formatSpillSlot(i, 0))
		}
	}
	t.WriteInstruction("XORL CX, CX")
	t.WriteLabel("loop")
	slotCount := vector.Compile(t.Program, t)
	t.WriteInstruction("ADDQ $%d, CX", t.laneCount)
	t.AdvancePointers(t.laneCount, func(param, bytes int) { t.WriteInstruction("ADDQ $%d, %s", bytes, paramRegisters[param]) }, "TESTQ $15, CX", "JNZ next")
	t.WriteInstruction("CMPQ CX, lanes+0(FP)")
	t.WriteInstruction("JLT loop")
	t.WriteInstruction("VZEROUPPER")
	t.WriteInstruction("RET")
	return t.FormatFunction(slotCount*4*t.laneCount + 64)
}

func (t *target) usesMaskRegister(valueType ir.Type) bool {
	return t.isAVX512() && valueType == ir.Mask
}

func (t *target) formatRegister(index int, valueType ir.Type) string {
	switch {
	case t.usesMaskRegister(valueType):
		return fmt.Sprintf("K%d", index+1) // K0 cannot be used as a write mask.
	case t.isAVX512():
		return fmt.Sprintf("Z%d", index)
	}
	return fmt.Sprintf("Y%d", index)
}

func (t *target) formatSpillSlot(index, lane int) string {
	return fmt.Sprintf("%d(BX)", 4*(index*t.laneCount+lane))
}

func (t *target) formatParamWord(param, index int) string {
	return fmt.Sprintf("%d(%s)", 4*index, paramRegisters[param])
}

// formatOperand returns the operand for location, and whether it is a single word that must be
// broadcast.
func (t *target) formatOperand(location vector.Location) (text string, broadcast bool) {
	switch n := location.Node; {
	case location.Register != vector.None:
		return t.formatRegister(location.Register, n.Type), false
	case location.SpillSlot != vector.None:
		return t.formatSpillSlot(location.SpillSlot, 0), false
	case n.Op == ir.Const:
		return fmt.Sprintf("%s+%d(SB)", t.PoolSymbol(), t.InternConstant(n.Imm)), t.isAVX512()
	case n.Op == ir.MaxIndex:
		return t.formatSpillSlot(n.Param, 0), true
	default:
		return t.formatParamWord(n.Param, int(n.Imm)), n.Op == ir.Uniform
	}
}

func (t *target) CanFoldLoad(n ir.Node, arg int, location vector.Location) bool {
	if _, broadcast := t.formatOperand(location); broadcast && !t.isAVX512() || t.usesMaskRegister(location.Node.Type) {
		return false
	}
	return arg == 1 && n.Arity > 1
}

func (t *target) selectMoveMnemonic(valueType ir.Type) string {
	if t.usesMaskRegister(valueType) {
		return "KMOVW"
	}
	return "VMOVUPS"
}

func (t *target) Load(register int, location vector.Location) {
	source, broadcast := t.formatOperand(location)
	instruction := t.selectMoveMnemonic(location.Node.Type)
	if broadcast && !t.usesMaskRegister(location.Node.Type) {
		instruction = "VBROADCASTSS"
	}
	t.WriteInstruction("%s %s, %s", instruction, source, t.formatRegister(register, location.Node.Type))
}

func (t *target) Spill(v vector.Location) {
	t.WriteInstruction("%s %s, %s", t.selectMoveMnemonic(v.Node.Type), t.formatRegister(v.Register, v.Node.Type), t.formatSpillSlot(v.SpillSlot, 0))
}
