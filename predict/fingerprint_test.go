package predict

import (
	"fmt"
	"testing"

	"github.com/slipstream/slipstream/predict/internal/engine"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/internal/fingerprint"
	"github.com/slipstream/slipstream/internal/fingerprint/fingerprinttest"
	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict/internal/wire"
	"github.com/slipstream/slipstream/predict/recorded"
	"github.com/slipstream/slipstream/simd"
)

type fingerprintInput struct {
	Steer float32 `slipstream:"min=-1,max=1,bits=8"`
	Fire  bool    `slipstream:"oneshot"`
}

// newFingerprintRules returns sealed rules with a kind, an event and a container.
func newFingerprintRules() *Rules {
	rules := NewRules(physics.DefaultSettings(nil))
	must.Get(RegisterEvent[struct{ Damage int16 }](rules, "hit"))
	must.Do(rules.AddContainer(Container{Room: 1, Size: mgl64.Vec3{4, 5, 6}}, mgl64.Vec3{1, 2, 3}, mgl64.QuatIdent()))
	def := Define[fingerprintInput, struct{ Fuel float32 }](rules, "ship", PhysicsStepped{})
	def.Tuning = "fast"
	must.Get(def.Register())
	must.Do(rules.seal("test"))
	return rules
}

func TestFingerprintCoversEverySharedSetting(t *testing.T) {
	rules := newFingerprintRules()
	kind := rules.set.Kinds[0]
	hash := func() uint64 {
		parts, h := rules.set.Fingerprint(), fingerprint.New("test")
		h.Words("parts", len(parts), func(i int) uint64 { return uint64(parts[i]) })
		return h.Sum64()
	}
	require.Empty(t, fingerprinttest.UnhashedFields(&kind.Bodies, hash))
	require.Empty(t, fingerprinttest.UnhashedFields(&kind.Carries, hash))
	require.Empty(t, fingerprinttest.UnhashedFields(&kind.Movement, hash))
	require.Empty(t, fingerprinttest.UnhashedFields(&kind.Name, hash))
	require.Empty(t, fingerprinttest.UnhashedFields(&kind.IsExact, hash))
	require.Empty(t, fingerprinttest.UnhashedFields(&kind.Tuning, hash))
	require.Empty(t, fingerprinttest.UnhashedFields(&rules.set.FixedContainers[0].Volume, hash))
	require.Empty(t, fingerprinttest.UnhashedFields(&rules.set.FixedContainers[0].Motion.Position, hash))
	require.Empty(t, fingerprinttest.UnhashedFields(&rules.set.FixedContainers[0].Motion.Rotation, hash))
	layout := &rules.set.Schema.Kinds[0]
	for _, fields := range [][]recorded.Field{layout.Input, layout.Engine, layout.LastInput, layout.Game, rules.set.Schema.Events[0].Fields} {
		require.Equal(t, []string{"Inferred"}, fingerprinttest.UnhashedFields(&fields[0], hash))
	}
	// Scenery is a pointer, which has its own hash. Workers changes no result.
	require.Equal(t, []string{"Scenery", "Workers"}, fingerprinttest.UnhashedFields(&rules.set.Physics, hash))
	// These affect neither the result of a tick with given inputs nor the wire encoding.
	require.ElementsMatch(t, []string{
		"InputCapacity", "DriverInputTimeoutTicks", "GuessHoldTicks", "MaxServerEventsPerTick", "CorrectionThreshold",
		"CorrectionThresholdTickFraction", "HeadingTolerance", "VelocityTolerance", "StateTolerance", "CorrectionSmoothingSeconds",
		"CorrectionSmoothingDoublingSpeed", "CorrectionSnapDistance", "CorrectionSnapSeconds", "RenderBetweenTicks", "WindowTicks", "GapToleranceTicks",
	}, fingerprinttest.UnhashedFields(&kind.Settings, hash))

	before := hash()
	rules.set.NewEngine = func() (engine.Engine, error) { return nil, nil }
	require.NotEqual(t, before, hash())
}

// Stored recordings contain these hashes. A new setting at its default must not change them.
func TestFingerprintValuesAreFrozen(t *testing.T) {
	rules := newFingerprintRules()
	rules.set.Schema.Kinds[0].Engine = nil // The engine's state layout changes with SimulationVersion.
	parts := rules.set.RecordingFingerprint()
	require.Equal(t, []uint32{0x31c1eaf3, 0x4cce0459}, []uint32{parts[wire.Kinds], parts[wire.Tuning]})
}

type emptyKernel struct{}

func (emptyKernel) Fit(int, int)   {}
func (emptyKernel) Control([]None) {}

func hashKindWithKernelState[State any]() uint32 {
	rules := NewRules(physics.DefaultSettings(nil))
	def := Define[None, None](rules, "ship", PhysicsStepped{})
	def.Kernel = func(group *physics.Group) (Kernel[None], error) {
		_, err := simd.AddRecords[State](group.Store(), simd.State)
		return emptyKernel{}, err
	}
	must.Get(def.Register())
	return must.Get(rules.Schema()).Fingerprint[wire.Kinds]
}

func TestFingerprintCoversKernelState(t *testing.T) {
	base := hashKindWithKernelState[struct{ Boost float32 }]()
	require.NotEqual(t, base, hashKindWithKernelState[struct{ Boost int32 }]())
	require.NotEqual(t, base, hashKindWithKernelState[struct{ Heat float32 }]())
	require.NotEqual(t, base, hashKindWithKernelState[struct{ Boost, Heat float32 }]())
	require.Equal(t, base, hashKindWithKernelState[struct {
		Boost float32
		Glow  float32 `slipstream:"local"`
	}]())
}

func TestEffectsAreInTheWireFingerprintButNotInThatOfRecordings(t *testing.T) {
	wireHashes, recordingHashes := map[wire.Fingerprint]bool{}, map[wire.Fingerprint]bool{}
	for _, names := range [][]string{nil, {"spark"}, {"spark", "smoke"}, {"smoke", "spark"}} {
		rules := NewRules(physics.DefaultSettings(nil))
		for _, name := range names {
			must.Get(RegisterEffect[float32](rules, name))
		}
		schema := must.Get(rules.Schema())
		require.Len(t, schema.Effects, len(names))
		wireHashes[schema.Fingerprint], recordingHashes[rules.set.RecordingFingerprint()] = true, true
	}
	require.Len(t, wireHashes, 4)
	require.Len(t, recordingHashes, 1)
}

func TestRulesLookupsRejectNilRules(t *testing.T) {
	_, kindErr := FindKind[None, None](nil, "ship")
	_, effectErr := FindEffect[None](nil, "spark")
	_, schemaErr := (*Rules)(nil).Schema()
	for _, err := range []error{kindErr, effectErr, schemaErr} {
		require.ErrorContains(t, err, "rules must not be nil")
	}
}

// BenchmarkRegisterKinds reports the time per kind, which is constant if registration is linear.
func BenchmarkRegisterKinds(b *testing.B) {
	for _, count := range []int{250, 4000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				rules := NewRules(physics.DefaultSettings(nil))
				for i := range count {
					must.Get(Define[fingerprintInput, None](rules, fmt.Sprint("kind", i), PhysicsStepped{}).Register())
				}
				must.Get(rules.Schema())
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*count), "ns/kind")
		})
	}
}
