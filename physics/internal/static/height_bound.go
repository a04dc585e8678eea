package static

import (
	"math"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/physics/internal/compiled"
)

// fitHeightBound fits a quadric to nine samples around the coarse cell that starts at sample (x, z), and
// raises it above every sample within stride cells of that cell. It computes in cells, and converts the
// result to metres.
func fitHeightBound(grid *compiled.Grid, samples []float32, x, z, stride int) compiled.HeightBoundRow {
	width := int(grid.Columns) + 1
	x0, x1 := max(x-stride, 0), min(x+2*stride, int(grid.Columns))
	z0, z1 := max(z-stride, 0), min(z+2*stride, int(grid.Rows))
	midX, midZ := (x0+x1)/2, (z0+z1)/2
	sample := func(column, row int) float64 { return float64(samples[row*width+column]) }
	slopeX, curvatureX := fitParabola(sample(x0, midZ), sample(midX, midZ), sample(x1, midZ), midX-x0, x1-midX)
	slopeZ, curvatureZ := fitParabola(sample(midX, z0), sample(midX, midZ), sample(midX, z1), midZ-z0, z1-midZ)
	curvatureXZ := (sample(x1, z1) - sample(x0, z1) - sample(x1, z0) + sample(x0, z0)) / float64((x1-x0)*(z1-z0))
	slopeX += exact.Mul(curvatureX, float64(x-midX)) + exact.Mul(curvatureXZ, float64(z-midZ))
	slopeZ += exact.Mul(curvatureZ, float64(z-midZ)) + exact.Mul(curvatureXZ, float64(x-midX))

	height := math.Inf(-1)
	for row := z0; row <= z1; row++ {
		dz := float64(row - z)
		rowRise, rowSlope := exact.Mul(dz, slopeZ+exact.Mul(curvatureZ, exact.Mul(dz, 0.5))), slopeX+exact.Mul(curvatureXZ, dz)
		for column := x0; column <= x1; column++ {
			dx := float64(column - x)
			if residual := sample(column, row) - rowRise - exact.Mul(dx, rowSlope+exact.Mul(curvatureX, exact.Mul(dx, 0.5))); residual > height {
				height = residual
			}
		}
	}
	// The maximum curvature is the larger eigenvalue of the Hessian.
	mean, halfDifference := exact.Mul(curvatureX+curvatureZ, 0.5), exact.Mul(curvatureX-curvatureZ, 0.5)
	maxCurvature := max(mean+math.Sqrt(exact.Mul(halfDifference, halfDifference)+exact.Mul(curvatureXZ, curvatureXZ)), 0)
	height += exact.Mul(maxCurvature, 0.25) // A triangle is at most this far above a convex quadric through its vertices.
	scale := float64(grid.CellsPerMetre)
	return compiled.HeightBoundRow{
		Height: float32(height), SlopeX: float32(slopeX * scale), SlopeZ: float32(slopeZ * scale),
		CurvatureX: float32(curvatureX * scale * scale), CurvatureZ: float32(curvatureZ * scale * scale),
		CurvatureXZ: float32(curvatureXZ * scale * scale), MaxCurvature: float32(maxCurvature * scale * scale),
	}
}

// fitParabola returns the first and second derivatives, at the middle sample, of the parabola through three
// samples. The first sample is leftSpan cells before the middle one, and the last is rightSpan cells after it.
func fitParabola(first, middle, last float64, leftSpan, rightSpan int) (slope, curvature float64) {
	if leftSpan == 0 {
		return (last - first) / float64(rightSpan), 0
	}
	leftSlope, rightSlope := (middle-first)/float64(leftSpan), (last-middle)/float64(rightSpan)
	halfCurvature := (rightSlope - leftSlope) / float64(leftSpan+rightSpan)
	return leftSlope + exact.Mul(halfCurvature, float64(leftSpan)), halfCurvature + halfCurvature
}
