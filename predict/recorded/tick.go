package recorded

import (
	"github.com/slipstream/slipstream/driver"
	"github.com/slipstream/slipstream/physics"
)

// Tick is the record of one tick. Despawns, Spawns and States take effect before the tick is
// simulated with Inputs and Events.
type Tick struct {
	Tick driver.Tick `json:"tick"`
	// SkippedTicks is the number of ticks directly before this one that a late server skipped
	// for every entity. They have no records.
	SkippedTicks int64 `json:"skipped_ticks,omitempty"`
	// Partial means that the server skipped this tick for all but some pure entities.
	Partial bool `json:"partial,omitempty"`

	Despawns []Entity `json:"despawns,omitempty"`
	// Spawns includes, in the first record, every entity that existed when recording began.
	Spawns []Entity `json:"spawns,omitempty"`
	// Teleports are the entities whose motion is discontinuous since the previous record.
	Teleports []Entity `json:"teleports,omitempty"`
	// States has an exact entity's state when it spawns, is edited or depends on an entity that
	// is not exact. It has every other entity's state on every tick.
	States []State `json:"states,omitempty"`
	// Inputs has one element for each entity.
	Inputs []Input `json:"inputs,omitempty"`
	Events []Event `json:"events,omitempty"`
}

// Entity identifies an entity.
type Entity struct {
	ID      physics.ID `json:"id"`
	Kind    string     `json:"kind"`
	Variant int        `json:"variant"`
}

// Reason is why a state was recorded.
type Reason string

// The reasons.
const (
	Spawned Reason = "spawn"  // The entity is new in the recording.
	Edited  Reason = "edit"   // The server changed the entity between ticks.
	Updated Reason = "update" // The inputs alone may not reproduce the state.
)

// State is the whole state of an entity at the start of a tick.
type State struct {
	Entity
	Reason Reason `json:"reason"`
	// Engine has the fields of the rigid body, the kind's kernel and the seats.
	Engine Values `json:"engine"`
	// LastInput is the input of the entity's previous tick.
	LastInput Values `json:"last_input"`
	// Game has the fields of the game's own state type, except the local ones.
	Game Values `json:"game"`
}

// Motion returns the pose and velocity in Engine, in SI units. For an entity in a container they
// are relative to the container. It returns an error if a field is missing or [Raw].
func (s *State) Motion() (physics.State, error) {
	var m physics.State
	targets := [...]*float64{
		&m.Position[0], &m.Position[1], &m.Position[2], &m.Rotation.W, &m.Rotation.V[0], &m.Rotation.V[1], &m.Rotation.V[2],
		&m.Velocity[0], &m.Velocity[1], &m.Velocity[2], &m.Spin[0], &m.Spin[1], &m.Spin[2],
	}
	for i, name := range [len(targets)]string{
		"Position.X", "Position.Y", "Position.Z", "Rotation.W", "Rotation.V.X", "Rotation.V.Y", "Rotation.V.Z",
		"Velocity.X", "Velocity.Y", "Velocity.Z", "Spin.X", "Spin.Y", "Spin.Z",
	} {
		var err error
		if *targets[i], err = s.Engine.Number(name); err != nil {
			return physics.State{}, err
		}
	}
	return m, nil
}

// Source is the origin of an input.
type Source string

// The sources, which correspond to those of package driver.
const (
	Gathered   Source = "gathered"    // The server supplied the input.
	Real       Source = "real"        // The controlling client sent it for this tick.
	Repeated   Source = "repeated"    // The server predicted it, because the real one was late.
	NotStepped Source = "not_stepped" // The server skipped the tick for this entity.
)

// Input is the input with which an entity was simulated.
type Input struct {
	Entity
	Source Source `json:"source"`
	// Values is empty if Source is NotStepped.
	Values Values `json:"values"`
}

// Event is a server event for one entity.
type Event struct {
	Entity
	// Type is the hash of the event type's name.
	Type uint32 `json:"type"`
	// Name is empty if the file does not store it (format 1) and the caller's rules lack the type.
	Name string `json:"name,omitempty"`
	// Values is empty if the type is unknown, or if its size is not that of Bytes.
	Values Values `json:"values,omitempty"`
	// Bytes is the encoded event: the bits of each field in order, least significant bit first.
	Bytes []byte `json:"bytes"`
}
