// Package random generates kernels of random operations, for differential testing of the back
// ends against the interpreter.
package random

import (
	"math"
	"math/rand/v2"

	"github.com/slipstream/slipstream/simd/kernel"
)

//go:generate go run ./gen

// ProgramCount is the number of random kernels that are compiled.
const ProgramCount = 8

// Block is read and overwritten by every program.
type Block struct {
	Floats [18]kernel.Float
	Ints   [8]kernel.Int
	Masks  [4]kernel.Mask
}

// Record has 7 words, so its row type needs padding.
type Record struct {
	Floats [5]kernel.Float
	Ints   [2]kernel.Int
}

// Inputs holds the inputs of a program other than its block.
type Inputs struct {
	Uniform, Row Record
	Table        func(kernel.Int) Record
	Words        func(kernel.Int) [4]kernel.Float
}

// EdgeFloats are the edge cases for which instruction sets are most likely to differ.
var EdgeFloats = []float32{
	0, float32(math.Copysign(0, -1)), 1, -1, 0.5, -0.5, 1.5, 2.5, 2, 1 << 23, 1 << 31, -(1 << 31), 3e9, -3e9,
	math.SmallestNonzeroFloat32, -1e-40, 1.17549435e-38, math.MaxFloat32, -math.MaxFloat32,
	float32(math.Inf(1)), float32(math.Inf(-1)), math.Float32frombits(0x7fc00000), math.Float32frombits(0xff800001),
}

// EdgeInts are the edge cases for integers and indices.
var EdgeInts = []int32{0, 1, -1, 2, 8, 1<<24 + 1, 1 << 29, 1 << 30, math.MaxInt32, math.MinInt32}

// NewKernel returns the kernel function of the program with the given seed.
func NewKernel(seed int) func(*Block, Record, kernel.Rows[Record], kernel.Rows[Record], kernel.Table[Record], kernel.Words) {
	return func(block *Block, uniform Record, in, out kernel.Rows[Record], table kernel.Table[Record], words kernel.Words) {
		out.Store(RunProgram(seed, block, Inputs{uniform, in.Load(), table.At, words.At}))
	}
}

// RunProgram traces or interprets the program with the given seed. A higher seed gives a
// longer program, with enough live values to force spills.
func RunProgram(seed int, block *Block, inputs Inputs) (out Record) {
	p := programBuilder{Rand: rand.New(rand.NewPCG(uint64(seed), 1)), inputs: inputs}
	p.floats.add(block.Floats[:]...)
	p.ints.add(block.Ints[:]...)
	p.addRecord(inputs.Uniform)
	p.addRecord(inputs.Row)
	p.masks.add(block.Floats[0].Less(block.Floats[1]), kernel.Mask{})
	generators := p.newGenerators()
	for range 1 + seed%ProgramCount {
		for _, i := range p.Perm(len(generators)) {
			generators[i]()
		}
	}
	p.floats.sampleInto(p.Rand, block.Floats[1:], out.Floats[:])
	p.ints.sampleInto(p.Rand, block.Ints[1:], out.Ints[:])
	p.masks.sampleInto(p.Rand, block.Masks[:])
	return out
}

// valuePool holds the values computed so far. Sampling prefers unused values, to minimise dead
// code.
type valuePool[T any] struct{ all, unused []T }

func (p *valuePool[T]) add(values ...T) {
	p.all, p.unused = append(p.all, values...), append(p.unused, values...)
}

func (p *valuePool[T]) sample(r *rand.Rand) T {
	if len(p.unused) == 0 || r.IntN(4) == 0 {
		return p.all[r.IntN(len(p.all))]
	}
	i, last := r.IntN(len(p.unused)), len(p.unused)-1
	value := p.unused[i]
	p.unused[i], p.unused = p.unused[last], p.unused[:last]
	return value
}

func (p *valuePool[T]) sampleInto(r *rand.Rand, outputs ...[]T) {
	for _, output := range outputs {
		for i := range output {
			output[i] = p.sample(r)
		}
	}
}

type programBuilder struct {
	*rand.Rand
	inputs Inputs
	floats valuePool[kernel.Float]
	ints   valuePool[kernel.Int]
	masks  valuePool[kernel.Mask]
}

func (p *programBuilder) addRecord(r Record) {
	p.floats.add(r.Floats[:]...)
	p.ints.add(r.Ints[:]...)
}

// newGenerators returns functions that together add every primitive operation of package
// kernel to the program.
func (p *programBuilder) newGenerators() []func() {
	nextFloat := func() kernel.Float { return p.floats.sample(p.Rand) }
	nextInt := func() kernel.Int { return p.ints.sample(p.Rand) }
	nextMask := func() kernel.Mask { return p.masks.sample(p.Rand) }
	nextIndex := func() kernel.Int { return nextMask().SelectInt(nextInt(), nextInt().And(kernel.ConstInt(15))) }
	return []func(){
		func() {
			p.floats.add(nextFloat().Add(nextFloat()), nextFloat().Sub(nextFloat()), nextFloat().Mul(nextFloat()).Add(nextFloat()))
		},
		func() { p.floats.add(nextFloat().Div(nextFloat()), nextFloat().Abs().Sqrt(), nextFloat().Sqrt()) },
		func() {
			p.floats.add(nextFloat().Min(nextFloat()), nextFloat().Max(nextFloat()), nextFloat().Neg(), nextFloat().Floor())
		},
		func() {
			p.floats.add(nextMask().Select(nextFloat(), nextFloat()), nextInt().Float(), nextInt().AsFloat())
		},
		func() { p.floats.add(kernel.Const(EdgeFloats[p.IntN(len(EdgeFloats))])) },
		func() {
			p.ints.add(kernel.ConstInt(EdgeInts[p.IntN(len(EdgeInts))]), nextFloat().Round(), nextFloat().Bits())
		},
		func() {
			p.ints.add(nextInt().Add(nextInt()), nextInt().Sub(nextInt()), nextInt().Mul(nextInt()), nextInt().Min(nextInt()), nextInt().Max(nextInt()))
		},
		func() {
			p.ints.add(nextInt().And(nextInt()), nextInt().Or(nextInt()), nextInt().Xor(nextInt()), nextMask().SelectInt(nextInt(), nextInt()))
		},
		func() { p.ints.add(nextInt().ShiftLeft(p.UintN(32)), nextInt().ShiftRight(p.UintN(32))) },
		func() { p.ints.add(nextInt().ShiftRightUnsigned(p.UintN(32))) },
		func() {
			p.masks.add(nextFloat().Less(nextFloat()), nextFloat().LessEq(nextFloat()), nextFloat().Equal(nextFloat()))
		},
		func() { p.masks.add(nextInt().Greater(nextInt()), nextInt().Equal(nextInt())) },
		func() {
			p.masks.add(nextMask().And(nextMask()), nextMask().Or(nextMask()), nextMask().Xor(nextMask()), nextMask().Not())
		},
		func() { p.addRecord(p.inputs.Table(nextIndex())) },
		func() { words := p.inputs.Words(nextIndex()); p.floats.add(words[:]...) },
	}
}
