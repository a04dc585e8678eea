package vector

import (
	"fmt"
	"slices"
	"strings"

	"github.com/slipstream/slipstream/simd/kernel/internal/ir"
)

// Assembly accumulates the body of an assembly function and its constant pool.
//
// The function's arguments are the lane count, a pointer pN for each parameter, and a largest
// valid index limitN for each indexed parameter. Each is 8 bytes wide.
type Assembly struct {
	Program        *ir.Program
	Symbol         string // the function's name
	PoolEntryWords int    // the size of each entry of the constant pool

	body      strings.Builder
	constants []uint32
}

// WriteInstruction appends an instruction, formatted as by fmt.Printf.
func (a *Assembly) WriteInstruction(format string, args ...any) {
	fmt.Fprintf(&a.body, "\t"+format+"\n", args...)
}

// WriteLabel appends a jump target.
func (a *Assembly) WriteLabel(name string) { a.body.WriteString(name + ":\n") }

// PoolSymbol returns the symbol name of the constant pool.
func (a *Assembly) PoolSymbol() string { return a.Symbol + "Constants<>" }

// InternConstant returns the byte offset of the pool entry that repeats bits.
func (a *Assembly) InternConstant(bits uint32) int {
	return a.InternWords(slices.Repeat([]uint32{bits}, a.PoolEntryWords)...)
}

// InternWords returns the byte offset of the pool entry that equals words, and adds the entry
// if there is none. The length of words must be PoolEntryWords.
func (a *Assembly) InternWords(words ...uint32) int {
	for index := 0; index < len(a.constants); index += a.PoolEntryWords {
		if slices.Equal(a.constants[index:index+a.PoolEntryWords], words) {
			return 4 * index
		}
	}
	a.constants = append(a.constants, words...)
	return 4 * (len(a.constants) - a.PoolEntryWords)
}

// PointerOperand returns the operand for the pointer argument of parameter i.
func (a *Assembly) PointerOperand(i int) string { return fmt.Sprintf("p%d+%d(FP)", i, 8+8*i) }

// MaxIndexOperand returns the operand for the limitN argument of parameter i.
func (a *Assembly) MaxIndexOperand(i int) string {
	return fmt.Sprintf("limit%d+%d(FP)", i, a.maxIndexOffset(i))
}

func (a *Assembly) maxIndexOffset(param int) int {
	offset := 8 + 8*len(a.Program.Params)
	for _, p := range a.Program.Params[:param] {
		if p.IsIndexed() {
			offset += 8
		}
	}
	return offset
}

// AdvancePointers emits the increments that move each parameter's pointer past laneCount
// lanes. The instructions in branchWithinBlock must jump to the label "next" unless the end of
// a block has been reached.
func (a *Assembly) AdvancePointers(laneCount int, emitAdd func(param, bytes int), branchWithinBlock ...string) {
	for i, p := range a.Program.Params {
		switch p.Kind {
		case ir.BlockParam:
			emitAdd(i, 4*laneCount)
		case ir.RowsParam:
			emitAdd(i, 4*laneCount*p.WordCount)
		default:
		}
	}
	for _, instruction := range branchWithinBlock {
		a.WriteInstruction("%s", instruction)
	}
	for i, p := range a.Program.Params {
		if p.Kind == ir.BlockParam {
			emitAdd(i, 4*(p.WordCount-ir.Lanes))
		}
	}
	a.WriteLabel("next")
}

// FormatFunction returns the source of the constant pool and of the function, which has a
// stack frame of frameBytes.
func (a *Assembly) FormatFunction(frameBytes int) string {
	var out strings.Builder
	a.InternConstant(0) // The pool must not be empty, and DATA directives hold two words each.
	if len(a.constants)%2 == 1 {
		a.constants = append(a.constants, 0)
	}
	for index := 0; index < len(a.constants); index += 2 {
		fmt.Fprintf(&out, "DATA %s+%d(SB)/8, $0x%08x%08x\n", a.PoolSymbol(), 4*index, a.constants[index+1], a.constants[index])
	}
	fmt.Fprintf(&out, "GLOBL %s(SB), RODATA|NOPTR, $%d\n\n", a.PoolSymbol(), 4*len(a.constants))
	fmt.Fprintf(&out, "TEXT ·%s(SB), 0, $%d-%d\n", a.Symbol, frameBytes, a.maxIndexOffset(len(a.Program.Params)))
	return out.String() + a.body.String()
}
