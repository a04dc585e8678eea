package vehicles_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/physics/track"
	"github.com/slipstream/slipstream/vehicles"
)

// botFixture is a car driven by a bot on the built-in circuit.
type botFixture struct {
	*fixture
	line          *track.Line
	car           vehicles.Car
	bot           vehicles.Bot
	trackPosition track.Place
	input         vehicles.Input
}

func newBotFixture(t *testing.T, tuning vehicles.Tuning, start track.Place, yaw float64) *botFixture {
	line := track.BuiltIn()
	f := &botFixture{fixture: newFixture(t, must.Get(track.NewCircuit(line, track.DefaultLayout())).Pieces()...), line: line, trackPosition: start}
	start.Height = tuning.Chassis.CentreHeight
	pose := line.Pose(start)
	pose.Rotation = exact.Compose(pose.Rotation, exact.Yaw(yaw))
	f.car, f.bot = must.Get(f.fleet.Spawn(1, tuning, pose)), vehicles.NewBot(must.Get(vehicles.NewPlan(line, tuning)), 1)
	return f
}

func (f *botFixture) stepBot(rivals ...physics.State) {
	f.input = f.bot.Drive(f.TickSeconds(), stateOf(f.car), rivals)
	f.drive(f.car, f.input, 1)
	f.trackPosition = f.line.Follow(stateOf(f.car).Position, f.trackPosition.Distance)
}

func TestBotLapsSmoothlyAndStaysOnRoad(t *testing.T) {
	forEachPreset(t, func(t *testing.T, tuning vehicles.Tuning) {
		f, tickCount, maxLateralG := newBotFixture(t, tuning, track.Place{}, 0), 0, 0.0
		for ; f.trackPosition.Distance < f.line.Length(); tickCount++ {
			require.Less(t, tickCount, 110*60)
			previousInput := f.input
			f.stepBot()
			require.InDelta(t, previousInput.Steer, f.input.Steer, 0.05)
			require.InDelta(t, previousInput.Throttle-previousInput.Brake, f.input.Throttle-f.input.Brake, 0.051)
			require.Less(t, math.Abs(f.trackPosition.Offset), 4.0)
			require.Empty(t, f.Contacts())
			maxLateralG = max(maxLateralG, math.Abs(stateOf(f.car).Spin[1])*stateOf(f.car).Speed()/9.81)
		}
		require.Greater(t, maxLateralG, 0.7*tuning.Front.GripAcross, "the bot must corner near the limit of grip")
	})
}

func TestBotRecoversFromWallAndFromFacingBackwards(t *testing.T) {
	forEachPreset(t, func(t *testing.T, tuning vehicles.Tuning) {
		for _, yaw := range []float64{math.Pi / 2, 2.3, math.Pi} {
			f := newBotFixture(t, tuning, track.Place{Distance: 20, Offset: 9.6}, yaw)
			for range 25 * 60 {
				f.stepBot()
			}
			require.Greater(t, f.trackPosition.Distance, 150.0, "initial yaw %g rad", yaw)
		}
	})
}

func TestBotOvertakesSlowCar(t *testing.T) {
	f := newBotFixture(t, vehicles.GT(), track.Place{}, 0)
	van := must.Get(f.fleet.Spawn(2, vehicles.Van(), f.line.Pose(track.Place{Distance: 40, Height: 0.74})))
	vanBot := vehicles.NewBot(must.Get(vehicles.NewPlan(f.line, vehicles.Van())), 1)
	for range 12 * 60 {
		require.NoError(t, van.SetInput(vanBot.Drive(f.TickSeconds(), stateOf(van), nil)))
		f.stepBot(stateOf(van))
		require.Empty(t, f.Contacts())
	}
	require.Greater(t, f.trackPosition.Distance, f.line.Find(stateOf(van).Position).Distance+50)
}
