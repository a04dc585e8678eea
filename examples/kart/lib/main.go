// Command lib is the kart's client as a C library, which ../csharp calls.
package main

import (
	"github.com/slipstream/slipstream/clib"
	"github.com/slipstream/slipstream/examples/kart"
	"github.com/slipstream/slipstream/predict"
)

func init() {
	clib.Register(clib.Game{
		Name: "kart", Load: loadRules,
		Kinds:   []clib.Kind{clib.KindOf[kart.Input, kart.Kart]("kart"), clib.KindOf[predict.None, kart.Race]("race")},
		Effects: []clib.Effect{clib.EffectOf[kart.Boost]("boost")},
	})
}

func loadRules([]byte) (*predict.Rules, error) {
	game, err := kart.NewGame()
	if err != nil {
		return nil, err
	}
	return game.Rules, nil
}

func main() { clib.Main() }
