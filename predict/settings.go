package predict

import (
	"cmp"
	"math"

	"github.com/slipstream/slipstream/driver"
	"github.com/slipstream/slipstream/internal/validate"
)

// Limits and defaults of [KindSettings].
const (
	DefaultWindowTicks = 32 // at 60 Hz
	MaxWindowTicks     = 1024
	MaxPassengers      = 63
)

// KindSettings configure one kind. [Define] sets the defaults. Numbers of ticks are given here for
// 60 Hz, and are scaled to the tick rate. v is the entity's speed, or what the kind's CorrectionSpeed returns.
type KindSettings struct {
	// Passengers is the number of seats besides the driver's. Default 0.
	Passengers int
	// InputCapacity is how many ticks ahead the server accepts inputs. Default 64.
	InputCapacity int
	// DriverInputTimeoutTicks is how long the server repeats a driver's last input before it uses its
	// own. Default 30. With more, a car whose player has gone runs on further. With fewer, a short
	// outage brakes it.
	DriverInputTimeoutTicks int
	// GuessHoldTicks is how long a client predicts another driver with its last input before it uses
	// NeutralInput. Default -1, which stands for DriverInputTimeoutTicks.
	GuessHoldTicks int
	// MaxServerEventsPerTick is the limit for each entity. Default 4.
	MaxServerEventsPerTick int

	// An error in position is a correction if it is above both CorrectionThreshold (m, default 0.05)
	// and CorrectionThresholdTickFraction (default 0.25) of a tick's travel at v. Below that, a kind
	// that is not exact causes no replay.
	CorrectionThreshold, CorrectionThresholdTickFraction float64
	// An error is also a correction if it is above HeadingTolerance (rad, default 0.02), VelocityTolerance
	// (m/s, default 0.5) or, in a float of the game's state that has no tolerance tag, StateTolerance
	// (default 0.001). Bools and integers must be equal.
	HeadingTolerance, VelocityTolerance, StateTolerance float64

	// A correction goes into a visual error offset, which decays to 1% in CorrectionSmoothingSeconds
	// (default 0.1; 0 snaps). That time is multiplied by 1 + v / CorrectionSmoothingDoublingSpeed (m/s,
	// default 1500; 0 for no scaling), up to 3. A longer time is smoother, and draws entities out of place for longer.
	CorrectionSmoothingSeconds, CorrectionSmoothingDoublingSpeed float64
	// An offset snaps to zero if it is above both CorrectionSnapDistance (m, default 3) and
	// CorrectionSnapSeconds (default 0.25) of travel at v.
	CorrectionSnapDistance, CorrectionSnapSeconds float64
	// RenderBetweenTicks interpolates between the last two ticks. Motion is then smooth at any frame rate,
	// and up to a tick later. Default false; true for the built-in vehicles.
	RenderBetweenTicks bool

	// WindowTicks is how much history the server keeps for lag compensation. Default DefaultWindowTicks;
	// 0 keeps none. More than MaxWindowTicks is clamped.
	WindowTicks int
	// GapToleranceTicks is how far from the requested tick a history query may answer. Default 4.
	GapToleranceTicks int
}

func (r *Rules) defaultKindSettings() KindSettings {
	return KindSettings{
		InputCapacity: r.scaleTicks(driver.DefaultCapacity), DriverInputTimeoutTicks: r.scaleTicks(driver.DefaultTimeoutTicks),
		GuessHoldTicks: -1, MaxServerEventsPerTick: 4,
		CorrectionThreshold: 0.05, CorrectionThresholdTickFraction: 0.25,
		HeadingTolerance: 0.02, VelocityTolerance: 0.5, StateTolerance: 0.001,
		CorrectionSmoothingSeconds: 0.1, CorrectionSmoothingDoublingSpeed: 1500,
		CorrectionSnapDistance: 3, CorrectionSnapSeconds: 0.25,
		WindowTicks: r.scaleTicks(DefaultWindowTicks), GapToleranceTicks: r.scaleTicks(4),
	}
}

// applyDefaultsAndValidate replaces the values that stand for others, and checks every range.
func (s *KindSettings) applyDefaultsAndValidate() error {
	s.WindowTicks = min(s.WindowTicks, MaxWindowTicks)
	if s.GuessHoldTicks == -1 {
		s.GuessHoldTicks = s.DriverInputTimeoutTicks
	}
	const maxTicks, maxValue = 1 << 20, 1e9
	return cmp.Or(
		validate.Range("Passengers", s.Passengers, 0, MaxPassengers), validate.Range("InputCapacity", s.InputCapacity, 1, 4096),
		validate.Range("DriverInputTimeoutTicks", s.DriverInputTimeoutTicks, 0, maxTicks), validate.Range("GuessHoldTicks", s.GuessHoldTicks, 0, maxTicks),
		validate.Range("MaxServerEventsPerTick", s.MaxServerEventsPerTick, 0, 16),
		validate.Range("CorrectionThreshold", s.CorrectionThreshold, 0, maxValue),
		validate.Range("CorrectionThresholdTickFraction", s.CorrectionThresholdTickFraction, 0, maxValue),
		validate.Range("HeadingTolerance", s.HeadingTolerance, 0, math.Pi), validate.Range("VelocityTolerance", s.VelocityTolerance, 0, maxValue),
		validate.Range("StateTolerance", s.StateTolerance, 0, maxValue), validate.Range("CorrectionSmoothingSeconds", s.CorrectionSmoothingSeconds, -maxValue, maxValue),
		validate.Range("CorrectionSmoothingDoublingSpeed", s.CorrectionSmoothingDoublingSpeed, 0, maxValue),
		validate.Range("CorrectionSnapDistance", s.CorrectionSnapDistance, 0, maxValue), validate.Range("CorrectionSnapSeconds", s.CorrectionSnapSeconds, 0, maxValue),
		validate.Range("WindowTicks", s.WindowTicks, 0, MaxWindowTicks), validate.Range("GapToleranceTicks", s.GapToleranceTicks, 0, MaxWindowTicks),
	)
}
