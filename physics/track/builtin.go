package track

import (
	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/exact"
)

// BuiltIn returns Slipstream's own circuit: a figure of eight with a bridge, a
// long banked corner, S-curves over hills and a hairpin.
func BuiltIn() *Line {
	const sideWidth, bankAngle = 6.5, 0.2 // m, rad
	controlPoints := []struct{ east, north, height, bank float64 }{
		{-130, -78, 0, 0}, {0, 0, 0, 0}, {120, 72, 0, 0}, {220, 130, 1, 0}, // Under the bridge.
		{330, 130, 3, bankAngle}, {410, 50, 4, bankAngle}, {410, -60, 4, bankAngle}, {330, -140, 4, bankAngle},
		{210, -140, 5, 0}, {110, -85, 8, 0}, {0, 0, 9, 0}, {-90, 75, 8, 0}, // Over the bridge.
		{-160, 150, 10, 0}, {-230, 110, 14, 0}, {-300, 175, 15, 0}, {-390, 170, 11, 0}, {-470, 190, 7, 0},
		{-505, 140, 6, 0}, {-440, 95, 6, 0}, {-400, 20, 8, 0}, {-450, -90, 5, 0}, {-450, -200, 2, 0},
		{-370, -225, 0, 0}, {-250, -150, 0, 0},
	}
	// A uniform cubic B-spline has continuous curvature, which the spline of NewLine lacks.
	const samplesPerSegment = 24
	var points []Point
	for i := range controlPoints {
		for sample := range samplesPerSegment {
			t := float64(sample) / samplesPerSegment
			cubeOverSix := func(x float64) float64 { return x * x * x / 6 }
			innerBasis := func(x float64) float64 { return cubeOverSix(x+1) - exact.Mul(4, cubeOverSix(x)) }
			point := Point{Left: sideWidth, Right: sideWidth}
			for basisIndex, weight := range [4]float64{cubeOverSix(1 - t), innerBasis(1 - t), innerBasis(t), cubeOverSix(t)} {
				controlPoint := controlPoints[(i+basisIndex+len(controlPoints)-1)%len(controlPoints)]
				point.Position = exact.AddScaled(point.Position, mgl64.Vec3{controlPoint.east, controlPoint.height, -controlPoint.north}, weight)
				point.Bank += exact.Mul(controlPoint.bank, weight)
			}
			points = append(points, point)
		}
	}
	line, err := NewLine(points)
	if err != nil {
		panic(err) // Unreachable: the points are constant, and a test builds this line.
	}
	return line
}
