package transport

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/internal/textfile"
)

// Limits on a trace file, which allow several days of samples.
const (
	maxTraceRows   = 5_000_000
	maxTraceBytes  = 256 << 20
	maxTraceSpanMs = 366 * 24 * 3600e3
)

// The columns of a trace.
const (
	timeColumn = iota
	roundTripColumn
)

var traceFields = []textfile.Field{
	timeColumn: {
		Label: "the time", Dimension: textfile.Time, Keywords: strings.Fields("time timestamp datetime elapsed t date"),
		NeutralWords: strings.Fields("unix epoch utc"), ExcludedWords: strings.Fields("rtt roundtrip trip ping zone"),
	},
	roundTripColumn: {
		Label: "the round trip", Dimension: textfile.Time, Keywords: strings.Fields("rtt roundtrip trip ping srtt"),
		NeutralWords: strings.Fields("round time"), ExcludedWords: strings.Fields("var variance dev stddev jitter"),
	},
}

// ReadTrace reads a table with the columns time_ms and rtt_ms. Each row holds until the next,
// and the last for as long as the one before. An empty round trip loses every packet.
//
// With a header, columns are found only by name, and a name may state its unit: s, ms, us or ns.
// The time column may instead hold ISO 8601 timestamps. Other columns are ignored. Without a
// header there must be two columns. A column that states no unit is in milliseconds, and is an
// error if its values are also plausible in another unit.
func ReadTrace(r io.Reader) (*Trace, error) {
	table, err := textfile.OpenTable(r, maxTraceBytes, traceFields)
	if err != nil {
		return nil, err
	}
	columns, err := findTraceColumns(table)
	if err != nil {
		return nil, fmt.Errorf("line %d: %w", table.Line, err)
	}
	rows, err := table.ReadRows(columns, maxTraceRows)
	if err != nil {
		return nil, err
	}
	parser := traceParser{table: table, columns: columns}
	parser.firstTimestamp, parser.hasTimestamps = parseTimestamp(rows[0].Cells[timeColumn])
	if err := parser.resolveUnits(rows); err != nil {
		return nil, fmt.Errorf("line %d: %w", table.Line, err)
	}
	return parser.parseRows(rows)
}

func findTraceColumns(table *textfile.Table) ([]textfile.Column, error) {
	if table.Header == nil {
		if table.ColumnCount > len(traceFields) {
			return nil, fmt.Errorf("the table has %d columns and no header; add a header that names time_ms and rtt_ms%s", table.ColumnCount, table.DecimalCommaHint())
		}
		table.ColumnCount = len(traceFields) // The first row has one cell if it records a loss.
		return []textfile.Column{{Index: 0, Name: "time_ms"}, {Index: 1, Name: "rtt_ms"}}, nil
	}
	columns := make([]textfile.Column, len(traceFields))
	for i, field := range traceFields {
		var err error
		if columns[i], err = table.FindColumn(field); err != nil {
			return nil, err
		}
		if !columns[i].Found() {
			return nil, fmt.Errorf("the header %.60q has no column for %s; name the time of each sample time_ms and its round trip rtt_ms",
				strings.Join(table.Header, ","), field.Label)
		}
	}
	return columns, nil
}

// traceParser converts the cells of a table to durations.
type traceParser struct {
	table          *textfile.Table
	columns        []textfile.Column
	hasTimestamps  bool
	firstTimestamp time.Time
}

func (p *traceParser) parseRows(rows []textfile.Row) (*Trace, error) {
	trace := &Trace{rows: make([]traceRow, 0, len(rows))}
	timeName, roundTripName := p.columns[timeColumn].Name, p.columns[roundTripColumn].Name
	timeScale := p.columns[timeColumn].Unit.Scale
	if p.hasTimestamps {
		timeScale = 1
	}
	var firstTime, previousTime float64
	for i, row := range rows {
		arrives := row.Cells[roundTripColumn] != ""
		sampleTime, err := p.parseTime(row)
		var roundTripMs float64
		if err == nil && arrives {
			roundTripMs, err = p.table.ParseNumber(row, roundTripColumn, roundTripName)
			roundTripMs = toMilliseconds(roundTripMs, p.columns[roundTripColumn].Unit.Scale)
		}
		if i == 0 {
			firstTime, previousTime = sampleTime, sampleTime
		}
		startMs := toMilliseconds(sampleTime-firstTime, timeScale)
		switch {
		case err != nil:
			return nil, err
		case sampleTime < previousTime || startMs > maxTraceSpanMs:
			return nil, fmt.Errorf("line %d: %s is %.40s after %.40s; times must not decrease, or span more than a year",
				row.Line, timeName, row.Cells[timeColumn], rows[i-1].Cells[timeColumn])
		case roundTripMs < 0 || roundTripMs > float64(maxDelay.Milliseconds()):
			return nil, fmt.Errorf("line %d: %s is %.40s; it must be from 0 to %v, or empty for loss", row.Line, roundTripName, row.Cells[roundTripColumn], maxDelay)
		}
		trace.rows = append(trace.rows, traceRow{toDuration(startMs), toDuration(roundTripMs), arrives})
		trace.period, previousTime = toDuration(startMs)+toDuration(toMilliseconds(sampleTime-previousTime, timeScale)), sampleTime
	}
	if len(trace.rows) > 1 && trace.period == 0 {
		return nil, fmt.Errorf("every row has the same %s", timeName)
	}
	return trace, nil
}

// parseTime returns the time of row in the unit of its column, or, for a timestamp, in
// milliseconds since the first row.
func (p *traceParser) parseTime(row textfile.Row) (float64, error) {
	name := p.columns[timeColumn].Name
	if !p.hasTimestamps {
		return p.table.ParseNumber(row, timeColumn, name)
	}
	timestamp, ok := parseTimestamp(row.Cells[timeColumn])
	if !ok {
		return 0, fmt.Errorf("line %d: %s is %.40q, which is not a timestamp such as 2026-03-01 09:44:20", row.Line, name, row.Cells[timeColumn])
	}
	return float64(timestamp.Sub(p.firstTimestamp)) / float64(time.Millisecond), nil
}

// timestampLayouts also match fractional seconds. A timestamp without a zone is in UTC.
var timestampLayouts = []string{
	time.DateTime, time.DateTime + "Z07:00", time.DateTime + "Z0700", time.DateTime + "Z07", time.TimeOnly,
	"2006-01-02 15:04", "20060102 150405", "20060102 150405Z0700",
}

// timestampNormalizer converts other spellings of a timestamp, in upper case, to those of timestampLayouts.
var timestampNormalizer = strings.NewReplacer(" UTC", "Z", " +", "+", " -", "-", "T", " ", "/", "-")

func parseTimestamp(cell string) (timestamp time.Time, ok bool) {
	cell = timestampNormalizer.Replace(strings.ToUpper(cell))
	ok = slices.ContainsFunc(timestampLayouts, func(layout string) bool {
		var err error
		timestamp, err = time.Parse(layout, cell)
		return err == nil
	})
	return timestamp, ok
}

// toMilliseconds converts value from a unit of scale milliseconds. A converted value is rounded
// to a microsecond, which removes the rounding error of a Unix time in seconds.
func toMilliseconds(value, scale float64) float64 {
	if scale == 1 {
		return value
	}
	return math.Round(exact.Mul(value, scale)*1000) / 1000
}

func toDuration(milliseconds float64) time.Duration {
	return time.Duration(milliseconds * float64(time.Millisecond))
}
