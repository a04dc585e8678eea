// Package fingerprint hashes settings through an explicit encoding that does not
// depend on Go type layouts, Go field names or fmt.
//
// Each field is encoded as its type code, its length-prefixed key and its value, so
// two different sequences of calls never produce the same bytes. A field that equals
// its default is omitted, so adding a field leaves existing hashes unchanged.
//
// Keys, their order and the defaults are stored data, because recordings contain
// the hashes. Pass each default as a literal, not as the result of a function such
// as DefaultBodyDef: if that function changes, the hash of its result must change too.
package fingerprint

import (
	"encoding/binary"
	"math"

	"github.com/zeebo/xxh3"
)

// Version identifies the encoding. It is the first byte of every hashed stream.
const Version = 1

// Type codes. Their values are part of the encoding.
const (
	boolCode = iota + 1
	intCode
	uintCode
	floatCode
	stringCode
	wordsCode
	listCode
	beginCode
	endCode
)

// flushBytes bounds the buffer, so that hashing a large mesh needs constant memory.
const flushBytes = 4096

// Hasher accumulates fields. Create one with [New].
type Hasher struct {
	digest xxh3.Hasher
	buffer []byte
	// pendingGroups are the keys of the open groups that have no encoded field yet.
	pendingGroups []string
}

// New returns a Hasher. Hashes with different domains, such as "scenery" and
// "car tuning", are unrelated.
func New(domain string) *Hasher {
	h := &Hasher{buffer: []byte{Version}}
	h.appendString(domain)
	return h
}

// Sum64 returns the XXH3 hash of the fields so far.
func (h *Hasher) Sum64() uint64 {
	h.flush()
	return h.digest.Sum64()
}

// Bool adds value unless it equals defaultValue.
func (h *Hasher) Bool(key string, value, defaultValue bool) {
	if value == defaultValue {
		return
	}
	h.beginField(boolCode, key)
	if value {
		h.appendWord(1)
	} else {
		h.appendWord(0)
	}
}

// Int adds value unless it equals defaultValue.
func (h *Hasher) Int(key string, value, defaultValue int) {
	if value != defaultValue {
		h.beginField(intCode, key)
		h.appendWord(uint64(value))
	}
}

// Uint adds value unless it equals defaultValue.
func (h *Hasher) Uint(key string, value, defaultValue uint64) {
	if value != defaultValue {
		h.beginField(uintCode, key)
		h.appendWord(value)
	}
}

// Float adds value unless it has the same bits as defaultValue. Negative zero
// differs from zero, as it can in a simulation.
func (h *Hasher) Float(key string, value, defaultValue float64) {
	if math.Float64bits(value) != math.Float64bits(defaultValue) {
		h.beginField(floatCode, key)
		h.appendWord(math.Float64bits(value))
	}
}

// String adds value unless it equals defaultValue.
func (h *Hasher) String(key, value, defaultValue string) {
	if value != defaultValue {
		h.beginField(stringCode, key)
		h.appendString(value)
	}
}

// Vec3 adds each component of value that differs from that of defaultValue.
func (h *Hasher) Vec3(key string, value, defaultValue [3]float64) {
	h.Group(key, func() {
		for axis, name := range [3]string{"x", "y", "z"} {
			h.Float(name, value[axis], defaultValue[axis])
		}
	})
}

// Words adds count 64-bit words, unless count is 0. It is for bulk data, such as
// vertices and indices: convert floats with math.Float64bits.
func (h *Hasher) Words(key string, count int, wordAt func(index int) uint64) {
	if count == 0 {
		return
	}
	h.beginField(wordsCode, key)
	h.appendWord(uint64(count))
	for i := range count {
		h.appendWord(wordAt(i))
	}
}

// Group adds the fields that addFields adds, as one nested struct. A group whose
// fields are all at their defaults is omitted.
func (h *Hasher) Group(key string, addFields func()) {
	h.pendingGroups = append(h.pendingGroups, key)
	addFields()
	if count := len(h.pendingGroups); count > 0 {
		h.pendingGroups = h.pendingGroups[:count-1]
	} else {
		h.buffer = append(h.buffer, endCode)
	}
}

// List adds count elements in order, unless count is 0. An element whose fields are
// all at their defaults still occupies its index.
func (h *Hasher) List(key string, count int, addElement func(index int)) {
	if count == 0 {
		return
	}
	h.beginField(listCode, key)
	h.appendWord(uint64(count))
	for i := range count {
		addElement(i)
		h.buffer = append(h.buffer, endCode)
	}
}

func (h *Hasher) beginField(typeCode byte, key string) {
	for _, group := range h.pendingGroups {
		h.buffer = append(h.buffer, beginCode)
		h.appendString(group)
	}
	h.pendingGroups = h.pendingGroups[:0]
	h.buffer = append(h.buffer, typeCode)
	h.appendString(key)
}

func (h *Hasher) appendString(text string) {
	h.appendWord(uint64(len(text)))
	h.buffer = append(h.buffer, text...)
}

func (h *Hasher) appendWord(word uint64) {
	if h.buffer = binary.LittleEndian.AppendUint64(h.buffer, word); len(h.buffer) >= flushBytes {
		h.flush()
	}
}

func (h *Hasher) flush() {
	_, _ = h.digest.Write(h.buffer) // Writing to a hash cannot fail.
	h.buffer = h.buffer[:0]
}
