package vector

import (
	"slices"

	"github.com/slipstream/slipstream/simd/kernel/internal/ir"
)

// Location is where a value is stored: in Register if it has one, otherwise in SpillSlot if it
// has one, and otherwise at the address that its leaf Node describes.
type Location struct {
	Register  int // or None
	SpillSlot int // or None
	Node      ir.Node
}

// None is the index of no register or spill slot.
const None = -1

// Target emits the instructions of one instruction set.
type Target interface {
	// Properties returns the target's register counts and scheduling window.
	Properties() Properties
	// CanFoldLoad reports whether argument arg of n can be a memory operand at source.
	CanFoldLoad(n ir.Node, arg int, source Location) bool
	// Load emits a load from source into register.
	Load(register int, source Location)
	// Spill emits a store of value from its register to its spill slot.
	Spill(value Location)
	// Emit emits the instructions for n. The result register may also be that of an argument.
	Emit(n ir.Node, result int, args []Location)
}

// Properties are the parameters of a target that scheduling and register allocation use.
type Properties struct {
	VectorRegisterCount int
	MaskRegisterCount   int // 0 if masks are held in vector registers
	SchedulingWindow    int // the windowSize of scheduleNodes
}

// Compile lowers, schedules and register-allocates p, and emits the loop body for one vector
// of lanes. The first len(p.Params) spill slots are reserved: slot i must hold the MaxIndex of
// parameter i if it is indexed. Compile returns the number of slots used.
func Compile(p *ir.Program, target Target) (slotCount int) {
	properties := target.Properties()
	p = scheduleNodes(lowerProgram(p), properties.SchedulingWindow)
	a := allocator{target: target, slotCount: len(p.Params), values: make([]value, len(p.Nodes)), columns: map[[2]int]*value{}}
	a.vectorRegisters, a.maskRegisters = make([]*value, properties.VectorRegisterCount), make([]*value, properties.MaskRegisterCount)
	for index, n := range p.Nodes {
		a.values[index] = value{Location: Location{None, None, n}, reloadable: n.Op.IsLeaf()}
		if n.Op == ir.Column {
			a.columns[[2]int{n.Param, int(n.Imm)}] = &a.values[index]
		}
		for _, arg := range n.Inputs() {
			a.values[arg].remainingUses = append(a.values[arg].remainingUses, index)
		}
	}
	for index, n := range p.Nodes {
		if !n.Op.IsLeaf() {
			a.emitNode(&a.values[index])
		}
	}
	return a.slotCount
}

type value struct {
	Location
	remainingUses []int // indices of the nodes that have yet to read the value
	reloadable    bool  // a leaf whose memory has not been overwritten, so it needs no spill
	pinned        bool  // an argument of the node being emitted, which must not be evicted
}

// allocator is a register allocator that evicts the value whose next use is farthest ahead
// (Belady's algorithm), which is close to optimal for straight-line code.
type allocator struct {
	target                         Target
	values                         []value
	columns                        map[[2]int]*value // by parameter index and word offset
	vectorRegisters, maskRegisters []*value          // the value in each register, or nil
	freeSlots                      []int
	slotCount                      int
}

func (a *allocator) emitNode(result *value) {
	n := result.Node
	if n.Op == ir.StoreColumn {
		a.preserveColumn(a.columns[[2]int{n.Param, int(n.Imm)}])
	}
	if n.Op.IsCommutative() && a.values[n.Args[0]].Register == None {
		n.Args[0], n.Args[1] = n.Args[1], n.Args[0] // Only the second argument can be a memory operand.
	}
	for _, arg := range n.Inputs() {
		a.values[arg].pinned = true
	}
	args := make([]Location, n.Arity)
	for i, arg := range n.Inputs() {
		args[i] = a.prepareOperand(n, i, &a.values[arg])
	}
	for _, arg := range n.Inputs() {
		v := &a.values[arg]
		v.pinned, v.remainingUses = false, v.remainingUses[1:]
		if len(v.remainingUses) == 0 {
			a.freeRegister(v)
		}
	}
	if !n.Op.IsStore() {
		a.allocateRegister(result)
	}
	a.target.Emit(n, result.Register, args)
	// Spill slots are freed after Emit, so that a spill in allocateRegister cannot overwrite the
	// slot of an argument.
	for _, arg := range n.Inputs() {
		if v := &a.values[arg]; len(v.remainingUses) == 0 && v.SpillSlot != None {
			a.freeSlots, v.SpillSlot = append(a.freeSlots, v.SpillSlot), None
		}
	}
}

// preserveColumn loads a column that is still live before a store overwrites its memory.
func (a *allocator) preserveColumn(column *value) {
	if column != nil && len(column.remainingUses) > 0 {
		a.ensureInRegister(column)
		column.reloadable = false
	}
}

// prepareOperand moves v, which is argument arg of n, to a location that the instruction
// accepts.
func (a *allocator) prepareOperand(n ir.Node, arg int, v *value) Location {
	if n.Op == ir.GatherQuad { // A gather reads its offsets as scalars from a spill slot.
		if v.SpillSlot == None {
			a.ensureInRegister(v)
			a.spill(v)
		}
		return v.Location
	}
	const reuseDistance = 6 // A value that is read again within this many nodes is loaded, not folded.
	reusedSoon := len(v.remainingUses) > 1 && v.remainingUses[1]-v.remainingUses[0] < reuseDistance
	if v.Register == None && (reusedSoon || !a.target.CanFoldLoad(n, arg, v.Location)) {
		a.ensureInRegister(v)
	}
	return v.Location
}

func (a *allocator) ensureInRegister(v *value) {
	if v.Register == None {
		source := v.Location
		a.allocateRegister(v)
		a.target.Load(v.Register, source)
	}
}

func (a *allocator) registerFile(v *value) []*value {
	if v.Node.Type == ir.Mask && len(a.maskRegisters) > 0 {
		return a.maskRegisters
	}
	return a.vectorRegisters
}

func (a *allocator) allocateRegister(v *value) {
	registers := a.registerFile(v)
	register := slices.Index(registers, nil)
	if register < 0 {
		victim := a.selectVictim(registers)
		if !victim.reloadable && victim.SpillSlot == None {
			a.spill(victim)
		}
		register = victim.Register
		a.freeRegister(victim)
	}
	registers[register], v.Register = v, register
}

func (a *allocator) selectVictim(registers []*value) (farthest *value) {
	for _, v := range registers {
		if !v.pinned && (farthest == nil || v.remainingUses[0] > farthest.remainingUses[0]) {
			farthest = v
		}
	}
	return farthest
}

func (a *allocator) freeRegister(v *value) {
	if v.Register != None {
		a.registerFile(v)[v.Register], v.Register = nil, None
	}
}

func (a *allocator) spill(v *value) {
	if last := len(a.freeSlots) - 1; last >= 0 {
		v.SpillSlot, a.freeSlots = a.freeSlots[last], a.freeSlots[:last]
	} else {
		v.SpillSlot = a.slotCount
		a.slotCount++
	}
	a.target.Spill(v.Location)
}
