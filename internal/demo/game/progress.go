package game

import (
	"cmp"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/physics/track"
	"github.com/slipstream/slipstream/predict"
)

const (
	// A vehicle is reset after it has been driven for stuckTimeoutSeconds without advancing by
	// checkpointSpacing metres.
	stuckTimeoutSeconds = 10
	checkpointSpacing   = 10
	// offCourseTimeoutSeconds is how long a vehicle may be overturned or out of bounds before it is reset.
	offCourseTimeoutSeconds = 2
	// minUprightY is the Y component of a vehicle's up vector at or below which it counts as overturned.
	minUprightY = 0.3
	// respawnClearance is the diameter of the sphere that must be free of other vehicles at a respawn, in metres.
	respawnClearance = 7
	// maxRespawnAttempts limits the positions that are tried for one vehicle on one tick.
	maxRespawnAttempts = 8
)

// vehicleProgress is the server's unreplicated record of one vehicle.
type vehicleProgress struct {
	state physics.State // state is the physics state after the last tick.
	// trackPosition is in track coordinates. In an open world only Distance is set, to the distance travelled.
	trackPosition track.Place
	startDistance float64 // m
	// checkpointDistance is the distance at which stuckTicks was last cleared, in metres.
	checkpointDistance float64
	stuckTicks         int
	offCourseTicks     int
}

// UpdateProgress updates the track position of every vehicle, and resets each one that is stuck,
// overturned or out of bounds. It returns the first error.
func (m *Match) UpdateProgress() (err error) {
	for i := range m.progress {
		err = cmp.Or(err, m.updateVehicleProgress(predict.EntityID(i+1), &m.progress[i]))
	}
	return err
}

// VehicleState returns the state of vehicle id as the last UpdateProgress read it, before any reset.
func (m *Match) VehicleState(id predict.EntityID) *physics.State { return &m.progress[id-1].state }

// Distances returns how far each vehicle has advanced from its spawn position, in metres.
func (m *Match) Distances() (distances []float64) {
	for i := range m.progress {
		distances = append(distances, m.progress[i].trackPosition.Distance-m.progress[i].startDistance)
	}
	return distances
}

func (m *Match) updateVehicleProgress(id predict.EntityID, progress *vehicleProgress) error {
	state, err := m.Server.Body(id).State()
	if err != nil {
		return err
	}
	progress.state = state
	outOfBounds := m.updateTrackPosition(progress)
	if progress.trackPosition.Distance > progress.checkpointDistance+checkpointSpacing {
		progress.checkpointDistance, progress.stuckTicks = progress.trackPosition.Distance, 0
	} else if m.isDriven(id) {
		progress.stuckTicks++
	}
	if !outOfBounds && state.Up()[1] > minUprightY {
		progress.offCourseTicks = 0
	} else {
		progress.offCourseTicks++
	}
	if progress.stuckTicks > stuckTimeoutSeconds*m.TickRate || progress.offCourseTicks > offCourseTimeoutSeconds*m.TickRate {
		return m.resetVehicle(id, progress)
	}
	return nil
}

// updateTrackPosition sets progress.trackPosition from progress.state, and reports whether the
// vehicle is below the ground or beyond the run-off area.
func (m *Match) updateTrackPosition(progress *vehicleProgress) (outOfBounds bool) {
	state, position := &progress.state, &progress.trackPosition
	if m.OpenWorld {
		position.Distance += state.Speed() / float64(m.TickRate)
		return state.Position[1] < -2
	}
	*position = m.Circuit.Follow(state.Position, position.Distance)
	road := m.Circuit.At(position.Distance)
	return max(position.Offset-road.Left, -position.Offset-road.Right) > track.DefaultLayout().RunOff || position.Height < -1
}

// isDriven reports whether a server-side bot or a client's input controlled vehicle id on this tick.
func (m *Match) isDriven(id predict.EntityID) bool {
	racer, _ := m.Vehicles.State(m.Server, id) // The caller has checked that the vehicle exists.
	status, _ := m.Server.InputStatus(id)
	return racer.Robot || status.ProcessedInputThisTick
}

// resetVehicle respawns a vehicle in the middle of the road, further back if that position is
// occupied. In an open world it uses the vehicle's spawn point. If every position is occupied, the
// timeout stays expired, so the next tick tries again.
func (m *Match) resetVehicle(id predict.EntityID, progress *vehicleProgress) error {
	if m.OpenWorld {
		_, err := m.tryRespawn(id, progress, m.spawnStates[id-1], progress.trackPosition)
		return err
	}
	road := m.Circuit.At(progress.trackPosition.Distance)
	position := track.Place{
		Distance: min(progress.trackPosition.Distance, progress.checkpointDistance+checkpointSpacing),
		Offset:   exact.Mul(road.Left-road.Right, 0.5),
		Height:   m.RideHeight,
	}
	for range maxRespawnAttempts {
		if respawned, err := m.tryRespawn(id, progress, m.Circuit.Pose(position), position); respawned || err != nil {
			return err
		}
		position.Distance -= respawnClearance
	}
	return nil
}

// tryRespawn respawns vehicle id at pose, unless it could collide with another vehicle there.
func (m *Match) tryRespawn(id predict.EntityID, progress *vehicleProgress, pose physics.State, position track.Place) (respawned bool, err error) {
	var buffer [4]predict.EntityID
	overlapping, err := m.Server.World().Overlap(buffer[:0], physics.Volume{Shape: physics.Sphere(respawnClearance / 2.0), Centre: pose.Position})
	occupied := len(overlapping) > 1 || len(overlapping) == 1 && overlapping[0] != id
	if err != nil || occupied && !m.Ghosts {
		return false, err
	}
	progress.trackPosition, progress.checkpointDistance = position, position.Distance
	progress.stuckTicks, progress.offCourseTicks = 0, 0
	m.ResetCount++
	return true, m.Server.Body(id).Respawn(pose)
}
