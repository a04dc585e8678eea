// Package kernel is an embedded language for SIMD kernels. A kernel is written once, and
// package generate compiles it for AVX-512, AVX2, NEON and portable Go.
//
// A kernel is a Go function that describes the computation for one lane (one entity):
//
//	type Particle struct{ Position, Velocity kernel.Vec3 }
//	type Step struct{ Seconds kernel.Float }
//
//	func Move(p *Particle, step Step) {
//		p.Position = p.Position.Add(p.Velocity.Scale(step.Seconds))
//	}
//
// A kernel cannot branch on lane values: it computes both alternatives and chooses one with
// [Mask.Select]. Go loops, conditions and function calls have no run-time cost, because they
// execute only while the compiler traces the kernel. They are thus unrolled and inlined.
//
// A kernel has at most eight parameters, which map to those of the compiled function. The
// scalar form of T has a float32 or an int32 in place of each [Float] or [Int].
//
//	*T        []T, structure-of-arrays blocks of 16 lanes; assigned fields are stored
//	T         a pointer to the scalar form of T: a uniform, broadcast to every lane
//	Rows[T]   a slice of the scalar form of T, with one record per lane
//	Table[T]  a slice of the scalar form of T, from which each lane gathers by index
//	Words     []float32, from which each lane gathers four consecutive values
//
// Memory that a kernel writes must not overlap its other arguments.
//
// The same types define the memory layout of a block, so scalar Go code reads
// block.Position.X[lane]. Outside the compiler their methods are interpreted, which is slow
// but bit-identical, so a kernel can be tested and debugged as ordinary Go. Table, Rows and
// Words work only in compiled kernels.
//
// Every operation is bit-identical on every CPU, except for the sign and payload of a NaN
// result. Do not store NaN in simulation state.
package kernel
