package benchscene

import (
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/vehicles"
)

const (
	spawnHeight  = 0.9 // Height of a car's centre above the ground when it spawns, in m.
	carsPerGroup = 32  // Cars that share one arena, or one instance of the circuit.
)

// DriverMode selects the controller that produces the inputs of a scene's cars.
type DriverMode string

// The driver modes. cpp/drivers.h in bench/peers reads these values.
const (
	DriveInCircle DriverMode = "circle" // Half throttle and full left steering lock.
	DriveRandomly DriverMode = "random" // Full throttle and random steering, reversing when stuck.
	FollowRoute   DriverMode = "route"  // Pure pursuit of Layout.Route.
)

// Layout is the static geometry and the initial state of a scene.
type Layout struct {
	Pieces        []physics.Piece
	InitialStates []physics.State // Indexed by car.
	Tuning        vehicles.Tuning
	DriverMode    DriverMode

	// These two are set only for FollowRoute.
	Route          []Waypoint      // Relative to the origin of a circuit instance.
	RouteFollowers []RouteFollower // Indexed by car.
}

// newBoxCarTuning returns a 1,500 kg front-wheel-drive box of 1.8 by 0.6 by 4.2 m that
// exercises every part of the vehicle model.
func newBoxCarTuning() vehicles.Tuning {
	tuning := vehicles.Hatchback()
	tuning.Name = "scene"
	tuning.Chassis = vehicles.Chassis{
		Mass: 1500, Length: 4.2, Width: 1.8, Height: 0.6, Clearance: 0.44, CentreHeight: 0.6,
		DragArea: 0.7, Damping: 0.3, Friction: 0.3,
	}
	for _, axle := range []*vehicles.Axle{&tuning.Front, &tuning.Rear} {
		axle.Distance, axle.Track, axle.Spring, axle.Damper = 1.4, 1.7, 33000, 3750
		axle.GripAlong, axle.GripAcross = 1.2, 1.2
	}
	tuning.Wheels.Radius, tuning.Wheels.Travel, tuning.Wheels.LoadSensitivity = 0.3, 0.2, 0
	tuning.Steering = vehicles.Steering{Lock: 0.5, Rate: 10}
	tuning.Engine.Torque = []vehicles.TorquePoint{{RPM: 1000, Torque: 150}, {RPM: 4000, Torque: 190}, {RPM: 6000, Torque: 150}}
	tuning.Gearbox.ShiftTime = 0.1
	return tuning
}

// hashNoise returns a pseudorandom number in [-1, 1) that depends only on carIndex and sampleIndex.
func hashNoise(carIndex, sampleIndex uint32) float32 {
	hash := carIndex*0x9E3779B1 + sampleIndex*0x85EBCA77 + 12345
	hash = (hash ^ hash>>16) * 0x7feb352d
	hash = (hash ^ hash>>15) * 0x846ca68b
	return exact.Mul(float32((hash^hash>>16)>>8), 0x1p-23) - 1
}

// initialRotation returns a pseudorandom rotation about the vertical axis.
func initialRotation(carIndex int) mgl64.Quat {
	return exact.Yaw(exact.Mul(float64(hashNoise(uint32(carIndex), math.MaxUint32)), math.Pi))
}

// cellCentre returns the centre of a cell in a square grid that is centred on the origin. spacing is in m.
func cellCentre(cellIndex, cellCount int, spacing float64) mgl64.Vec3 {
	width := gridWidth(cellCount)
	return exact.Scale(mgl64.Vec3{float64(2*(cellIndex%width) - width + 1), 0, float64(2*(cellIndex/width) - width + 1)}, exact.Mul(spacing, 0.5))
}

// gridWidth returns the column count of the smallest square grid with at least cellCount cells.
func gridWidth(cellCount int) int { return int(math.Ceil(math.Sqrt(float64(cellCount)))) }

func countGroups(carCount int) int { return (carCount + carsPerGroup - 1) / carsPerGroup }
