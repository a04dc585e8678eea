package physics

import (
	"cmp"
	"fmt"

	"github.com/slipstream/slipstream/internal/validate"
)

// Layers is a bit set of up to 16 collision layers.
type Layers uint16

// The default layers. The other bits are free for the game to use.
const (
	SceneryLayer Layers = 1 << 0
	BodyLayer    Layers = 1 << 1
	AllLayers    Layers = 1<<16 - 1
)

// Surface is the material of static geometry. As an argument, the zero Surface means [Tarmac].
type Surface struct {
	Name string
	// Grip scales the friction of tyres; 1 is dry tarmac.
	Grip float64
	// RollingResistance is added to the tyres' coefficient, which is a fraction of their load.
	RollingResistance float64
	// Friction is the coefficient for bodies in contact. A contact uses the geometric mean of its two values.
	Friction float64
	// Restitution is the fraction of the closing speed that a body keeps in a bounce, from 0 to 1. A contact
	// uses the larger of its two values.
	Restitution float64
}

// Tarmac is dry road.
func Tarmac() Surface { return Surface{Name: "tarmac", Grip: 1, Friction: 0.7} }

// Kerb is painted concrete.
func Kerb() Surface { return Surface{Name: "kerb", Grip: 0.9, RollingResistance: 0.01, Friction: 0.7} }

// Grass is dry, mown and firm.
func Grass() Surface {
	return Surface{Name: "grass", Grip: 0.6, RollingResistance: 0.06, Friction: 0.5}
}

// Gravel is loose, and has a high rolling resistance.
func Gravel() Surface {
	return Surface{Name: "gravel", Grip: 0.55, RollingResistance: 0.2, Friction: 0.9}
}

// Ice has almost no grip.
func Ice() Surface { return Surface{Name: "ice", Grip: 0.12, Friction: 0.02} }

// Wall is a smooth barrier, along which a car slides.
func Wall() Surface { return Surface{Name: "wall", Grip: 0.8, Friction: 0.1, Restitution: 0.1} }

func (s Surface) validate() error {
	err := cmp.Or(
		validate.Range("Grip", s.Grip, 0, 10), validate.Range("RollingResistance", s.RollingResistance, 0, 10),
		validate.Range("Friction", s.Friction, 0, 10), validate.Range("Restitution", s.Restitution, 0, 1),
	)
	if err != nil {
		return fmt.Errorf("surface %q: %w", s.Name, err)
	}
	return nil
}
