// Package hashing holds the non-cryptographic mixing function of state checksums and random seeds.
package hashing

import "math/bits"

// Mix folds value into a running hash. It detects accidental differences, and does not resist attacks.
// Checksums in packets and recordings depend on its exact result.
func Mix(hash, value uint64) uint64 {
	const multiplier = 0x9E3779B97F4A7C15 // 2^64 divided by the golden ratio. It is odd, so the product is a bijection.
	return bits.RotateLeft64((hash^value)*multiplier, 29) + 1
}
