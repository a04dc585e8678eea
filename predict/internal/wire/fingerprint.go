package wire

import "github.com/slipstream/slipstream/internal/codec/bitio"

// Fingerprint is everything that a client and a server must agree on, indexed by Mismatch.
type Fingerprint [6]uint32

// Mismatch is a part of a fingerprint. As an error, it says that two fingerprints differ in that part.
type Mismatch uint8

// The parts of a fingerprint.
const (
	WireVersion Mismatch = iota
	SimulationVersion
	TickRate
	Scenery
	Kinds
	Tuning
)

// Part returns the name that users see.
func (m Mismatch) Part() string {
	return [...]string{"wire version", "simulation version", "tick rate", "track", "kinds", "tuning"}[m]
}

func (m Mismatch) Error() string { return "the fingerprints differ in their " + m.Part() }

// Compare returns the first part in which two fingerprints differ, if any.
func (f Fingerprint) Compare(other Fingerprint) (part Mismatch, differs bool) {
	for i := range f {
		if f[i] != other[i] {
			return Mismatch(i), true
		}
	}
	return 0, false
}

// Write encodes the fingerprint.
func (f Fingerprint) Write(w *bitio.Writer) {
	for _, part := range f {
		w.WriteBits(uint64(part), 32)
	}
}

// ReadFingerprint is the inverse of Fingerprint.Write.
func ReadFingerprint(r *bitio.Reader) (f Fingerprint) {
	for i := range f {
		f[i] = uint32(r.ReadBits(32))
	}
	return f
}
