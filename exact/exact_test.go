package exact_test

import (
	"math"
	"testing"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/exact"
)

func TestTranscendentalFunctionsMeetErrorBounds(t *testing.T) {
	for x := -100.0; x < 100; x += 0.0371 {
		sin, cos := exact.SinCos(x)
		require.InDelta(t, math.Sin(x), sin, 1e-13)
		require.InDelta(t, math.Cos(x), cos, 1e-13)
		require.InDelta(t, math.Atan2(sin, cos), exact.Atan2(3*sin, 3*cos), 1e-13)
		require.InEpsilon(t, math.Exp(x), exact.Exp(x), 1e-13)
	}
	require.Zero(t, exact.Exp(math.Inf(-1)))
}

func TestRotationsMatchMathgl(t *testing.T) {
	random := exact.Random(1)
	randomVector := func() mgl64.Vec3 {
		return mgl64.Vec3{random.Between(-1, 1), random.Between(-1, 1), random.Between(-1, 1)}
	}
	requireNear := func(expected, actual mgl64.Vec3) { require.Less(t, expected.Sub(actual).Len(), 1e-12) }
	for range 100 {
		axis, v, up := exact.Normalize(randomVector()), randomVector(), randomVector()
		a, b := exact.AxisAngle(axis, 2), exact.Look(v, up)
		requireNear(mgl64.QuatRotate(2, axis).Rotate(v), exact.Rotate(a, v))
		requireNear(a.Mul(b).Rotate(v), exact.Rotate(exact.Compose(a, b), v))
		requireNear(v, exact.Unrotate(a, exact.Rotate(a, v)))
		requireNear(v.Normalize(), b.Rotate(mgl64.Vec3{0, 0, 1}))
		requireNear(up.Cross(v).Normalize(), b.Rotate(mgl64.Vec3{1, 0, 0}))
	}
}
