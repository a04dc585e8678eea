package textfile

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// groupedNumberPattern matches a number with commas as thousands separators, such as 1,234.5.
var groupedNumberPattern = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$`)

var (
	// signAndSpaceNormalizer replaces the Unicode minus sign, and removes the thousands
	// separators that cannot be decimal separators.
	signAndSpaceNormalizer = strings.NewReplacer("−", "-", " ", "", "\u00a0", "", "\u202f", "", "'", "", "’", "")
	pointCommaSwapper      = strings.NewReplacer(",", ".", ".", ",")
)

// numberFormat is the evidence in a file's cells about its decimal and thousands separators.
type numberFormat struct {
	hasDecimalPoint, hasDecimalComma bool // Some cell is valid only with that decimal separator.
	hasThousandsSeparator            bool // Some cell has both a point and a comma.
}

// looksNumeric reports whether cell has a digit, and only characters that can occur in a number.
func looksNumeric(cell string) bool {
	return strings.ContainsAny(cell, "0123456789") && strings.Trim(cell, "0123456789+-−.,eE'’\u00a0\u202f") == ""
}

// observeCell adds the evidence in cell. Every cell must be observed before any is parsed.
func (f *numberFormat) observeCell(cell string) {
	pointIndex, commaIndex := strings.LastIndexByte(cell, '.'), strings.LastIndexByte(cell, ',')
	switch {
	case pointIndex == commaIndex || commaIndex < 0 && f.hasDecimalPoint || pointIndex < 0 && f.hasDecimalComma || !looksNumeric(cell):
	case pointIndex >= 0 && commaIndex >= 0:
		f.hasThousandsSeparator = true
		f.hasDecimalPoint = f.hasDecimalPoint || pointIndex > commaIndex
		f.hasDecimalComma = f.hasDecimalComma || commaIndex > pointIndex
	case pointIndex >= 0:
		f.hasDecimalPoint = !groupedNumberPattern.MatchString(pointCommaSwapper.Replace(cell))
	default:
		f.hasDecimalComma = !groupedNumberPattern.MatchString(cell)
	}
}

// parseCell returns the finite number in cell. Its errors are clauses that follow the quoted cell.
func (f *numberFormat) parseCell(cell string) (float64, error) {
	if strings.Contains(cell, " ") && !groupedNumberPattern.MatchString(strings.ReplaceAll(strings.ReplaceAll(cell, ",", "."), " ", ",")) {
		return 0, errors.New("which is not a single number")
	}
	cell = signAndSpaceNormalizer.Replace(cell)
	if f.hasDecimalComma && !f.hasDecimalPoint {
		cell = pointCommaSwapper.Replace(cell)
	}
	if strings.Contains(cell, ",") {
		if !f.hasThousandsSeparator || !groupedNumberPattern.MatchString(cell) {
			return 0, errors.New("whose decimal separator is ambiguous; use one decimal separator throughout, and no thousands separators")
		}
		cell = strings.ReplaceAll(cell, ",", "")
	}
	value, err := strconv.ParseFloat(cell, 64)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		return 0, errors.New("which is not a number")
	}
	return value, nil
}
