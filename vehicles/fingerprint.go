package vehicles

import (
	"strconv"

	"github.com/slipstream/slipstream/internal/fingerprint"
)

// Recordings store these hashes, so the keys, their order and the defaults must never change.
// A new tuning field is encoded with the default that gives the earlier behaviour.

func hashCarVariants(variants []Tuning) string {
	return hashVariants("car tuning", variants, encodeTuning)
}

func hashCraftVariants(variants []CraftTuning) string {
	return hashVariants("craft tuning", variants, encodeCraftTuning)
}

// hashVariants returns the predict.Definition.Tuning of a kind with those variants.
func hashVariants[T any](domain string, variants []T, encode func(*fingerprint.Hasher, T)) string {
	h := fingerprint.New(domain)
	h.List("variants", len(variants), func(i int) { encode(h, variants[i]) })
	return strconv.FormatUint(h.Sum64(), 16)
}

// encodeTuning omits Name, which does not affect the simulation.
func encodeTuning(h *fingerprint.Hasher, tuning Tuning) {
	h.Group("chassis", func() { encodeChassis(h, tuning.Chassis) })
	h.Group("front", func() { encodeAxle(h, tuning.Front) })
	h.Group("rear", func() { encodeAxle(h, tuning.Rear) })
	h.Group("wheels", func() { encodeWheels(h, tuning.Wheels) })
	h.Group("steering", func() { encodeSteering(h, tuning.Steering) })
	h.Group("engine", func() { encodeEngine(h, tuning.Engine) })
	h.Group("gearbox", func() { encodeGearbox(h, tuning.Gearbox) })
	h.Group("aids", func() { encodeAids(h, tuning.Aids) })
}

func encodeChassis(h *fingerprint.Hasher, chassis Chassis) {
	h.Float("mass_kg", chassis.Mass, 0)
	h.Float("length_m", chassis.Length, 0)
	h.Float("width_m", chassis.Width, 0)
	h.Float("height_m", chassis.Height, 0)
	h.Float("clearance_m", chassis.Clearance, 0)
	h.Float("centre_of_mass_height_m", chassis.CentreHeight, 0)
	h.Float("roll_inertia_kg_m2", chassis.RollInertia, 0)
	h.Float("pitch_inertia_kg_m2", chassis.PitchInertia, 0)
	h.Float("yaw_inertia_kg_m2", chassis.YawInertia, 0)
	h.Float("drag_area_m2", chassis.DragArea, 0)
	h.Float("damping_per_s", chassis.Damping, 0)
	h.Float("friction", chassis.Friction, 0)
	h.Float("restitution", chassis.Restitution, 0)
}

func encodeAxle(h *fingerprint.Hasher, axle Axle) {
	h.Float("distance_m", axle.Distance, 0)
	h.Float("track_m", axle.Track, 0)
	h.Float("spring_n_per_m", axle.Spring, 0)
	h.Float("damper_n_s_per_m", axle.Damper, 0)
	h.Float("anti_roll_n_per_m", axle.AntiRoll, 0)
	h.Float("grip_along", axle.GripAlong, 0)
	h.Float("grip_across", axle.GripAcross, 0)
	h.Float("slip_stiffness", axle.SlipStiffness, 0)
	h.Float("cornering_stiffness_per_rad", axle.CorneringStiffness, 0)
	h.Float("brake_nm", axle.Brake, 0)
	h.Float("differential_lock", axle.Lock, 0)
	h.Float("downforce_area_m2", axle.DownforceArea, 0)
}

func encodeWheels(h *fingerprint.Hasher, wheels Wheels) {
	h.Float("radius_m", wheels.Radius, 0)
	h.Float("inertia_kg_m2", wheels.Inertia, 0)
	h.Float("bump_travel_m", wheels.Travel, 0)
	h.Float("rolling_resistance", wheels.RollingResistance, 0)
	h.Float("sliding_grip", wheels.SlidingGrip, 0)
	h.Float("load_sensitivity", wheels.LoadSensitivity, 0)
	h.Float("handbrake_nm", wheels.Handbrake, 0)
}

func encodeSteering(h *fingerprint.Hasher, steering Steering) {
	h.Float("lock_rad", steering.Lock, 0)
	h.Float("fade_speed_m_per_s", steering.FadeSpeed, 0)
	h.Float("rate_rad_per_s", steering.Rate, 0)
}

func encodeEngine(h *fingerprint.Hasher, engine Engine) {
	h.List("torque", len(engine.Torque), func(i int) {
		h.Float("rpm", engine.Torque[i].RPM, 0)
		h.Float("nm", engine.Torque[i].Torque, 0)
	})
	h.Float("inertia_kg_m2", engine.Inertia, 0)
	h.Float("braking_nm", engine.Braking, 0)
}

func encodeGearbox(h *fingerprint.Hasher, gearbox Gearbox) {
	h.List("ratios", len(gearbox.Ratios), func(i int) { h.Float("ratio", gearbox.Ratios[i], 0) })
	h.Float("reverse_ratio", gearbox.Reverse, 0)
	h.Float("final_drive", gearbox.FinalDrive, 0)
	h.Float("efficiency", gearbox.Efficiency, 0)
	h.Float("shift_time_s", gearbox.ShiftTime, 0)
	h.Float("shift_point", gearbox.ShiftPoint, 0)
	h.Float("front_share", gearbox.FrontShare, 0)
	h.Float("centre_lock", gearbox.CentreLock, 0)
}

func encodeAids(h *fingerprint.Hasher, aids Aids) {
	h.Bool("abs", aids.ABS, false)
	h.Bool("traction_control", aids.TractionControl, false)
	h.Bool("automatic_gearbox", aids.Automatic, false)
}

func encodeCraftTuning(h *fingerprint.Hasher, tuning CraftTuning) {
	h.Float("length_m", tuning.Length, 0)
	h.Float("width_m", tuning.Width, 0)
	h.Float("height_m", tuning.Height, 0)
	h.Float("hover_height_m", tuning.HoverHeight, 0)
	h.Float("top_speed_m_per_s", tuning.TopSpeed, 0)
	h.Float("thrust_m_per_s2", tuning.Thrust, 0)
	h.Float("brake_m_per_s2", tuning.Brake, 0)
	h.Float("grip_m_per_s2", tuning.Grip, 0)
	h.Float("yaw_rate_rad_per_s", tuning.YawRate, 0)
	h.Float("pitch_rate_rad_per_s", tuning.PitchRate, 0)
	h.Float("roll_rate_rad_per_s", tuning.RollRate, 0)
}
