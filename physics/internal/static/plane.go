package static

import (
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/internal/fixed"
	"github.com/slipstream/slipstream/physics/body"
	"github.com/slipstream/slipstream/physics/internal/compiled"
	"github.com/slipstream/slipstream/physics/internal/data"
)

// Plane is a solid half-space.
type Plane struct {
	Uniform  compiled.Plane
	Material int32

	normal   mgl64.Vec3
	offset   float64       // m
	tangents [2]mgl64.Vec3 // anticlockwise about the normal
}

// NewPlane returns the plane through point.
func NewPlane(point, normal mgl64.Vec3, materialIndex int32, material Material) Plane {
	p := Plane{Material: materialIndex}
	for axis, component := range exact.Normalize(normal) {
		quantized := math.Round(exact.Mul(component, data.NormalScale))
		p.Uniform.FixedNormal[axis], p.normal[axis] = int32(quantized), exact.Mul(quantized, 1.0/data.NormalScale)
	}
	p.offset = exact.Dot(p.normal, fixed.ToVec(fixed.FromVec(point)))
	p.Uniform.Normal, p.Uniform.Offset, p.Uniform.Material = fixed.Narrow(p.normal), float32(p.offset), material.Material
	p.Uniform.FixedOffset = int32(int64(math.Round(exact.Mul(p.offset, 256*body.UnitsPerMetre))))
	rotation := exact.Look(p.normal, mgl64.Vec3{0, 1, 0})
	p.tangents = [2]mgl64.Vec3{exact.Rotate(rotation, mgl64.Vec3{1, 0, 0}), exact.Rotate(rotation, mgl64.Vec3{0, 1, 0})}
	return p
}

func (p *Plane) signedDistance(point mgl64.Vec3) float64 {
	return exact.Dot(p.normal, point) - p.offset
}

// CoveringTriangle returns a triangle in the plane that extends well beyond the projection of aabb.
func (p *Plane) CoveringTriangle(aabb *compiled.AABB) Triangle {
	low, high := fixed.ToVec(aabb.Min), fixed.ToVec(aabb.Max)
	centre := exact.Scale(low.Add(high), 0.5)
	centre = exact.AddScaled(centre, p.normal, -p.signedDistance(centre))
	size := 20 + exact.Len(high.Sub(low)) // m. Rounding the vertices tilts a large triangle less.
	vertex := func(u, v float64) fixed.Point {
		return fixed.FromVec(exact.AddScaled(exact.AddScaled(centre, p.tangents[0], exact.Mul(u, size)), p.tangents[1], exact.Mul(v, size)))
	}
	return Triangle{[3]fixed.Point{vertex(-2, -1), vertex(2, -1), vertex(0, 2)}, p.Material<<data.MaterialShift | data.SolidBehind}
}
