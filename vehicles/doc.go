// Package vehicles provides the built-in car and hover craft, their tuning, and bots that drive them.
//
//   - Tune a car: [Tuning], from [Hatchback], [GT], [Van] or [ReadTuning].
//   - Use it in a networked game: [RegisterCar], or [DefineCar] to add the game's own rules.
//   - Use it in a standalone physics.World: [NewFleet], [Car].
//   - Read its wheels and engine: [Car.Telemetry].
//   - Use a hover craft or an aircraft: [RegisterCraft], [DefineCraft].
//   - Add AI drivers: [NewBot], with [NewPlan] or [NewCraftPlan].
package vehicles

//go:generate go run ./internal/gen
