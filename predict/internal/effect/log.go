package effect

import "github.com/slipstream/slipstream/driver"

// Log holds the effects that a server emitted, for it to report to its clients.
type Log struct {
	Entries []LogEntry
	values  []byte
}

// LogEntry is one emitted effect.
type LogEntry struct {
	Entity                uint64
	Tick                  driver.Tick
	KindIndex, Slot, Type int32
	// IsReproducible is set if a client that reproduces the entity's state computes the same value.
	IsReproducible bool
	value          span
}

// Add appends an effect, and copies its value.
func (l *Log) Add(entry LogEntry, value []byte) {
	entry.value = span{len(l.values), len(l.values) + len(value)}
	l.Entries, l.values = append(l.Entries, entry), append(l.values, value...)
}

// Value returns the encoded value of one of the entries.
func (l *Log) Value(entry *LogEntry) []byte { return l.values[entry.value.start:entry.value.end] }

// Clear empties the log and keeps its memory.
func (l *Log) Clear() { l.Entries, l.values = l.Entries[:0], l.values[:0] }
