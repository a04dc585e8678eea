package textfile

import (
	"math"
	"strings"
)

// Dimension is the physical dimension of a [Unit].
type Dimension uint8

// The dimensions, with their base units.
const (
	Length Dimension = iota + 1 // metres
	Angle                       // radians
	Time                        // milliseconds
	// unsupported is the dimension of units, such as pixels, that have no fixed scale.
	unsupported
)

// Unit is a unit of measurement. The zero value means that none is stated.
type Unit struct {
	Dimension Dimension
	// Scale converts a value in this unit to the base unit of Dimension.
	Scale float64
}

var unitsByName = indexUnitNames(map[string]Unit{
	"m mtr mtrs metre metres meter meters":                 {Length, 1},
	"km kms kilometre kilometres kilometer kilometers":     {Length, 1000},
	"dm decimetre decimetres decimeter decimeters":         {Length, 0.1},
	"cm cms centimetre centimetres centimeter centimeters": {Length, 0.01},
	"mm millimetre millimetres millimeter millimeters":     {Length, 0.001},
	"in inch inches":                       {Length, 0.0254},
	"ft foot feet":                         {Length, 0.3048},
	"usft ftus":                            {Length, 1200.0 / 3937}, // The US survey foot.
	"yd yds yard yards":                    {Length, 0.9144},
	"mi mile miles":                        {Length, 1609.344},
	"rad rads radian radians":              {Angle, 1},
	"deg degs degree degrees":              {Angle, math.Pi / 180},
	"ns nsec nanos nanosecond nanoseconds": {Time, 1e-6},
	"us µs μs usec micros microsecond microseconds":                   {Time, 1e-3},
	"ms msec msecs millis millisecond milliseconds":                   {Time, 1},
	"s sec secs second seconds":                                       {Time, 1000},
	"minute minutes":                                                  {Time, 60_000},
	"px pixel pixels uu lanes percent pct lat latitude lon longitude": {unsupported, 0},
})

func indexUnitNames(unitsBySpellings map[string]Unit) map[string]Unit {
	units := map[string]Unit{}
	for spellings, unit := range unitsBySpellings {
		for name := range strings.FieldsSeq(spellings) {
			units[name] = unit
		}
	}
	return units
}

// LookupUnit returns the unit with a symbol or an English name, in any letter case,
// or the zero Unit.
func LookupUnit(name string) Unit { return unitsByName[strings.ToLower(name)] }
