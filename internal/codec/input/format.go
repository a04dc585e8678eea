// Package input quantizes and delta-encodes a game's input struct, according to its struct tags.
//
// The wire carries a quantized value for each field. For a field with a range, that is the number of
// quantization steps from the range's minimum. For any other field it is the bit pattern.
package input

import (
	"fmt"
	"math/bits"
	"reflect"
	"slices"
	"sync"
	"unsafe"

	"github.com/slipstream/slipstream/internal/codec/bitio"
	"github.com/slipstream/slipstream/internal/codec/fields"
)

// These limits on one input let several inputs fit in a packet.
const (
	maxFields      = 64
	maxEncodedBits = 512
)

// Format is the wire format of one input type. It is immutable. Each unsafe.Pointer that is passed to its
// methods must point to a value of that type.
type Format struct {
	quantizers    []quantizer // They are in wire order: the first rangedCount are the fields with a range.
	rangedCount   int
	oneShots      []quantizer
	quantizedZero []uint64
}

// formatsByType maps a reflect.Type to its *Format. All seats of a type share one, so it stays in the CPU cache.
var formatsByType sync.Map

// FormatOf returns the format of inputType, or an error that names the field whose type or tag is invalid.
func FormatOf(inputType reflect.Type) (*Format, error) {
	if cached, ok := formatsByType.Load(inputType); ok {
		return cached.(*Format), nil //nolint:forcetypeassert // The map stores no other type.
	}
	format, err := newFormat(inputType)
	if err == nil {
		formatsByType.Store(inputType, format)
	}
	return format, err
}

func newFormat(inputType reflect.Type) (*Format, error) {
	inputFields, err := fields.Flatten(inputType, 0)
	if err != nil {
		return nil, err
	}
	zeroInput := reflect.New(inputType).UnsafePointer()
	var ranged, unranged, oneShots []quantizer
	worstCaseBits := 0
	for i, field := range inputFields {
		maxQuantized, err := computeMaxQuantized(&field)
		if err != nil {
			return nil, fmt.Errorf("%s: field %s %w", inputType, field.Name, err)
		}
		q := newQuantizer(field, maxQuantized)
		if maxQuantized > 0 {
			ranged, worstCaseBits = append(ranged, q), worstCaseBits+2*bits.Len64(maxQuantized)+1
		} else {
			unranged, worstCaseBits = append(unranged, q), worstCaseBits+field.BitWidth+1
		}
		if i >= maxFields || worstCaseBits > maxEncodedBits {
			return nil, fmt.Errorf("%s: field %s is past an input's limit of %d fields and %d encoded bits; the tag options min and max reduce a field's bits",
				inputType, field.Name, maxFields, maxEncodedBits)
		}
		if field.Tag.OneShot {
			q.quantizedZero = q.loadQuantized(zeroInput)
			oneShots = append(oneShots, q)
		}
	}
	format := &Format{quantizers: slices.Concat(ranged, unranged), rangedCount: len(ranged), oneShots: oneShots}
	format.quantizedZero = format.AppendQuantized(nil, zeroInput)
	return format, nil
}

// Fields returns the fields in wire order, which is the order of their quantized values.
func (f *Format) Fields() (inputFields []fields.Field) {
	for _, q := range f.quantizers {
		inputFields = append(inputFields, q.Field)
	}
	return inputFields
}

// MaxQuantized returns the largest quantized value of Fields()[fieldIndex], or 0 if that field has no range.
func (f *Format) MaxQuantized(fieldIndex int) uint64 { return f.quantizers[fieldIndex].maxQuantized }

// QuantizedZero returns the quantized values of the zero input. The caller must not modify them.
func (f *Format) QuantizedZero() []uint64 { return f.quantizedZero }

// AppendQuantized appends the quantized values of input to values.
func (f *Format) AppendQuantized(values []uint64, input unsafe.Pointer) []uint64 {
	for i := range f.quantizers {
		if q := &f.quantizers[i]; q.isIdentity() {
			values = append(values, q.Load(input))
		} else {
			values = append(values, q.loadQuantized(input))
		}
	}
	return values
}

// Dequantize sets every field of input from the quantized values at the start of values.
func (f *Format) Dequantize(input unsafe.Pointer, values []uint64) {
	for i := range f.quantizers {
		if q := &f.quantizers[i]; q.isIdentity() {
			q.Store(input, values[i])
		} else {
			q.storeDequantized(input, values[i])
		}
	}
}

// IsValid reports whether values has one quantized value for each field, and each is finite and in range.
func (f *Format) IsValid(values []uint64) bool {
	if len(values) != len(f.quantizers) {
		return false
	}
	for i, quantized := range values {
		if !f.quantizers[i].isValid(quantized) {
			return false
		}
	}
	return true
}

// Quantize clamps and rounds input in place, to the value that a receiver would decode.
func (f *Format) Quantize(input unsafe.Pointer) {
	for i := range f.quantizers {
		if q := &f.quantizers[i]; !q.isIdentity() {
			q.storeDequantized(input, q.loadQuantized(input))
		}
	}
}

// ClearOneShots sets each one-shot field of input to its representable value closest to zero.
func (f *Format) ClearOneShots(input unsafe.Pointer) {
	for i := range f.oneShots {
		q := &f.oneShots[i]
		if q.Store(input, 0); !q.isIdentity() {
			q.storeDequantized(input, q.loadQuantized(input))
		}
	}
}

// MergeOneShots copies from source each one-shot field that is not set in destination.
func (f *Format) MergeOneShots(destination, source unsafe.Pointer) {
	for i := range f.oneShots {
		if q := &f.oneShots[i]; q.loadQuantized(destination) == q.quantizedZero {
			q.Store(destination, q.Load(source))
		}
	}
}

// WriteDelta encodes the quantized values as a delta from baseline. An unchanged input takes one bit.
func (f *Format) WriteDelta(w *bitio.Writer, baseline, values []uint64) {
	if !w.WriteBool(!slices.Equal(baseline, values)) {
		return
	}
	for i := range f.rangedCount {
		w.WriteZigZag(int(values[i]) - int(baseline[i]))
	}
	if f.rangedCount < len(f.quantizers) && w.WriteBool(!slices.Equal(baseline[f.rangedCount:], values[f.rangedCount:])) {
		for i := f.rangedCount; i < len(f.quantizers); i++ {
			// The changed flag of a bool implies its value.
			if w.WriteBool(values[i] != baseline[i]) && f.quantizers[i].BitWidth > 1 {
				w.WriteBits(values[i], f.quantizers[i].BitWidth)
			}
		}
	}
}

// ReadDelta is the inverse of WriteDelta. values holds the baseline on entry, and is updated in place.
// r fails if a value is out of range or not finite.
func (f *Format) ReadDelta(r *bitio.Reader, values []uint64) {
	if !r.ReadBool() {
		return
	}
	for i := range f.rangedCount {
		if values[i] += uint64(r.ReadZigZag()); values[i] > f.quantizers[i].maxQuantized {
			r.Fail()
		}
	}
	if f.rangedCount < len(f.quantizers) && r.ReadBool() {
		for i := f.rangedCount; i < len(f.quantizers); i++ {
			switch q := &f.quantizers[i]; {
			case !r.ReadBool(): // The field is unchanged.
			case q.BitWidth == 1:
				values[i] ^= 1
			default:
				if values[i] = r.ReadBits(q.BitWidth); !q.IsFinite(values[i]) {
					r.Fail()
				}
			}
		}
	}
}
