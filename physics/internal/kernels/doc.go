// Package kernels is the source of the physics kernels. Only the generator imports it: a step calls the
// generated code in package compiled.
//
// Each exported function is a kernel, and is listed in ../gen/main.go. It reads as scalar code for one
// lane, and has no branches: a condition is a mask, and Select chooses between two values. The order of
// floating-point operations determines the golden hashes.
package kernels
