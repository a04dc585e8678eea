// Package inexact has one instance of each class of nondeterministic arithmetic that CheckArithmetic detects.
package inexact

import "math"

// MultiplyAdd compiles to a fused multiply-add on arm64. The test expects it on line 7.
func MultiplyAdd(a, b, c float64) float64 { return a*b + c }

// ComputeSine calls math.Sin, whose result differs between CPUs.
func ComputeSine(angle float64) float64 { return math.Sin(angle) }
