// Package probe casts the ground probes (suspension rays) of bodies at planes, heightfields and the static mesh.
package probe

import (
	"math/bits"
	"slices"

	"github.com/slipstream/slipstream/internal/aligned"
	"github.com/slipstream/slipstream/physics/body"
	"github.com/slipstream/slipstream/physics/internal/bodies"
	"github.com/slipstream/slipstream/physics/internal/bvh"
	"github.com/slipstream/slipstream/physics/internal/compiled"
	"github.com/slipstream/slipstream/physics/internal/data"
	"github.com/slipstream/slipstream/physics/internal/static"
	"github.com/slipstream/slipstream/simd"
)

// chunkSize is the number of triangle blocks whose kernels are issued before any result is read.
const chunkSize = 16

// Prober holds one worker's scratch memory.
type Prober struct {
	geometry    *static.Geometry
	ground      []body.Ground
	queries     []compiled.ProbeQueryRow
	cells       []data.ProbeCells
	hits        []data.ProbeHits
	meshQueries bvh.Batch
	matches     []bvh.Match
}

// New returns a prober for geometry.
func New(geometry *static.Geometry) *Prober {
	p := &Prober{geometry: geometry}
	p.ground = aligned.Resize(p.ground, bodies.BatchBlocks)
	if !geometry.Mesh.IsEmpty() {
		p.queries, p.cells, p.hits = aligned.Resize(p.queries, simd.Lanes), aligned.Resize(p.cells, bodies.BatchBlocks), aligned.Resize(p.hits, chunkSize)
		p.meshQueries.Reserve(bvh.TypicalMatchCount)
		p.matches = make([]bvh.Match, 0, bvh.TypicalMatchCount)
	}
	return p
}

// Cast returns the closest hit of each probe of laneCount bodies from firstBlock on, in at most
// bodies.BatchBlocks blocks. Both probes and the result start at firstBlock. The next call reuses the result.
func (p *Prober) Cast(set *bodies.Set, firstBlock, laneCount int, probes []body.Probes) []body.Ground {
	geometry, motion, status := p.geometry, set.Motion[firstBlock:], set.Status[firstBlock:]
	compiled.ClearProbeHits(laneCount, probes, p.ground)
	for i := range geometry.Planes {
		compiled.ProbePlane(laneCount, motion, status, probes, p.ground, &geometry.Planes[i].Uniform)
	}
	for i := range geometry.Heightfields {
		h := &geometry.Heightfields[i]
		compiled.ProbeHeightfield(laneCount, motion, status, probes, p.ground, &h.Grid, &geometry.Materials[h.Material].Material, h.Heights)
	}
	mesh := &geometry.Mesh
	if mesh.IsEmpty() {
		return p.ground
	}
	compiled.LocateProbeCells(laneCount, motion, probes, p.cells, &mesh.Grid.TableSize, mesh.Grid.Tiles)
	for block := 0; block*simd.Lanes < laneCount; block++ {
		compiled.BuildProbeQueries(min(laneCount-block*simd.Lanes, simd.Lanes), motion[block:], probes[block:], p.queries)
		var unresolved uint16
		p.matches, unresolved = mesh.Grid.AppendCandidateBlocks(p.matches[:0], &p.cells[block], set.Store.Live(firstBlock+block))
		for lane := range simd.EachLane(unresolved) {
			p.meshQueries.AddQuery(&mesh.Tree, lane, &p.queries[lane].AABB, &set.MeshCaches[firstBlock+block][lane])
		}
		p.matches = append(p.matches, p.meshQueries.CollectResults(&mesh.Tree)...)
		mesh.Prefetch(p.matches)
		for chunk := range slices.Chunk(p.matches, chunkSize) {
			p.castAtTriangles(chunk, &p.ground[block], &status[block])
		}
	}
	return p.ground
}

// castAtTriangles updates ground from matches, each of which pairs a body's lane with a triangle block.
func (p *Prober) castAtTriangles(matches []bvh.Match, ground *body.Ground, status *data.Status) {
	blocks := p.geometry.Mesh.Blocks
	for i, match := range matches {
		compiled.ProbeTriangles(simd.Lanes, blocks[match.Item:], p.hits[i:], (*compiled.ProbeQuery)(&p.queries[match.Query]))
	}
	// The remainder operations below change no value. They let the compiler remove bounds checks.
	for i, match := range matches {
		hits, lane := &p.hits[i], int(match.Query)%simd.Lanes
		for triangleBits := hits.Hit.Bits(); triangleBits != 0; triangleBits &= triangleBits - 1 {
			triangle := bits.TrailingZeros16(triangleBits) % simd.Lanes
			material := &p.geometry.Materials[static.MaterialIndex(&blocks[match.Item], triangle)]
			if !material.Matches(static.BodyFilter(status, lane)) {
				continue
			}
			for probeBits := uint32(hits.ProbeBits[triangle]); probeBits != 0; probeBits &= probeBits - 1 {
				index := bits.TrailingZeros32(probeBits) % body.ProbeCount
				if hit, distance := &ground.Hits[index], hits.Distance[index][triangle]; distance < hit.Distance[lane] {
					hit.Distance[lane], hit.Grip[lane], hit.Rolling[lane] = distance, material.Grip, material.Rolling
					hit.Normal.X[lane], hit.Normal.Y[lane], hit.Normal.Z[lane] = hits.Normal.X[triangle], hits.Normal.Y[triangle], hits.Normal.Z[triangle]
				}
			}
		}
	}
}
