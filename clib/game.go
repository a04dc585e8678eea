// Package clib exposes the predicting client as a C library, with a game's own rules compiled in.
// The game writes a short package main:
//
//	func init() {
//		clib.Register(clib.Game{Name: "kart", Load: loadRules, Kinds: []clib.Kind{clib.KindOf[Input, Kart]("kart")}})
//	}
//
//	func main() { clib.Main() }
//
// Built with -buildmode=c-shared or c-archive, that package is the library. Run with a directory
// as its argument, it writes the C and C# headers there. Only this package needs cgo.
package clib

import (
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"unsafe"

	"github.com/slipstream/slipstream/internal/codec/fields"
	"github.com/slipstream/slipstream/predict"
)

// Game describes the game that a library contains.
type Game struct {
	// Name is the prefix of the generated identifiers, and the name of the library: "kart" for libkart.so.
	Name string
	// Load builds the rules of a world from the room's description.
	Load func(description []byte) (*predict.Rules, error)
	// Kinds and Effects are those that C can read and control, indexed in this order. A world's
	// rules need not register all of them. Kinds that are omitted here are still predicted and drawn.
	Kinds   []Kind
	Effects []Effect
}

// Kind identifies a predict.Kind by its name and types. Create one with [KindOf].
type Kind struct {
	name         string
	input, state reflect.Type
	bind         func(*predict.Rules) (boundKind, error)
}

// Effect identifies a predict.EffectType by its name and value type. Create one with [EffectOf].
type Effect struct {
	name  string
	value reflect.Type
	bind  func(*predict.Rules) (effectPoller, error)
}

// boundKind is a Kind resolved in one world's rules. Its pointer parameters refer to C memory.
type boundKind interface {
	setInput(*predict.Client, predict.EntityID, unsafe.Pointer) error
	entities(*predict.Client, []predict.EntityID) []predict.EntityID
	readStates(*predict.Client, []predict.EntityID, unsafe.Pointer)
}

// effectPoller passes the effects of one type to visit, with each value as bytes.
type effectPoller func(client *predict.Client, visit func(effect predict.Effect[[]byte]))

// KindOf identifies the kind registered as name, with input I and state S.
func KindOf[I, S any](name string) Kind {
	return Kind{name, reflect.TypeFor[I](), reflect.TypeFor[S](), func(rules *predict.Rules) (boundKind, error) {
		kind, err := predict.FindKind[I, S](rules, name)
		if err != nil {
			return nil, err
		}
		list, err := fields.Flatten(reflect.TypeFor[I](), 0)
		return &typedKind[I, S]{kind: kind, boolFields: slices.DeleteFunc(list, func(f fields.Field) bool { return f.Class != fields.Bool })}, err
	}}
}

// EffectOf identifies the effect type registered as name, with value type V.
func EffectOf[V any](name string) Effect {
	return Effect{name, reflect.TypeFor[V](), func(rules *predict.Rules) (effectPoller, error) {
		effect, err := predict.FindEffect[V](rules, name)
		var polled []predict.Effect[V]
		return func(client *predict.Client, visit func(predict.Effect[[]byte])) {
			polled = effect.Poll(client, polled[:0])
			for i := range polled {
				e := &polled[i]
				visit(predict.Effect[[]byte]{Serial: e.Serial, Stage: e.Stage, Entity: e.Entity, Value: slices.Clone(bytesOf(&e.Value))})
			}
		}, err
	}}
}

func bytesOf[T any](value *T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(value)), unsafe.Sizeof(*value))
}

type typedKind[I, S any] struct {
	kind       *predict.Kind[I, S]
	boolFields []fields.Field
	input      I
}

func (k *typedKind[I, S]) setInput(client *predict.Client, id predict.EntityID, source unsafe.Pointer) error {
	copy(bytesOf(&k.input), unsafe.Slice((*byte)(source), unsafe.Sizeof(k.input)))
	for i := range k.boolFields { // Any non-zero byte is true in C, but Go requires 1.
		k.boolFields[i].Store(unsafe.Pointer(&k.input), min(k.boolFields[i].Load(unsafe.Pointer(&k.input)), 1))
	}
	return k.kind.SetInput(client, id, k.input)
}

func (k *typedKind[I, S]) entities(client *predict.Client, ids []predict.EntityID) []predict.EntityID {
	return k.kind.Entities(client, ids)
}

func (k *typedKind[I, S]) readStates(client *predict.Client, ids []predict.EntityID, destination unsafe.Pointer) {
	for i, id := range ids {
		state, _ := k.kind.State(client, id) // The id has just been listed, so this cannot fail.
		copy(unsafe.Slice((*byte)(unsafe.Add(destination, uintptr(i)*unsafe.Sizeof(state))), unsafe.Sizeof(state)), bytesOf(&state))
	}
}

// registeredGame is the argument of Register, its C types and its validation error.
var registeredGame = struct {
	Game
	types []cType
	err   error
}{err: errors.New("no game is built into this library: call clib.Register from init")}

// Register sets the library's game. Call it once, from init. If game is invalid, [Main] and
// slipstream_create report the error.
func Register(game Game) {
	registeredGame.Game = game
	registeredGame.types, registeredGame.err = game.listCTypes()
}

// Main writes the registered game's headers to the directory given as the only command-line argument.
func Main() {
	err := registeredGame.err
	if err == nil && len(os.Args) != 2 {
		err = errors.New("expected one argument, the output directory for the headers; to build the library, use -buildmode=c-shared")
	}
	if err == nil {
		err = writeHeaders(os.Args[1], &registeredGame.Game, registeredGame.types)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
