// Package bodies holds the per-body arrays that the stages of a step read and write.
package bodies

import (
	"github.com/slipstream/slipstream/internal/access"
	"github.com/slipstream/slipstream/internal/aligned"
	"github.com/slipstream/slipstream/physics/body"
	"github.com/slipstream/slipstream/physics/internal/bvh"
	"github.com/slipstream/slipstream/physics/internal/data"
	"github.com/slipstream/slipstream/simd"
)

// Set is a store of rigid bodies. It must not be copied after Init.
type Set struct {
	Store simd.Store

	// These slices are the store's arrays, by block. Refresh updates them.
	Motion    []body.Motion
	Shape     []body.Shape
	Status    []data.Status
	FatBounds []data.FatBounds
	Flags     []data.StepFlags

	// MeshCaches holds each body's cache for the static mesh's BVH, which probes and the midphase share. It
	// is empty if there is no mesh.
	MeshCaches [][simd.Lanes]bvh.TraversalCache
	// Forces may be nil.
	Forces ForceGenerator

	hasMesh       bool
	motionPart    simd.Part[body.Motion]
	shapePart     simd.Part[body.Shape]
	statusPart    simd.Part[data.Status]
	fatBoundsPart simd.Part[data.FatBounds]
	flagsPart     simd.Part[data.StepFlags]
}

// ForceGenerator changes the velocities of a set's bodies at the start of each step.
type ForceGenerator interface {
	// ApplyForces handles laneCount lanes from firstBlock on, in at most BatchBlocks blocks. Concurrent calls
	// have different values of workerIndex, and disjoint blocks.
	ApplyForces(workerIndex, firstBlock, laneCount int)
}

// BatchBlocks is the number of blocks that pass through forces and velocity integration together. That many
// cars fit in an L1 cache.
const BatchBlocks = 4

// Init adds the parts of a rigid body to the store, which must be new. The order of the State parts
// determines the order of the state fields.
func (s *Set) Init(hasMesh bool) {
	s.hasMesh = hasMesh
	s.motionPart = addColumns[body.Motion](&s.Store, simd.State)
	s.statusPart = addColumns[data.Status](&s.Store, simd.State)
	s.shapePart = addColumns[body.Shape](&s.Store, simd.Fixed)
	s.fatBoundsPart = addColumns[data.FatBounds](&s.Store, simd.Scratch)
	s.flagsPart = addColumns[data.StepFlags](&s.Store, simd.Scratch)
}

func addColumns[Block any](store *simd.Store, role simd.Role) simd.Part[Block] {
	part, err := simd.AddColumns[Block](store, role)
	if err != nil {
		panic(err) // The store is new and Block is a valid block type, so this is a bug.
	}
	return part
}

// Refresh updates the slices after a spawn or a restore, which can reallocate the store's arrays.
func (s *Set) Refresh() {
	store := &s.Store.Data
	s.Motion, s.Shape, s.Status = s.motionPart.In(store), s.shapePart.In(store), s.statusPart.In(store)
	s.FatBounds, s.Flags = s.fatBoundsPart.In(store), s.flagsPart.In(store)
	if s.hasMesh {
		s.MeshCaches = aligned.Resize(s.MeshCaches, len(s.Motion))
	}
}

// MotionPart returns the key to Motion in the store and its snapshots.
func (s *Set) MotionPart() simd.Part[body.Motion] { return s.motionPart }

// StructureVersion changes with each spawn and despawn, and is unique among all sets.
func (s *Set) StructureVersion() uint64 { return access.Internal(&s.Store.Data).StructureVersion() }

// BlockCount returns the number of blocks up to the last live body.
func (s *Set) BlockCount() int { return simd.BlocksFor(s.Store.Extent()) }

// LaneCount returns the number of lanes of block that a kernel must process.
func (s *Set) LaneCount(block int) int { return min(s.Store.Extent()-block*simd.Lanes, simd.Lanes) }

// Frame returns the number of the interior that contains the body in slot, and the id of that interior's instance.
func (s *Set) Frame(slot int) (room int32, carrier uint64) { return readFrame(s.Status, slot) }

// FrameIn is Frame for the set's store or a snapshot of it.
func (s *Set) FrameIn(store *simd.Data, slot int) (room int32, carrier uint64) {
	return readFrame(s.statusPart.In(store), slot)
}

func readFrame(blocks []data.Status, slot int) (room int32, carrier uint64) {
	block, lane := simd.Locate(slot)
	status := &blocks[block]
	return status.Room[lane], uint64(uint32(status.Carrier[0][lane])) | uint64(status.Carrier[1][lane])<<32
}

// SetFrame is the inverse of Frame.
func (s *Set) SetFrame(slot int, room int32, carrier uint64) {
	block, lane := simd.Locate(slot)
	status := &s.Status[block]
	status.Room[lane], status.Carrier[0][lane], status.Carrier[1][lane] = room, int32(carrier), int32(carrier>>32)
}
