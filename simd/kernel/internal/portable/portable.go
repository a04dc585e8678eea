// Package portable is the kernel compiler's back end for scalar Go.
package portable

import (
	"fmt"
	"math"
	"strings"

	"github.com/slipstream/slipstream/simd/kernel/internal/ir"
)

// templates maps each operation to Go source, whose upper-case placeholders writeStatement
// replaces. The explicit conversion of a product or quotient prevents a fused multiply-add.
var templates = map[ir.Op]string{
	ir.Add: "A + B", ir.Sub: "A - B", ir.Mul: "float32(A * B)", ir.Div: "float32(A / B)",
	ir.Sqrt: "float32(math.Sqrt(float64(A)))", ir.Floor: "float32(math.Floor(float64(A)))",
	ir.Neg: "-A", ir.Abs: "math.Float32frombits(math.Float32bits(A) &^ (1 << 31))",
	ir.Less: "A < B", ir.LessEq: "A <= B", ir.Equal: "A == B",
	ir.Round: "int32(math.RoundToEven(float64(A)))", ir.ToFloat: "float32(A)",
	ir.IntAdd: "A + B", ir.IntSub: "A - B", ir.IntMul: "A * B",
	ir.IntMin: "min(A, B)", ir.IntMax: "max(A, B)", ir.UintMin: "int32(min(uint32(A), uint32(B)))",
	ir.IntGreater: "A > B", ir.IntEqual: "A == B",
	ir.And: "A & B", ir.Or: "A | B", ir.Xor: "A ^ B",
	ir.ShiftLeft: "A << IMM", ir.ShiftRight: "int32(uint32(A) >> IMM)", ir.ShiftRightSigned: "A >> IMM",

	ir.Min:    "B; if A < B { RESULT = A }",
	ir.Max:    "B; if A > B { RESULT = A }",
	ir.Select: "C; if A { RESULT = B }",

	ir.Column: "WORD", ir.Uniform: "WORD", ir.LoadRow: "WORD", ir.MaxIndex: "int32(limitPARAM)",
	ir.Gather: "*(*TYPE)(unsafe.Add(pPARAM, 4*uintptr(A)+OFFSET))",
}

var maskTemplates = map[ir.Op]string{ir.And: "A && B", ir.Or: "A || B", ir.Xor: "A != B"}

var typeNames = map[ir.Type]string{ir.Float: "float32", ir.Int: "int32", ir.Mask: "bool"}

// GenerateBody returns the body of a Go function that runs p one lane at a time. The function
// has the arguments that vector.Assembly documents.
func GenerateBody(p *ir.Program) string {
	w := bodyWriter{program: p, defined: make([]bool, len(p.Nodes))}
	w.out.WriteString("for lane := range lanes {\n")
	for i, param := range p.Params {
		if !w.accessesPerLane(i) {
			continue
		}
		switch param.Kind {
		case ir.BlockParam:
			fmt.Fprintf(&w.out, "p%d := unsafe.Add(p%[1]d, lane>>4*%d+lane&15*4)\n", i, 4*param.WordCount)
		case ir.RowsParam:
			fmt.Fprintf(&w.out, "p%d := unsafe.Add(p%[1]d, lane*%d)\n", i, 4*param.WordCount)
		default:
		}
	}
	// Each leaf is loaded at its first use, and all stores follow all loads.
	for ref, n := range p.Nodes {
		if n.Op.IsStore() {
			w.defineValue(n.Args[0])
		} else if !n.Op.IsLeaf() {
			w.defineValue(ir.Ref(ref))
		}
	}
	for ref, n := range p.Nodes {
		if n.Op.IsStore() {
			w.writeStatement(ir.Ref(ref), selectStoreTemplate(n))
		}
	}
	return w.out.String() + "}\n"
}

type bodyWriter struct {
	program *ir.Program
	defined []bool
	out     strings.Builder
}

func (w *bodyWriter) accessesPerLane(param int) bool {
	for _, n := range w.program.Nodes {
		if n.Param == param && (n.Op == ir.Column || n.Op == ir.LoadRow || n.Op.IsStore()) {
			return true
		}
	}
	return false
}

func (w *bodyWriter) defineValue(ref ir.Ref) {
	if w.defined[ref] {
		return
	}
	w.defined[ref] = true
	n := w.program.Nodes[ref]
	for _, arg := range n.Inputs() {
		w.defineValue(arg)
	}
	w.writeStatement(ref, "RESULT := "+selectTemplate(n))
}

func (w *bodyWriter) writeStatement(ref ir.Ref, template string) {
	n := w.program.Nodes[ref]
	formatName := func(ref ir.Ref) string { return fmt.Sprintf("v%d", ref) }
	template = strings.ReplaceAll(template, "WORD", "*(*TYPE)(unsafe.Add(pPARAM, OFFSET))")
	w.out.WriteString(strings.NewReplacer(
		"unsafe.Add", "unsafe.Add", // Matched first, so that its A is not replaced as a placeholder.
		"RESULT", formatName(ref), "TYPE", typeNames[n.Type], "PARAM", fmt.Sprint(n.Param),
		"OFFSET", fmt.Sprint(4*n.Imm), "IMM", fmt.Sprint(n.Imm),
		"A", formatName(n.Args[0]), "B", formatName(n.Args[1]), "C", formatName(n.Args[2]),
	).Replace(template) + "\n")
}

func selectTemplate(n ir.Node) string {
	switch {
	case n.Op == ir.Const:
		return formatConstant(n)
	case n.Op == ir.Bitcast && n.Type == ir.Int:
		return "int32(math.Float32bits(A))"
	case n.Op == ir.Bitcast:
		return "math.Float32frombits(uint32(A))"
	case n.Type == ir.Mask && maskTemplates[n.Op] != "":
		return maskTemplates[n.Op]
	}
	return templates[n.Op]
}

func formatConstant(n ir.Node) string {
	value := math.Float32frombits(n.Imm)
	switch {
	case n.Type == ir.Mask:
		return fmt.Sprint(n.Imm != 0)
	case n.Type == ir.Int:
		return fmt.Sprintf("int32(%d)", int32(n.Imm))
	case n.Imm == ir.SignBit || math.IsNaN(float64(value)) || math.IsInf(float64(value), 0): // Go has no literal for these.
		return fmt.Sprintf("math.Float32frombits(%#x)", n.Imm)
	}
	return fmt.Sprintf("float32(%v)", value)
}

func selectStoreTemplate(n ir.Node) string {
	if n.Op != ir.StoreMask {
		return "WORD = A"
	}
	const maskWord = "*(*uint32)(unsafe.Add(pPARAM, OFFSET-lane&15*4))"
	return maskWord + " &^= 1 << (lane & 15); if A { " + maskWord + " |= 1 << (lane & 15) }"
}
