// Package track loads static geometry from files, and generates a circuit from a centre line.
//
//   - A circuit: [ReadLine], [NewLine] or [BuiltIn], then [NewCircuit].
//   - A mesh from a modelling tool: [ReadOBJ].
//   - Terrain: [ReadHeightmap].
//   - A file with another unit or up axis: [ReadLineWith] or [ReadOBJWith].
//
// A mesh that is already in memory needs no loader: fill in a physics.Mesh.
package track
