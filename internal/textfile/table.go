package textfile

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

var errNoRows = errors.New("the file has no rows of numbers in two or more columns")

// Table is a delimited text file, as a spreadsheet or a script saves it. Call [OpenTable],
// select columns with [Table.FindColumn], and then call [Table.ReadRows].
type Table struct {
	// Header has the column names, or is nil if the file has no header.
	Header []string
	// Line is the line number of the header or, without one, of the first row.
	Line int
	// ColumnCount is the number of names in Header or, without one, of cells in the first row.
	ColumnCount int

	preamble     []recordPosition // The lines above the first row.
	records      recordReader     // Positioned before the first row.
	separator    rune
	indent       int // The number of empty columns to the left of a table without a header.
	numberFormat numberFormat
}

// Row has the selected cells of one record.
type Row struct {
	Line int
	// Cells is in the order of the columns passed to ReadRows. A missing cell is "".
	Cells []string
}

// OpenTable reads at most maxBytes from r, and finds the header and the separator: a tab,
// semicolon, bar, comma or spaces. Blank lines, titles and lines that start with # are skipped.
//
// The header is the last line above the data, with or without #, in which two cells have
// keywords of fields. Otherwise it is the last line that has a cell for each column.
func OpenTable(r io.Reader, maxBytes int64, fields []Field) (*Table, error) {
	content, err := io.ReadAll(NewReader(r, maxBytes))
	if err != nil {
		return nil, err
	}
	t := &Table{}
	records := &t.records
	records.remaining, records.lineNumber = strings.ReplaceAll(strings.ReplaceAll(string(content), "\r\n", "\n"), "\r", "\n"), 1
	var preamble []recordPosition
	var h *header
	var firstRow []string
	for firstRow == nil && len(preamble) < maxPreambleLines && records.nextLine() {
		if candidate := records.parseKeywordHeader(fields); candidate == nil {
			firstRow, t.separator = records.parseFirstRow(h)
		} else if h == nil || h.isComment || !candidate.isComment {
			h = candidate
		}
		if firstRow == nil {
			preamble = append(preamble, records.recordPosition)
		}
	}
	switch {
	case records.err != nil:
		return nil, records.err
	case firstRow != nil:
		h = records.selectHeader(h, preamble, len(firstRow), t.separator)
	case h != nil:
		t.separator = h.separator // ReadRows reports what is wrong with the rows.
	default:
		return nil, errNoRows
	}
	t.preamble = preamble
	if h == nil {
		t.indent = countLeadingEmpty(firstRow)
		t.Line, t.ColumnCount, records.consumed = records.lineNumber, len(firstRow)-t.indent, 0
		return t, nil
	}
	records.recordPosition = h.position
	if !records.nextLine() || !records.appendUnitsRow(h, t.separator) {
		records.recordPosition = h.position
	}
	t.Header, t.Line, t.ColumnCount = h.names, h.position.lineNumber, len(h.names)
	return t, nil
}

// FindStatedUnit returns the first unit of length that a title or comment above the rows states,
// as for [ParseUnitStatement], or the zero Unit.
func (t *Table) FindStatedUnit() (Unit, error) {
	for _, position := range t.preamble {
		if unit, err := ParseUnitStatement(position.line); err != nil || unit != (Unit{}) {
			return unit, err
		}
	}
	return Unit{}, nil
}

// ReadRows returns the cells of columns in each row. Other columns are ignored, whatever they
// hold. It is an error if there are no rows, or more than maxRows.
func (t *Table) ReadRows(columns []Column, maxRows int) ([]Row, error) {
	firstColumnIsUnused := t.Header != nil && !slices.ContainsFunc(columns, func(c Column) bool { return c.Index == 0 })
	var rows []Row
	for t.records.nextLine() {
		// In an unused first column, a cell such as "#3" is text if the row is otherwise complete.
		hasCommentMark := isComment(t.records.line)
		if hasCommentMark && (!firstColumnIsUnused || strings.HasPrefix(trimPadding(t.records.line), "# ")) {
			continue
		}
		row, cells := Row{t.records.lineNumber, make([]string, len(columns))}, t.records.readCells(t.separator)
		for i, column := range columns {
			if column.Found() && t.indent+column.Index < len(cells) {
				row.Cells[i] = cells[t.indent+column.Index]
			}
		}
		switch {
		case hasCommentMark && !slices.ContainsFunc(row.Cells, looksNumeric):
			continue
		case len(rows) == maxRows:
			return nil, fmt.Errorf("line %d: the limit is %d rows", row.Line, maxRows)
		case len(cells) > t.indent+t.ColumnCount || countLeadingEmpty(cells) < t.indent:
			return nil, fmt.Errorf("line %d: the row has %d cells, but line %d has %d%s",
				row.Line, len(cells)-min(t.indent, countLeadingEmpty(cells)), t.Line, t.ColumnCount, t.DecimalCommaHint())
		}
		for _, cell := range row.Cells {
			t.numberFormat.observeCell(cell)
		}
		rows = append(rows, row)
	}
	if t.records.err == nil && len(rows) == 0 {
		return nil, errNoRows
	}
	return rows, t.records.err
}

// DecimalCommaHint returns a suffix for an error about too many cells, or "" if the separator
// is not a comma.
func (t *Table) DecimalCommaHint() string {
	if t.separator != ',' {
		return ""
	}
	return "; if the numbers have decimal commas, save the file with ; between cells"
}

// ParseNumber returns the finite number in row.Cells[index]. An error calls the column label.
func (t *Table) ParseNumber(row Row, index int, label string) (float64, error) {
	cell := row.Cells[index]
	if cell == "" {
		return 0, fmt.Errorf("line %d: %s is missing", row.Line, label)
	}
	value, err := t.numberFormat.parseCell(cell)
	if err != nil {
		return 0, fmt.Errorf("line %d: %s is %.40q, %w", row.Line, label, cell, err)
	}
	return value, nil
}
