// Package access gives the packages of this module an internal API on a public type, which neither
// `go doc` nor another module can reach.
//
// The package that owns the public type declares a second, unexported type with the same memory
// layout, puts the internal methods on it, and names both types in an embedded [Marker]:
//
//	type World struct {
//		worldMarker
//		// ...
//	}
//	type worldMarker = access.Marker[World, worldInternal] // an alias keeps the field unexported
//	type worldInternal World
//
//	func (w *worldInternal) SetGuard(g guard) { w.guard = g }
//
// Any package of the module can then call access.Internal(world).SetGuard(g). Each internal API is in
// the file internal_api.go of packages driver, physics and simd.
package access

import "unsafe"

// Marker declares that View is the internal API of Public. View must be defined as `type View Public`.
// A Marker has size zero, provided that it is not the last field of its struct.
type Marker[Public, View any] struct{}

// hasView is never called. Its signature lets the compiler infer View from Public.
func (Marker[Public, View]) hasView(*Public, *View) {}

// marked is a pointer to a type that embeds its own Marker.
type marked[Public, View any] interface {
	*Public
	hasView(*Public, *View)
}

// Internal returns the internal API of value. It is a pointer conversion, and compiles to no instructions.
func Internal[Public, View any, Pointer marked[Public, View]](value Pointer) *View {
	return (*View)(unsafe.Pointer(value))
}
