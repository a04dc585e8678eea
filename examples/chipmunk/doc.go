// Package chipmunk predicts top-down cars on Chipmunk2D, in place of the built-in
// physics. It needs cgo, Chipmunk's headers and library (Debian's libchipmunk-dev), and
// the build tag chipmunk:
//
//	go run -tags chipmunk ./examples/chipmunk/demo
package chipmunk
