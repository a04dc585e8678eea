package handover

import (
	"github.com/slipstream/slipstream/driver"
	"github.com/slipstream/slipstream/predict/internal/entity"
)

// RetentionSeconds is how long a handover is remembered, and so how old a record may be.
const RetentionSeconds = 600

// Driver identifies the sender of inputs for one ownership generation of one entity.
type Driver struct {
	Client     driver.ClientID
	InputToken uint32
}

// Entry is the export or the import of an entity.
type Entry struct {
	ID       entity.ID
	Epoch    uint32
	Tick     driver.Tick
	IsExport bool
	Driver   Driver // of an export
}

// EpochTable remembers a server's recent handovers, so that it can refuse old records and forward late inputs.
type EpochTable struct {
	retention driver.Tick
	latest    map[entity.ID]Entry
	exported  map[Driver]entity.ID
	entries   []Entry // oldest first
}

// NewEpochTable returns an empty table.
func NewEpochTable(tickRate int) EpochTable {
	return EpochTable{retention: driver.Tick(RetentionSeconds * tickRate), latest: map[entity.ID]Entry{}, exported: map[Driver]entity.ID{}}
}

// Add records a handover, and discards those that have expired by its tick.
func (t *EpochTable) Add(entry Entry) {
	for ; len(t.entries) > 0 && t.IsExpired(t.entries[0].Tick, entry.Tick); t.entries = t.entries[1:] {
		if oldest := t.entries[0]; t.latest[oldest.ID] == oldest {
			delete(t.latest, oldest.ID)
			delete(t.exported, oldest.Driver)
		}
	}
	delete(t.exported, t.latest[entry.ID].Driver)
	t.latest[entry.ID], t.entries = entry, append(t.entries, entry)
	if entry.IsExport {
		t.exported[entry.Driver] = entry.ID
	}
}

// IsExpired reports whether a handover at tick is too old to be remembered at currentTick.
func (t *EpochTable) IsExpired(tick, currentTick driver.Tick) bool {
	return currentTick-tick > t.retention
}

// Latest returns an entity's last handover, or the zero Entry.
func (t *EpochTable) Latest(id entity.ID) Entry { return t.latest[id] }

// IsExported reports whether an entity has left for another server.
func (t *EpochTable) IsExported(id entity.ID) bool { return t.latest[id].IsExport }

// IsSuperseded reports whether a record has already been imported, or the entity has moved since. The
// record of the server's own last export is not superseded.
func (t *EpochTable) IsSuperseded(record *Record) bool {
	latest := t.latest[record.ID]
	return record.Epoch < latest.Epoch || record.Epoch == latest.Epoch && !latest.IsExport
}

// FindExport returns the export of the entity that a driver's inputs are for, if there is one.
func (t *EpochTable) FindExport(sender Driver) (entry Entry, exists bool) {
	id, exists := t.exported[sender]
	return t.latest[id], exists
}
