package physics

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/slipstream/slipstream/simd"
)

// Fault identifies a body whose velocity a step set to zero, to keep the simulation valid.
type Fault struct {
	Body ID
	// AtEdge is true if the body reached the boundary of the world. Otherwise its Model gave it a velocity
	// that was NaN, or above MaxSpeed or MaxSpin.
	AtEdge bool
}

// Faults is the error of a step. The step completed for all other bodies. The next step reuses its memory.
type Faults []Fault

func (f *Faults) Error() string {
	first, cause := (*f)[0], "its velocity was NaN, or above MaxSpeed or MaxSpin"
	if first.AtEdge {
		cause = "it reached the edge of the world"
	}
	if len(*f) > 1 {
		cause += fmt.Sprintf(" (and %d more faults)", len(*f)-1)
	}
	return fmt.Sprintf("body %d was stopped: %s", first.Body, cause)
}

// asError returns nil if there are no faults. Otherwise it sorts them by id, removes duplicates, and returns f.
func (f *Faults) asError() error {
	if len(*f) == 0 {
		return nil
	}
	slices.SortStableFunc(*f, func(a, b Fault) int { return cmp.Compare(a.Body, b.Body) })
	*f = slices.Compact(*f)
	return f
}

// collectFaults appends the group's faults of the last substep to those of the world.
func (g *Group) collectFaults() {
	for block := range g.set.BlockCount() {
		flags := &g.set.Flags[block]
		invalidVelocity, outOfBounds := flags.InvalidVelocity.Bits(), flags.OutOfBounds.Bits()
		for lane := range simd.EachLane((invalidVelocity | outOfBounds) & g.set.Store.Live(block)) {
			slot := block*simd.Lanes + lane
			fault := Fault{Body: ID(g.set.Store.ID(slot)), AtEdge: invalidVelocity>>lane&1 == 0}
			g.world.faults = append(g.world.faults, fault)
			if !fault.AtEdge && g.model != nil {
				g.model.Reset(slot) // The model's own state probably contains NaN too.
			}
		}
	}
}
