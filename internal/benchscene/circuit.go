package benchscene

import (
	"fmt"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/physics/track"
	"github.com/slipstream/slipstream/vehicles"
)

const (
	circuitSpacing   = 1200 // Distance between adjacent instances of the circuit, in m, so that they do not overlap.
	waypointSpacing  = 1    // In m along the centre line.
	typicalLookahead = 12   // Approximate distance from a car to its target waypoint, in m.
)

// Waypoint is a point on the centre line.
type Waypoint struct {
	X, Z        float64 // In m.
	TargetSpeed float64 // In m/s, for a car that steers towards this waypoint.
}

// RouteFollower is the controller state of one car that follows the route.
type RouteFollower struct {
	OriginX, OriginZ float64 // The origin of the car's circuit instance, in m.
	WaypointIndex    int     // The waypoint that the car steers towards.
}

// newCircuitLayout spaces each group of 32 GT cars evenly around its own instance of the built-in circuit,
// at racing speed. All cars follow the same speed profile, so they do not collide.
func newCircuitLayout(carCount int) (Layout, error) {
	line := track.BuiltIn()
	layout := Layout{Tuning: vehicles.GT(), DriverMode: FollowRoute}
	circuit, err := track.NewCircuit(line, track.DefaultLayout())
	if err != nil {
		return layout, err
	}
	if maxCarCount := physics.MaxTriangles / len(circuit.Mesh.Triangles) * carsPerGroup; carCount > maxCarCount {
		return layout, fmt.Errorf(`scene "track": the car count is %d; it must be at most %d`, carCount, maxCarCount)
	}
	plan, err := vehicles.NewPlan(line, layout.Tuning)
	if err != nil {
		return layout, err
	}
	waypointCount := int(line.Length() / waypointSpacing)
	for i := range waypointCount {
		distance := line.Length() * float64(i) / float64(waypointCount)
		position := line.At(distance).Position
		layout.Route = append(layout.Route, Waypoint{position[0], position[2], plan.Speed(distance - typicalLookahead)})
	}
	layout.Pieces = []physics.Piece{circuit.Ground}
	for i := range carCount {
		mesh, indexInGroup := circuit.Mesh, i%carsPerGroup
		mesh.Origin = cellCentre(i/carsPerGroup, countGroups(carCount), circuitSpacing)
		if indexInGroup == 0 {
			layout.Pieces = append(layout.Pieces, mesh)
		}
		distance := exact.Mul(line.Length(), float64(indexInGroup)/carsPerGroup)
		state := line.Pose(track.Place{Distance: distance, Height: layout.Tuning.Chassis.CentreHeight})
		state.Position = state.Position.Add(mesh.Origin)
		state.Velocity = exact.Scale(state.Forward(), exact.Mul(plan.Speed(distance), 0.8))
		layout.InitialStates = append(layout.InitialStates, state)
		layout.RouteFollowers = append(layout.RouteFollowers, RouteFollower{mesh.Origin[0], mesh.Origin[2], indexInGroup * waypointCount / carsPerGroup})
	}
	return layout, nil
}
