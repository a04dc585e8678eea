// Package physics is a deterministic rigid-body engine: the same state and inputs give the same bits on
// every CPU.
//
//   - Build static geometry: [NewScenery], from [Plane], [Heightfield], [Block] (a static box), [Mesh] and
//     [Gate] (a trigger plane) pieces. Package track loads them from files.
//   - Create a world and add bodies: [NewWorld], [World.Spawn], [DefaultBodyDef].
//   - Read, move and apply forces to a body: [Body].
//   - Step and read the results: [World.Step], [World.Contacts], [World.Crossings].
//   - Run scene queries: [World.CastRay], [World.Overlap].
//   - Roll back and compare: [World.Save], [World.Restore], [World.Hash].
//   - Drive many bodies with a custom kernel: [World.NewGroup], [Model].
//
// Units are metres, seconds, kilograms and radians. Axes are right-handed with Y up. A body's local +Z is
// forward, and its local +X is left.
package physics

//go:generate go run ./internal/gen
