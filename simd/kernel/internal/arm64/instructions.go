package arm64

import "github.com/slipstream/slipstream/simd/kernel/internal/ir"

// encoding is the machine code of an instruction whose register fields are zero. Go's
// assembler lacks most vector floating-point mnemonics, so these are emitted as WORD
// directives.
type encoding struct {
	mnemonic string
	bits     uint32
}

var (
	compareGreater      = encoding{"fcmgt.4s", 0x6EA0E400}
	compareGreaterEqual = encoding{"fcmge.4s", 0x6E20E400}
	bitSelect           = encoding{"bsl.16b", 0x6E601C00}
)

var encodings = map[ir.Op]encoding{
	ir.Add:                 {"fadd.4s", 0x4E20D400},
	ir.Sub:                 {"fsub.4s", 0x4EA0D400},
	ir.Mul:                 {"fmul.4s", 0x6E20DC00},
	ir.Div:                 {"fdiv.4s", 0x6E20FC00},
	ir.Sqrt:                {"fsqrt.4s", 0x6EA1F800},
	ir.Floor:               {"frintm.4s", 0x4E219800},
	ir.Equal:               {"fcmeq.4s", 0x4E20E400},
	ir.Round:               {"fcvtns.4s", 0x4E21A800},
	ir.ToFloat:             {"scvtf.4s", 0x4E21D800},
	ir.IntAdd:              {"add.4s", 0x4EA08400},
	ir.IntSub:              {"sub.4s", 0x6EA08400},
	ir.IntMul:              {"mul.4s", 0x4EA09C00},
	ir.IntMin:              {"smin.4s", 0x4EA06C00},
	ir.IntMax:              {"smax.4s", 0x4EA06400},
	ir.UintMin:             {"umin.4s", 0x6EA06C00},
	ir.IntGreater:          {"cmgt.4s", 0x4EA03400},
	ir.IntEqual:            {"cmeq.4s", 0x6EA08C00},
	ir.And:                 {"and.16b", 0x4E201C00},
	ir.Or:                  {"orr.16b", 0x4EA01C00},
	ir.Xor:                 {"eor.16b", 0x6E201C00},
	ir.ShiftLeft:           {"shl.4s", 0x4F005400},
	ir.ShiftRight:          {"ushr.4s", 0x6F000400},
	ir.ShiftRightSigned:    {"sshr.4s", 0x4F000400},
	ir.InterleaveLow:       {"zip1.4s", 0x4E803800},
	ir.InterleaveHigh:      {"zip2.4s", 0x4E807800},
	ir.InterleaveLowPairs:  {"zip1.2d", 0x4EC03800},
	ir.InterleaveHighPairs: {"zip2.2d", 0x4EC07800},
}

func (t *target) emitArithmetic(n ir.Node, result, a, b, c int) {
	instruction := encodings[n.Op]
	switch n.Op {
	case ir.Less:
		t.emitBinary(compareGreater, result, b, a)
	case ir.LessEq:
		t.emitBinary(compareGreaterEqual, result, b, a)
	case ir.Min: // FMIN and FMAX differ from ir.Eval for NaN and -0.
		t.emitBinary(compareGreater, scratchRegister, b, a)
		t.emitSelect(result, scratchRegister, a, b)
	case ir.Max:
		t.emitBinary(compareGreater, scratchRegister, a, b)
		t.emitSelect(result, scratchRegister, a, b)
	case ir.Select:
		t.emitSelect(result, a, b, c)
	case ir.ShiftLeft:
		t.emitShift(instruction, result, a, n.Imm, 32+n.Imm)
	case ir.ShiftRight, ir.ShiftRightSigned:
		t.emitShift(instruction, result, a, n.Imm, 64-n.Imm)
	default:
		if n.Arity == 2 {
			t.emitBinary(instruction, result, a, b)
		} else {
			t.WriteInstruction("WORD $0x%08x // %s v%d, v%d", instruction.bits|uint32(a<<5|result), instruction.mnemonic, result, a)
		}
	}
}

func (t *target) emitBinary(instruction encoding, result, a, b int) {
	t.WriteInstruction("WORD $0x%08x // %s v%d, v%d, v%d", instruction.bits|uint32(b<<16|a<<5|result), instruction.mnemonic, result, a, b)
}

func (t *target) emitShift(instruction encoding, result, a int, count, immediateField uint32) {
	t.WriteInstruction("WORD $0x%08x // %s v%d, v%d, #%d", instruction.bits|immediateField<<16|uint32(a<<5|result), instruction.mnemonic, result, a, count)
}

// emitSelect emits a bitwise select. BSL overwrites its mask operand, so the mask is first
// copied to a register that holds neither ifTrue nor ifFalse.
func (t *target) emitSelect(result, mask, ifTrue, ifFalse int) {
	temporary := result
	if result == ifTrue || result == ifFalse || mask == scratchRegister {
		temporary = scratchRegister
	}
	t.emitMove(temporary, mask)
	t.emitBinary(bitSelect, temporary, ifTrue, ifFalse)
	t.emitMove(result, temporary)
}

func (t *target) emitMove(destination, source int) {
	if destination != source {
		t.WriteInstruction("VMOV V%d.B16, V%d.B16", source, destination)
	}
}
