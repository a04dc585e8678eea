// Package event encodes the values of server events and effects, and holds a tick's events.
package event

import (
	"fmt"
	"reflect"
	"unsafe"

	"github.com/zeebo/xxh3"

	"github.com/slipstream/slipstream/internal/codec/bitio"
	"github.com/slipstream/slipstream/internal/codec/fields"
	"github.com/slipstream/slipstream/predict/internal/wire"
)

// Type describes the value of an event or an effect.
type Type struct {
	Name      string
	Hash      uint32 // The hash of Name identifies an event type on the wire.
	Fields    []fields.Field
	ByteCount int
}

// NewType describes valueType, which must be plain data of at most wire.MaxEventBytes.
func NewType(name string, valueType reflect.Type) (*Type, error) {
	list, err := fields.Flatten(valueType, 0)
	if err != nil {
		return nil, err
	}
	bitCount := 0
	for _, field := range list {
		bitCount += field.BitWidth
	}
	t := &Type{Name: name, Hash: uint32(xxh3.HashString(name)), Fields: list, ByteCount: (bitCount + 7) / 8}
	if t.ByteCount > wire.MaxEventBytes {
		return nil, fmt.Errorf("the value takes %d bytes, and the limit is %d", t.ByteCount, wire.MaxEventBytes)
	}
	return t, nil
}

// Encode returns the bytes of value, in the memory of w.
func (t *Type) Encode(w *bitio.Writer, value unsafe.Pointer) []byte {
	w.Reset()
	for i := range t.Fields {
		w.WriteBits(t.Fields[i].Load(value), t.Fields[i].BitWidth)
	}
	return w.Finish()
}

// Decode is the inverse of Encode.
func (t *Type) Decode(value unsafe.Pointer, data []byte) {
	r := bitio.NewReader(data)
	for i := range t.Fields {
		t.Fields[i].Store(value, r.ReadBits(t.Fields[i].BitWidth))
	}
}
