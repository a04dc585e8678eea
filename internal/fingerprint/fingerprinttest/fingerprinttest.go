// Package fingerprinttest checks that a fingerprint encoding covers a whole struct.
package fingerprinttest

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// UnhashedFields changes each bool, number, string and slice length in *value, one
// at a time, and returns the paths of those that did not change the result of hash.
// A test compares the result with the fields that are omitted on purpose, so it fails
// when a field is added to the struct and not to the encoding.
//
// Paths have the form "Front.Spring", "Size[1]" and "len(Gears)". Unexported fields
// are included. A field that cannot be changed (an empty slice, a pointer, a map, a
// function or an interface) is always returned. *value is restored after each change.
func UnhashedFields[T any](value *T, hash func() uint64) []string {
	m := mutator{hash: hash, baseline: hash()}
	m.visit("", reflect.ValueOf(value).Elem())
	return m.unhashed
}

type mutator struct {
	hash     func() uint64
	baseline uint64
	unhashed []string
}

func (m *mutator) visit(path string, value reflect.Value) {
	value = reflect.NewAt(value.Type(), value.Addr().UnsafePointer()).Elem() // This makes unexported fields settable.
	switch kind := value.Kind(); {
	case kind == reflect.Struct:
		for i := range value.NumField() {
			m.visit(strings.TrimPrefix(path+"."+value.Type().Field(i).Name, "."), value.Field(i))
		}
	case slices.Contains([]reflect.Kind{reflect.Array, reflect.Slice}, kind) && value.Len() > 0:
		for i := range value.Len() {
			m.visit(fmt.Sprintf("%s[%d]", path, i), value.Index(i))
		}
		if kind == reflect.Slice {
			m.checkMutation("len("+path+")", value, value.Slice(0, value.Len()-1))
		}
	case kind == reflect.Bool:
		m.checkMutation(path, value, reflect.ValueOf(!value.Bool()))
	case kind == reflect.String:
		m.checkMutation(path, value, reflect.ValueOf(value.String()+"x"))
	case value.CanInt():
		m.checkMutation(path, value, reflect.ValueOf(value.Int()^1))
	case value.CanUint():
		m.checkMutation(path, value, reflect.ValueOf(value.Uint()^1))
	case value.CanFloat():
		m.checkMutation(path, value, reflect.ValueOf(value.Float()+0.125))
	default:
		m.unhashed = append(m.unhashed, path)
	}
}

func (m *mutator) checkMutation(path string, field, replacement reflect.Value) {
	original := reflect.New(field.Type()).Elem()
	original.Set(field)
	field.Set(replacement.Convert(field.Type()))
	if m.hash() == m.baseline {
		m.unhashed = append(m.unhashed, path)
	}
	field.Set(original)
}
