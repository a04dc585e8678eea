package simd

import "github.com/slipstream/slipstream/internal/codec/fields"

// Field describes one scalar of an entity's state.
type Field = fields.Field

// StateFields returns the replicated state fields, in the order of ReadState.
func (d *Data) StateFields() []Field {
	var stateFields []Field
	for _, p := range d.parts {
		stateFields = append(stateFields, p.replicatedFields...)
	}
	return stateFields
}

// ReadState appends the bits of each state field of a live slot to values.
func (d *Data) ReadState(values []uint64, slot int) []uint64 {
	for i := range d.parts {
		if partFields := d.parts[i].replicatedFields; len(partFields) > 0 {
			base := d.laneAddress(i, slot)
			for j := range partFields {
				values = append(values, partFields[j].Load(base))
			}
		}
	}
	return values
}

// WriteState is the inverse of ReadState. It does nothing in the world of a predict server or client, or
// while the store's world is being stepped.
func (d *Data) WriteState(values []uint64, slot int) {
	if d.checkOwner("Data.WriteState") == nil {
		d.writeState(values, slot)
	}
}

func (d *Data) writeState(values []uint64, slot int) {
	d.writeVersion++
	for i := range d.parts {
		if partFields := d.parts[i].replicatedFields; len(partFields) > 0 {
			base := d.laneAddress(i, slot)
			for j := range partFields {
				partFields[j].Store(base, values[j])
			}
			values = values[len(partFields):]
		}
	}
}
