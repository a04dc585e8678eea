package textfile

import (
	"bufio"
	"encoding/csv"
	"fmt"
	"regexp"
	"strings"
)

// maxRecordBytes bounds the memory that splitting one record into cells can allocate.
const maxRecordBytes = 1 << 20

// recordPosition is the position of a recordReader, which can be saved and restored.
type recordPosition struct {
	// remaining starts at the current line, and consumed is the length of the current record.
	remaining string
	consumed  int
	// line is the current line, without its line ending, and lineNumber counts from 1.
	line       string
	lineNumber int
}

// recordReader splits a file with LF line endings into lines and cells.
type recordReader struct {
	recordPosition
	err    error
	buffer bufio.Reader // Reused by each csv.Reader.
}

// nextLine advances to the next line that is not blank. It returns false at the end of the
// file, or after setting err.
func (r *recordReader) nextLine() bool {
	for {
		r.lineNumber += strings.Count(r.remaining[:r.consumed], "\n")
		r.remaining = r.remaining[r.consumed:]
		r.line, _, _ = strings.Cut(r.remaining, "\n")
		r.consumed = min(len(r.line)+1, len(r.remaining))
		switch {
		case r.remaining == "":
			return false
		case len(r.line) > maxRecordBytes:
			r.err = fmt.Errorf("line %d is longer than the limit of %d MiB; each row must be on its own line", r.lineNumber, maxRecordBytes>>20)
			return false
		case trimPadding(r.line) != "":
			return true
		}
	}
}

// readCells returns the cells of the record that starts at the current line. A quoted cell
// may continue on the following lines, which are then consumed.
func (r *recordReader) readCells(separator rune) []string {
	cells, length := r.splitRecord(r.remaining[:min(len(r.remaining), maxRecordBytes)], separator)
	r.consumed = max(r.consumed, length)
	return cells
}

// splitRecord returns the cells of the first record of content, without trailing empty
// cells, and its length in bytes. Quotes that do not follow RFC 4180 are ordinary text.
func (r *recordReader) splitRecord(content string, separator rune) (cells []string, length int) {
	line, _, _ := strings.Cut(content, "\n")
	if strings.Contains(line, `"`) {
		r.buffer.Reset(strings.NewReader(content))
		reader := csv.NewReader(&r.buffer)
		reader.Comma, reader.TrimLeadingSpace = separator, separator != '\t'
		if quoted, err := reader.Read(); err == nil {
			cells, length = quoted, int(reader.InputOffset())
		}
	}
	switch {
	case cells != nil:
	case separator == ' ':
		cells = strings.Fields(line)
	default:
		cells = strings.Split(line, string(separator))
	}
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
	}
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells, length
}

func trimPadding(line string) string { return strings.Trim(line, " \t,;|\"") }

// spreadsheetErrorPattern matches a cell such as #N/A or #DIV/0!, which is not a comment.
var spreadsheetErrorPattern = regexp.MustCompile(`^#(N/A|[A-Z/0]+[!?])`)

func isComment(line string) bool {
	line = trimPadding(line)
	return strings.HasPrefix(line, "#") && !spreadsheetErrorPattern.MatchString(line)
}
