// Package stagetest builds the inputs of a step's stages without a world, for their unit tests.
package stagetest

import (
	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/internal/fixed"
	"github.com/slipstream/slipstream/physics/internal/bodies"
	"github.com/slipstream/slipstream/physics/internal/compiled"
	"github.com/slipstream/slipstream/physics/internal/proxy"
	"github.com/slipstream/slipstream/physics/internal/static"
	"github.com/slipstream/slipstream/simd"
)

// Step is a 60 Hz step with gravity.
var Step = compiled.StepParams{Seconds: 1.0 / 60, Rate: 60, Gravity: mgl32.Vec3{0, -9.81, 0}}

// NewSet returns an empty body set.
func NewSet() *bodies.Set {
	set := &bodies.Set{}
	set.Init(false)
	return set
}

// AddSphere adds a dynamic sphere of 1 kg that collides with every layer, and returns its slot.
func AddSphere(set *bodies.Set, id uint64, position mgl64.Vec3, radius float32) int {
	slot := set.Store.Spawn(id).Slot()
	set.Refresh()
	block, lane := simd.Locate(slot)
	motion, shape := &set.Motion[block], &set.Shape[block]
	motion.Position.SetLane(lane, fixed.FromVec(position))
	motion.Rotation.W[lane] = 1
	shape.Radius[lane], shape.Bound[lane], shape.InverseMass[lane] = radius, radius, 1
	set.Status[block].Filter[lane] = -1
	return slot
}

// NewTable returns a proxy table for sets, with no static boxes.
func NewTable(sets ...*bodies.Set) *proxy.Table {
	table := proxy.NewTable(&static.Boxes{}, Step)
	table.Reset(sets)
	return table
}
