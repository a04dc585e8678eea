// Package vector contains the passes that the assembly back ends share: lowering, instruction
// scheduling, register allocation and assembly output.
package vector

import (
	"math/bits"

	"github.com/slipstream/slipstream/simd/kernel/internal/ir"
)

// lowerProgram replaces the operations that have no vector instruction, and strength-reduces
// multiplications by a power of two.
//
// Records are moved as 128-bit quads and transposed, instead of with one hardware gather per
// field. That is several times faster on x86, and NEON has no gather instruction.
func lowerProgram(p *ir.Program) *ir.Program {
	var pendingRow [4]ir.Ref
	return p.Rewrite(p.LiveNodes(), func(out *ir.Program, n ir.Node) ir.Ref {
		addConstant := func(bits uint32) ir.Ref { return out.Add(ir.Node{Op: ir.Const, Imm: bits}) }
		quad := ir.Node{Param: n.Param, Imm: n.Imm &^ 3}
		switch n.Op {
		case ir.Bitcast:
			return n.Args[0]
		case ir.Neg:
			return out.Add(ir.Node{Op: ir.Xor}.WithArgs(n.Args[0], addConstant(ir.SignBit)))
		case ir.Abs:
			return out.Add(ir.Node{Op: ir.And}.WithArgs(n.Args[0], addConstant(ir.SignBit-1)))
		case ir.IntMul:
			if factor := out.Nodes[n.Args[1]]; factor.Op == ir.Const && factor.Imm > 1 && bits.OnesCount32(factor.Imm) == 1 {
				return out.Add(ir.Node{Op: ir.ShiftLeft, Type: ir.Int, Imm: uint32(bits.TrailingZeros32(factor.Imm))}.WithArgs(n.Args[0]))
			}
		case ir.Gather, ir.LoadRow:
			quad.Op = ir.LoadQuad
			if n.Op == ir.Gather {
				quad.Op = ir.GatherQuad
			}
			var rows [4]ir.Ref
			for quad.Lane = range rows {
				rows[quad.Lane] = out.Add(quad.WithArgs(n.Inputs()...))
			}
			return transpose(out, rows)[n.Imm%4]
		case ir.StoreRow: // The stores of a record's words are consecutive and in order.
			pendingRow[n.Imm%4] = n.Args[0]
			if n.Imm%4 == 3 {
				quad.Op = ir.StoreQuad
				for lane, row := range transpose(out, pendingRow) {
					quad.Lane = lane
					out.Add(quad.WithArgs(row))
				}
			}
			return 0
		default:
		}
		return out.Add(n)
	})
}

// transpose adds the nodes that transpose a 4x4 matrix of words in each 128-bit segment.
func transpose(p *ir.Program, rows [4]ir.Ref) [4]ir.Ref {
	interleave := func(op ir.Op, a, b ir.Ref) ir.Ref { return p.Add(ir.Node{Op: op}.WithArgs(a, b)) }
	low01, low23 := interleave(ir.InterleaveLow, rows[0], rows[1]), interleave(ir.InterleaveLow, rows[2], rows[3])
	high01, high23 := interleave(ir.InterleaveHigh, rows[0], rows[1]), interleave(ir.InterleaveHigh, rows[2], rows[3])
	return [4]ir.Ref{
		interleave(ir.InterleaveLowPairs, low01, low23), interleave(ir.InterleaveHighPairs, low01, low23),
		interleave(ir.InterleaveLowPairs, high01, high23), interleave(ir.InterleaveHighPairs, high01, high23),
	}
}
