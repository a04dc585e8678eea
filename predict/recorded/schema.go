// Package recorded is the contents of a recording as data: inputs, events, edits and states by
// field name. It does not depend on the simulation version that wrote the file.
//
// Set predict.Playback.OnRecord to receive each [Tick]. docs/recordings.md has examples.
package recorded

// Schema describes the kinds and the event types of a recording. Its JSON encoding is part
// of the file format.
type Schema struct {
	Kinds  []Kind      `json:"kinds"`
	Events []EventType `json:"events"`
}

// Kind lists the fields of one kind of entity. Engine, LastInput and Game are the sections
// of its [State].
type Kind struct {
	Name string `json:"name"`
	// Variants is the number of variants, or 0 if the file does not store it (format 1).
	Variants  int     `json:"variants,omitempty"`
	Input     []Field `json:"input"`
	Engine    []Field `json:"engine"`
	LastInput []Field `json:"last_input"`
	Game      []Field `json:"game"`
}

// EventType lists the fields of one type of server event.
type EventType struct {
	Name string `json:"name"`
	// Type is the hash of Name that identifies the event in a file.
	Type   uint32  `json:"type"`
	Fields []Field `json:"fields"`
}

// Class is the numeric type of a field.
type Class string

// The classes. A Raw field has an unknown type, so only its bits are available.
const (
	Bool     Class = "bool"
	Signed   Class = "signed"
	Unsigned Class = "unsigned"
	Float    Class = "float"
	Raw      Class = "raw"
)

// Field describes one scalar.
type Field struct {
	// Name is the path in the Go struct, such as "Wheels[2].Spin". A name that repeats in
	// one list has the suffix "#2", "#3" and so on.
	Name  string `json:"name"`
	Class Class  `json:"class"`
	// Bits is the width of the type, or 0 for a Raw field.
	Bits int `json:"bits,omitempty"`
	// Scale converts a fixed-point integer to its unit. It is 0 for every other field.
	Scale float64 `json:"scale,omitempty"`
	// A quantized input has Steps equal intervals from Min to Max. Steps is otherwise 0.
	Steps uint64  `json:"steps,omitempty"`
	Min   float64 `json:"min,omitempty"`
	Max   float64 `json:"max,omitempty"`
	// OneShot marks an input that is never repeated or predicted. Format 1 does not store it.
	OneShot bool `json:"one_shot,omitempty"`
	// Inferred means that the file does not store the type, which was taken from the field with
	// the same name in the caller's rules. Values are correct only if the game has not changed
	// that field's type or range since the file was written.
	Inferred bool `json:"inferred,omitempty"`
}
