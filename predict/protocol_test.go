package predict_test

import (
	"fmt"
	"math"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict"
)

// testVectorInput and testVectorState belong to the example kind of docs/protocol.md. Their field names,
// like the names of the kind and of its event, are hashed into the test vectors.
type testVectorInput struct {
	Turn  float32 `slipstream:"min=-1,max=1,bits=4"`
	Press bool
}

type testVectorState struct{ Presses uint8 }

// The rules and the packet exchange are those that docs/protocol.md describes. After an intentional
// change of the wire format, copy the new vectors into that page and increment the wire version.
func TestProtocolDocumentMatchesTestVectors(t *testing.T) {
	t.Parallel()
	rules := predict.NewRules(physics.DefaultSettings(nil))
	eventType := must.Get(predict.RegisterEvent[struct{ Times uint8 }](rules, "ring"))
	def := predict.Define[testVectorInput, testVectorState](rules, "dial", predict.Pure{})
	def.Exact = true
	def.Simulate = func(_ *predict.Step, input testVectorInput, state *testVectorState) {
		if input.Press {
			state.Presses++
		}
	}
	kind := must.Get(def.Register())
	schema := must.Get(rules.Schema())
	var vectors strings.Builder
	fmt.Fprintf(&vectors, "fingerprint %08x\nevent type  %08x\nstate bits ", schema.Fingerprint, schema.Events[0].Type)
	for _, field := range schema.Kinds[0].State {
		fmt.Fprint(&vectors, " ", field.Bits)
	}

	server, client := must.Get(predict.NewServer(rules, rules.ServerSettings())), must.Get(predict.NewClient(rules, rules.ClientSettings()))
	id := must.Get(kind.Spawn(server, physics.State{Position: vec3{1, 0, 0}}))
	must.Do(server.Connect(7))
	must.Do(server.SetDriver(id, 7))
	for tick := range 7 {
		now := time.Duration(tick) * time.Second / 60
		_ = kind.SetInput(client, id, testVectorInput{Turn: 1, Press: tick == 2}) // This fails until the client has joined.
		must.Do(client.Advance(now, func(packet []byte) {
			fmt.Fprintf(&vectors, "\n%d up   %x", tick, packet)
			must.Do(server.Receive(7, packet))
		}))
		if tick == 4 {
			must.Do(eventType.PostServerEvent(server, id, struct{ Times uint8 }{3}))
		}
		if tick == 6 {
			must.Do(server.Despawn(id))
		}
		must.Do(server.Advance(now, func(_ predict.ClientID, packet []byte) {
			fmt.Fprintf(&vectors, "\n%d down %x", tick, packet)
			must.Do(client.Receive(now, packet))
		}))
	}
	require.Zero(t, client.Stats().Divergences)
	if !strings.Contains(string(must.Get(os.ReadFile("../docs/protocol.md"))), "```\n"+vectors.String()+"\n```") {
		t.Errorf("docs/protocol.md does not contain the current test vectors:\n%s", &vectors)
	}
}

// testRotations covers both signs of a quaternion, zero components, and components of equal magnitude.
var testRotations = []mgl64.Quat{
	{W: 1},
	{W: -1},
	{W: 0.8, V: vec3{0, 0.6, 0}},
	{W: -0.8, V: vec3{0, -0.6, 0}},
	{W: math.Sqrt(0.5), V: vec3{math.Sqrt(0.5), 0, 0}},
	{V: vec3{0, -math.Sqrt(0.5), math.Sqrt(0.5)}},
	{W: 0.5, V: vec3{0.5, 0.5, 0.5}},
}

func newStaticPuckFixture(t *testing.T, isExact bool) *fixture {
	return newFixture(t, fixtureOptions{puck: func(def *puckDefinition) { def.Exact, def.Simulate = isExact, nil }})
}

func TestRotationIsReplicatedLosslessly(t *testing.T) {
	t.Parallel()
	for _, isExact := range []bool{true, false} {
		f := newStaticPuckFixture(t, isExact)
		id, player := f.spawnPuck(), f.join(stableLink)
		for _, rotation := range testRotations {
			f.requireNoError(f.Server.Body(id).Teleport(physics.State{Rotation: rotation}))
			f.runTicks(20)
			require.Equal(t, readMotion(f.Server, id).Rotation, readMotion(player, id).Rotation)
			require.InDelta(t, 1, readMotion(player, id).Rotation.Dot(rotation), 1e-6, "the sign of the quaternion must be preserved")
		}
	}
}

func TestRotationIsExportedLosslessly(t *testing.T) {
	t.Parallel()
	for _, isExact := range []bool{true, false} {
		source, destination := newStaticPuckFixture(t, isExact), newStaticPuckFixture(t, isExact)
		source.runTicks(1)
		destination.runTicks(1)
		for _, rotation := range testRotations {
			id := must.Get(source.pucks.Spawn(source.Server, physics.State{Rotation: rotation}))
			expected := readMotion(source.Server, id)
			must.Get(destination.Server.Import(must.Get(source.Server.Export(id))))
			must.Get(source.Server.Import(must.Get(destination.Server.Export(id))))
			require.Equal(t, expected, readMotion(source.Server, id), "two handovers must not change the motion")
		}
	}
}
