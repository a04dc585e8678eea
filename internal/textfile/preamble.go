package textfile

import (
	"regexp"
	"slices"
	"strings"
)

const (
	// separators are in order of priority: a comma can be a decimal separator, and a space padding.
	separators = "\t;|, "
	// maxPreambleLines bounds the titles and comments above the data.
	maxPreambleLines = 10_000
)

// header is a line above the data that may name the columns.
type header struct {
	position  recordPosition
	isComment bool
	names     []string
	separator rune
}

// spaceBeforeUnitPattern matches the space in "x (m)", which does not separate two names.
var spaceBeforeUnitPattern = regexp.MustCompile(` +([(\[])`)

func (r *recordReader) splitHeader(position recordPosition, separator rune) *header {
	h := &header{position: position, isComment: isComment(position.line), separator: separator}
	line := position.line
	if h.isComment {
		line = strings.Replace(line, "#", "", 1)
	}
	if separator == ' ' {
		line = spaceBeforeUnitPattern.ReplaceAllString(line, "$1")
	}
	h.names, _ = r.splitRecord(line, separator)
	return h
}

// parseKeywordHeader returns the current line as a header if two or more of its cells have
// keywords of fields, and fewer are numbers. Otherwise it returns nil.
func (r *recordReader) parseKeywordHeader(fields []Field) *header {
	hasKeyword := func(name string) bool {
		words := SplitWords(name)
		return slices.ContainsFunc(fields, func(field Field) bool { return containsAny(words, field.Keywords) })
	}
	for _, separator := range separators {
		h := r.splitHeader(r.recordPosition, separator)
		if keywordCount := countFunc(h.names, hasKeyword); keywordCount >= 2 && countFunc(h.names, looksNumeric) < keywordCount {
			return h
		}
	}
	return nil
}

// parseFirstRow returns the cells and the separator of the current line if it is data: a row
// that fits h and has a number, or a row that starts with numbers. h may be nil.
func (r *recordReader) parseFirstRow(h *header) (cells []string, separator rune) {
	if isComment(r.line) {
		return nil, 0
	}
	if h != nil && strings.ContainsRune(r.line, h.separator) && (h.separator != ' ' || !strings.ContainsAny(r.line, ",;|")) {
		if cells, _ = r.splitRecord(r.line, h.separator); len(cells) <= len(h.names) && slices.ContainsFunc(cells, looksNumeric) {
			return cells, h.separator
		}
	}
	for _, separator := range separators {
		cells, _ = r.splitRecord(r.line, separator)
		values := cells[countLeadingEmpty(cells):]
		if len(values) == 0 || !looksNumeric(values[0]) || !strings.ContainsRune(r.line, separator) {
			continue
		}
		if numberCount := countFunc(values, looksNumeric); numberCount >= 2 && separator != ' ' || numberCount == len(values) && (separator != ' ' || numberCount >= 2) {
			return cells, separator
		}
	}
	return nil, 0
}

// fitsRow reports whether h can be the header of a row. It rejects prose, such as the comment
// "# x and y are in metres", whose number of cells differs from that of the row.
func (h *header) fitsRow(cellCount int, separator rune) bool {
	if h.separator == separator && separator != ' ' && len(h.names) > cellCount {
		return true // The row ends in empty cells.
	}
	return len(h.names) == cellCount
}

// selectHeader returns the header of the table whose first row has cellCount cells, or nil.
// It prefers keywordHeader, which may be nil, to the last line of preamble that fits the row.
func (r *recordReader) selectHeader(keywordHeader *header, preamble []recordPosition, cellCount int, separator rune) *header {
	if h := keywordHeader; h != nil && (h.fitsRow(cellCount, separator) || !h.isComment && h.separator == separator) {
		return h
	}
	for _, position := range slices.Backward(preamble) {
		if h := r.splitHeader(position, separator); len(h.names) >= 2 && h.fitsRow(cellCount, separator) && (!h.isComment || len(h.names) == cellCount && !slices.ContainsFunc(h.names, isProse)) {
			return h
		}
	}
	return nil
}

// isProse reports whether a cell of a comment is a number or several words, and so not a column name.
func isProse(cell string) bool {
	return looksNumeric(cell) || strings.Contains(spaceBeforeUnitPattern.ReplaceAllString(cell, "$1"), " ")
}

// appendUnitsRow adds the cells of the current line to the names of h if that line is a row
// of units, such as "m,m,deg", and reports whether it is.
func (r *recordReader) appendUnitsRow(h *header, separator rune) bool {
	units := r.splitHeader(r.recordPosition, separator).names
	isUnit := func(cell string) bool {
		words := SplitWords(unitSymbolReplacer.Replace(cell))
		return len(words) == 1 && LookupUnit(words[0]) != Unit{}
	}
	if len(units) > len(h.names) || !slices.ContainsFunc(units, isUnit) || strings.ContainsAny(r.line, "0123456789") {
		return false
	}
	for i, unit := range units {
		h.names[i] = strings.TrimSpace(h.names[i] + " " + unit)
	}
	return true
}

func countFunc(cells []string, matches func(string) bool) (count int) {
	for _, cell := range cells {
		if matches(cell) {
			count++
		}
	}
	return count
}

func countLeadingEmpty(cells []string) (count int) {
	for count < len(cells) && cells[count] == "" {
		count++
	}
	return count
}
