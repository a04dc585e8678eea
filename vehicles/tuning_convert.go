package vehicles

import (
	"cmp"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/physics/body"
	"github.com/slipstream/slipstream/vehicles/internal/compiled"
	"github.com/slipstream/slipstream/vehicles/internal/kernels"
)

const (
	// gravity in m/s^2 is the value that a tuning's ride height and static loads assume.
	gravity = 9.81
	// halfAirDensity in kg/m^3 converts a drag or lift area to a force per speed squared.
	halfAirDensity = 1.225 / 2
	// radiansPerRPM converts revolutions per minute to rad/s.
	radiansPerRPM = 2 * math.Pi / 60
)

func (t Tuning) clone() Tuning {
	t.Engine.Torque, t.Gearbox.Ratios = slices.Clone(t.Engine.Torque), slices.Clone(t.Gearbox.Ratios)
	return t
}

func (t Tuning) axles() [2]Axle { return [2]Axle{t.Front, t.Rear} }

func (t Tuning) wheelbase() float64 { return t.Front.Distance + t.Rear.Distance }

// staticLoad returns the load in N on each wheel of an axle at rest.
func (t Tuning) staticLoad(axleIndex int) float64 {
	return t.Chassis.Mass * (gravity / 2) * t.axles()[1-axleIndex].Distance / t.wheelbase()
}

func (t Tuning) shape() physics.Shape {
	return physics.Box(mgl64.Vec3{t.Chassis.Width, t.Chassis.Height, t.Chassis.Length})
}

// inertia returns the pitch, yaw and roll moments of inertia in kg m^2.
func (t Tuning) inertia() mgl64.Vec3 {
	chassis, solidBox := t.Chassis, t.shape().Inertia(t.Chassis.Mass)
	return mgl64.Vec3{cmp.Or(chassis.PitchInertia, solidBox[0]), cmp.Or(chassis.YawInertia, solidBox[1]), cmp.Or(chassis.RollInertia, solidBox[2])}
}

func (t Tuning) bodyDef() physics.BodyDef {
	chassis := t.Chassis
	def := physics.DefaultBodyDef(t.shape(), chassis.Mass)
	def.Offset = mgl64.Vec3{0, chassis.Clearance + exact.Mul(chassis.Height, 0.5) - chassis.CentreHeight, exact.Mul(t.Front.Distance-t.Rear.Distance, 0.5)}
	def.Inertia, def.Friction, def.Restitution, def.LinearDamping = t.inertia(), chassis.Friction, chassis.Restitution, chassis.Damping
	def.SleepAfter = 0
	return def
}

// mountHeight returns the height in m of a suspension mount above the ground at rest.
func (t Tuning) mountHeight() float64 {
	return t.Wheels.Radius + t.Wheels.Travel + kernels.BumpStopOffset
}

// lowSpeedThresholdRate returns the tyre's low-speed threshold divided by the time step, in m/s^2.
// Below that speed, the tyre forces would overshoot the chassis's stiffest sliding mode in one step.
func (t Tuning) lowSpeedThresholdRate() float64 {
	inertia, chassis := t.inertia(), t.Chassis
	// These are the mass times the squared lever arm of a tyre force, in kg m^2: about the roll
	// or pitch axis, and about the yaw axis.
	heightTerm := exact.Mul(chassis.Mass, exact.Mul(chassis.CentreHeight, chassis.CentreHeight))
	yawTerm := exact.Mul(chassis.Mass, exact.Mul(t.Front.Distance, t.Rear.Distance)+exact.Mul(exact.Mul(t.Front.Track, t.Rear.Track), 0.25))
	lateral := max(t.Front.CorneringStiffness, t.Rear.CorneringStiffness) * max(1+heightTerm/inertia[2], yawTerm/inertia[1])
	longitudinal := max(t.Front.SlipStiffness, t.Rear.SlipStiffness) * (1 + heightTerm/inertia[0])
	return gravity * max(lateral, longitudinal)
}

// writeKernelTuning converts a valid tuning to row, and to lane of probes. Both must be zero.
func (t Tuning) writeKernelTuning(row *compiled.TuningRow, probes *body.Probes, lane int) {
	for i, axle := range t.axles() {
		out, load := &row.Axles[i], t.staticLoad(i)
		out.Suspension = compiled.Suspension{
			FreeLength: float32(t.mountHeight() + load/axle.Spring),
			SpringRate: float32(axle.Spring), DampingRate: float32(axle.Damper), AntiRollRate: float32(axle.AntiRoll),
		}
		out.Tyre = compiled.Tyre{
			Friction: compiled.TyreVector{Longitudinal: float32(axle.GripAlong), Lateral: float32(axle.GripAcross)},
			NormalisedStiffness: compiled.TyreVector{
				Longitudinal: float32(axle.SlipStiffness / axle.GripAlong), Lateral: float32(axle.CorneringStiffness / axle.GripAcross),
			},
			LoadSensitivity: float32(t.Wheels.LoadSensitivity / load),
		}
		out.BrakeTorque, out.DifferentialLock = float32(axle.Brake), float32(axle.Lock)
		out.DownforceCoefficient = float32(axle.DownforceArea * halfAirDensity)

		x, y, z := float32(axle.Track/2), float32(t.mountHeight()-t.Chassis.CentreHeight), float32(axle.Distance*float64(1-2*i))
		probes.Mounts[2*i].SetLane(lane, mgl32.Vec3{x, y, z})
		probes.Mounts[2*i+1].SetLane(lane, mgl32.Vec3{-x, y, z})
		probes.Length[lane] = max(probes.Length[lane], out.Suspension.FreeLength)
	}
	row.Wheels = compiled.Wheels{
		Radius: float32(t.Wheels.Radius), Inertia: float32(t.Wheels.Inertia),
		RollingResistance: float32(t.Wheels.RollingResistance), SlidingFriction: float32(t.Wheels.SlidingGrip),
		ZeroLoadFriction: float32(1 + t.Wheels.LoadSensitivity), LowSpeedThresholdRate: float32(t.lowSpeedThresholdRate()),
	}
	row.Steering = compiled.Steering{
		MaxAngle: float32(t.Steering.Lock), SpeedSensitivity: float32(t.Steering.speedSensitivity()), MaxRate: float32(t.Steering.Rate),
	}
	row.HandbrakeTorque, row.DragCoefficient = float32(t.Wheels.Handbrake), float32(t.Chassis.DragArea*halfAirDensity)
	row.Aids = bitIf(t.Aids.ABS, kernels.AidABS) | bitIf(t.Aids.TractionControl, kernels.AidTractionControl) |
		bitIf(t.Aids.Automatic, kernels.AidAutomaticGearbox)
	t.writeDrivetrain(row)
}

// speedSensitivity returns the reciprocal of FadeSpeed in s/m, or 0 if the lock does not decrease with speed.
func (s Steering) speedSensitivity() float64 {
	if s.FadeSpeed == 0 {
		return 0
	}
	return 1 / max(s.FadeSpeed, 0.01)
}

func (t Tuning) writeDrivetrain(row *compiled.TuningRow) {
	engine, gearbox, points := &row.Engine, t.Gearbox, t.Engine.Torque
	redline := points[len(points)-1].RPM * radiansPerRPM
	for i := range engine.CurveSpeeds {
		engine.CurveSpeeds[i] = float32(points[min(i, len(points)-1)].RPM * radiansPerRPM)
	}
	for i, next := range points[1:] {
		engine.CurveSlopes[i] = float32((next.Torque - points[i].Torque) * gearbox.Efficiency / ((next.RPM - points[i].RPM) * radiansPerRPM))
	}
	engine.IdleTorque, engine.Inertia = float32(points[0].Torque*gearbox.Efficiency), float32(t.Engine.Inertia)
	engine.BrakingCoefficient = float32(t.Engine.Braking / ((points[len(points)-1].RPM - points[0].RPM) * radiansPerRPM))

	for i, ratio := range gearbox.Ratios {
		row.Gearbox.Ratios[i] = float32(ratio * gearbox.FinalDrive)
	}
	row.Gearbox.ReverseRatio = float32(-gearbox.Reverse * gearbox.FinalDrive)
	row.Gearbox.UpshiftSpeed, row.Gearbox.ShiftTime = float32(redline*gearbox.ShiftPoint), float32(gearbox.ShiftTime)
	row.FrontTorqueSplit, row.CentreDifferentialLock = float32(gearbox.FrontShare), float32(gearbox.CentreLock)
}
