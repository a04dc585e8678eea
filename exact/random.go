package exact

// Random is a deterministic pseudorandom number generator (SplitMix64), whose initial value is
// its seed. It contains no pointers, so it can be part of an entity's state.
type Random uint64

// Uint64 advances the generator and returns 64 pseudorandom bits.
func (r *Random) Uint64() uint64 {
	*r += 0x9E3779B97F4A7C15
	x := uint64(*r)
	x = (x ^ x>>30) * 0xBF58476D1CE4E5B9
	x = (x ^ x>>27) * 0x94D049BB133111EB
	return x ^ x>>31
}

// Float64 returns a uniformly distributed number in [0, 1).
func (r *Random) Float64() float64 { return Mul(float64(r.Uint64()>>11), 0x1p-53) }

// Between returns a uniformly distributed number in [low, high].
func (r *Random) Between(low, high float64) float64 { return Lerp(low, high, r.Float64()) }
