package predict_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/slipstream/slipstream/gametest"
	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/internal/testkit"
	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/transport"
	"github.com/slipstream/slipstream/vehicles"
)

func TestRandomMatchConvergesAndAppliesEachEventOnce(t *testing.T) {
	t.Parallel()
	testkit.CheckProperty(t, func(t *rapid.T) {
		f := newFixture(t, fixtureOptions{movement: predict.Pure{StepSkippedServerTicks: true}})
		pucks, cars := []predict.EntityID{f.spawnPuck()}, []predict.EntityID{f.spawnCar(0, 0), f.spawnCar(0.5, 5)}
		for playerIndex, id := range slices.Concat(pucks, cars) {
			player := f.join(lossyLink, func(settings *predict.ClientSettings) {
				settings.BeforeTick = func(tick predict.Tick) {
					client := f.Players[playerIndex].Client
					for _, id := range client.Driving(nil) { // SetInput fails for the kind that id does not have.
						_ = f.pucks.SetInput(client, id, puckInput{Speed: int16(tick % 13), Fire: tick%5 == 0})
						_ = f.cars.SetInput(client, id, vehicles.Input{Throttle: 0.6, Steer: float32(tick%90) / 90})
					}
				}
			})
			f.requireNoError(f.Server.SetDriver(id, player.Number))
		}
		expectedDamage := map[predict.EntityID]int32{}
		drawPlayer := func(t *rapid.T) *gametest.Player { return rapid.SampledFrom(f.Players).Draw(t, "player") }
		drawEntity := func(t *rapid.T) predict.EntityID {
			return rapid.SampledFrom(slices.Concat(pucks, cars)).Draw(t, "entity")
		}
		t.Repeat(map[string]func(*rapid.T){
			"reconfigureLink": func(t *rapid.T) {
				drawPlayer(t).SetLink(transport.Conditions{
					RoundTrip:  time.Duration(rapid.IntRange(0, 600).Draw(t, "roundTripMilliseconds")) * time.Millisecond,
					Jitter:     time.Duration(rapid.IntRange(0, 200).Draw(t, "jitterMilliseconds")) * time.Millisecond,
					Loss:       rapid.SampledFrom([]float64{0, 0.05, 0.4, 1}).Draw(t, "loss"),
					Duplicates: 0.1,
				})
			},
			"stallServer": func(t *rapid.T) { f.stallServer(rapid.IntRange(1, 150).Draw(t, "ticks")) },
			"freezeOrResumeClient": func(t *rapid.T) {
				player := drawPlayer(t)
				player.Frozen = !player.Frozen
			},
			"reconnectClient": func(t *rapid.T) { f.requireNoError(drawPlayer(t).MoveTo(f.Server)) },
			"spawnEntities": func(*rapid.T) {
				pucks, cars = append(pucks, f.spawnPuck()), append(cars, f.spawnCar(float64(len(cars)), 9))
			},
			"despawnEntity": func(t *rapid.T) {
				if id := drawEntity(t); id != pucks[0] {
					f.requireNoError(f.Server.Despawn(id))
					isDespawned := func(other predict.EntityID) bool { return other == id }
					pucks, cars = slices.DeleteFunc(pucks, isDespawned), slices.DeleteFunc(cars, isDespawned)
				}
			},
			"setDriver": func(t *rapid.T) {
				f.requireNoError(f.Server.SetDriver(drawEntity(t), predict.ClientID(rapid.IntRange(0, 3).Draw(t, "driver"))))
			},
			"setPosition": func(t *rapid.T) { f.displaceEntity(drawEntity(t), vec3{0.2, 0.1, 0}) },
			"enqueueEvents": func(t *rapid.T) {
				id := rapid.SampledFrom(pucks).Draw(t, "puck")
				for _, damage := range rapid.SliceOfN(rapid.Int32Range(1, 1000), 1, 6).Draw(t, "damageValues") {
					if f.hitEvents.PostServerEvent(f.Server, id, hitEvent{damage}) == nil {
						expectedDamage[id] += damage
					}
				}
			},
			// rapid runs the unnamed action after each of the others.
			"": func(t *rapid.T) { f.runTicks(rapid.IntRange(0, 40).Draw(t, "ticks")) },
		})
		for _, player := range f.Players {
			player.Frozen = false
			player.SetLink(stableLink)
		}
		f.runTicks(180)
		for _, player := range f.Players {
			f.requireSynchronized(player)
			require.Zero(t, player.Stats().Divergences+player.Stats().MalformedPackets)
			require.Len(t, player.Driving(nil), len(f.Server.SeatsOf(player.Number, nil)))
			for _, id := range player.Driving(nil) {
				require.True(t, must.Get(f.Server.InputStatus(id)).ProcessedInputThisTick)
			}
			for _, id := range pucks {
				_, confirmedState, err := f.pucks.ConfirmedState(player.Client, id)
				f.requireNoError(err)
				require.Equal(t, expectedDamage[id], f.readPuckState(f.Server, id).Hits)
				require.Equal(t, expectedDamage[id], confirmedState.Hits)
			}
		}
	})
}
