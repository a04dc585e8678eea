package ir

import (
	"reflect"
	"slices"
)

// Lanes is the number of lanes in a block.
const Lanes = 16

// MaxParams is the number of parameter pointers that every back end can keep in registers.
const MaxParams = 8

// Ref is the index of a node in its program.
type Ref int32

// Node is one instruction. It is comparable, so that it can be a key for value numbering.
type Node struct {
	Op    Op
	Type  Type
	Arity uint8
	Args  [3]Ref
	Param int
	Imm   uint32
	Lane  int // the first lane of a quad operation
}

// WithArgs returns a copy of n whose arguments are args.
func (n Node) WithArgs(args ...Ref) Node {
	n.Args = [3]Ref{}
	n.Arity = uint8(copy(n.Args[:], args))
	return n
}

// Inputs returns the first Arity arguments.
func (n Node) Inputs() []Ref { return n.Args[:n.Arity] }

// ParamKind is the memory layout of a kernel parameter.
type ParamKind uint8

// The kinds of parameter.
const (
	BlockParam   ParamKind = iota // a block of columns for every 16 lanes
	UniformParam                  // one record for all lanes
	RowsParam                     // one record per lane
	TableParam                    // records that lanes gather by index
	WordsParam                    // floats from which lanes gather four consecutive values
)

// Param is a parameter of a kernel.
type Param struct {
	Kind      ParamKind
	Type      reflect.Type // the struct of lane values; nil for WordsParam
	WordCount int          // the size of one block or record, including padding
}

// IsIndexed reports whether lanes index the parameter, so that the compiled function takes its
// largest valid index as well as its pointer.
func (p Param) IsIndexed() bool { return p.Kind == TableParam || p.Kind == WordsParam }

// Program is the IR of one kernel. Nodes is in topological order: arguments precede their
// uses.
type Program struct {
	Name       string
	Params     []Param
	Nodes      []Node
	refsByNode map[Node]Ref
}

// Add appends n and returns its Ref. If an equal node exists, Add returns that one instead
// (common subexpression elimination).
func (p *Program) Add(n Node) Ref {
	if (n.Op == And || n.Op == Or) && n.Args[0] == n.Args[1] {
		return n.Args[0]
	}
	if n.Op.IsCommutative() && n.Args[0] > n.Args[1] {
		n.Args[0], n.Args[1] = n.Args[1], n.Args[0]
	}
	ref, ok := p.refsByNode[n]
	if !ok {
		if p.refsByNode == nil {
			p.refsByNode = map[Node]Ref{}
		}
		ref = Ref(len(p.Nodes))
		p.Nodes = append(p.Nodes, n)
		p.refsByNode[n] = ref
	}
	return ref
}

// Rewrite builds a new program from the nodes of p that order lists. rewriteNode receives each
// node with its arguments already remapped to out, and returns the Ref of its replacement.
func (p *Program) Rewrite(order []Ref, rewriteNode func(out *Program, n Node) Ref) *Program {
	out := &Program{Name: p.Name, Params: p.Params}
	newRefs := make([]Ref, len(p.Nodes))
	for _, ref := range order {
		n := p.Nodes[ref]
		for i := range n.Arity {
			n.Args[i] = newRefs[n.Args[i]]
		}
		newRefs[ref] = rewriteNode(out, n)
	}
	return out
}

// LiveNodes returns the stores and their transitive dependencies, in program order. All other
// nodes are dead code.
func (p *Program) LiveNodes() []Ref {
	live := make([]bool, len(p.Nodes))
	var order []Ref
	for ref, n := range slices.Backward(p.Nodes) {
		if live[ref] || n.Op.IsStore() {
			order = append(order, Ref(ref))
			for _, arg := range n.Inputs() {
				live[arg] = true
			}
		}
	}
	slices.Reverse(order)
	return order
}
