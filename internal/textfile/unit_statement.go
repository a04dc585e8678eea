package textfile

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// These patterns match from the start of a line, so that "original units: inches" is no statement.
// The last group is the text that starts with the unit.
var (
	// unitAssignmentPattern matches "File units = inches" (SketchUp), "This file uses centimeters
	// as units for non-parametric coordinates." (Maya) and "Units: mm".
	unitAssignmentPattern = regexp.MustCompile(`(?i)^(?:(?:(?:file|model|length|linear|scene|export|distance|coordinate) )?` +
		`units?(?: of (?:length|measure|measurement))? ?[=:]|this file uses (\w+) as units) ?(.*)`)
	// unitPhrasePattern matches "Units are in feet", "1 unit = 1 cm" and "All coordinates in mm".
	unitPhrasePattern = regexp.MustCompile(`(?i)^(?:units?(?: are| is)?(?: in)?[ ,;]|(?:1|one) unit ?(?:=|is) ?(?:1|one) ?|` +
		`(?:all )?(?:coordinates|dimensions|distances|lengths|values)(?: are)? in )(.*)`)
	// defaultUnitPattern matches the values that state no scale.
	defaultUnitPattern = regexp.MustCompile(`(?i)^(?:none|unitless|undefined|unspecified|generic|default|metric|si|1|1\.0+)?\.?$`)
)

// ParseUnitStatement returns the unit of length that a comment or title states for its whole file,
// or the zero Unit if it states none. It is an error if that unit is unknown or ambiguous.
func ParseUnitStatement(line string) (Unit, error) {
	line = strings.Join(strings.Fields(strings.Trim(line, "# \t,;|\"")), " ")
	var value string
	assignment := unitAssignmentPattern.FindStringSubmatch(line)
	switch {
	case assignment != nil && assignment[1] != "":
		value = assignment[1]
	case assignment != nil:
		value = assignment[2]
	default:
		if phrase := unitPhrasePattern.FindStringSubmatch(line); phrase != nil {
			value = phrase[1]
		}
	}
	words := SplitWords(strings.ToLower(value))
	if len(words) > 1 && words[0] == "in" { // The preposition.
		words = words[1:]
	}
	var unit Unit
	// A factor, as in "10 cm", and a quotient, as in "km/h", are not a unit of length.
	if len(words) > 0 && !strings.ContainsAny(value[:1], "0123456789.") && !strings.Contains(value, words[0]+"/") {
		unit = LookupUnit(words[0])
	}
	isOtherLength := func(word string) bool {
		other := LookupUnit(word)
		return word != "in" && other.Dimension == Length && other != unit
	}
	switch {
	case unit.Dimension == Length && (unit.Scale == 1 || !slices.ContainsFunc(words, isOtherLength)):
		return unit, nil
	case unit.Dimension != Length && (assignment == nil || defaultUnitPattern.MatchString(value)):
		return Unit{}, nil
	}
	return Unit{}, fmt.Errorf("the comment states the unknown unit %.40q", value)
}
