package benchscene

import (
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/vehicles"
)

// Scene is a world with cars and the controllers that drive them.
type Scene struct {
	World *physics.World
	Cars  []vehicles.Car

	layout  Layout
	drivers driverState
}

// New builds the named scene with carCount cars, in a world that steps on workerCount workers.
func New(sceneName string, carCount, workerCount int) (*Scene, error) {
	layout, err := NewLayout(sceneName, carCount)
	if err != nil {
		return nil, err
	}
	scenery, err := physics.NewScenery(layout.Pieces...)
	if err != nil {
		return nil, err
	}
	s := &Scene{
		Cars:    make([]vehicles.Car, carCount),
		layout:  layout,
		drivers: driverState{stuckTimers: make([]stuckTimer, carCount), routeFollowers: layout.RouteFollowers},
	}
	settings := physics.DefaultSettings(scenery)
	settings.Workers = workerCount
	if s.World, err = physics.NewWorld(settings); err != nil {
		return nil, err
	}
	fleet, err := vehicles.NewFleet(s.World)
	for i := 0; err == nil && i < carCount; i++ {
		s.Cars[i], err = fleet.Spawn(physics.ID(i+1), layout.Tuning, layout.InitialStates[i])
	}
	return s, err
}

// Step sets every car's input and steps the world.
func (s *Scene) Step() error {
	if err := s.setInputs(); err != nil {
		return err
	}
	s.drivers.tick++
	return s.World.Step()
}

// snapshot is the complete state of a scene at one tick.
type snapshot struct {
	world   physics.Snapshot
	drivers driverState
}

func (s *Scene) saveSnapshot(destination *snapshot) {
	s.World.Save(&destination.world)
	destination.drivers.copyFrom(&s.drivers)
}

func (s *Scene) restoreSnapshot(source *snapshot) error {
	s.drivers.copyFrom(&source.drivers)
	return s.World.Restore(&source.world)
}
