package kernel

import "math"

// Polynomial evaluates the sum of coefficients[i] * x^i by Horner's method.
func Polynomial(x Float, coefficients ...float32) Float {
	sum := Const(coefficients[len(coefficients)-1])
	for i := len(coefficients) - 2; i >= 0; i-- {
		sum = sum.Mul(x).Plus(coefficients[i])
	}
	return sum
}

// SinCos returns the sine and cosine of angle, in radians. The absolute error is at most 1e-6
// for an angle in [-2π, 2π], and grows outside that range.
func SinCos(angle Float) (sin, cos Float) {
	halfTurns := angle.Times(1 / math.Pi).Round()
	x := angle.Sub(halfTurns.Float().Times(math.Pi)) // Range reduction to [-π/2, π/2].
	sign := halfTurns.Has(1).Select(Const(-1), Const(1))
	x2 := x.Square()
	sin = Polynomial(x2, 1, -1.0/6, 1.0/120, -1.0/5040, 1.0/362880, -1.0/39916800).Mul(x)
	cos = Polynomial(x2, 1, -1.0/2, 1.0/24, -1.0/720, 1.0/40320, -1.0/3628800, 1.0/479001600)
	return sin.Mul(sign), cos.Mul(sign)
}

// Atan2 returns the angle in radians from the x axis to (x, y). The absolute error is at most
// 1e-6.
func Atan2(y, x Float) Float {
	minMagnitude, maxMagnitude := y.Abs().Min(x.Abs()), y.Abs().Max(x.Abs())
	// t is the tangent of half the angle. It is at most 0.42, so the Taylor series converges
	// quickly.
	ratio := minMagnitude.Div(maxMagnitude.AtLeast(1e-30))
	t := ratio.Div(ratio.Square().Plus(1).Sqrt().Plus(1))
	angle := Polynomial(t.Square(), 2, -2.0/3, 2.0/5, -2.0/7, 2.0/9, -2.0/11, 2.0/13).Mul(t)
	angle = y.Abs().Greater(x.Abs()).Select(Const(math.Pi/2).Sub(angle), angle)
	return x.Below(0).Select(Const(math.Pi).Sub(angle), angle).Mul(y.Sign())
}

// Exp2 returns 2 to the power x, after clamping x to [-125, 127]. The relative error is at
// most 1e-6.
func Exp2(x Float) Float {
	x = x.AtLeast(-125).AtMost(127)
	exponent := x.Round()
	remainder := x.Sub(exponent.Float()).Times(math.Ln2)
	power := exponent.Plus(127).ShiftLeft(23).AsFloat()
	return Polynomial(remainder, 1, 1, 1.0/2, 1.0/6, 1.0/24, 1.0/120, 1.0/720).Mul(power)
}
