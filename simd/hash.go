package simd

import (
	"unsafe"

	"github.com/slipstream/slipstream/internal/hashing"
)

// Hash returns a checksum of the id and state of every entity. It does not depend on their slots.
func (d *Data) Hash() uint64 {
	var sum uint64
	var hashes [Lanes]uint64
	for block := range BlocksFor(d.extent) {
		d.hashBlock(block, &hashes)
		for lane := range EachLane(d.liveLanes[block]) {
			sum += hashes[lane]
		}
	}
	return sum
}

func (d *Data) hashBlock(block int, hashes *[Lanes]uint64) {
	for lane := range hashes {
		hashes[lane] = hashing.Mix(0, d.ids[block*Lanes+lane])
	}
	for i := range d.parts {
		if p := &d.parts[i]; len(p.replicatedFields) > 0 {
			p.mixHalfBlock((*[Lanes / 2]uint64)(hashes[:]), d.laneAddress(i, block*Lanes))
			p.mixHalfBlock((*[Lanes / 2]uint64)(hashes[Lanes/2:]), d.laneAddress(i, block*Lanes+Lanes/2))
		}
	}
	for lane, hash := range hashes { // This finalizer prevents differences from cancelling in a sum of hashes.
		hashes[lane] = hashing.Mix(hash, hash>>32)
	}
}

// mixHalfBlock folds the part's replicated fields into the hashes of eight lanes, which fit in registers.
func (p *partLayout) mixHalfBlock(hashes *[Lanes / 2]uint64, base unsafe.Pointer) {
	h0, h1, h2, h3, h4, h5, h6, h7 := hashes[0], hashes[1], hashes[2], hashes[3], hashes[4], hashes[5], hashes[6], hashes[7]
	for i := range p.replicatedFields {
		field := &p.replicatedFields[i]
		if p.laneStride == 4 && field.BitWidth == 32 {
			v := (*[Lanes / 2]uint32)(unsafe.Add(base, field.Offset))
			h0, h1, h2, h3 = hashing.Mix(h0, uint64(v[0])), hashing.Mix(h1, uint64(v[1])), hashing.Mix(h2, uint64(v[2])), hashing.Mix(h3, uint64(v[3]))
			h4, h5, h6, h7 = hashing.Mix(h4, uint64(v[4])), hashing.Mix(h5, uint64(v[5])), hashing.Mix(h6, uint64(v[6])), hashing.Mix(h7, uint64(v[7]))
			continue
		}
		var v [Lanes / 2]uint64
		field.LoadStrided(v[:], base, p.laneStride)
		h0, h1, h2, h3 = hashing.Mix(h0, v[0]), hashing.Mix(h1, v[1]), hashing.Mix(h2, v[2]), hashing.Mix(h3, v[3])
		h4, h5, h6, h7 = hashing.Mix(h4, v[4]), hashing.Mix(h5, v[5]), hashing.Mix(h6, v[6]), hashing.Mix(h7, v[7])
	}
	*hashes = [...]uint64{h0, h1, h2, h3, h4, h5, h6, h7}
}
