package predict_test

import (
	"bytes"
	"math"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/gametest"
	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/transport"
	"github.com/slipstream/slipstream/vehicles"
)

func TestPlaybackReproducesHashOfEveryTick(t *testing.T) {
	t.Parallel()
	file, _, serverHashes := recordScriptedMatch()
	var playbackClient *predict.Client
	var sampledTicks []predict.Tick
	comparedCount := 0
	replay := must.Get(playRecording(file, newScriptedGame().rules, predict.Playback{
		OnTick: func(client *predict.Client) {
			playbackClient = client
			if serverHashes[client.Tick()] != 0 {
				require.Equal(t, serverHashes[client.Tick()], client.Hash())
				comparedCount++
			}
		},
		OnPoses: func(tick predict.Tick, poses []predict.Pose) {
			require.Equal(t, playbackClient.Tick(), tick)
			sampledTicks = append(sampledTicks, tick)
			for _, pose := range poses {
				require.Equal(t, must.Get(playbackClient.WorldState(pose.ID)).Position, pose.Position)
			}
		},
	}))
	require.Equal(t, len(serverHashes), comparedCount)
	expected := predict.Replay{FirstTick: 1000, LastTick: 1233, Ticks: 209, PoseSamples: 36, Simulated: true, Hash: serverHashes[1233]}
	require.Equal(t, expected, replay)
	require.Equal(t, []predict.Tick{1000, 1233}, []predict.Tick{sampledTicks[0], sampledTicks[35]})
}

func TestResimulatedPlaybackDrawsEachTick(t *testing.T) {
	t.Parallel()
	file, _, _ := recordScriptedMatch()
	for _, callsDraw := range []bool{false, true} {
		must.Get(playRecording(file, newScriptedGame().rules, predict.Playback{OnTick: func(client *predict.Client) {
			if callsDraw {
				client.Draw(time.Duration(client.Tick()) * time.Second / 60)
			}
			poses := client.DrawnPoses(nil)
			require.GreaterOrEqual(t, len(poses), 5)
			for _, pose := range poses {
				expected := must.Get(client.WorldState(pose.ID))
				require.InDelta(t, 0, pose.Position.Sub(expected.Position).Len(), 1e-3, "tick %d, entity %d", client.Tick(), pose.ID)
				require.InDelta(t, 1, math.Abs(pose.Rotation.Dot(expected.Rotation)), 1e-5)
				require.Equal(t, pose.Position, must.Get(client.DrawnPosition(pose.ID)))
				require.Equal(t, pose.Rotation, must.Get(client.DrawnRotation(pose.ID)))
			}
		}}))
	}
}

func TestPlaybackReproducesMatchWithPacketLoss(t *testing.T) {
	t.Parallel()
	rules := predict.NewRules(physics.DefaultSettings(must.Get(physics.NewScenery(physics.Plane{}))))
	cars := must.Get(vehicles.RegisterCar(rules, vehicles.GT()))
	match := must.Get(gametest.NewMatch(rules, rules.ServerSettings()))
	id := must.Get(cars.Spawn(match.Server, physics.State{Position: mgl64.Vec3{0, 0.42, 0}}))
	player := must.Get(match.Join(transport.Conditions{RoundTrip: 150 * time.Millisecond, Loss: 0.2}, rules.ClientSettings()))
	must.Do(match.Server.SetDriver(id, player.Number))
	must.Do(match.Run(120))
	var file bytes.Buffer
	recorder := must.Get(match.Server.Record(&file, nil))
	must.Do(cars.SetInput(player.Client, id, vehicles.Input{Throttle: 1}))
	must.Do(match.Run(90))
	must.Do(match.Server.ClearDriver(id))
	must.Do(match.Run(30))
	must.Do(recorder.Close())
	replay := must.Get(playRecording(file.Bytes(), rules, predict.Playback{}))
	require.Equal(t, match.Server.Hash(), replay.Hash)
	require.False(t, replay.Differs)
}

// recordRandomState records 30 ticks of an entity whose state is drawn from Step.Random. newRules
// returns rules whose Simulate produces a different state from divergenceTick on.
func recordRandomState() (file []byte, newRules func(divergenceTick predict.Tick, settings physics.Settings) *predict.Rules) {
	newRules = func(divergenceTick predict.Tick, settings physics.Settings) *predict.Rules {
		rules := predict.NewRules(settings)
		def := predict.Define[predict.None, float64](rules, "random", predict.Bodiless{})
		def.Exact = true
		def.Simulate = func(step *predict.Step, _ predict.None, state *float64) {
			random := step.Random()
			*state = random.Between(0, 1)
			if step.Tick() >= divergenceTick {
				*state = -1
			}
		}
		must.Get(def.Register())
		return rules
	}
	rules := newRules(math.MaxInt64, physics.DefaultSettings(nil))
	settings := rules.ServerSettings()
	settings.Seed = scriptedSeed
	match := must.Get(gametest.NewMatch(rules, settings))
	must.Get(must.Get(predict.FindKind[predict.None, float64](rules, "random")).Spawn(match.Server, physics.State{}))
	var buffer bytes.Buffer
	recorder := must.Get(match.Server.Record(&buffer, nil))
	must.Do(match.Run(30))
	must.Do(recorder.Close())
	return buffer.Bytes(), newRules
}

func TestPlaybackUsesRecordedSeed(t *testing.T) {
	t.Parallel()
	file, newRules := recordRandomState()
	replay := must.Get(playRecording(file, newRules(math.MaxInt64, physics.DefaultSettings(nil)), predict.Playback{}))
	require.True(t, replay.Simulated)
	require.False(t, replay.Differs)
}

func TestPlaybackReportsFirstDivergentTick(t *testing.T) {
	t.Parallel()
	file, newRules := recordRandomState()
	settings := physics.DefaultSettings(nil)
	baseline := must.Get(playRecording(file, newRules(math.MaxInt64, settings), predict.Playback{}))
	for _, divergenceTick := range []predict.Tick{baseline.FirstTick, 17, baseline.LastTick} {
		replay := must.Get(playRecording(file, newRules(divergenceTick, settings), predict.Playback{}))
		require.True(t, replay.Differs)
		require.Equal(t, divergenceTick, replay.FirstDifference)
	}
}

func TestPlaybackRejectsMismatchedRulesOfSameSimulationVersion(t *testing.T) {
	t.Parallel()
	file, newRules := recordRandomState()
	for part, modifySettings := range map[string]func(*physics.Settings){
		"track":     func(settings *physics.Settings) { settings.Scenery = must.Get(physics.NewScenery(physics.Plane{})) },
		"tick rate": func(settings *physics.Settings) { settings.TickRate = 30 },
		"tuning":    func(settings *physics.Settings) { settings.Iterations++ },
	} {
		settings := physics.DefaultSettings(nil)
		modifySettings(&settings)
		_, err := playRecording(file, newRules(0, settings), predict.Playback{})
		require.Equal(t, &predict.MismatchError{Part: part}, err)
	}
	_, err := playRecording(file, predict.NewRules(physics.DefaultSettings(nil)), predict.Playback{})
	require.Equal(t, &predict.MismatchError{Part: "kinds"}, err)
}
