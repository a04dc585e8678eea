// Package data declares the types and constants that the kernels and the stages of a step share. It has
// no logic.
//
// A struct of kernel values is a block: it holds 16 lanes, one column for each field. For the structs that
// a kernel takes as a uniform or as a table record, package compiled declares a scalar twin with the
// same name, or with the suffix Row.
//
// Fixed-point coordinates are in units of 1/body.UnitsPerMetre m. All other values are in SI units.
package data
