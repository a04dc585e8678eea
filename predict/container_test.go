package predict_test

import (
	"math"
	"testing"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/vehicles"
)

// These are values of Container.Room, which identifies the static geometry inside a container.
const shipInteriorID, stationInteriorID = 1, 2

// shipState scripts a ship, which moves at Speed (m/s) and turns at YawRate (rad/s) until StopTick.
type shipState struct {
	Speed, YawRate float64
	StopTick       predict.Tick
}

func simulateShip(step *predict.Step, _ predict.None, state *shipState) {
	motion := step.Motion()
	motion.Velocity, motion.Spin = vec3{}, vec3{}
	if step.Tick() < state.StopTick {
		motion.Rotation = exact.Compose(exact.Yaw(exact.Mul(state.YawRate, step.Seconds())), motion.Rotation)
		motion.Velocity, motion.Spin = exact.Scale(motion.Forward(), state.Speed), vec3{0, state.YawRate, 0}
	}
	motion.Position = exact.AddScaled(motion.Position, motion.Velocity, step.Seconds())
	_ = step.Move(motion)
}

// newContainerFixture returns a fixture with two types of container: ships, which each carry a volume
// of 60 x 6 x 60 m, and a fixed station at a height of 500 m that is rolled by 180 degrees.
func newContainerFixture(t *testing.T) (f *fixture, spawnShip func(vec3, shipState) predict.EntityID) {
	var ships *predict.Kind[predict.None, shipState]
	container := predict.Container{Room: shipInteriorID, Centre: vec3{0, 2, 0}, Size: vec3{60, 6, 60}}
	f = newFixture(t, fixtureOptions{
		staticGeometry: []physics.Piece{
			physics.Interior{Room: shipInteriorID, Pieces: []physics.Piece{physics.Plane{}}},
			physics.Interior{Room: stationInteriorID, Pieces: []physics.Piece{
				physics.Plane{},
				physics.Block{Centre: vec3{0, 1, 8}, Size: vec3{60, 2, 1}},
			}},
		},
		rules: func(rules *predict.Rules) {
			def := predict.Define[predict.None, shipState](rules, "ship", predict.Pure{})
			def.Exact, def.Simulate, def.Carries = true, simulateShip, container
			ships = must.Get(def.Register())
			container.Room = stationInteriorID
			require.NoError(t, rules.AddContainer(container, vec3{0, 500, 0}, exact.AxisAngle(vec3{0, 0, 1}, math.Pi)))
		},
	})
	return f, func(position vec3, state shipState) predict.EntityID {
		return must.Get(ships.SpawnWith(f.Server, 0, physics.State{Position: position}, state))
	}
}

func TestContainerHasOwnStaticGeometryGravityAndCollisions(t *testing.T) {
	t.Parallel()
	f, spawnShip := newContainerFixture(t)
	firstShip, secondShip := spawnShip(vec3{1000, 0, 0}, shipState{}), spawnShip(vec3{2000, 0, 0}, shipState{})
	worldCar, firstShipCar, secondShipCar := f.spawnCar(0, 0), f.spawnCar(1000, 0), f.spawnCar(2000, 0)
	stationCar := must.Get(f.cars.Spawn(f.Server, physics.State{Position: vec3{0, 498, 0}, Rotation: exact.AxisAngle(vec3{0, 0, 1}, math.Pi)}))
	player := f.joinAsDriver(stationCar, stableLink)
	f.requireNoError(f.cars.SetInput(player.Client, stationCar, vehicles.Input{Throttle: 0.4}))
	f.runTicks(300)
	for id, expectedFrame := range map[predict.EntityID]predict.Frame{
		worldCar:      {},
		firstShipCar:  {Room: shipInteriorID, Carrier: firstShip},
		secondShipCar: {Room: shipInteriorID, Carrier: secondShip},
	} {
		require.Equal(t, expectedFrame, player.Body(id).Frame())
		require.Less(t, readMotion(player, id).Position.Sub(vec3{0, 0.52, 0}).Len(), 0.01,
			"cars at the same local position in different reference frames must not collide")
	}
	drawnPosition := must.Get(player.DrawnPosition(stationCar))
	require.InDelta(t, 499.48, drawnPosition[1], 0.02)
	require.InDelta(t, 5.71, drawnPosition[2], 0.02, "the car must stop at the wall of the station")
	require.Equal(t, predict.Frame{Room: stationInteriorID}, must.Get(f.cars.StateAt(f.Server, stationCar, f.Server.Tick())).Frame)
}

func TestMoveToFrameRejectsNestedAndUnknownContainers(t *testing.T) {
	t.Parallel()
	f, spawnShip := newContainerFixture(t)
	firstShip, secondShip := spawnShip(vec3{1000, 0, 0}, shipState{}), spawnShip(vec3{2000, 0, 0}, shipState{})
	car := f.spawnCar(0, 0)
	f.runTicks(1)
	require.ErrorContains(t, f.Server.MoveToFrame(firstShip, predict.Frame{Room: shipInteriorID, Carrier: secondShip}), "carrier")
	require.ErrorContains(t, f.Server.MoveToFrame(car, predict.Frame{Room: 9}), "no container")
}

func TestCarrierIsReplicatedWhenRelevantSetIsFull(t *testing.T) {
	t.Parallel()
	f := newFixture(t, fixtureOptions{
		car:    func(def *carDefinition) { def.Carries = predict.Container{Room: shipInteriorID, Size: vec3{9, 9, 9}} },
		server: func(settings *predict.ServerSettings) { settings.BytesPerSecond = 1_000_000 },
	})
	for range predict.MaxInView {
		f.spawnPuck()
	}
	carrier, containedPuck := f.spawnCar(0, 0), f.spawnPuck()
	player := f.join(stableLink)
	f.requireNoError(f.Server.SetDriver(containedPuck, player.Number))
	f.runTicks(30)
	require.Equal(t, predict.MaxInView, player.World().Len())
	require.True(t, player.Body(player.Body(containedPuck).Frame().Carrier).Exists())
	require.Equal(t, carrier, player.Body(containedPuck).Frame().Carrier)
	require.Zero(t, player.Stats().Divergences)
}

func TestWorldMotionIsPreservedOnContainerEntryAndExit(t *testing.T) {
	t.Parallel()
	f, spawnShip := newContainerFixture(t)
	carrier := spawnShip(vec3{0, 100, 0}, shipState{Speed: 10, YawRate: 0.5, StopTick: 1000})
	id := must.Get(f.pucks.Spawn(f.Server, physics.State{Position: vec3{0, 101, 20}}))
	f.runTicks(1)
	require.Less(t, readMotion(f.Server, id).Velocity.Sub(vec3{-0.5 * 20, 0, -10}).Len(), 0.2)
	require.InDelta(t, -0.5, readMotion(f.Server, id).Spin[1], 1e-6)
	require.InDelta(t, 0, must.Get(f.Server.WorldState(id)).Position.Sub(vec3{0, 101, 20}).Len(), 1e-3)

	f.runTicks(100)
	for _, exitContainer := range []func() error{
		func() error { return f.Server.MoveToFrame(id, predict.Frame{}) },
		func() error { return f.Server.Despawn(carrier) },
	} {
		f.runTicks(1)
		require.Equal(t, carrier, f.Server.Body(id).Frame().Carrier)
		motionBefore := must.Get(f.Server.WorldState(id))
		f.requireNoError(exitContainer())
		require.Zero(t, f.Server.Body(id).Frame())
		motionAfter := readMotion(f.Server, id)
		require.Less(t, motionAfter.Position.Sub(motionBefore.Position).Len()+motionAfter.Velocity.Sub(motionBefore.Velocity).Len(), 1e-3)
		require.True(t, motionAfter.Rotation.OrientationEqualThreshold(motionBefore.Rotation, 1e-6))
	}
}

func TestDrivingInsideAndOutOfFastContainerCausesNoCorrection(t *testing.T) {
	t.Parallel()
	f, spawnShip := newContainerFixture(t)
	carrier := spawnShip(vec3{}, shipState{Speed: 200, YawRate: mgl64.DegToRad(10), StopTick: 900})
	id := must.Get(f.cars.Spawn(f.Server, physics.State{Position: vec3{0, 0.52, 0}, Velocity: vec3{0, 0, 200}}))
	var corrections []predict.Correction
	player := f.joinAsDriver(id, stableLink, collectCorrections(&corrections))
	f.requireNoError(f.cars.SetInput(player.Client, id, vehicles.Input{Throttle: 0.25, Steer: 1}))
	f.runTicks(720)
	require.Equal(t, carrier, f.Server.Body(id).Frame().Carrier)
	require.Greater(t, readMotion(f.Server, id).Spin.Len(), 0.5)
	require.Greater(t, must.Get(player.DrawnPosition(id)).Len(), 2000.0)

	f.requireNoError(f.cars.SetInput(player.Client, id, vehicles.Input{Throttle: 0.6}))
	f.runUntil(600, func() bool { return player.Body(id).Frame() == predict.Frame{} })
	require.NotZero(t, f.Server.Body(id).Frame(), "the client must predict the exit before the server simulates it")
	f.runTicks(60)
	f.requireSynchronized(player)
	require.Zero(t, f.Server.Body(id).Frame())
	require.Empty(t, corrections)
}

func TestPeekReturnsMotionInCallersReferenceFrame(t *testing.T) {
	t.Parallel()
	var f *fixture
	peekedPositions := map[predict.EntityID]vec3{} // by calling entity
	container := predict.Container{Room: shipInteriorID, Size: vec3{10, 10, 10}}
	f = newFixture(t, fixtureOptions{
		rules: func(rules *predict.Rules) {
			require.NoError(t, rules.AddContainer(container, vec3{400, 0, 0}, exact.Yaw(math.Pi/2)))
		},
		puck: appendSimulate(func(step *predict.Step, _ puckInput, _ *puckState) {
			otherID := 3 - step.ID() // The two pucks have ids 1 and 2.
			otherMotion, _, err := f.pucks.Peek(step, otherID)
			require.NoError(t, err)
			peekedPositions[step.ID()] = otherMotion.Position
		}),
	})
	inside := must.Get(f.pucks.Spawn(f.Server, physics.State{Position: vec3{402, 0, 0}}))
	outside := must.Get(f.pucks.Spawn(f.Server, physics.State{Position: vec3{410, 0, 0}}))
	f.runTicks(3)
	require.Less(t, peekedPositions[outside].Sub(vec3{402, 0, 0}).Len(), 1e-3)
	require.Less(t, peekedPositions[inside].Sub(vec3{0, 0, 10}).Len(), 1e-3)
}

func TestErrorOffsetIsConvertedWhenReferenceFrameChanges(t *testing.T) {
	t.Parallel()
	container := predict.Container{Room: shipInteriorID, Size: vec3{10, 100, 100}}
	f := newFixture(t, fixtureOptions{
		rules: func(rules *predict.Rules) {
			require.NoError(t, rules.AddContainer(container, vec3{25, 0, 0}, exact.AxisAngle(vec3{1, 0, 0}, math.Pi/2)))
		},
		puck: func(def *puckDefinition) {
			def.CorrectionSmoothingSeconds, def.CorrectionSmoothingDoublingSpeed = 1e6, 0
		},
	})
	id := f.spawnPuck()
	var drawnPosition vec3
	player := f.joinAsDriver(id, stableLink, func(settings *predict.ClientSettings) {
		settings.AfterTick = func(predict.Tick) {
			require.Equal(t, drawnPosition, must.Get(f.Players[0].DrawnPosition(id)),
				"a change of reference frame must not alter the result of the last Draw")
		}
	})
	f.requireNoError(f.pucks.SetInput(player.Client, id, puckInput{Speed: 30}))
	f.displaceEntity(id, vec3{0, 0, 2})
	visitedFrames := map[predict.Frame]bool{}
	for range 90 {
		f.runTicks(1)
		drawnPosition = must.Get(player.DrawnPosition(id))
		visitedFrames[player.Body(id).Frame()] = true
		require.Less(t, math.Abs(drawnPosition[1])+math.Abs(drawnPosition[2]), 0.01,
			"the error offset must keep the drawn position on the X axis")
		if player.Body(id).Frame().Room != 0 {
			require.Less(t, must.Get(player.CorrectionOffset(id)).Sub(vec3{0, -2, 0}).Len(), 0.01)
			confirmedMotion, _, err := f.pucks.ConfirmedState(player.Client, id)
			f.requireNoError(err)
			require.InDelta(t, 2, confirmedMotion.Position[1], 0.01, "ConfirmedState must use the current reference frame")
		}
	}
	require.Len(t, visitedFrames, 2)
	require.Zero(t, player.Body(id).Frame())
}
