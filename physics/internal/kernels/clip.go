package kernels

import (
	"github.com/slipstream/slipstream/physics/internal/data"
	k "github.com/slipstream/slipstream/simd/kernel"
)

// boxFace is one face of a box: two tangent axes, the outward normal, and the box's half extent along each.
type boxFace struct {
	u, v, normal             k.Vec3
	halfU, halfV, halfNormal k.Float
}

// findSupportFace returns the face of a box whose normal is closest to direction.
func findSupportFace(axes k.Basis, halfExtents, direction k.Vec3) boxFace {
	local := axes.In(direction)
	magnitude := local.Abs()
	isX := magnitude.X.Greater(magnitude.Y.Max(magnitude.Z))
	isY := magnitude.Y.Greater(magnitude.Z)
	selectFloat := func(x, y, z k.Float) k.Float { return isX.Select(x, isY.Select(y, z)) }
	selectAxis := func(x, y, z k.Vec3) k.Vec3 { return isX.SelectVec3(x, isY.SelectVec3(y, z)) }
	return boxFace{
		u: selectAxis(axes.Y, axes.Z, axes.X), halfU: selectFloat(halfExtents.Y, halfExtents.Z, halfExtents.X),
		v: selectAxis(axes.Z, axes.X, axes.Y), halfV: selectFloat(halfExtents.Z, halfExtents.X, halfExtents.Y),
		normal:     selectAxis(axes.X, axes.Y, axes.Z).Scale(selectFloat(local.X, local.Y, local.Z).Sign()),
		halfNormal: selectFloat(halfExtents.X, halfExtents.Y, halfExtents.Z),
	}
}

func (f boxFace) vertices(boxCentre k.Vec3) []k.Vec3 {
	centre, u, v := boxCentre.AddScaled(f.normal, f.halfNormal), f.u.Scale(f.halfU), f.v.Scale(f.halfV)
	return []k.Vec3{centre.Add(u).Add(v), centre.Sub(u).Add(v), centre.Sub(u).Sub(v), centre.Add(u).Sub(v)}
}

// invalidSeparation in metres marks a clip point that is not a contact.
const invalidSeparation = 1e9

// clipPoint is a candidate contact point. X and Y are its coordinates on the reference face, and Z is the
// separation from there to the other shape, along the contact normal.
type clipPoint = k.Vec3

// buildManifold clips incidentPolygon, a planar convex polygon of B, against the reference face of box A.
// All arguments are in A's local space. The polygon is clipped at the time of impact, and separations are
// measured at the start of the step.
func (p shapePair) buildManifold(normal k.Vec3, separation k.Float, incidentPolygon []k.Vec3) (manifold data.Manifold, touching k.Mask) {
	displacement := p.axesA.In(p.displacement)
	closingDistance := normal.Dot(displacement).Neg()
	timeOfImpact := closingDistance.Above(0).Keep(separation.Div(closingDistance.AtLeast(1e-6)).Saturate())
	tangentialShift := displacement.AddScaled(normal, closingDistance).Scale(timeOfImpact)

	axes := unitAxes()
	reference := findSupportFace(k.Basis{X: axes[0], Y: axes[1], Z: axes[2]}, p.a.HalfExtents, normal)
	inverseCosine := normal.Dot(reference.normal).AtLeast(0.5).Inverse()
	projected := make([]clipPoint, len(incidentPolygon))
	for i, vertex := range incidentPolygon {
		vertex = vertex.Add(tangentialShift)
		height := vertex.Dot(reference.normal).Sub(reference.halfNormal).Mul(inverseCosine)
		vertex = vertex.AddScaled(normal, height.Neg())
		projected[i] = clipPoint{X: vertex.Dot(reference.u), Y: vertex.Dot(reference.v), Z: height}
	}

	// Points slightly beyond the speculative distance are kept too, so that a body cannot rotate into them.
	speculativeDistance := p.margin.Add(closingDistance.AtLeast(0))
	reduced := reduceManifold(append(reference.clipEdges(projected), reference.findCoveredVertices(projected)...), speculativeDistance.Plus(0.05))
	var points [4]data.ContactPoint
	for i, point := range reduced {
		onFace := reference.normal.Scale(reference.halfNormal).AddScaled(reference.u, point.X).AddScaled(reference.v, point.Y)
		points[i] = data.ContactPoint{AnchorA: p.axesA.Out(onFace), Separation: point.Z}
	}
	return p.newManifold(p.axesA.Out(normal), timeOfImpact, points), reduced[0].Z.Less(speculativeDistance)
}

// clipEdges returns the two endpoints of each edge of polygon, after clipping it to the face.
func (f boxFace) clipEdges(polygon []clipPoint) (points []clipPoint) {
	for i, start := range polygon {
		edge := polygon[(i+1)%len(polygon)].Sub(start)
		enterU, exitU := intersectSlab(start.X, edge.X, f.halfU)
		enterV, exitV := intersectSlab(start.Y, edge.Y, f.halfV)
		enter, exit := enterU.Max(enterV).AtLeast(0), exitU.Min(exitV).AtMost(1)
		for _, fraction := range []k.Float{enter, exit} {
			point := start.AddScaled(edge, fraction)
			point.Z = enter.LessEq(exit).Select(point.Z, k.Const(invalidSeparation))
			points = append(points, point)
		}
	}
	return points
}

// intersectSlab returns the range of t for which |origin + t*direction| <= halfWidth.
func intersectSlab(origin, direction, halfWidth k.Float) (enter, exit k.Float) {
	inverseDirection := direction.Abs().Above(1e-9).Select(direction, k.Const(1e-9)).Inverse()
	centre, radius := origin.Mul(inverseDirection).Neg(), halfWidth.Mul(inverseDirection).Abs()
	return centre.Sub(radius), centre.Add(radius)
}

func cross2D(a, b clipPoint) k.Float { return a.X.Mul(b.Y).Sub(a.Y.Mul(b.X)) }

// findCoveredVertices returns the face's four vertices. Those outside polygon have invalidSeparation.
func (f boxFace) findCoveredVertices(polygon []clipPoint) (points []clipPoint) {
	normal := polygon[1].Sub(polygon[0]).Cross(polygon[2].Sub(polygon[0]))
	edgeOn := normal.Z.Abs().LessEq(normal.Len().Times(0.05))
	inverseArea := edgeOn.Select(k.Const(1), normal.Z).Inverse()
	for _, x := range []k.Float{f.halfU, f.halfU.Neg()} {
		for _, y := range []k.Float{f.halfV, f.halfV.Neg()} {
			vertex, outside := clipPoint{X: x, Y: y}, edgeOn
			for i, start := range polygon {
				edge := polygon[(i+1)%len(polygon)].Sub(start)
				outside = outside.Or(cross2D(edge, vertex.Sub(start)).Mul(inverseArea).Below(0))
			}
			vertex.Z = outside.Select(k.Const(invalidSeparation), polygon[0].Sub(vertex).Dot(normal).Mul(inverseArea))
			points = append(points, vertex)
		}
	}
	return points
}

// reduceManifold selects four points: the deepest, the one farthest from it, and the farthest on each
// side of the line through those two. It ignores points whose separation is maxSeparation or more.
func reduceManifold(points []clipPoint, maxSeparation k.Float) [4]clipPoint {
	argMax := func(score func(clipPoint) k.Float) clipPoint {
		best, bestScore := points[0], score(points[0])
		for _, p := range points[1:] {
			best, bestScore = score(p).Greater(bestScore).SelectVec3(p, best), score(p).Max(bestScore)
		}
		return best
	}
	deepest := argMax(func(p clipPoint) k.Float { return p.Z.Neg() })
	for i, p := range points {
		points[i] = p.Z.Less(maxSeparation).SelectVec3(p, deepest)
	}
	farthest := argMax(func(p clipPoint) k.Float { return p.X.Sub(deepest.X).Square().Add(p.Y.Sub(deepest.Y).Square()) })
	signedArea := func(p clipPoint) k.Float { return cross2D(farthest.Sub(deepest), p.Sub(deepest)) }
	return [4]clipPoint{deepest, farthest, argMax(signedArea), argMax(func(p clipPoint) k.Float { return signedArea(p).Neg() })}
}
