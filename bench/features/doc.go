// Package features contains only benchmarks. They time each feature through the public API,
// in small and large worlds, and on worst-case inputs.
package features
