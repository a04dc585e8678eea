// Package exact provides deterministic floating-point arithmetic: its results are
// bit-identical on every CPU. Use it in all code that computes simulation state.
//
// Go's +, -, /, min and max, and math.Sqrt, Abs, Floor and Round, are already
// deterministic. The following are not:
//
//   - A product that is then added or subtracted, even in a later statement. On some CPUs
//     the compiler emits a fused multiply-add, which rounds once instead of twice. Write
//     [Mul](a, b) + c. A division by a constant power of two is compiled to a product.
//   - mathgl's methods that multiply. Use [Dot], [Scale], [Rotate] and so on.
//   - Transcendental functions such as math.Sin, Exp and Pow. Use [SinCos], [Atan2] and [Exp].
//   - Conversion of an out-of-range float to an integer type.
//   - Map iteration order.
package exact

import "math"

// Float is the type constraint for float32 and float64.
type Float interface{ ~float32 | ~float64 }

// Mul returns a * b, explicitly rounded, so that the compiler cannot fuse it with an addition.
func Mul[F Float](a, b F) F { return F(a * b) } //nolint:unconvert // the conversion forces the rounding

// Lerp interpolates linearly from a at t = 0 to b at t = 1.
func Lerp[F Float](a, b, t F) F { return a + Mul(b-a, t) }

// Clamp limits x to the range [low, high].
func Clamp[F Float](x, low, high F) F { return min(max(x, low), high) }

// Finite reports whether no value is NaN or infinite.
func Finite(values ...float64) bool {
	for _, value := range values {
		if !(math.Abs(value) <= math.MaxFloat64) {
			return false
		}
	}
	return true
}

// SinCos returns the sine and cosine of angle, in radians. The absolute error is at most 1e-13
// for an angle in [-100, 100], and grows outside that range.
func SinCos(angle float64) (sin, cos float64) {
	quadrant := math.Round(Mul(angle, 2/math.Pi))
	x := angle - Mul(quadrant, math.Pi/2)
	x2 := Mul(x, x)
	sin, cos = 1, 1
	for n := 16.0; n > 0; n -= 2 {
		sin = 1 - Mul(sin, x2)/Mul(n, n+1)
		cos = 1 - Mul(cos, x2)/Mul(n, n-1)
	}
	sin = Mul(sin, x)
	switch quadrant - Mul(4, math.Floor(Mul(quadrant, 0.25))) {
	case 1:
		return cos, -sin
	case 2:
		return -sin, -cos
	case 3:
		return -cos, sin
	}
	return sin, cos
}

// Atan2 returns the angle in radians from the x axis to (x, y). The absolute error is at most
// 1e-13.
func Atan2(y, x float64) float64 {
	if x == 0 && y == 0 {
		return 0
	}
	t := min(math.Abs(x), math.Abs(y)) / max(math.Abs(x), math.Abs(y))
	for range 2 { // Halve the angle, so that the Taylor series converges quickly.
		t /= 1 + math.Sqrt(1+Mul(t, t))
	}
	var sum float64
	for n := 19.0; n > 0; n -= 2 {
		sum = 1/n - Mul(sum, Mul(t, t))
	}
	angle := Mul(Mul(4, t), sum)
	if math.Abs(y) > math.Abs(x) {
		angle = math.Pi/2 - angle
	}
	if x < 0 {
		angle = math.Pi - angle
	}
	return math.Copysign(angle, y)
}

// Exp returns e to the power x. The relative error is at most 1e-13.
func Exp(x float64) float64 {
	if math.IsNaN(x) {
		return x
	}
	x = Clamp(x, -800, 800) // The result underflows or overflows float64 well inside these bounds.
	exponent := math.Round(x / math.Ln2)
	remainder, sum := x-Mul(exponent, math.Ln2), 1.0
	for n := 13.0; n > 0; n-- {
		sum = 1 + Mul(sum, remainder)/n
	}
	return math.Ldexp(sum, int(exponent))
}
