// Command edgecases is a library whose types have unusual memory layouts, and whose Load fails,
// panics or calls C when its description says so.
package main

// #include <stdint.h>
// static void call_function(uintptr_t address) { ((void (*)(void))address)(); }
import "C"

import (
	"bytes"
	"encoding/binary"
	"errors"

	"github.com/slipstream/slipstream/clib"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict"
)

type state struct {
	Flag  bool
	_     [0]float64
	class int16
	Pairs [2]struct {
		Small uint8
		Grid  [2][3]float32
	}
	_     uint8
	Count int
	Last  struct{}
}

func init() {
	clib.Register(clib.Game{Name: "edgecases", Load: loadRules, Kinds: []clib.Kind{clib.KindOf[bool, state]("Mixed layout")}, Effects: []clib.Effect{clib.EffectOf[[3]int8]("smoke")}})
}

func loadRules(description []byte) (*predict.Rules, error) {
	if address, found := bytes.CutPrefix(description, []byte("callback")); found {
		C.call_function(C.uintptr_t(binary.NativeEndian.Uint64(address)))
	}
	switch string(description) {
	case "panic":
		panic("injected failure")
	case "fail":
		return nil, errors.New("injected failure")
	}
	return predict.NewRules(physics.DefaultSettings(nil)), nil
}

func main() { clib.Main() }
