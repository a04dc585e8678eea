// Package bench exports nothing. Its tests hold the golden state hashes and the benchmark of each scene.
//
//   - bench/features benchmarks each feature through the public API.
//   - bench/peers compares the scenes with Bullet and Jolt.
//   - bench/report writes the tables of docs/performance.md.
//
// To time one scene, run vehicle-demo bench --scene NAME.
package bench
