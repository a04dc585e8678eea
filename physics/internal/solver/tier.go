package solver

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/internal/aligned"
	"github.com/slipstream/slipstream/physics/internal/data"
)

// tier determines how many iterations an island gets. Without warm starting, the weight of a stack must
// propagate again in every step, and any residual appears as drift. Side contacts between cars do not need
// that accuracy.
type tier uint8

const (
	fixedTier      tier = iota // runs exactly the configured number of iterations
	convergingTier             // has a load-bearing contact or a hard impact, and iterates until it converges
	tierCount
)

const (
	// loadBearingCosine is the cosine between a normal and gravity above which a contact can bear weight.
	loadBearingCosine = 0.7
	// hardImpactSpeed is a closing speed in m/s.
	hardImpactSpeed = 8
	// maxIterationFactor times the configured number of iterations is the limit for the converging tier.
	maxIterationFactor = 16
)

// biasIterations follow the velocity iterations. They start from a solved state, so few are needed.
var biasIterations = [tierCount]int{fixedTier: 1, convergingTier: 4}

// classifyIslands resets the assignments, and gives each contact the tier of its island.
func (s *Solver) classifyIslands(input *Input, findIslands func() []int32) {
	s.assignments = aligned.Resize(s.assignments, len(input.Contacts))
	clear(s.assignments)
	var islands []int32
	for i := range input.Contacts {
		if !s.needsConvergence(input, &input.Contacts[i]) {
			continue
		}
		if islands == nil {
			islands = findIslands()
			s.islandTiers = aligned.Resize(s.islandTiers, len(input.Proxies))
			clear(s.islandTiers)
		}
		s.islandTiers[islands[i]] = convergingTier
	}
	for i, root := range islands {
		s.assignments[i].tier = s.islandTiers[root]
	}
}

func (s *Solver) needsConvergence(input *Input, c *data.Contact) bool {
	normal := &input.Manifolds[c.Manifold].Normal
	dotNormal := func(v *mgl32.Vec3) float32 {
		return exact.Mul(normal[0], v[0]) + exact.Mul(normal[1], v[1]) + exact.Mul(normal[2], v[2])
	}
	cosine := dotNormal(&s.gravityDirection)
	return cosine > loadBearingCosine || cosine < -loadBearingCosine ||
		dotNormal(&input.Velocities[c.A].Linear)-dotNormal(&input.Velocities[c.B].Linear) > hardImpactSpeed
}
