package fields

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
)

// MaxFields is the maximum number of scalars in one struct. Each array element counts as one.
const MaxFields = 1024

// Flatten returns the scalar fields of rootType in declaration order. If laneCount is positive, rootType
// must consist of SIMD columns, which are arrays of laneCount 32-bit values, and each column is one field.
func Flatten(rootType reflect.Type, laneCount int) ([]Field, error) {
	f := flattener{laneCount: laneCount}
	if err := f.visitType(rootType, Field{}); err != nil {
		return nil, fmt.Errorf("%s: %w", rootType, err)
	}
	return f.fields, nil
}

// flattener accumulates the fields of a depth-first traversal of a type.
type flattener struct {
	laneCount int
	fields    []Field
}

// visitType appends the scalars of a value of fieldType. field has that value's Name, Offset and Tag.
func (f *flattener) visitType(fieldType reflect.Type, field Field) error {
	isColumn := f.laneCount > 0 && fieldType.Kind() == reflect.Array && fieldType.Len() == f.laneCount && fieldType.Elem().Size() == 4
	switch {
	case isColumn:
		return f.appendScalar(fieldType.Elem(), field)
	case fieldType.Kind() == reflect.Struct:
		return f.visitStruct(fieldType, field)
	case fieldType.Kind() == reflect.Array:
		return f.visitArray(fieldType, field)
	case f.laneCount > 0:
		return fmt.Errorf("field %s is a %s, not a column of %d 32-bit values", field.Name, fieldType, f.laneCount)
	}
	return f.appendScalar(fieldType, field)
}

func (f *flattener) visitArray(arrayType reflect.Type, parent Field) error {
	for i := range arrayType.Len() {
		element := parent
		element.Name += "[" + strconv.Itoa(i) + "]"
		element.Offset += uintptr(i) * arrayType.Elem().Size()
		if err := f.visitType(arrayType.Elem(), element); err != nil {
			return err
		}
	}
	return nil
}

func (f *flattener) visitStruct(structType reflect.Type, parent Field) error {
	for member := range structType.Fields() {
		child := parent
		child.Name = strings.TrimPrefix(parent.Name+"."+member.Name, ".")
		child.Offset += member.Offset
		if tagText, ok := member.Tag.Lookup(tagKey); ok {
			tag, err := parseTag(tagText)
			if err != nil {
				return fmt.Errorf("field %s: %w", child.Name, err)
			}
			child.Tag = tag.inheritOptions(parent.Tag, member.Type.Kind() == reflect.Bool)
		}
		if err := f.visitType(member.Type, child); err != nil {
			return err
		}
	}
	return nil
}

func (f *flattener) appendScalar(scalarType reflect.Type, field Field) error {
	field.Size, field.BitWidth = scalarType.Size(), 8*int(scalarType.Size())
	switch scalarType.Kind() {
	case reflect.Bool:
		field.Class, field.BitWidth = Bool, 1
	case reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64:
		field.Class = Signed
	case reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64:
		field.Class = Unsigned
	case reflect.Int:
		field.Class, field.BitWidth = Signed, 64
	case reflect.Uint:
		field.Class, field.BitWidth = Unsigned, 64
	case reflect.Float32, reflect.Float64:
		field.Class = Float
	default:
		return fmt.Errorf("field %s is a %s; only bools, integers, floats, and arrays and structs of them can be serialized", field.Name, scalarType)
	}
	if len(f.fields) == MaxFields {
		return fmt.Errorf("field %s is past the limit of %d scalar fields", field.Name, MaxFields)
	}
	f.fields = append(f.fields, field)
	return nil
}
