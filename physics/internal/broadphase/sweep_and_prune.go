package broadphase

import (
	"math/bits"
	"slices"

	"github.com/slipstream/slipstream/internal/fixed"
)

// sphere is a body's fat bounds in fixed point.
type sphere struct {
	centre         fixed.Point
	radius         int32
	filter         int32
	setIndex, slot int32
}

// sweepAndPrune finds overlapping spheres. It divides the world into bands along Z, inserts each sphere
// into every band that it overlaps, and sweeps each band along X. The time is linear in the number of
// spheres and overlaps, whatever their sizes.
type sweepAndPrune struct {
	spheres []sphere
	// An entry is a band (16 bits), a sphere's minimum X in steps of 4 m (16 bits), and its index (32 bits).
	entries, sortBuffer []uint64
}

// toSortKey maps a coordinate to an unsigned integer with the same order.
func toSortKey(coordinate int32) uint32 { return uint32(coordinate) ^ 1<<31 }

// filtersMatch reports whether the mask of each filter contains one of the other's layers.
func filtersMatch(a, b int32) bool {
	return uint32(a)>>16&uint32(b) != 0 && uint32(b)>>16&uint32(a) != 0
}

// visitOverlaps visits, once, each pair of spheres that overlap and whose filters match.
func (s *sweepAndPrune) visitOverlaps(visit func(a, b *sphere)) {
	if len(s.spheres) < 2 {
		return
	}
	var radiusSum uint64
	for i := range s.spheres {
		radiusSum += uint64(s.spheres[i].radius)
	}
	bandShift := min(max(bits.Len64(4*radiusSum/uint64(len(s.spheres))), 16), 31) // A band is two to four mean diameters wide.
	firstBand := func(a *sphere) uint32 { return toSortKey(a.centre[2]-a.radius) >> bandShift }

	s.entries = slices.Grow(s.entries[:0], 2*len(s.spheres))
	for i := range s.spheres {
		a := &s.spheres[i]
		for band := firstBand(a); band <= toSortKey(a.centre[2]+a.radius)>>bandShift; band++ {
			s.entries = append(s.entries, uint64(band<<16|toSortKey(a.centre[0]-a.radius)>>16)<<32|uint64(i))
		}
	}
	s.sortEntries()

	for i, entry := range s.entries {
		a, band := &s.spheres[uint32(entry)], uint32(entry>>48)
		maxKey := band<<16 | toSortKey(a.centre[0]+a.radius)>>16
		for _, other := range s.entries[i+1:] {
			if uint32(other>>32) > maxKey {
				break
			}
			// Two spheres can share several bands. Only the first of those reports the pair.
			if b := &s.spheres[uint32(other)]; a.overlaps(b) && max(firstBand(a), firstBand(b)) == band && filtersMatch(a.filter, b.filter) {
				visit(a, b)
			}
		}
	}
}

func (a *sphere) overlaps(b *sphere) bool {
	const shift = 4 // Dropping these bits prevents the squares from overflowing.
	x := (int64(a.centre[0]) - int64(b.centre[0])) >> shift
	y := (int64(a.centre[1]) - int64(b.centre[1])) >> shift
	z := (int64(a.centre[2]) - int64(b.centre[2])) >> shift
	radiusSum := (int64(a.radius) + int64(b.radius)) >> shift
	return x*x+y*y+z*z < radiusSum*radiusSum
}

// sortEntries sorts the entries by their high 32 bits, with an LSD radix sort if there are enough.
func (s *sweepAndPrune) sortEntries() {
	const minRadixSortLength = 96
	if len(s.entries) < minRadixSortLength {
		slices.Sort(s.entries)
		return
	}
	s.sortBuffer = slices.Grow(s.sortBuffer[:0], max(len(s.entries), 2*len(s.spheres)))[:len(s.entries)]
	var histograms [4][256]int32
	for _, entry := range s.entries {
		histograms[0][uint8(entry>>32)]++
		histograms[1][uint8(entry>>40)]++
		histograms[2][uint8(entry>>48)]++
		histograms[3][uint8(entry>>56)]++
	}
	for digit := range histograms {
		offsets, shift := &histograms[digit], 32+8*digit
		var sum int32
		for i, count := range offsets {
			offsets[i], sum = sum, sum+count
		}
		for _, entry := range s.entries {
			s.sortBuffer[offsets[uint8(entry>>shift)]] = entry
			offsets[uint8(entry>>shift)]++
		}
		s.entries, s.sortBuffer = s.sortBuffer, s.entries
	}
}
