package track

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/internal/textfile"
)

// Errors from [ReadLineWith] and [ReadOBJWith] wrap these if a field of [ReadOptions] is the remedy.
var (
	ErrUnitRequired   = errors.New("state the file's unit of length")
	ErrUpAxisRequired = errors.New("state the file's up axis")
)

// ReadOptions state the conventions of a file. The zero value selects those of its format.
type ReadOptions struct {
	// Unit is the unit of an OBJ file, and of each centre-line column whose name states none.
	// It overrides a unit in a comment or title. The default is metres.
	Unit Unit
	// Up is the axis of the file that points up. The default is Y for an OBJ file, and Z
	// for a centre line unless it has columns x and z and no y.
	Up UpAxis
}

func (o ReadOptions) validate() error {
	switch {
	case !(o.Unit >= 0) || math.IsInf(float64(o.Unit), 0):
		return fmt.Errorf("ReadOptions.Unit is %g; it must be a positive number of metres, or 0 for the default", o.Unit)
	case o.Up > ZUp:
		return fmt.Errorf("ReadOptions.Up is %d; it must be YUp, ZUp, or 0 for the default", o.Up)
	}
	return nil
}

// Unit is a unit of length, as its size in metres.
type Unit float64

// Common units. Any other positive value is also valid.
const (
	Metres      Unit = 1
	Centimetres Unit = 0.01
	Millimetres Unit = 0.001
	Feet        Unit = 0.3048
	Inches      Unit = 0.0254
)

// UnmarshalText parses the symbol or English name of a unit, such as "cm" or "feet".
func (u *Unit) UnmarshalText(name []byte) error {
	unit := textfile.LookupUnit(string(name))
	if unit.Dimension != textfile.Length {
		return fmt.Errorf("%.40q is not a unit of length; expected m, km, cm, mm, in, ft, yd or mi", name)
	}
	*u = Unit(unit.Scale)
	return nil
}

// UpAxis is the vertical axis of a file with right-handed coordinates.
type UpAxis uint8

const (
	// YUp is the world's convention: coordinates are used as they are.
	YUp UpAxis = iota + 1
	// ZUp has x to the east and y to the north: (x, y, z) becomes (x, z, -y).
	ZUp
)

// UnmarshalText parses "y" or "z", in either letter case.
func (a *UpAxis) UnmarshalText(name []byte) error {
	axis, found := map[string]UpAxis{"y": YUp, "z": ZUp}[strings.ToLower(string(name))]
	if !found {
		return fmt.Errorf("%.40q is not an up axis; expected y or z", name)
	}
	*a = axis
	return nil
}

// toWorld converts a position from the coordinates of a file to those of the world.
func (a UpAxis) toWorld(position mgl64.Vec3) mgl64.Vec3 {
	if a == ZUp {
		return mgl64.Vec3{position[0], position[2], 0 - position[1]} // 0 - y is never negative zero, which hashes differently.
	}
	return position
}
