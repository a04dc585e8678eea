// Package lobby is a server whose rooms go from a lobby to a drag race, to its results, and
// on to another track. Players keep their connections and their client ids throughout.
// The command in directory demo runs it with two bots.
package lobby

import (
	"fmt"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/vehicles"
)

var tracks = []physics.Surface{physics.Tarmac(), physics.Gravel()}

// Rules builds the rules of track: a plane of that surface, with a finish line at 100 m. The server
// and the clients all call it.
func Rules(track string) (*predict.Rules, *predict.Kind[vehicles.Input, predict.None], error) {
	for _, surface := range tracks {
		if surface.Name == track {
			scenery, err := physics.NewScenery(physics.Plane{Surface: surface}, physics.Gate{Centre: mgl64.Vec3{0, 0, 100}, Width: 200, Height: 10})
			if err != nil {
				return nil, nil, err
			}
			rules := predict.NewRules(physics.DefaultSettings(scenery))
			cars, err := vehicles.RegisterCar(rules, vehicles.GT())
			return rules, cars, err
		}
	}
	return nil, nil, fmt.Errorf("lobby: Rules: unknown track %q", track)
}
