// Command libslipstream is the C library with the built-in vehicles, for the races of
// "vehicle-demo serve". docs/c-library.md says how to build it.
package main

import (
	"github.com/slipstream/slipstream/clib"
	"github.com/slipstream/slipstream/internal/demo/game"
	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/vehicles"
)

func init() {
	clib.Register(clib.Game{
		Name: "slipstream", Load: loadRules,
		Kinds: []clib.Kind{clib.KindOf[vehicles.Input, game.Racer]("car"), clib.KindOf[vehicles.CraftInput, game.Racer]("craft")},
	})
}

func loadRules(description []byte) (*predict.Rules, error) {
	g, err := game.Parse(description)
	if err != nil {
		return nil, err
	}
	return g.Rules, nil
}

func main() { clib.Main() }
