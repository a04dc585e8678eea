// Package proxy holds the collision proxies of a step, and the lists of proxy pairs that pass between the
// stages. A proxy is a body's shape and pose as one record, called a row, which a kernel can gather by index.
package proxy

import (
	"slices"

	"github.com/slipstream/slipstream/internal/aligned"
	"github.com/slipstream/slipstream/physics/body"
	"github.com/slipstream/slipstream/physics/internal/bodies"
	"github.com/slipstream/slipstream/physics/internal/compiled"
	"github.com/slipstream/slipstream/physics/internal/data"
	"github.com/slipstream/slipstream/physics/internal/static"
	"github.com/slipstream/slipstream/simd"
)

// The first block of rows belongs to no body.
const (
	// TriangleRow represents every static triangle. It has zero velocity and infinite mass.
	TriangleRow = 0
	// DiscardRow receives the solver's output for bodies that are not dynamic.
	DiscardRow = 1
)

// Table builds rows on demand, a block of 16 at a time, so a body that is near nothing costs nothing.
type Table struct {
	Proxies    []compiled.ProxyRow
	Velocities []compiled.BodyVelocityRow // before the solver runs

	step            compiled.StepParams
	blocks          []rowBlock
	persistentCount int      // of blocks; see MarkPersistent
	sources         []source // by index of the body set
	staticBoxes     source
	boxMaterials    []int32 // by slot of the static box
}

// source maps the blocks of one body set to rows.
type source struct {
	set       *bodies.Set
	firstRows []int32 // by block; 0 if the block has no rows
}

// rowBlock records the origin of 16 rows.
type rowBlock struct {
	source *source // nil for the first block
	block  int     // in the source
	// solverRow is the first row of the same bodies in the solver. It is the block's own first row, unless
	// AddCopy made the block.
	solverRow int32
}

// NewTable returns a table with no body sets.
func NewTable(boxes *static.Boxes, step compiled.StepParams) *Table {
	t := &Table{step: step, persistentCount: 1, boxMaterials: boxes.Materials}
	t.staticBoxes = source{&bodies.Set{Motion: boxes.Motion, Shape: boxes.Shape}, make([]int32, len(boxes.Motion))}
	t.appendBlock(rowBlock{})
	return t
}

// Reserve allocates memory for blockCount blocks of rows.
func (t *Table) Reserve(blockCount int) {
	t.blocks = slices.Grow(t.blocks, blockCount)
	aligned.Reserve(&t.Proxies, blockCount*simd.Lanes)
	aligned.Reserve(&t.Velocities, blockCount*simd.Lanes)
}

// Reset removes the rows of all bodies. Until the next Reset, a set index refers to an element of sets.
func (t *Table) Reset(sets []*bodies.Set) {
	t.truncate(1)
	t.persistentCount = 1
	t.sources = slices.Grow(t.sources[:0], len(sets))[:len(sets)] // This reuses the memory of firstRows.
	for i, set := range sets {
		s := &t.sources[i]
		s.set, s.firstRows = set, aligned.Resize(s.firstRows, len(set.Motion))
		clear(s.firstRows)
	}
}

// MarkPersistent makes the existing rows keep their indices until the next Reset.
func (t *Table) MarkPersistent() { t.persistentCount = len(t.blocks) }

// Refresh starts a step: it rebuilds the persistent rows from their bodies, and removes the others.
func (t *Table) Refresh() {
	t.truncate(t.persistentCount)
	for i := 1; i < len(t.blocks); i++ {
		b := &t.blocks[i]
		t.buildRows(i, b.source.set.Motion[b.block:])
	}
}

func (t *Table) truncate(blockCount int) {
	for i, b := range t.blocks[blockCount:] {
		if int(b.solverRow) == (blockCount+i)*simd.Lanes {
			b.source.firstRows[b.block] = 0
		}
	}
	t.blocks = t.blocks[:blockCount]
	t.Proxies, t.Velocities = t.Proxies[:blockCount*simd.Lanes], t.Velocities[:blockCount*simd.Lanes]
}

func (t *Table) appendBlock(b rowBlock) (firstRow int32) {
	t.blocks = append(t.blocks, b)
	t.Proxies = aligned.Resize(t.Proxies, len(t.blocks)*simd.Lanes)
	t.Velocities = aligned.Resize(t.Velocities, len(t.blocks)*simd.Lanes)
	return int32(len(t.Proxies) - simd.Lanes)
}

func (t *Table) buildRows(index int, motion []body.Motion) {
	b, firstRow, laneCount := &t.blocks[index], index*simd.Lanes, simd.Lanes
	if b.source != &t.staticBoxes {
		laneCount = b.source.set.LaneCount(b.block)
	}
	compiled.BuildProxies(laneCount, motion, b.source.set.Shape[b.block:], t.Proxies[firstRow:], t.Velocities[firstRow:], &t.step)
}

// EnsureRow returns the row of a body, after building its block if necessary.
func (t *Table) EnsureRow(setIndex, slot int) int32 { return t.ensureRow(&t.sources[setIndex], slot) }

// EnsureStaticBoxRow is EnsureRow for a static box.
func (t *Table) EnsureStaticBoxRow(slot int) int32 { return t.ensureRow(&t.staticBoxes, slot) }

func (t *Table) ensureRow(s *source, slot int) int32 {
	block, lane := simd.Locate(slot)
	if s.firstRows[block] == 0 {
		s.firstRows[block] = t.appendBlock(rowBlock{s, block, int32(len(t.Proxies))})
		t.buildRows(len(t.blocks)-1, s.set.Motion[block:])
	}
	return s.firstRows[block] + int32(lane)
}

// AddCopy builds a second block of rows, from another motion, for the bodies whose rows start at firstRow.
// It returns the first new row.
func (t *Table) AddCopy(firstRow int32, motion []body.Motion) int32 {
	copyRow := t.appendBlock(t.blocks[firstRow/simd.Lanes])
	t.buildRows(len(t.blocks)-1, motion)
	return copyRow
}

// SolverRow returns the row that row is a copy of, or row itself if it is not a copy.
func (t *Table) SolverRow(row int32) int32 {
	return t.blocks[row/simd.Lanes].solverRow + row%simd.Lanes
}

// FirstRows returns the first row of each block of a body set, with 0 for a block that has no rows.
func (t *Table) FirstRows(setIndex int) []int32 { return t.sources[setIndex].firstRows }

// Locate returns the set and the slot of the body in row, which must not be static.
func (t *Table) Locate(row int32) (set *bodies.Set, slot int) {
	b := &t.blocks[row/simd.Lanes]
	return b.source.set, b.block*simd.Lanes + int(row%simd.Lanes)
}

// Material returns the material index of the static box in row, or data.NoMaterial if row is a body's.
func (t *Table) Material(row int32) int32 {
	if b := &t.blocks[row/simd.Lanes]; b.source == &t.staticBoxes {
		return t.boxMaterials[b.block*simd.Lanes+int(row%simd.Lanes)]
	}
	return data.NoMaterial
}

// IsDynamic reports whether a proxy has finite mass, so that it is neither static nor kinematic.
func IsDynamic(p *compiled.ProxyRow) bool { return p.InverseMass > 0 }
