//go:build chipmunk

package chipmunk_test

import (
	"math"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/examples/chipmunk"
	"github.com/slipstream/slipstream/gametest"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/transport"
)

func TestPredictionConvergesWithoutDeterminism(t *testing.T) {
	rules, cars, err := chipmunk.NewRules()
	require.NoError(t, err)
	match := must(gametest.NewMatch(rules, rules.ServerSettings()))
	conditions := transport.Conditions{RoundTrip: 100 * time.Millisecond, Jitter: 10 * time.Millisecond, Loss: 0.02}
	var ids []predict.EntityID
	for i := range 6 { // The cars start on a circle, facing its centre.
		rotation := exact.Yaw(float64(i) * math.Pi / 3)
		ids = append(ids, must(cars.Spawn(match.Server, physics.State{Position: rotation.Rotate(mgl64.Vec3{0.4, 0, -15 - float64(i)}), Rotation: rotation})))
		require.NoError(t, match.Server.SetDriver(ids[i], must(match.Join(conditions, rules.ClientSettings())).Number))
	}
	require.NoError(t, match.Run(60))

	local, minDistance, maxError, mismatchCount := match.Players[0], math.Inf(1), 0.0, 0
	history := map[predict.Tick]mgl64.Vec3{}
	for tick := range 30 * 60 {
		for i, player := range match.Players {
			own := must(player.Body(ids[i]).State())
			in := chipmunk.Input{Throttle: 1, Steer: float32(own.Position.Normalize().Dot(own.Left()))} // Steer towards the centre.
			if tick >= 20*60 {
				in = chipmunk.Input{}
			}
			require.NoError(t, cars.SetInput(player.Client, ids[i], in))
		}
		require.NoError(t, match.Run(1))
		history[match.Server.Tick()] = must(match.Server.Body(ids[0]).State()).Position
		minDistance = min(minDistance, history[match.Server.Tick()].Sub(must(match.Server.Body(ids[1]).State()).Position).Len())
		if confirmed, _, err := cars.ConfirmedState(local.Client, ids[0]); err == nil && tick > 30 {
			positionError := confirmed.Position.Sub(history[local.ConfirmedTick()]).Len()
			if maxError = max(maxError, positionError); positionError > 0 {
				mismatchCount++
			}
		}
	}
	t.Logf("confirmed ticks that differed: %d, by at most %.3f m", mismatchCount, maxError)
	require.InDelta(t, 3, minDistance, 1.4, "the cars must collide without interpenetrating")
	require.Positive(t, mismatchCount)
	require.Less(t, maxError, 0.1)
	for _, player := range match.Players {
		for _, id := range ids {
			require.Less(t, must(player.DrawnPosition(id)).Sub(must(match.Server.Body(id).State()).Position).Len(), 0.06)
		}
	}
}

// must returns value, or panics if err is not nil.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
