package textfile

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Field describes how a header names one quantity.
type Field struct {
	// Label is the name of the quantity in error messages.
	Label     string
	Dimension Dimension
	// Keywords are the lower-case words that name the quantity, in order of priority.
	Keywords []string
	// NeutralWords do not change the meaning of a name, such as "pos" in "pos_x".
	NeutralWords []string
	// ExcludedWords mark a name as another quantity, such as "velocity" in "velocity_x".
	ExcludedWords []string
}

// Column is the column that holds a [Field].
type Column struct {
	// Index counts from 0. It is -1 if the table has no such column.
	Index int
	// Name is the header cell, or "" without a header.
	Name string
	// Unit is the unit that Name states, if any.
	Unit Unit
	// Qualifiers are the words of Name that the field does not list.
	Qualifiers []string
}

// Found reports whether the table has the column.
func (c Column) Found() bool { return c.Index >= 0 }

// FindColumn returns the column whose name best matches field: a name without qualifiers
// before one with them, and then by the priority of its keyword. It is an error if two
// names match equally, or if the name states a unit of another dimension.
func (t *Table) FindColumn(field Field) (Column, error) {
	best, bestRank, tiedName := Column{Index: -1}, 0, ""
	for index, name := range t.Header {
		column, rank := field.matchName(name)
		switch {
		case rank < 0:
		case !best.Found() || rank < bestRank:
			best, bestRank, tiedName = column, rank, ""
			best.Index = index
		case rank == bestRank:
			tiedName = name
		}
	}
	switch {
	case tiedName != "":
		return best, fmt.Errorf("columns %.40q and %.40q could both be %s; rename one of them", best.Name, tiedName, field.Label)
	case !utf8.ValidString(best.Name):
		return best, fmt.Errorf("the name of column %.40q is not UTF-8, so its unit cannot be read; save the file as UTF-8", best.Name)
	case best.Unit != Unit{} && best.Unit.Dimension != field.Dimension:
		return best, fmt.Errorf("column %.40q has a unit that %s cannot have; convert it to %s", best.Name, field.Label,
			[...]string{Length: "metres", Angle: "radians or degrees", Time: "milliseconds"}[field.Dimension])
	}
	return best, nil
}

// unitSymbolReplacer spells out the symbols and abbreviations that SplitWords would drop or split.
var unitSymbolReplacer = strings.NewReplacer("°", " deg ", "º", " deg ", "˚", " deg ", "%", " percent ", "(')", " ft ", "[']", " ft ",
	"ftUS", "ftus", "a.s.l", " asl ", "A.S.L", " asl ", "a.m.s.l", " asl ", "A.M.S.L", " asl ")

// bracketedLetterPattern matches the "(N)" of "Northing (N)", which is not the prefix of "n_y".
var bracketedLetterPattern = regexp.MustCompile(`[(\[]\pL[)\]]`)

// splitName returns the words of a header cell. It also separates a keyword from a unit or a
// neutral word that is joined to it, as in "bankdeg" or "posz".
func (f Field) splitName(name string) (words []string) {
	for _, word := range SplitWords(unitSymbolReplacer.Replace(name)) {
		words = append(words, word)
		for _, keyword := range f.Keywords {
			if len(keyword) < 3 && keyword != "x" && keyword != "y" && keyword != "z" { // Too many words start with "r" or "up".
				continue
			}
			suffix, hasSuffix := strings.CutPrefix(word, keyword)
			prefix, hasPrefix := strings.CutSuffix(word, keyword)
			isUnit := len(suffix) > 1 && suffix != "in" && LookupUnit(suffix) != Unit{} // "times" is not in seconds.
			if hasSuffix && (isUnit || slices.Contains(f.NeutralWords, suffix)) {
				words = append(words[:len(words)-1], keyword, suffix)
				break
			}
			if hasPrefix && len(prefix) > 2 && slices.Contains(f.NeutralWords, prefix) {
				words = append(words[:len(words)-1], prefix, keyword)
				break
			}
		}
	}
	return words
}

// matchName parses a header cell. A lower rank is a better match, and -1 is no match.
func (f Field) matchName(name string) (column Column, rank int) {
	words := f.splitName(name)
	rank = slices.IndexFunc(f.Keywords, func(keyword string) bool { return slices.Contains(words, keyword) })
	if rank < 0 || containsAny(f.splitName(bracketedLetterPattern.ReplaceAllString(name, " ")), f.ExcludedWords) {
		return column, -1
	}
	column.Name = name
	for i, word := range words {
		switch unit := LookupUnit(word); {
		case word == f.Keywords[rank]: // The keyword "px" is not the unit of "x_px".
		case word == "in" && i < len(words)-1: // The preposition, as in "x in feet".
		case unit != Unit{}:
			if column.Unit = unit; unit.Dimension != f.Dimension {
				column.Qualifiers = append(column.Qualifiers, word)
			}
		case !slices.Contains(f.Keywords, word) && !slices.Contains(f.NeutralWords, word):
			column.Qualifiers = append(column.Qualifiers, word)
		}
	}
	if len(column.Qualifiers) > 0 {
		rank += len(f.Keywords)
	}
	return column, rank
}

func containsAny(words, candidates []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(candidates, word) })
}

// SplitWords splits a name such as "w_tr_right_m" or "GrassVerge.001" into lower-case words.
func SplitWords(name string) []string {
	var spaced strings.Builder
	afterLower := false
	for _, r := range name {
		if afterLower && unicode.IsUpper(r) {
			spaced.WriteByte(' ')
		}
		afterLower = unicode.IsLower(r)
		spaced.WriteRune(unicode.ToLower(r))
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) })
}
