package predict_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/gametest"
	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/transport"
)

func TestEffectOfExactKindIsSentWithoutItsValue(t *testing.T) {
	t.Parallel()
	measureDownlinkBytes := func(isEmitted bool) int64 {
		rules := predict.NewRules(physics.DefaultSettings(nil))
		smokeEffects := must.Get(predict.RegisterEffect[[8]float32](rules, "smoke"))
		def := predict.Define[predict.None, predict.None](rules, "emitter", predict.Pure{})
		def.Exact = true
		def.AfterStep = func(step *predict.Step, _ *predict.None) {
			if isEmitted {
				smokeEffects.Emit(step, [8]float32{float32(step.Tick())})
			}
		}
		emitters, match := must.Get(def.Register()), must.Get(gametest.NewMatch(rules, rules.ServerSettings()))
		must.Get(emitters.Spawn(match.Server, physics.State{}))
		player := must.Get(match.Join(stableLink, rules.ClientSettings()))
		must.Do(match.Run(60))
		match.Traffic = transport.Traffic{}
		confirmedCount := 0
		for range 60 {
			must.Do(match.Run(1))
			for _, effect := range smokeEffects.Poll(player, nil) {
				require.Equal(t, float32(effect.Tick), effect.Value[0])
				if effect.Stage == predict.Confirmed {
					confirmedCount++
				}
			}
		}
		require.Equal(t, isEmitted, confirmedCount == 60)
		return int64(match.BytesDown)
	}
	require.LessOrEqual(t, measureDownlinkBytes(true)-measureDownlinkBytes(false), int64(60*2),
		"each effect may add one byte to each of its two redundant transmissions")
}

// emitContinuously selects an effect on each of the ticks 300 to 599. Its value is the tick.
func emitContinuously(step *predict.Step, _ puckInput) (int32, bool) {
	return int32(step.Tick()), step.Tick() >= 300 && step.Tick() < 600
}

func TestEffectsAreConfirmedAcrossReconnectAndResync(t *testing.T) {
	t.Parallel()
	for name, interruptStream := range map[string]func(f *fixture, player *gametest.Player, tick int){
		"reconnect": func(f *fixture, player *gametest.Player, tick int) {
			if tick == 150 {
				f.requireNoError(player.MoveTo(f.Server))
			}
		},
		"resync after an outage": func(_ *fixture, player *gametest.Player, tick int) {
			player.Down.Conditions = lossyLink
			if tick >= 150 && tick < 330 {
				player.Down.Conditions = outageLink
			}
		},
	} {
		for _, showConfirmed := range []bool{false, true} {
			t.Run(fmt.Sprint(name, " ShowConfirmed=", showConfirmed), func(t *testing.T) {
				f, effects := newEffectFixture(t, true, emitContinuously)
				player := f.joinAsDriver(f.spawnPuck(), lossyLink, func(settings *predict.ClientSettings) { settings.ShowConfirmed = showConfirmed })
				tick := 0
				emitted, confirmed, cancelled := runAndCollectEffects(f, player, effects, 600, func() { tick++; interruptStream(f, player, tick) })
				require.NotEmpty(t, emitted)
				require.Equal(t, emitted, confirmed)
				require.Empty(t, cancelled)
			})
		}
	}
}

func TestEffectsAreConfirmedAcrossHandover(t *testing.T) {
	t.Parallel()
	f, effects := newEffectFixture(t, true, emitContinuously)
	settings := f.rules.ServerSettings()
	settings.Number = 1
	destination, id := must.Get(f.AddServer(settings)), f.spawnPuck()
	player, tick := f.joinAsDriver(id, stableLink), 0
	var emittedAtDestination []int32
	emitted, confirmed, cancelled := runAndCollectEffects(f, player, effects, 600, func() {
		for _, effect := range effects.Poll(destination, nil) {
			if effect.Stage == predict.Confirmed {
				emittedAtDestination = append(emittedAtDestination, effect.Value)
			}
		}
		switch tick++; tick {
		case 150:
			must.Get(destination.Import(must.Get(f.Server.Export(id))))
		case 180: // The client connects to the destination 0.5 s after the handover.
			f.requireNoError(player.MoveTo(destination))
		}
	})
	require.NotEmpty(t, emittedAtDestination)
	require.Equal(t, append(emitted, emittedAtDestination...), confirmed)
	require.Empty(t, cancelled)
}
