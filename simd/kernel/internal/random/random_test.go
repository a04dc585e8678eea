package random_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/internal/testkit"
	"github.com/slipstream/slipstream/simd"
	"github.com/slipstream/slipstream/simd/kernel"
	"github.com/slipstream/slipstream/simd/kernel/internal/random"
	"github.com/slipstream/slipstream/simd/kernel/internal/random/compiled"
)

type row = compiled.RecordRow

var programs = [random.ProgramCount]func(int, []random.Block, *compiled.Record, []row, []row, []row, []float32){
	compiled.Program0, compiled.Program1, compiled.Program2, compiled.Program3,
	compiled.Program4, compiled.Program5, compiled.Program6, compiled.Program7,
}

type inputGenerator struct{ *rand.Rand }

func (generator inputGenerator) nextFloat() float32 {
	switch generator.IntN(8) {
	case 0:
		return random.EdgeFloats[generator.IntN(len(random.EdgeFloats))]
	case 1:
		return math.Float32frombits(generator.Uint32())
	case 2:
		return float32(generator.IntN(9) - 4)
	}
	return float32(generator.IntN(2_000_001)-1_000_000) / 9973
}

func (generator inputGenerator) nextInt() int32 {
	switch generator.IntN(3) {
	case 0:
		return random.EdgeInts[generator.IntN(len(random.EdgeInts))]
	case 1:
		return int32(generator.Uint32())
	}
	return generator.Int32N(24) - 4
}

func fillSlice[T any](values []T, next func() T) []T {
	for i := range values {
		values[i] = next()
	}
	return values
}

func (generator inputGenerator) nextRow() (r row) {
	fillSlice(r.Floats[:], generator.nextFloat)
	fillSlice(r.Ints[:], generator.nextInt)
	return r
}

func (generator inputGenerator) nextBlock() (b random.Block) {
	for i := range b.Floats {
		fillSlice(b.Floats[i][:], generator.nextFloat)
	}
	for i := range b.Ints {
		fillSlice(b.Ints[i][:], generator.nextInt)
	}
	return b
}

func transposeRows(rowAt func(lane int) row) (record random.Record) {
	for lane := range simd.Lanes {
		r := rowAt(lane)
		for i, value := range r.Floats {
			record.Floats[i][lane] = value
		}
		for i, value := range r.Ints {
			record.Ints[i][lane] = value
		}
	}
	return record
}

// collectLaneBits returns the bit patterns of all outputs of one lane, with NaNs
// canonicalised.
func collectLaneBits(block *random.Block, out *random.Record, lane int) (bits []uint32) {
	for _, column := range slices.Concat(block.Floats[:], out.Floats[:]) {
		if value := column[lane]; math.IsNaN(float64(value)) {
			bits = append(bits, 0x7fc00000)
		} else {
			bits = append(bits, math.Float32bits(value))
		}
	}
	for _, column := range slices.Concat(block.Ints[:], out.Ints[:]) {
		bits = append(bits, uint32(column[lane]))
	}
	for _, mask := range block.Masks {
		bits = append(bits, uint32(mask.Bits()>>lane&1))
	}
	return bits
}

// checkProgram runs one compiled program on random inputs, and compares it with the
// interpreter.
func checkProgram(t *testing.T, seed, laneCount int, generator inputGenerator) {
	blockCount := simd.BlocksFor(laneCount)
	expectedBlocks := fillSlice(make([]random.Block, blockCount), generator.nextBlock)
	actualBlocks := allocateGuarded[random.Block](t, blockCount)
	copy(actualBlocks, expectedBlocks)
	uniform := generator.nextRow()
	in, out := fillSlice(allocateGuarded[row](t, blockCount*simd.Lanes), generator.nextRow), allocateGuarded[row](t, blockCount*simd.Lanes)
	table, words := fillSlice(allocateGuarded[row](t, 1+generator.IntN(20)), generator.nextRow), fillSlice(allocateGuarded[float32](t, 4+generator.IntN(20)), generator.nextFloat)

	programs[seed](laneCount, actualBlocks, &compiled.Record{Floats: uniform.Floats, Ints: uniform.Ints}, in, out, table, words)

	clampIndex := func(index int32, maxIndex int) int { return int(min(uint32(index), uint32(maxIndex))) }
	for b := range blockCount {
		expectedRecord := random.RunProgram(seed, &expectedBlocks[b], random.Inputs{
			Uniform: transposeRows(func(int) row { return uniform }),
			Row:     transposeRows(func(lane int) row { return in[b*simd.Lanes+lane] }),
			Table: func(index kernel.Int) random.Record {
				return transposeRows(func(lane int) row { return table[clampIndex(index[lane], len(table)-1)] })
			},
			Words: func(index kernel.Int) (quad [4]kernel.Float) {
				for lane := range simd.Lanes {
					for i := range quad {
						quad[i][lane] = words[clampIndex(index[lane], len(words)-4)+i]
					}
				}
				return quad
			},
		})
		actualRecord := transposeRows(func(lane int) row { return out[b*simd.Lanes+lane] })
		for lane := range min(simd.Lanes, laneCount-b*simd.Lanes) {
			require.Equal(t, collectLaneBits(&expectedBlocks[b], &expectedRecord, lane), collectLaneBits(&actualBlocks[b], &actualRecord, lane),
				"program %d, %d lanes, block %d, lane %d", seed, laneCount, b, lane)
		}
	}
}

func TestEveryBackEndMatchesInterpreter(t *testing.T) {
	testkit.ForEachInstructionSet(t, func(t *testing.T) {
		generator := inputGenerator{rand.New(rand.NewPCG(1, 2))}
		for seed := range programs {
			for _, laneCount := range []int{1, 7, 16, 17, 45, 1024 + 21} {
				checkProgram(t, seed, laneCount, generator)
			}
		}
	})
}

func TestShortSlicesPanicBeforeAnyWrite(t *testing.T) {
	blocks, rows, words := make([]random.Block, 2), make([]row, 32), make([]float32, 4)
	uniform := &compiled.Record{}
	require.Panics(t, func() { compiled.Program0(33, blocks, uniform, rows, rows, rows, words) })
	require.Panics(t, func() { compiled.Program0(17, blocks, uniform, rows[:17], rows, rows, words) })
	require.Panics(t, func() { compiled.Program0(17, blocks, uniform, rows, rows, nil, words) })
	require.Panics(t, func() { compiled.Program0(17, blocks, uniform, rows, rows, rows, words[:3]) })
	require.Equal(t, make([]random.Block, 2), blocks)
}
