// Package fields flattens a struct type into a list of scalar fields. Reflection runs once for each
// type; hashing and encoding then access the fields by offset.
package fields

import (
	"math"
	"strconv"
	"unsafe"
)

// Class is the interpretation of a field's bit pattern.
type Class uint8

// The numeric values of the classes are part of layout hashes.
const (
	Bool Class = iota
	Signed
	Unsigned
	Float
)

// Field is one scalar inside a struct.
type Field struct {
	Name     string // It is the path from the root struct, such as "Wheels[2].Spin".
	Class    Class
	BitWidth int     // It is the same on every platform: 64 for int and uint, and 1 for bool.
	Offset   uintptr // It is in bytes, from the start of the root struct.
	Size     uintptr // It is in bytes, on this platform.
	Tag      Tag     // It includes the options inherited from the enclosing fields.
}

// Load returns the field's bit pattern, zero-extended from BitWidth bits, in the struct at base.
func (f *Field) Load(base unsafe.Pointer) uint64 {
	address := unsafe.Add(base, f.Offset)
	switch f.Size {
	case 4:
		if strconv.IntSize == 32 && f.BitWidth == 64 && f.Class == Signed {
			return uint64(*(*int32)(address))
		}
		return uint64(*(*uint32)(address))
	case 1:
		return uint64(*(*uint8)(address))
	case 2:
		return uint64(*(*uint16)(address))
	}
	return *(*uint64)(address)
}

// LoadStrided fills values by loading the field from len(values) structs, which start at base and are
// stride bytes apart.
func (f *Field) LoadStrided(values []uint64, base unsafe.Pointer, stride int) {
	switch {
	case f.Size == 1:
		loadStrided[uint8](values, unsafe.Add(base, f.Offset), stride)
	case f.BitWidth == 32:
		loadStrided[uint32](values, unsafe.Add(base, f.Offset), stride)
	default:
		for i := range values {
			values[i] = f.Load(unsafe.Add(base, i*stride))
		}
	}
}

func loadStrided[T uint8 | uint32](values []uint64, firstAddress unsafe.Pointer, stride int) {
	for i := range values {
		values[i] = uint64(*(*T)(unsafe.Add(firstAddress, i*stride)))
	}
}

// Store writes the bit pattern bits to the field in the struct at base.
func (f *Field) Store(base unsafe.Pointer, bits uint64) {
	address := unsafe.Add(base, f.Offset)
	switch f.Size {
	case 4:
		*(*uint32)(address) = uint32(bits)
	case 1:
		*(*uint8)(address) = uint8(bits)
	case 2:
		*(*uint16)(address) = uint16(bits)
	default:
		*(*uint64)(address) = bits
	}
}

// ToFloat64 returns the numeric value of the bit pattern bits.
func (f *Field) ToFloat64(bits uint64) float64 {
	switch {
	case f.Class == Float && f.BitWidth == 32:
		return float64(math.Float32frombits(uint32(bits)))
	case f.Class == Float:
		return math.Float64frombits(bits)
	case f.Class == Signed:
		signExtensionShift := 64 - f.BitWidth
		return float64(int64(bits<<signExtensionShift) >> signExtensionShift)
	}
	return float64(bits)
}

// FromFloat64 returns the bit pattern of value, which must be within the range of the field's type.
func (f *Field) FromFloat64(value float64) uint64 {
	switch {
	case f.Class == Float && f.BitWidth == 32:
		return uint64(math.Float32bits(float32(value)))
	case f.Class == Float:
		return math.Float64bits(value)
	case f.Class == Signed:
		return uint64(int64(value)) & (math.MaxUint64 >> (64 - f.BitWidth))
	}
	return uint64(value)
}

// IsFinite reports whether the bit pattern bits is neither NaN nor an infinity.
func (f *Field) IsFinite(bits uint64) bool {
	return f.Class != Float || math.Abs(f.ToFloat64(bits)) <= math.MaxFloat64
}

// FitsBitWidth reports whether bits is zero above its low BitWidth bits.
func (f *Field) FitsBitWidth(bits uint64) bool { return f.BitWidth == 64 || bits>>f.BitWidth == 0 }
