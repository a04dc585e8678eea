package input

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"unsafe"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/internal/codec/fields"
)

const (
	// defaultQuantizationBits is the resolution of a float whose tag has a range and no bits option.
	defaultQuantizationBits = 10
	// maxQuantizedLimit is the upper limit of any field's maxQuantized.
	maxQuantizedLimit = 1 << 24
	// maxLookupTableLength covers the default resolution.
	maxLookupTableLength = 1 << defaultQuantizationBits
)

// quantizer converts one field of an input struct to and from its quantized value.
type quantizer struct {
	maxQuantized uint64   // It is the quantized value of Tag.Max, or 0 if the field has no range.
	scale        float64  // It is the number of quantization steps per unit of the field.
	lookupTable  []uint64 // It caches dequantize, unless that takes more than maxLookupTableLength entries.
	// quantizedZero is the quantized value of a one-shot that is not set.
	quantizedZero uint64
	fields.Field
}

func newQuantizer(field fields.Field, maxQuantized uint64) quantizer {
	q := quantizer{Field: field, maxQuantized: maxQuantized}
	if maxQuantized == 0 {
		return q
	}
	q.scale = float64(maxQuantized) / (q.Tag.Max - q.Tag.Min)
	if maxQuantized < maxLookupTableLength {
		for quantized := range maxQuantized + 1 {
			q.lookupTable = append(q.lookupTable, q.dequantize(quantized))
		}
	}
	return q
}

// computeMaxQuantized validates the tag of field, and returns the quantized value of its Max, or 0 if it
// has no range. The text of an error is a predicate, which the caller prefixes with the field's name.
func computeMaxQuantized(field *fields.Field) (uint64, error) {
	tag, isFloat := field.Tag, field.Class == fields.Float
	switch {
	case tag.Local || tag.History || tag.Tolerance != 0:
		return 0, errors.New("has the tag option local, history or tolerance, which apply to state and not to input")
	case !tag.HasRange:
		return 0, nil
	case tag.OneShot && (tag.Min > 0 || tag.Max < 0):
		return 0, fmt.Errorf("has min=%v and max=%v; the range of a oneshot field must include 0", tag.Min, tag.Max)
	case isFloat && (max(-tag.Min, tag.Max) > math.MaxFloat32 || tag.Max-tag.Min < math.SmallestNonzeroFloat32):
		return 0, fmt.Errorf("has min=%v and max=%v; a float32 cannot represent that range", tag.Min, tag.Max)
	case isFloat && tag.Min == -tag.Max: // An even number of steps makes 0 exactly representable.
		return 1<<cmp.Or(tag.Bits, defaultQuantizationBits) - 2, nil
	case isFloat:
		return 1<<cmp.Or(tag.Bits, defaultQuantizationBits) - 1, nil
	case !canRepresentInteger(field, tag.Min) || !canRepresentInteger(field, tag.Max) || tag.Max-tag.Min > maxQuantizedLimit:
		return 0, fmt.Errorf("needs a min and a max that its type can represent, at most %d apart; it has min=%v and max=%v", maxQuantizedLimit, tag.Min, tag.Max)
	}
	return uint64(tag.Max - tag.Min), nil
}

// canRepresentInteger reports whether value survives a round trip through field, which is not a float.
func canRepresentInteger(field *fields.Field, value float64) bool {
	return math.Abs(value) < 1<<53 && (value >= 0 || field.Class == fields.Signed) &&
		field.ToFloat64(field.FromFloat64(value)&(1<<field.BitWidth-1)) == value
}

// isIdentity reports whether every bit pattern of the field is its own quantized value.
func (q *quantizer) isIdentity() bool { return q.maxQuantized == 0 && q.Class != fields.Float }

// loadQuantized returns the quantized value of the field in input, clamped to the field's range. It
// treats NaN as 0, and an infinity as 0 if the field has no range.
func (q *quantizer) loadQuantized(input unsafe.Pointer) uint64 {
	bits := q.Load(input)
	if q.maxQuantized == 0 {
		if !q.IsFinite(bits) {
			return 0
		}
		return bits
	}
	scaled := exact.Mul(q.ToFloat64(bits)-q.Tag.Min, q.scale)
	if !(math.Abs(scaled) <= maxQuantizedLimit) {
		if math.IsNaN(scaled) {
			scaled = exact.Mul(-q.Tag.Min, q.scale)
		}
		scaled = exact.Clamp(scaled, 0, maxQuantizedLimit)
	}
	// An integer clamp is branchless. Pedals are often at a bound, so a branch would be mispredicted.
	return uint64(min(max(int64(scaled+0.5), 0), int64(q.maxQuantized)))
}

// dequantize returns the bit pattern that quantized represents.
func (q *quantizer) dequantize(quantized uint64) uint64 {
	if q.maxQuantized == 0 {
		return quantized
	}
	return q.FromFloat64(q.Tag.Min + (q.Tag.Max-q.Tag.Min)*float64(int64(quantized))/float64(int64(q.maxQuantized)))
}

// storeDequantized sets the field in input to the value that quantized represents.
func (q *quantizer) storeDequantized(input unsafe.Pointer, quantized uint64) {
	if quantized < uint64(len(q.lookupTable)) {
		q.Store(input, q.lookupTable[quantized])
	} else {
		q.Store(input, q.dequantize(quantized))
	}
}

// isValid reports whether quantized is a possible result of loadQuantized.
func (q *quantizer) isValid(quantized uint64) bool {
	if q.maxQuantized > 0 {
		return quantized <= q.maxQuantized
	}
	return q.FitsBitWidth(quantized) && q.IsFinite(quantized)
}
