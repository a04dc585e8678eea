package ruleset

import (
	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/predict/internal/entity"
	"github.com/slipstream/slipstream/predict/internal/event"

	"github.com/slipstream/slipstream/internal/fingerprint"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict/internal/recording"
	"github.com/slipstream/slipstream/predict/internal/wire"
	"github.com/slipstream/slipstream/predict/recorded"
)

// Fingerprint hashes every setting that affects simulation results or the wire encoding.
// Settings that only one side uses, such as smoothing, timeouts and history, may differ.
//
// Recordings store these hashes, so the keys and defaults in this file must never change. The
// default of a new setting is the value that gives the behaviour from before it existed.
func (r *Ruleset) Fingerprint() wire.Fingerprint {
	var sceneryHash uint64
	if r.Physics.Scenery != nil {
		sceneryHash = r.Physics.Scenery.Hash()
	}
	return wire.Fingerprint{
		wire.WireVersion: wire.Version, wire.SimulationVersion: SimulationVersion, wire.TickRate: uint32(r.Physics.TickRate),
		wire.Scenery: uint32(sceneryHash), wire.Kinds: uint32(r.hashKinds(r.Effects)), wire.Tuning: uint32(r.hashTuning()),
	}
}

// RecordingFingerprint omits the effects. The wire identifies them by index, but a recording
// does not contain them, so a game can add an effect and still resimulate its recordings.
func (r *Ruleset) RecordingFingerprint() wire.Fingerprint {
	parts := r.Fingerprint()
	parts[wire.Kinds] = uint32(r.hashKinds(nil))
	return parts
}

// hashKinds hashes the layouts of the kinds, the events and the given effects.
func (r *Ruleset) hashKinds(effects []*event.Type) uint64 {
	h := fingerprint.New("kinds")
	h.List("kinds", len(r.Schema.Kinds), func(i int) {
		kind, layout := r.Kinds[i], &r.Schema.Kinds[i]
		h.String("name", kind.Name, "")
		h.Bool("exact", kind.IsExact, false)
		h.Bool("pure", kind.Movement.IsPure, false)
		h.Bool("steps_skipped_ticks", kind.Movement.StepsSkippedTicks, false)
		h.Bool("bodiless", kind.Movement.IsBodiless, false)
		h.Int("passengers", kind.Settings.Passengers, 0)
		hashFields(h, "input", layout.Input)
		hashFields(h, "engine", layout.Engine)
		hashFields(h, "last_input", layout.LastInput)
		hashFields(h, "game", layout.Game)
	})
	h.List("events", len(r.Schema.Events), func(i int) {
		h.String("name", r.Schema.Events[i].Name, "")
		hashFields(h, "fields", r.Schema.Events[i].Fields)
	})
	h.List("effects", len(effects), func(i int) {
		h.String("name", effects[i].Name, "")
		hashFields(h, "fields", recording.DescribeFields(effects[i].Fields))
	})
	return h.Sum64()
}

func hashFields(h *fingerprint.Hasher, key string, fields []recorded.Field) {
	h.List(key, len(fields), func(i int) {
		field := &fields[i]
		h.String("name", field.Name, "")
		h.String("class", string(field.Class), "")
		h.Int("bits", field.Bits, 0)
		h.Float("scale", field.Scale, 0)
		h.Uint("steps", field.Steps, 0)
		h.Float("min", field.Min, 0)
		h.Float("max", field.Max, 0)
		h.Bool("one_shot", field.OneShot, false)
	})
}

// hashTuning hashes the physics settings, the containers and each kind's bodies and Tuning.
func (r *Ruleset) hashTuning() uint64 {
	h := fingerprint.New("tuning")
	h.Vec3("gravity", r.Physics.Gravity, mgl64.Vec3{0, -9.81, 0})
	h.Int("iterations", r.Physics.Iterations, 4)
	h.Bool("external_engine", r.NewEngine != nil, false)
	h.List("containers", len(r.FixedContainers), func(i int) {
		container := &r.FixedContainers[i]
		hashContainer(h, container.Volume)
		h.Vec3("position", container.Motion.Position, mgl64.Vec3{})
		h.Float("rotation_w", container.Motion.Rotation.W, 1)
		h.Vec3("rotation_v", container.Motion.Rotation.V, mgl64.Vec3{})
	})
	h.List("kinds", len(r.Kinds), func(i int) {
		kind := r.Kinds[i]
		h.List("bodies", len(kind.Bodies), func(variant int) { hashBodyDef(h, &kind.Bodies[variant]) })
		h.String("tuning", kind.Tuning, "")
		h.Group("carries", func() { hashContainer(h, kind.Carries) })
	})
	return h.Sum64()
}

func hashContainer(h *fingerprint.Hasher, container entity.Volume) {
	h.Int("room", container.Room, 0)
	h.Vec3("centre", container.Centre, mgl64.Vec3{})
	h.Vec3("size", container.Size, mgl64.Vec3{})
}

func hashBodyDef(h *fingerprint.Hasher, def *physics.BodyDef) {
	h.Bool("sphere", def.Shape.IsSphere(), false)
	h.Vec3("size", def.Shape.Size(), mgl64.Vec3{})
	h.Vec3("offset", def.Offset, mgl64.Vec3{})
	h.Float("mass", def.Mass, 0)
	h.Vec3("inertia", def.Inertia, mgl64.Vec3{})
	h.Bool("kinematic", def.Kinematic, false)
	h.Float("friction", def.Friction, 0.5)
	h.Float("restitution", def.Restitution, 0.1)
	h.Float("linear_damping", def.LinearDamping, 0)
	h.Float("angular_damping", def.AngularDamping, 0.05)
	h.Float("gravity_scale", def.GravityScale, 1)
	h.Float("sleep_after", def.SleepAfter, 0.5)
	h.Uint("layers", uint64(def.Layers), 2)
	h.Uint("mask", uint64(def.Mask), 0xffff)
}
