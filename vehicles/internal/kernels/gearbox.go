package kernels

import k "github.com/slipstream/slipstream/simd/kernel"

const (
	// MaxGears is the maximum number of forward gears.
	MaxGears = 8
	// maxDirectionChangeSpeed is the speed in m/s below which the gearbox can shift between forward and reverse.
	maxDirectionChangeSpeed = 2
	// downshiftFraction is the shift hysteresis: an automatic shifts down once the lower gear would
	// turn the engine below this fraction of UpshiftSpeed. Values nearer 1 cause gear hunting.
	downshiftFraction = 0.85
)

// GearboxState is the state of the gearbox.
type GearboxState struct {
	Gear       k.Int   // 0 for first, -1 for reverse
	ShiftTimer k.Float // s until the clutch engages again
}

// Gearbox is the tuning of the gearbox. Its ratios include the final drive.
type Gearbox struct {
	Ratios       [MaxGears]k.Float // 0 above the top gear
	ReverseRatio k.Float           // negative
	UpshiftSpeed k.Float           // engine speed in rad/s
	ShiftTime    k.Float           // s
}

// drivetrainCommand is the input to the engine and the brakes in one step.
type drivetrainCommand struct {
	throttle, brake k.Float
	handbrake       k.Mask
	gearRatio       k.Float
	inGear          k.Mask // clear during a shift
}

// lookUpRatio returns the ratio of forward gear number gear+offset, or 0 if there is no such gear.
func (g Gearbox) lookUpRatio(gear k.Int, offset int) (ratio k.Float) {
	for i := max(0, -offset); i < min(MaxGears, MaxGears-offset); i++ {
		ratio = gear.Is(int32(i)).Select(g.Ratios[i+offset], ratio)
	}
	return ratio
}

// updateGearbox shifts gears, and returns the command for this step. forwardSpeed is in m/s.
// An automatic shifts by road speed, so that wheelspin does not cause upshifts.
func updateGearbox(car *Car, tuning *Tuning, forwardSpeed k.Float, step TimeStep) drivetrainCommand {
	state, gearbox, buttons := &car.Gearbox, tuning.Gearbox, car.Controls.Buttons
	inReverse, reverseRequested := state.Gear.Is(-1), buttons.Has(ButtonReverse)
	ratio := inReverse.Select(gearbox.ReverseRatio, gearbox.lookUpRatio(state.Gear, 0))
	upshiftRatio, downshiftRatio := gearbox.lookUpRatio(state.Gear, 1), gearbox.lookUpRatio(state.Gear, -1)

	// While a change of direction is pending, the throttle acts as the brake.
	directionPending := inReverse.Xor(reverseRequested)
	command := drivetrainCommand{
		throttle:  directionPending.Not().Keep(car.Controls.Throttle),
		brake:     car.Controls.Brake.Max(directionPending.Keep(car.Controls.Throttle)),
		handbrake: buttons.Has(ButtonHandbrake), gearRatio: ratio, inGear: state.ShiftTimer.Equal(k.Float{}),
	}

	roadAngularSpeed, automatic := forwardSpeed.Div(tuning.Wheels.Radius), tuning.Aids.Has(AidAutomaticGearbox)
	isShiftRequested := func(automaticCondition k.Mask, button int32) k.Mask {
		return automatic.And(automaticCondition).Or(automatic.Not().And(buttons.Has(button))).And(command.inGear)
	}
	upshift := isShiftRequested(roadAngularSpeed.Mul(ratio).Greater(gearbox.UpshiftSpeed), ButtonShiftUp).And(upshiftRatio.Above(0))
	downshift := isShiftRequested(roadAngularSpeed.Mul(downshiftRatio).Less(gearbox.UpshiftSpeed.Times(downshiftFraction)), ButtonShiftDown).And(downshiftRatio.Above(0))
	changeDirection := directionPending.And(inReverse.Select(forwardSpeed.Neg(), forwardSpeed).Below(maxDirectionChangeSpeed))

	gear := upshift.SelectInt(state.Gear.Plus(1), downshift.SelectInt(state.Gear.Plus(-1), state.Gear))
	state.Gear = changeDirection.SelectInt(inReverse.SelectInt(k.Int{}, k.ConstInt(-1)), gear)
	state.ShiftTimer = upshift.Or(downshift).Or(changeDirection).Select(gearbox.ShiftTime, state.ShiftTimer.Sub(step.Seconds).AtLeast(0))
	return command
}
