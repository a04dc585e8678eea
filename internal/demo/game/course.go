package game

import (
	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/internal/benchscene"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/physics/track"
	"github.com/slipstream/slipstream/vehicles"
)

// Course is a Setup with the static geometry and the bots' racing line that are built from it.
// It is immutable, so any number of games can share one.
type Course struct {
	Setup
	Circuit *track.Circuit      // Circuit is nil in an open world.
	Terrain physics.Heightfield // Terrain is set only in an open world. It is centred on the origin.
	// VehicleSize is a vehicle's width, height and length, in metres.
	VehicleSize mgl64.Vec3
	// RideHeight is the distance from the ground to a vehicle's centre of mass, in metres.
	RideHeight float64

	scenery     *physics.Scenery
	racingLine  *vehicles.Plan  // racingLine is nil in an open world.
	spawnStates []physics.State // spawnStates is set only in an open world, and is indexed by vehicle.
}

// NewCourse validates setup and builds its static geometry.
func NewCourse(setup Setup) (*Course, error) {
	if err := setup.Validate(); err != nil {
		return nil, err
	}
	chassis := setup.Tuning.Chassis
	c := &Course{Setup: setup, VehicleSize: mgl64.Vec3{chassis.Width, chassis.Height, chassis.Length}, RideHeight: chassis.CentreHeight}
	if c.Craft {
		craft := vehicles.Racer()
		c.Ghosts, c.VehicleSize, c.RideHeight = true, mgl64.Vec3{craft.Width, craft.Height, craft.Length}, craft.HoverHeight
	}
	buildColliders := c.buildCircuit
	if c.OpenWorld {
		buildColliders = c.buildTerrain
	}
	colliders, err := buildColliders()
	if err == nil {
		c.scenery, err = physics.NewScenery(colliders...)
	}
	return c, err
}

func (c *Course) buildCircuit() (colliders []physics.Piece, err error) {
	if c.Craft {
		c.racingLine, err = vehicles.NewCraftPlan(c.Line, vehicles.Racer())
	} else {
		c.racingLine, err = vehicles.NewPlan(c.Line, c.Tuning)
	}
	if err != nil {
		return nil, err
	}
	if c.Circuit, err = track.NewCircuit(c.Line, track.DefaultLayout()); err != nil {
		return nil, err
	}
	if c.Mesh != nil {
		c.Circuit.Mesh = *c.Mesh
		// The ground plane must stay below the lowest vertex of the replacement mesh.
		for _, vertex := range c.Mesh.Vertices {
			c.Circuit.Ground.Point[1] = min(c.Circuit.Ground.Point[1], vertex[1]-0.1)
		}
	}
	return c.Circuit.Pieces(), nil
}

func (c *Course) buildTerrain() ([]physics.Piece, error) {
	c.Terrain, c.spawnStates = benchscene.NewHills(c.Cars)
	return []physics.Piece{c.Terrain}, nil
}
