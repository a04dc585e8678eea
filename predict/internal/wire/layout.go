package wire

import (
	"math/bits"

	"github.com/slipstream/slipstream/internal/codec/bitio"
	"github.com/slipstream/slipstream/internal/codec/fields"
	"github.com/slipstream/slipstream/internal/codec/input"
)

// Layout is what the codec needs to know of a game. It is immutable.
type Layout struct {
	Kinds       []Kind
	EffectSizes []int // bytes, by effect type
}

// Kind is the layout of one kind of entity.
type Kind struct {
	Input        *input.Format
	State        []fields.Field
	VariantCount int
	// IsDeltaCompressed is set for a kind whose state is sent often. Each state is then encoded against the last.
	IsDeltaCompressed bool
	// FiniteFieldCount is the number of leading state fields that can never be NaN or infinite.
	FiniteFieldCount int
}

// IsValidEntity reports whether a state from a peer, a file or another server can be written to the store.
func (l *Layout) IsValidEntity(id uint64, kindIndex, variant int, state []uint64) bool {
	if id == 0 || kindIndex >= len(l.Kinds) {
		return false
	}
	kind := &l.Kinds[kindIndex]
	if variant >= kind.VariantCount || len(state) != len(kind.State) {
		return false
	}
	for i, value := range state {
		if !kind.State[i].FitsBitWidth(value) || i < kind.FiniteFieldCount && !kind.State[i].IsFinite(value) {
			return false
		}
	}
	return true
}

// nextBaseline returns what the state after this one is encoded against, in the memory of the old baseline.
func (k *Kind) nextBaseline(old, state []uint64) []uint64 {
	if !k.IsDeltaCompressed {
		return old[:0]
	}
	return append(old[:0], state...)
}

// WriteFields encodes the XOR of values and a baseline. A missing baseline counts as zeros.
func WriteFields(w *bitio.Writer, list []fields.Field, baseline, values []uint64) {
	for i, value := range values {
		if i < len(baseline) {
			value ^= baseline[i]
		}
		if w.WriteBool(value != 0) {
			highestBit := bits.Len64(value) - 1 // That bit is always 1, so it is not written.
			w.WriteBits(uint64(highestBit), bits.Len(uint(list[i].BitWidth-1)))
			w.WriteBits(value, highestBit)
		}
	}
}

// ReadFields appends the values that WriteFields encoded.
func ReadFields(r *bitio.Reader, list []fields.Field, baseline, values []uint64) []uint64 {
	for i := range list {
		var value uint64
		if r.ReadBool() {
			highestBit := int(r.ReadBits(bits.Len(uint(list[i].BitWidth - 1))))
			value = r.ReadBits(highestBit) | 1<<highestBit
		}
		if i < len(baseline) {
			value ^= baseline[i]
		}
		values = append(values, value)
	}
	return values
}
