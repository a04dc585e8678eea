// Package simd stores entities in blocks of 16 lanes (an array of structures of arrays), and selects the
// instruction set on which kernels process them.
//
//   - Store entities: [Store], [AddColumns], [AddRecords].
//   - Roll them back: [Store.Save], [Store.Restore].
//   - Compare or serialize them: [Data.Hash], [Data.ReadState], [Data.WriteState].
//   - Select an instruction set: [Active], [Supported], [Use].
//
// Kernels are written with package kernel. The build tag purego excludes all assembly.
package simd
