package vehicles

// Tuning is the parameters of a car. Start from a preset. The `toml` tags are the
// keys of a tuning file, and the `range` tags give the valid values.
type Tuning struct {
	Name     string   `toml:"name"`
	Chassis  Chassis  `toml:"chassis"`
	Front    Axle     `toml:"front"`
	Rear     Axle     `toml:"rear"`
	Wheels   Wheels   `toml:"wheels"`
	Steering Steering `toml:"steering"`
	Engine   Engine   `toml:"engine"`
	Gearbox  Gearbox  `toml:"gearbox"`
	Aids     Aids     `toml:"aids"`
}

// Chassis is the car's rigid body: one collision box, centred between the axles.
type Chassis struct {
	// Mass is the total mass in kg.
	Mass float64 `toml:"mass_kg" range:"20 100000"`
	// Length, Width and Height are the size of the collision box in m.
	Length float64 `toml:"length_m" range:"0.3 30"`
	Width  float64 `toml:"width_m" range:"0.2 10"`
	Height float64 `toml:"height_m" range:"0.1 10"`
	// Clearance is the ground clearance in m at rest. With too little, the box hits the ground.
	Clearance float64 `toml:"clearance_m" range:"0.02 3"`
	// CentreHeight is the height in m of the centre of mass at rest. A higher value
	// increases load transfer and the risk of rollover.
	CentreHeight float64 `toml:"centre_of_mass_height_m" range:"0.05 5"`
	// The moments of inertia are in kg m^2, and 0 selects that of a solid box. Lower values
	// give a faster, less stable response.
	RollInertia  float64 `toml:"roll_inertia_kg_m2" range:"0 1e7"`
	PitchInertia float64 `toml:"pitch_inertia_kg_m2" range:"0 1e7"`
	YawInertia   float64 `toml:"yaw_inertia_kg_m2" range:"0 1e7"`
	// DragArea is the drag coefficient times the frontal area, in m^2.
	DragArea float64 `toml:"drag_area_m2" range:"0 30"`
	// Damping is linear velocity damping in 1/s, for arcade handling. Use 0 for a real car.
	Damping float64 `toml:"damping_per_s" range:"0 10"`
	// Friction and Restitution apply to collisions of the box, as in physics.Surface.
	Friction    float64 `toml:"friction" range:"0 10"`
	Restitution float64 `toml:"restitution" range:"0 1"`
}

// Axle is the tuning of one pair of wheels. Rates and torques are per wheel.
type Axle struct {
	// Distance is the longitudinal distance in m from the centre of mass.
	Distance float64 `toml:"distance_m" range:"0.1 15"`
	// Track is the track width in m.
	Track float64 `toml:"track_m" range:"0.2 10"`
	// Spring is the spring rate in N/m. A stiffer spring reduces body roll, and loses contact on bumps.
	Spring float64 `toml:"spring_n_per_m" range:"100 1e7"`
	// Damper is the damping rate in N s/m. Too little lets the body oscillate; too much transmits bumps.
	Damper float64 `toml:"damper_n_s_per_m" range:"1 1e6"`
	// AntiRoll is the anti-roll bar's rate, in N per m of difference in the wheels' compression.
	// A stiffer bar moves cornering grip from this axle to the other.
	AntiRoll float64 `toml:"anti_roll_n_per_m" range:"0 1e7"`
	// GripAlong and GripAcross are the tyre's peak longitudinal and lateral friction
	// coefficients on tarmac.
	GripAlong  float64 `toml:"grip_along" range:"0.05 5"`
	GripAcross float64 `toml:"grip_across" range:"0.05 5"`
	// SlipStiffness is the force per unit of slip ratio, and CorneringStiffness the force per
	// radian of slip angle, both divided by the load. A car understeers if its cornering
	// stiffness is lower at the front.
	SlipStiffness      float64 `toml:"slip_stiffness" range:"1 100"`
	CorneringStiffness float64 `toml:"cornering_stiffness_per_rad" range:"1 100"`
	// Brake is the brake torque in N m. Without ABS, too much at the rear causes a spin.
	Brake float64 `toml:"brake_nm" range:"0 1e6"`
	// Lock is the differential's locking ratio: the fraction of its torque that it can transfer to
	// the slower wheel. 0 is open. Higher values add traction, and resist turning under power.
	Lock float64 `toml:"differential_lock" range:"0 1"`
	// DownforceArea is the downforce (negative lift) coefficient times its reference area, in m^2.
	DownforceArea float64 `toml:"downforce_area_m2" range:"-5 10"`
}

// Wheels is the tuning that all four wheels share.
type Wheels struct {
	// Radius is in m, and Inertia in kg m^2.
	Radius  float64 `toml:"radius_m" range:"0.03 2"`
	Inertia float64 `toml:"inertia_kg_m2" range:"0.001 1000"`
	// Travel is the suspension travel in m from the rest position to the bump stop.
	Travel float64 `toml:"bump_travel_m" range:"0.01 1"`
	// RollingResistance is the rolling resistance coefficient: a fraction of the load.
	RollingResistance float64 `toml:"rolling_resistance" range:"0 0.5"`
	// SlidingGrip is the fraction of peak friction that remains in a full slide. Lower values
	// make a slide harder to recover from.
	SlidingGrip float64 `toml:"sliding_grip" range:"0.3 1"`
	// LoadSensitivity is the fraction of friction lost when a tyre's load doubles.
	LoadSensitivity float64 `toml:"load_sensitivity" range:"0 0.4"`
	// Handbrake is the handbrake torque in N m on each rear wheel.
	Handbrake float64 `toml:"handbrake_nm" range:"0 1e6"`
}

// Steering is the tuning of the speed-sensitive steering.
type Steering struct {
	// Lock is the steering angle in rad at full input and zero speed.
	Lock float64 `toml:"lock_rad" range:"0.01 1.1"`
	// FadeSpeed is the speed in m/s at which the lock is halved, or 0 for a constant lock.
	// Lower values give finer control at speed, and less countersteer.
	FadeSpeed float64 `toml:"fade_speed_m_per_s" range:"0 1000"`
	// Rate is the maximum steering rate in rad/s.
	Rate float64 `toml:"rate_rad_per_s" range:"0.01 100"`
}

// Engine is the tuning of the engine.
type Engine struct {
	// Torque is the torque curve: two to eight points from idle to the redline, interpolated linearly.
	Torque []TorquePoint `toml:"torque"`
	// Inertia is in kg m^2. Higher values reduce acceleration in the low gears.
	Inertia float64 `toml:"inertia_kg_m2" range:"0 100"`
	// Braking is the engine braking torque in N m at the redline with the throttle closed.
	Braking float64 `toml:"braking_nm" range:"0 1e4"`
}

// TorquePoint is the engine's full-throttle torque in N m at one engine speed.
type TorquePoint struct {
	RPM    float64 `toml:"rpm" range:"0 50000"`
	Torque float64 `toml:"nm" range:"0 1e5"`
}

// Gearbox is the tuning of the transmission, from the clutch to the axles.
type Gearbox struct {
	// Ratios are one to eight forward gears, first gear first.
	Ratios     []float64 `toml:"ratios" range:"0.05 50"`
	Reverse    float64   `toml:"reverse_ratio" range:"0.05 50"`
	FinalDrive float64   `toml:"final_drive" range:"0.05 50"`
	// Efficiency is the fraction of the engine's torque that reaches the wheels.
	Efficiency float64 `toml:"efficiency" range:"0.1 1"`
	// ShiftTime is the time in s for which a gear change interrupts the drive.
	ShiftTime float64 `toml:"shift_time_s" range:"0.02 5"`
	// ShiftPoint is the fraction of the redline at which an automatic shifts up. Shifts follow
	// road speed, so near 1 wheelspin reaches the rev limiter first.
	ShiftPoint float64 `toml:"shift_point" range:"0.3 0.98"`
	// FrontShare is the torque split: 1 for front-wheel drive, 0 for rear-wheel drive, and between
	// them for all-wheel drive.
	FrontShare float64 `toml:"front_share" range:"0 1"`
	// CentreLock is the centre differential's locking ratio, as in Axle.Lock. It needs all-wheel drive.
	CentreLock float64 `toml:"centre_lock" range:"0 1"`
}

// Aids are the driver assists.
type Aids struct {
	ABS             bool `toml:"abs"`
	TractionControl bool `toml:"traction_control"`
	Automatic       bool `toml:"automatic_gearbox"`
}
