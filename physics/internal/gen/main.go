// Command gen compiles the physics kernels.
package main

import (
	"log"

	"github.com/slipstream/slipstream/physics/internal/kernels"
	"github.com/slipstream/slipstream/simd/kernel/generate"
)

func main() {
	err := generate.Write("internal/compiled",
		generate.Kernel("IntegrateVelocities", kernels.IntegrateVelocities),
		generate.Kernel("IntegratePositions", kernels.IntegratePositions),
		generate.Kernel("IntegrateSolvedPositions", kernels.IntegrateSolvedPositions),
		generate.Kernel("UpdateFatBounds", kernels.UpdateFatBounds),
		generate.Kernel("ClearProbeHits", kernels.ClearProbeHits),
		generate.Kernel("ProbePlane", kernels.ProbePlane),
		generate.Kernel("ProbeHeightfield", kernels.ProbeHeightfield),
		generate.Kernel("BuildProbeQueries", kernels.BuildProbeQueries),
		generate.Kernel("LocateProbeCells", kernels.LocateProbeCells),
		generate.Kernel("ProbeTriangles", kernels.ProbeTriangles),
		generate.Kernel("MayTouchPlane", kernels.MayTouchPlane),
		generate.Kernel("MayTouchHeightfield", kernels.MayTouchHeightfield),
		generate.Kernel("MayTouchMesh", kernels.MayTouchMesh),
		generate.Kernel("ComputeSweptBounds", kernels.ComputeSweptBounds),
		generate.Kernel("MayTouchTriangles", kernels.MayTouchTriangles),
		generate.Kernel("OverlapAABBs", kernels.OverlapAABBs),
		generate.Kernel("BuildProxies", kernels.BuildProxies),
		generate.Kernel("CullPairs", kernels.CullPairs),
		generate.Kernel("CollideBoxes", kernels.CollideBoxes),
		generate.Kernel("CollideSphere", kernels.CollideSphere),
		generate.Kernel("CollideBoxTriangle", kernels.CollideBoxTriangle),
		generate.Kernel("CollideSphereTriangle", kernels.CollideSphereTriangle),
		generate.Kernel("PrepareContacts", kernels.PrepareContacts),
		generate.Kernel("SolveVelocity", kernels.SolveVelocity),
		generate.Kernel("SolveVelocityWithTolerance", kernels.SolveVelocityWithTolerance),
		generate.Kernel("SolveBiasVelocity", kernels.SolveBiasVelocity),
		generate.Kernel("CastRayAtAABBs", kernels.CastRayAtAABBs),
		generate.Kernel("CastRayAtBodies", kernels.CastRayAtBodies),
		generate.Kernel("CastRayAtTriangles", kernels.CastRayAtTriangles),
		generate.Kernel("OverlapBodies", kernels.OverlapBodies),
	)
	if err != nil {
		log.Fatal(err)
	}
}
