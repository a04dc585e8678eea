package amd64

import (
	"fmt"
	"slices"
	"strings"

	"github.com/slipstream/slipstream/simd/kernel/internal/ir"
	"github.com/slipstream/slipstream/simd/kernel/internal/vector"
)

// mnemonics maps each single-instruction operation to its mnemonic and any immediate. VMINPS
// and VMAXPS have the compare-and-select semantics that ir.Eval specifies.
var mnemonics = map[ir.Op]string{
	ir.Add: "VADDPS", ir.Sub: "VSUBPS", ir.Mul: "VMULPS", ir.Div: "VDIVPS", ir.Sqrt: "VSQRTPS",
	ir.Min: "VMINPS", ir.Max: "VMAXPS", ir.Floor: "VROUNDPS $9",
	ir.Less: "VCMPPS $1", ir.LessEq: "VCMPPS $2", ir.Equal: "VCMPPS $0",
	ir.Round: "VCVTPS2DQ", ir.ToFloat: "VCVTDQ2PS",
	ir.IntAdd: "VPADDD", ir.IntSub: "VPSUBD", ir.IntMul: "VPMULLD",
	ir.IntMin: "VPMINSD", ir.IntMax: "VPMAXSD", ir.UintMin: "VPMINUD",
	ir.IntGreater: "VPCMPGTD", ir.IntEqual: "VPCMPEQD",
	ir.And: "VANDPS", ir.Or: "VORPS", ir.Xor: "VXORPS",
	ir.ShiftLeft: "VPSLLD", ir.ShiftRight: "VPSRLD", ir.ShiftRightSigned: "VPSRAD",
	ir.InterleaveLow: "VUNPCKLPS", ir.InterleaveHigh: "VUNPCKHPS", ir.InterleaveLowPairs: "VSHUFPS $0x44", ir.InterleaveHighPairs: "VSHUFPS $0xee",
}

var maskMnemonics = map[ir.Op]string{ir.And: "KANDW", ir.Or: "KORW", ir.Xor: "KXORW"}

func (t *target) Emit(n ir.Node, result int, args []vector.Location) {
	switch n.Op {
	case ir.GatherQuad, ir.LoadQuad:
		t.emitLoadQuad(n, result, args)
	case ir.StoreQuad:
		t.emitStoreQuad(n, args[0].Register)
	case ir.StoreColumn:
		t.WriteInstruction("VMOVUPS %s, %s", t.formatRegister(args[0].Register, n.Type), t.formatParamWord(n.Param, int(n.Imm)))
	case ir.StoreMask:
		t.emitStoreMask(n, t.formatRegister(args[0].Register, ir.Mask))
	default:
		t.emitArithmetic(n, result, args)
	}
}

func (t *target) emitArithmetic(n ir.Node, result int, args []vector.Location) {
	var operands []string // Go's assembler takes operands in reverse order.
	suffix := ""
	for _, arg := range slices.Backward(args) {
		text, broadcast := t.formatOperand(arg)
		operands = append(operands, text)
		if broadcast {
			suffix = ".BCST"
		}
	}
	mnemonic := mnemonics[n.Op]
	switch {
	case n.Op == ir.Select && t.isAVX512():
		mnemonic, operands = "VBLENDMPS", []string{operands[1], operands[0], operands[2]}
	case n.Op == ir.Select:
		mnemonic, operands = "VBLENDVPS", []string{operands[2], operands[1], operands[0]}
	case n.Op == ir.Floor && t.isAVX512():
		mnemonic = "VRNDSCALEPS $9"
	case n.Op == ir.ShiftLeft || n.Op == ir.ShiftRight || n.Op == ir.ShiftRightSigned:
		mnemonic += fmt.Sprintf(" $%d", n.Imm)
	case t.usesMaskRegister(args[0].Node.Type):
		mnemonic = maskMnemonics[n.Op]
	}
	name, immediate, hasImmediate := strings.Cut(mnemonic, " ")
	if hasImmediate {
		operands = slices.Insert(operands, 0, immediate)
	}
	t.WriteInstruction("%s%s %s, %s", name, suffix, strings.Join(operands, ", "), t.formatRegister(result, n.Type))
}

func (t *target) formatRowWord(n ir.Node, lane int) string {
	return t.formatParamWord(n.Param, lane*t.Program.Params[n.Param].WordCount+int(n.Imm))
}

func (t *target) emitLoadQuad(n ir.Node, result int, args []vector.Location) {
	destination := t.formatRegister(result, ir.Float)
	for segment := range t.laneCount / 4 {
		lane := n.Lane + 4*segment
		source := t.formatRowWord(n, lane)
		if n.Op == ir.GatherQuad {
			t.WriteInstruction("MOVL %s, AX", t.formatSpillSlot(args[0].SpillSlot, lane))
			source = t.formatParamWord(n.Param, int(n.Imm)) + "(AX*4)"
		}
		switch {
		case segment == 0:
			t.WriteInstruction("VMOVUPS %s, X%d", source, result)
		case t.isAVX512():
			t.WriteInstruction("VINSERTF32X4 $%d, %s, %s, %[3]s", segment, source, destination)
		default:
			t.WriteInstruction("VINSERTF128 $1, %s, %s, %[2]s", source, destination)
		}
	}
}

func (t *target) emitStoreQuad(n ir.Node, register int) {
	extract := "VEXTRACTF128"
	if t.isAVX512() {
		extract = "VEXTRACTF32X4"
	}
	t.WriteInstruction("VMOVUPS X%d, %s", register, t.formatRowWord(n, n.Lane))
	for segment := 1; segment < t.laneCount/4; segment++ {
		t.WriteInstruction("%s $%d, %s, %s", extract, segment, t.formatRegister(register, ir.Float), t.formatRowWord(n, n.Lane+4*segment))
	}
}

func (t *target) emitStoreMask(n ir.Node, register string) {
	if t.isAVX512() {
		t.WriteInstruction("KMOVW %s, %s", register, t.formatParamWord(n.Param, int(n.Imm)))
		return
	}
	// AVX2 stores one byte of the mask per half block. In the second half the pointer has advanced
	// by 32 bytes but the mask offset by only 1, so the address is adjusted by -31.
	t.WriteInstruction("VMOVMSKPS %s, AX", register)
	t.WriteInstruction("MOVQ CX, DX")
	t.WriteInstruction("SHRQ $3, DX")
	t.WriteInstruction("ANDQ $1, DX")
	t.WriteInstruction("IMUL3Q $-31, DX, DX")
	t.WriteInstruction("MOVB AX, %s(DX*1)", t.formatParamWord(n.Param, int(n.Imm)))
}
