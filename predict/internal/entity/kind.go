// Package entity stores the entities of one server or client: a [Table] for each [Kind], all in a
// [Registry]. It holds only the state that both roles share.
package entity

import (
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/internal/codec/fields"
	"github.com/slipstream/slipstream/internal/codec/input"
	"github.com/slipstream/slipstream/physics"
)

// ID identifies an entity on every machine.
type ID = physics.ID

// Kind describes a registered kind, without its input and state types. It is immutable.
type Kind struct {
	Index    int // in order of registration
	Name     string
	Movement Movement
	IsExact  bool
	Settings Settings
	Bodies   []physics.BodyDef // by variant
	Tuning   string
	Carries  Volume // Its Room is 0 unless the kind is a carrier.

	Input         *input.Format
	GameFields    []fields.Field
	GameSize      uintptr // bytes
	HasGameCode   bool    // It has Simulate or AfterStep.
	HasLocalState bool
}

// Movement says what moves a kind's entities. The zero Movement is physics-stepped.
type Movement struct{ IsPure, StepsSkippedTicks, IsBodiless bool }

// Settings has the fields of predict.KindSettings, which documents them.
type Settings struct {
	Passengers, InputCapacity, DriverInputTimeoutTicks, GuessHoldTicks, MaxServerEventsPerTick int

	CorrectionThreshold, CorrectionThresholdTickFraction         float64
	HeadingTolerance, VelocityTolerance, StateTolerance          float64
	CorrectionSmoothingSeconds, CorrectionSmoothingDoublingSpeed float64
	CorrectionSnapDistance, CorrectionSnapSeconds                float64
	RenderBetweenTicks                                           bool

	WindowTicks, GapToleranceTicks int
}

// Volume has the fields of predict.Container, which documents them.
type Volume struct {
	Room         int
	Centre, Size mgl64.Vec3
}

// Contains reports whether a position in the container's frame is within margin metres of the volume.
func (v Volume) Contains(position mgl64.Vec3, margin float64) bool {
	for axis, offset := range position.Sub(v.Centre) {
		if math.Abs(offset) > exact.Mul(v.Size[axis], 0.5)+margin {
			return false
		}
	}
	return true
}

// IsCarrier reports whether each entity of the kind carries a container.
func (k *Kind) IsCarrier() bool { return k.Carries.Room != 0 }

// CanEnterContainer reports whether the kind has a body and is no carrier, since containers do not nest.
func (k *Kind) CanEnterContainer() bool { return !k.IsCarrier() && !k.Movement.IsBodiless }
