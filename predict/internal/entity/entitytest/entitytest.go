// Package entitytest builds a registry for the unit tests of the packages above entity.
package entitytest

import (
	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict/internal/entity"
	"github.com/slipstream/slipstream/simd"
)

// Code is the code of a kind that does nothing. Its input is a bool, and its state an int32.
type Code struct{ entity.Records[bool, int32] }

// InitializeSlot implements entity.Code.
func (*Code) InitializeSlot(int, int) {}

// Simulate implements entity.Code.
func (*Code) Simulate() {}

// AfterStep implements entity.Code.
func (*Code) AfterStep() {}

// CorrectionSpeed implements entity.Code.
func (*Code) CorrectionSpeed(*simd.Data, int, physics.State) float64 { return 0 }

// AddCode completes a table that has just been added.
func AddCode(table *entity.Table) *Code {
	code := &Code{must.Get(entity.NewRecords[bool, int32](table))}
	table.Code = code
	return code
}

// NewRegistry returns a registry with one empty table of spheres, which only the test moves.
func NewRegistry(settings entity.Settings) *entity.Registry {
	registry := &entity.Registry{World: must.Get(physics.NewWorld(physics.DefaultSettings(nil)))}
	kind := &entity.Kind{Settings: settings, Bodies: []physics.BodyDef{physics.DefaultBodyDef(physics.Sphere(0.5), 1)}}
	AddCode(registry.AddTable(kind, physics.Manual))
	return registry
}
