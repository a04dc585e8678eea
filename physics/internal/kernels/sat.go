package kernels

import k "github.com/slipstream/slipstream/simd/kernel"

const (
	// An axis on which the penetration is less than the skin width is preferred as the normal, so that a
	// body that slides along a row of boxes does not hit their end faces. The skin width is baseSkinWidth
	// metres plus skinDisplacementFraction of the step's displacement.
	baseSkinWidth            = 0.02
	skinDisplacementFraction = 0.1
	// edgeAxisBias in metres makes face axes win ties, which keeps the normal stable between steps.
	edgeAxisBias = 0.005
	// parallelSineSquared is the threshold below which two edges are parallel, and define no axis.
	parallelSineSquared = 1e-4
)

// separatingAxisTest is a swept separating-axis test. It keeps the axis on which the shapes start to
// overlap last or, if they already overlap on all axes, the axis of least penetration. Axes are in A's
// local space, and point from A to B.
type separatingAxisTest struct {
	displacement      k.Vec3
	margin, skinWidth k.Float

	separated  k.Mask // Some axis separates the shapes for the whole step.
	axis       k.Vec3
	separation k.Float
	score      k.Float
}

func newSeparatingAxisTest(pair shapePair) separatingAxisTest {
	minHalfExtent := pair.a.HalfExtents.X.Min(pair.a.HalfExtents.Y).Min(pair.a.HalfExtents.Z)
	return separatingAxisTest{
		displacement: pair.axesA.In(pair.displacement), margin: pair.margin, score: k.Const(-1e30),
		skinWidth: pair.displacement.Len().Times(skinDisplacementFraction).Min(minHalfExtent.Times(0.4)).Plus(baseSkinWidth),
	}
}

// testAxis tests a unit axis. distance is the projection of B's centre, and radiusSum is the sum of the
// shapes' projected radii.
func (s *separatingAxisTest) testAxis(axis k.Vec3, distance, radiusSum k.Float, bias float32) {
	sign := distance.Sign()
	separation := distance.Abs().Sub(radiusSum)
	closingDistance := axis.Dot(s.displacement).Mul(sign).Neg().AtLeast(0)
	s.separated = s.separated.Or(separation.Sub(closingDistance).Greater(s.margin))

	// A positive score is the number of steps until the penetration exceeds the skin width.
	clearance := separation.Add(s.skinWidth).Plus(-bias)
	score := clearance.Above(0).Select(clearance.Div(closingDistance.Plus(0.01)), clearance)
	better := score.Greater(s.score)
	s.axis, s.separation, s.score = better.SelectVec3(axis.Scale(sign), s.axis), better.Select(separation, s.separation), score.Max(s.score)
}

// projection returns the centre and the radius of a shape's projection onto axis.
type projection func(axis k.Vec3) (centre, radius k.Float)

// testEdgeAxis tests the cross product of A's axis axisIndexA and edgeB, which has unit length.
func (s *separatingAxisTest) testEdgeAxis(axisIndexA int, edgeB, halfExtentsA k.Vec3, projectB projection) {
	i, j := (axisIndexA+1)%3, (axisIndexA+2)%3
	u, v := edgeB.Array()[j].Neg(), edgeB.Array()[i]
	sineSquared := u.Square().Add(v.Square())
	inverseLength := sineSquared.AtLeast(parallelSineSquared).Sqrt().Inverse()
	var components [3]k.Float
	components[i], components[j] = u.Mul(inverseLength), v.Mul(inverseLength)
	axis := k.Vec3{X: components[0], Y: components[1], Z: components[2]}
	centre, radius := projectB(axis)
	radiusSum := radius.Add(components[i].Abs().Mul(halfExtentsA.Array()[i])).Add(components[j].Abs().Mul(halfExtentsA.Array()[j]))
	s.testAxis(axis, centre, sineSquared.Above(parallelSineSquared).Select(radiusSum, k.Const(1e6)), edgeAxisBias)
}

func unitAxes() [3]k.Vec3 {
	one := k.Const(1)
	return [3]k.Vec3{{X: one}, {Y: one}, {Z: one}}
}

// rotatedHalfExtents returns the half extents of the axis-aligned box around an oriented one.
func rotatedHalfExtents(axes k.Basis, halfExtents k.Vec3) k.Vec3 {
	return k.Basis{X: axes.X.Abs(), Y: axes.Y.Abs(), Z: axes.Z.Abs()}.Out(halfExtents)
}

// testBoxFaces tests the six face axes of two boxes.
func (s *separatingAxisTest) testBoxFaces(pair shapePair) {
	axesB, offset := pair.localAxesB(), pair.axesA.In(pair.shapeOffset)
	radiiB := rotatedHalfExtents(axesB, pair.b.HalfExtents)
	for i, axis := range unitAxes() {
		s.testAxis(axis, offset.Array()[i], pair.a.HalfExtents.Array()[i].Add(radiiB.Array()[i]), 0)
	}
	for i, axis := range axesB.Array() {
		s.testAxis(axis, axis.Dot(offset), pair.b.HalfExtents.Array()[i].Add(axis.Abs().Dot(pair.a.HalfExtents)), 0)
	}
}

// testBoxEdges tests the nine edge axes of two boxes.
func (s *separatingAxisTest) testBoxEdges(pair shapePair) {
	axesB, offset := pair.localAxesB(), pair.axesA.In(pair.shapeOffset)
	projectB := func(axis k.Vec3) (k.Float, k.Float) {
		return axis.Dot(offset), axesB.In(axis).Abs().Dot(pair.b.HalfExtents)
	}
	for axisIndexA := range 3 {
		for _, edgeB := range axesB.Array() {
			s.testEdgeAxis(axisIndexA, edgeB, pair.a.HalfExtents, projectB)
		}
	}
}
