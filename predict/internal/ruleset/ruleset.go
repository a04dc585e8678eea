// Package ruleset holds what a server and its clients must agree on, and computes its fingerprint.
package ruleset

import (
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict/internal/container"
	"github.com/slipstream/slipstream/predict/internal/engine"
	"github.com/slipstream/slipstream/predict/internal/entity"
	"github.com/slipstream/slipstream/predict/internal/event"
	"github.com/slipstream/slipstream/predict/internal/timing"
	"github.com/slipstream/slipstream/predict/recorded"
)

// SimulationVersion is predict.SimulationVersion.
const SimulationVersion = 2

// Ruleset is the content of a predict.Rules. It is immutable once registration has ended.
type Ruleset struct {
	Physics         physics.Settings
	Kinds           []*entity.Kind
	Events          map[uint32]*event.Type // by hash
	Effects         []*event.Type
	FixedContainers []container.Instance
	NewEngine       func() (engine.Engine, error) // It is nil for the built-in physics.

	// Schema lists the fields of the kinds and the events. It is set when registration ends.
	Schema recorded.Schema
}

// Rate returns the tick rate.
func (r *Ruleset) Rate() timing.Rate { return timing.Rate(r.Physics.TickRate) }
