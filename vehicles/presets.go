package vehicles

// Hatchback returns the tuning of a light front-wheel-drive road car with 125 kW.
func Hatchback() Tuning {
	return Tuning{
		Name: "hatchback",
		Chassis: Chassis{
			Mass: 1200, Length: 4.1, Width: 1.76, Height: 1.2, Clearance: 0.2, CentreHeight: 0.52,
			RollInertia: 450, PitchInertia: 1700, YawInertia: 1850, DragArea: 0.7, Friction: 0.3, Restitution: 0.15,
		},
		Front: Axle{
			Distance: 1.03, Track: 1.53, Spring: 32000, Damper: 2700, AntiRoll: 12000,
			GripAlong: 1.15, GripAcross: 1.05, SlipStiffness: 22, CorneringStiffness: 17, Brake: 2000, Lock: 0.2,
		},
		Rear: Axle{
			Distance: 1.55, Track: 1.51, Spring: 26000, Damper: 2100, AntiRoll: 8000,
			GripAlong: 1.15, GripAcross: 1.12, SlipStiffness: 22, CorneringStiffness: 23, Brake: 650,
		},
		Wheels: Wheels{
			Radius: 0.31, Inertia: 1.1, Travel: 0.1, RollingResistance: 0.012,
			SlidingGrip: 0.85, LoadSensitivity: 0.1, Handbrake: 1500,
		},
		Steering: Steering{Lock: 0.6, FadeSpeed: 14, Rate: 2.5},
		Engine: Engine{
			Torque: []TorquePoint{{900, 120}, {2000, 215}, {4500, 230}, {6000, 200}, {6600, 170}}, Inertia: 0.12, Braking: 40,
		},
		Gearbox: Gearbox{
			Ratios: []float64{3.4, 2.05, 1.43, 1.08, 0.87, 0.72}, Reverse: 3.3, FinalDrive: 3.9,
			Efficiency: 0.9, ShiftTime: 0.25, ShiftPoint: 0.92, FrontShare: 1,
		},
		Aids: Aids{ABS: true, TractionControl: true, Automatic: true},
	}
}

// GT returns the tuning of a rear-wheel-drive racing car with 390 kW, slick tyres and downforce.
func GT() Tuning {
	return Tuning{
		Name: "gt",
		Chassis: Chassis{
			Mass: 1300, Length: 4.6, Width: 2, Height: 1, Clearance: 0.16, CentreHeight: 0.42,
			RollInertia: 560, PitchInertia: 1950, YawInertia: 2200, DragArea: 1.05, Friction: 0.3, Restitution: 0.15,
		},
		Front: Axle{
			Distance: 1.42, Track: 1.68, Spring: 75000, Damper: 4600, AntiRoll: 35000, DownforceArea: 0.8,
			GripAlong: 1.55, GripAcross: 1.45, SlipStiffness: 28, CorneringStiffness: 22, Brake: 2900,
		},
		Rear: Axle{
			Distance: 1.28, Track: 1.64, Spring: 85000, Damper: 5000, AntiRoll: 15000, DownforceArea: 1.3,
			GripAlong: 1.6, GripAcross: 1.6, SlipStiffness: 28, CorneringStiffness: 31, Brake: 1600, Lock: 0.35,
		},
		Wheels: Wheels{
			Radius: 0.34, Inertia: 1.4, Travel: 0.08, RollingResistance: 0.014,
			SlidingGrip: 0.85, LoadSensitivity: 0.1, Handbrake: 2400,
		},
		Steering: Steering{Lock: 0.55, FadeSpeed: 14, Rate: 3},
		Engine: Engine{
			Torque: []TorquePoint{{1200, 260}, {3500, 470}, {6000, 540}, {7500, 495}, {8200, 430}}, Inertia: 0.14, Braking: 70,
		},
		Gearbox: Gearbox{
			Ratios: []float64{2.9, 2.1, 1.65, 1.35, 1.14, 0.98}, Reverse: 2.9, FinalDrive: 3.5,
			Efficiency: 0.92, ShiftTime: 0.06, ShiftPoint: 0.92,
		},
		Aids: Aids{ABS: true, TractionControl: true, Automatic: true},
	}
}

// Van returns the tuning of a tall, heavy all-wheel-drive diesel van with 115 kW.
func Van() Tuning {
	return Tuning{
		Name: "van",
		Chassis: Chassis{
			Mass: 2300, Length: 5.2, Width: 1.95, Height: 1.75, Clearance: 0.26, CentreHeight: 0.74,
			RollInertia: 1200, PitchInertia: 5000, YawInertia: 5300, DragArea: 1.45, Friction: 0.3, Restitution: 0.15,
		},
		Front: Axle{
			Distance: 1.45, Track: 1.7, Spring: 50000, Damper: 4400, AntiRoll: 25000,
			GripAlong: 0.98, GripAcross: 0.84, SlipStiffness: 18, CorneringStiffness: 12, Brake: 3300,
		},
		Rear: Axle{
			Distance: 1.75, Track: 1.7, Spring: 50000, Damper: 4000, AntiRoll: 8000,
			GripAlong: 0.98, GripAcross: 0.92, SlipStiffness: 18, CorneringStiffness: 17, Brake: 1400, Lock: 0.2,
		},
		Wheels: Wheels{
			Radius: 0.35, Inertia: 1.9, Travel: 0.13, RollingResistance: 0.013,
			SlidingGrip: 0.85, LoadSensitivity: 0.1, Handbrake: 2600,
		},
		Steering: Steering{Lock: 0.62, FadeSpeed: 16, Rate: 1.8},
		Engine: Engine{
			Torque: []TorquePoint{{800, 180}, {1500, 360}, {2800, 360}, {3800, 290}, {4400, 210}}, Inertia: 0.25, Braking: 70,
		},
		Gearbox: Gearbox{
			Ratios: []float64{4.2, 2.35, 1.5, 1.08, 0.82, 0.66}, Reverse: 4, FinalDrive: 4,
			Efficiency: 0.86, ShiftTime: 0.4, ShiftPoint: 0.9, FrontShare: 0.45, CentreLock: 0.4,
		},
		Aids: Aids{ABS: true, TractionControl: true, Automatic: true},
	}
}
