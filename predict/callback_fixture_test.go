package predict_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/gametest"
	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict"
)

// callbackFixture is a match that installs every callback. Each one passes its name to onCallback.
type callbackFixture struct {
	*fixture
	player         *gametest.Player // the client whose callbacks are reported
	remotePlayer   *gametest.Player
	localPuck      predict.EntityID // the entity whose step callbacks are reported
	remotePuck     predict.EntityID // driven by remotePlayer; the argument of most calls under test
	kernelEntity   predict.EntityID // an entity of a kind that has a Kernel
	effects        *predict.EffectType[hitEvent]
	recorder       *predict.Recorder
	exportedEntity []byte // a valid argument for Server.Import
	onCallback     func(name string, isServer bool)
}

// reportingWriter adapts a function to io.Writer. Write calls the function and discards the data.
type reportingWriter func()

func (report reportingWriter) Write(data []byte) (int, error) { report(); return len(data), nil }

// reportingKernel is a predict.Kernel and a physics.Model that calls report from Fit, Control and Simulate.
type reportingKernel struct{ report func() }

func (k reportingKernel) Fit(int, int)            { k.report() }
func (k reportingKernel) Control([]predict.None)  { k.report() }
func (k reportingKernel) Simulate(*physics.Batch) { k.report() }
func (reportingKernel) Reset(int)                 {}

func newCallbackFixture(t *testing.T) *callbackFixture {
	f := &callbackFixture{onCallback: func(string, bool) {}}
	var kernelKind *predict.Kind[predict.None, predict.None]
	reportServerCallback := func(name string) { f.onCallback(name, true) }
	reportClientCallback := func(name string) { f.onCallback(name, false) }
	reportStepCallback := func(name string, step *predict.Step) {
		if step.ID() == f.localPuck && (step.IsServer() || f.player != nil && step.Body().Group().World() == f.player.World()) {
			f.onCallback(name, step.IsServer())
		}
	}
	f.fixture = newFixture(t, fixtureOptions{
		rules: func(rules *predict.Rules) {
			f.effects = must.Get(predict.RegisterEffect[hitEvent](rules, "spark"))
			def := predict.Define[predict.None, predict.None](rules, "kernel", predict.PhysicsStepped{})
			def.Exact = true
			def.Kernel = func(group *physics.Group) (predict.Kernel[predict.None], error) {
				kernel := reportingKernel{func() {
					if isServer := group.World() == f.Server.World(); isServer || f.player != nil && group.World() == f.player.World() {
						f.onCallback("Kernel", isServer)
					}
				}}
				group.SetModel(kernel)
				return kernel, nil
			}
			kernelKind = must.Get(def.Register())
		},
		puck: func(def *puckDefinition) {
			appendSimulate(func(step *predict.Step, _ puckInput, _ *puckState) { reportStepCallback("Simulate", step) })(def)
			def.AfterStep = func(step *predict.Step, _ *puckState) { reportStepCallback("AfterStep", step) }
			def.GatherServerInput = func(step *predict.Step, _ puckState) puckInput {
				reportStepCallback("GatherServerInput", step)
				return puckInput{}
			}
			def.GuessInput = func(step *predict.Step, input puckInput, _ int) puckInput {
				reportStepCallback("GuessInput", step)
				return input
			}
		},
		car: func(def *carDefinition) {
			def.CorrectionSpeed = func(physics.State, predict.None) float64 {
				// Both clients share this callback. While remotePlayer is suspended, only player can be the caller.
				if f.remotePlayer != nil && f.remotePlayer.Frozen {
					reportClientCallback("CorrectionSpeed")
				}
				return 0
			}
		},
		server: func(settings *predict.ServerSettings) {
			settings.BeforeTick = func(predict.Tick) { reportServerCallback("BeforeTick") }
			settings.AfterTick = func(predict.Tick) { reportServerCallback("AfterTick") }
			settings.OnDriverChanged = func(predict.EntityID, predict.ClientID, predict.ClientID) { reportServerCallback("OnDriverChanged") }
			settings.SeatGrace = time.Second
			settings.OnTimedOut = func(predict.ClientID) { reportServerCallback("OnTimedOut") }
			settings.OnLateInput = func(predict.EntityID, []byte) { reportServerCallback("OnLateInput") }
			settings.Interest = func(predict.Sighting) float64 { reportServerCallback("Interest"); return 1 }
			settings.Clock = func() time.Duration { reportServerCallback("Clock"); return 0 }
		},
	})
	f.localPuck, f.remotePuck = f.spawnPuck(), f.spawnPuck()
	f.kernelEntity = must.Get(kernelKind.Spawn(f.Server, physics.State{Position: vec3{50, 0.5, 0}}))
	f.exportedEntity = must.Get(f.Server.Export(f.spawnPuck()))
	f.player = f.join(stableLink, func(settings *predict.ClientSettings) {
		settings.BeforeTick = func(predict.Tick) { reportClientCallback("BeforeTick") }
		settings.AfterTick = func(predict.Tick) { reportClientCallback("AfterTick") }
		settings.OnEnter = func(predict.EntityID) { reportClientCallback("OnEnter") }
		settings.OnLeave = func(predict.EntityID) { reportClientCallback("OnLeave") }
		settings.OnDriverChanged = func(predict.EntityID, predict.ClientID, predict.ClientID) { reportClientCallback("OnDriverChanged") }
		settings.OnHandover = func(predict.EntityID) { reportClientCallback("OnHandover") }
		settings.OnCorrection = func(predict.Correction) { reportClientCallback("OnCorrection") }
	})
	f.remotePlayer = f.join(stableLink)
	f.requireNoError(f.Server.SetDriver(f.remotePuck, f.remotePlayer.Number))
	f.recorder = must.Get(f.Server.Record(reportingWriter(func() { reportServerCallback("the recording's Writer") }), nil))
	f.runTicks(30)
	return f
}

// triggerEveryCallback runs a scenario in which each callback is invoked at least once. It ignores
// the errors of steps that the call under test can invalidate, for example by despawning an entity.
func (f *callbackFixture) triggerEveryCallback() {
	car := f.spawnCar(0, 20)
	f.runTicks(2)
	_ = f.Server.SetDriver(f.localPuck, f.player.Number)
	_ = f.pucks.Edit(f.Server, f.localPuck, func(*puckState) { f.onCallback("Edit", true) })
	f.requireNoError(f.Server.Connect(9)) // This client sends no packet, which triggers OnTimedOut.
	f.runTicks(30)
	f.player.Up.Conditions, f.remotePlayer.Frozen = outageLink, true
	f.displaceEntity(car, vec3{1, 0, 0})
	f.runTicks(15)
	f.player.Up.Conditions, f.remotePlayer.Frozen = stableLink, false
	_ = f.Server.Despawn(car)
	f.runTicks(20)
	_, _ = f.Server.Export(f.localPuck)
	f.runTicks(10)
	f.requireNoError(f.Server.Advance(f.Now+2*time.Second/60, func(to predict.ClientID, packet []byte) {
		expected := slices.Clone(packet)
		f.onCallback("send", true)
		require.Equal(f.t, expected, packet, "the call under test must not overwrite the packet")
		f.Players[to-1].Down.Send(f.Now, packet)
	}))
	f.requireNoError(f.player.Advance(f.Now+2*time.Second/60, func(packet []byte) {
		expected := slices.Clone(packet)
		f.onCallback("send", false)
		require.Equal(f.t, expected, packet, "the call under test must not overwrite the packet")
	}))
}

// requireConsistent reconnects any disconnected player, and then requires each client to converge
// to the state and the seat assignments of the server. message is reported on failure.
func (f *callbackFixture) requireConsistent(message string) {
	for _, player := range f.Players {
		if errors.Is(f.Server.Watch(player.Number, 0), predict.ErrNotConnected) {
			f.requireNoError(player.MoveTo(f.Server))
		}
	}
	f.runTicks(140)
	for _, player := range f.Players {
		f.requireSynchronized(player)
		require.Zero(f.t, player.Stats().Divergences+player.Stats().MalformedPackets, message)
		require.ElementsMatch(f.t, f.Server.SeatsOf(player.Number, nil), player.SeatsOf(player.Number, nil), message)
	}
}
