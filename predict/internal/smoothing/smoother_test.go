package smoothing

import (
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict/internal/container"
	"github.com/slipstream/slipstream/predict/internal/entity"
	"github.com/slipstream/slipstream/predict/internal/entity/entitytest"
)

// applyCorrection draws an entity at the origin, and then corrects it to X = distance metres.
func applyCorrection(distance float64) (*Smoother, entity.Ref) {
	registry := entitytest.NewRegistry(entity.Settings{CorrectionSmoothingSeconds: 0.1, CorrectionSnapDistance: 3})
	containers := container.NewSet(registry, nil, nil)
	smoother := must.Get(New(registry, &containers))
	e := must.Get(registry.Spawn(registry.Tables[0], 1, 0, physics.State{}))
	smoother.ClearOffset(e)
	smoother.Draw(0, 1)
	smoother.BeginReplay(1)
	must.Do(e.Body().Move(physics.State{Position: mgl64.Vec3{distance, 0, 0}}))
	smoother.EndReplay(1)
	return smoother, e
}

func TestOffsetDecaysToOnePercentInTheSmoothingTime(t *testing.T) {
	smoother, e := applyCorrection(2)
	for step, expectedX := range []float64{0, 1.8, 1.98} {
		smoother.Draw(time.Duration(step)*50*time.Millisecond, 1)
		position, _ := smoother.DrawnPose(e)
		require.InDelta(t, expectedX, position[0], 1e-3)
	}
}

func TestOffsetBeyondTheSnapDistanceIsDiscarded(t *testing.T) {
	smoother, e := applyCorrection(3.1)
	offset, _ := smoother.Offset(e)
	require.Zero(t, offset)
}
