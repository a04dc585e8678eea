package kernel_test

import (
	"math"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/simd/kernel"
)

func TestTranscendentalFunctionsMeetErrorBounds(t *testing.T) {
	for x := float32(-2 * math.Pi); x < 2*math.Pi; x += 0.003 {
		expectedSin, expectedCos := math.Sincos(float64(x))
		sin, cos := kernel.SinCos(kernel.Const(x))
		require.InDelta(t, expectedSin, sin[0], 1e-6)
		require.InDelta(t, expectedCos, cos[0], 1e-6)
		angle := kernel.Atan2(sin.Times(7), cos.Times(7))
		require.InDelta(t, math.Atan2(float64(sin[0]), float64(cos[0])), angle[0], 1e-6)
		require.InEpsilon(t, math.Exp2(float64(x*16)), kernel.Exp2(kernel.Const(x * 16))[0], 1e-6)
	}
}

func TestNaNAndOverflowResults(t *testing.T) {
	nan, one := kernel.Const(float32(math.NaN())), kernel.Const(1)
	require.Equal(t, one, nan.Min(one))
	require.Equal(t, one, nan.Max(one))
	require.Equal(t, kernel.Float{}, nan.Flush(1e-9))
	require.Equal(t, nan.Bits(), nan.Neg().Bits())
	require.Equal(t, kernel.ConstInt(math.MinInt32), nan.Round())
	require.Equal(t, kernel.ConstInt(1<<31-128), kernel.Const(1e30).Round())
	require.Equal(t, kernel.ConstInt(2), kernel.Const(2.5).Round())
}

func TestRotationsMatchMathgl(t *testing.T) {
	a := mgl32.QuatRotate(0.7, mgl32.Vec3{1, 2, 3}.Normalize())
	b := mgl32.QuatRotate(2.1, mgl32.Vec3{-1, 2, 1}.Normalize())
	point := mgl32.Vec3{3, -4, 5}
	var qa, qb kernel.Quat
	var v kernel.Vec3
	qa.SetLane(3, a)
	qb.SetLane(3, b.Scale(-1)) // -b is the same rotation as b.
	v.SetLane(3, point)
	requireSameRotation := func(expected mgl32.Quat, q kernel.Quat) {
		actual := q.Basis().Out(v)
		require.Less(t, expected.Rotate(point).Sub(actual.Lane(3)).Len(), float32(1e-5))
	}
	requireSameRotation(a.Mul(b), qa.Mul(qb))
	requireSameRotation(a.Inverse(), qa.Inverse())
	requireSameRotation(mgl32.QuatSlerp(a, b, 0.3), qa.Slerp(qb, kernel.Const(0.3)))
}
